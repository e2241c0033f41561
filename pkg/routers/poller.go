package routers

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/routine"
)

const (
	// Settling is how long Traefik may take to apply a change.
	Settling = 3 * time.Second
	// The counts of routers are read every quick for a while after an edit, and at least every slow.
	quick   = 150 * time.Millisecond
	slow    = 5 * time.Second
	hurried = 10 * time.Second
	// thrift is how many times longer than a request the pause after a routine one is.
	thrift = 300
	// patience is how long Traefik may fail to answer, as while it loads its first routes.
	patience = 20 * time.Second
)

// Poller keeps a Table up to date. The list of routers is large, so it reads only
// their counts, and the list when those change, after an edit, and now and then
// in case two changes have cancelled out.
type Poller struct {
	Access  *Access
	Context context.Context
	Alarm   *routine.Alarm
	// NGINX means that there may be TCP routers of Ingresses.
	NGINX bool
	// Demand returns the time for a Table, the number of edits so far, and whether any Ingress waits for its route.
	Demand func() (time.Duration, int, bool)
	// Deliver is given each Table, or nil and the error with its fix when there is none any more.
	Deliver func(table *Table, err error)

	version      string
	counts       string
	edits        int
	editedAt     time.Time
	listedAt     time.Time
	listTook     time.Duration
	failingSince time.Time
}

// Step waits for the Alarm and asks once. It reports whether to go on.
func (p *Poller) Step() bool {
	p.Alarm.Wait()
	p.Alarm.Set(slow)
	askedAt, edits, waiting := p.Demand()
	began := time.Now()
	if edits != p.edits {
		p.edits = edits
		p.editedAt = began
	}
	if p.version == "" {
		var major, minor int
		if err := p.readVersion(); err != nil {
			return p.fail(err, began)
		}
		if _, err := fmt.Sscanf(p.version, "%d.%d", &major, &minor); err == nil && major*1000+minor < 3007 {
			p.Deliver(nil, tooOld(p.version))
			return false
		}
		p.editedAt = began // Traefik is still loading its routes
	}

	counts := new(json.RawMessage)
	err := p.Access.get(p.Context, "overview", func(body *json.Decoder) error { return body.Decode(counts) })
	pause := time.Since(began) * thrift
	settledAt, age := p.editedAt.Add(Settling+quick), began.Sub(p.listedAt)
	if err == nil && (string(*counts) != p.counts || (began.After(settledAt) && p.listedAt.Before(settledAt)) || (age > time.Minute && age > p.listTook*thrift)) {
		err = p.list(askedAt, began)
		p.counts = string(*counts)
	}
	if err != nil {
		return p.fail(err, began)
	}
	p.failingSince = time.Time{}

	routine.Sleep(p.Context, quick)
	if waiting && pause < slow {
		p.Alarm.Set(pause)
	}
	// That may have put off the ring of an edit that came meanwhile.
	if _, latest, _ := p.Demand(); latest != edits || began.Sub(p.editedAt) < hurried {
		p.Alarm.Set(0)
	}
	return true
}

func (p *Poller) readVersion() error {
	reply := &struct{ Version string }{}
	err := p.Access.get(p.Context, "version", func(body *json.Decoder) error { return body.Decode(reply) })
	if err == nil {
		p.version = reply.Version
	}
	return err
}

// list reads all routers in one page, since Traefik may reload between two.
func (p *Poller) list(askedAt time.Duration, began time.Time) error {
	http, tcp := &[]*Router{}, &[]*Router{}
	err := p.Access.get(p.Context, "http/routers?per_page=10000000", func(body *json.Decoder) error { return body.Decode(http) })
	if err == nil && p.NGINX {
		err = p.Access.get(p.Context, "tcp/routers?per_page=10000000", func(body *json.Decoder) error { return body.Decode(tcp) })
	}
	if err == nil {
		p.Deliver(NewTable(*http, *tcp, askedAt), nil)
		p.listedAt = began
		p.listTook = time.Since(began)
		// However often the routes change, Traefik keeps half of this time to itself.
		routine.Sleep(p.Context, p.listTook)
	}
	return err
}

func (p *Poller) fail(err error, now time.Time) bool {
	p.counts = ""
	if p.failingSince.IsZero() {
		p.failingSince = now
	}
	if now.Sub(p.failingSince) < patience {
		p.Alarm.Set(quick)
	} else if p.Context.Err() == nil {
		p.Deliver(nil, fmt.Errorf("no answer comes from Traefik's API at %s (%w); see that no middleware or redirection of the entry point traefik stands in the way", p.Access.origin, err))
	}
	return true
}
