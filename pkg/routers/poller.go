package routers

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/routine"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/static"
)

const (
	// The counts of routers are read every quick while a finding is open, and at least every slow.
	quick = 150 * time.Millisecond
	slow  = 5 * time.Second
	// The pause after a list is so many times as long as it took: while a finding is open, and otherwise.
	hurriedThrift = 10
	thrift        = 300
	// patience is how long Traefik may fail to answer, as while it loads its first routes.
	patience = 20 * time.Second
)

// These match versions with or without the v that some builds put in front. They only sharpen a cause.
var (
	before37 = regexp.MustCompile(`^\D*3\.[0-6]\b`)
	before38 = regexp.MustCompile(`^\D*3\.[0-7]\b`)
)

// otherProviders matches, in Traefik's overview, those whose routers may shadow an Ingress's and come later.
var otherProviders = regexp.MustCompile(`kubernetes(crd|gateway)`)

// Poller reads tables for a Checker. The list of routers is large, so it reads only
// their counts, and the list when those change, while a finding is open, and now
// and then in case two changes have cancelled out.
//
//bundle:single
type Poller struct {
	Access  *Access
	Checker *Checker
	Context context.Context
	Alarm   *routine.Alarm
	// NGINX means that there may be TCP routers of Ingresses.
	NGINX bool
	// Eager means that an unrouted Ingress waits for its first address.
	Eager bool
	// Counts returns the number of Subjects so far, and one that changes when a watch of Ingresses fails, and is negative while that is down.
	Counts func() (int, int)
	// Fails is given the error with its fix when the check cannot work, and nil when it does again.
	Fails func(err error)

	counts  string
	edits   int
	outages int
	// newsAt is when an Ingress or the counts last changed.
	newsAt         time.Time
	listAt         time.Time
	listTook       time.Duration
	certificatesAt time.Time
	failingSince   time.Time
	failed         bool
}

// Step waits for the Alarm and asks once. It reports whether to go on.
func (p *Poller) Step() bool {
	p.Alarm.Wait()
	p.Alarm.Set(slow) // in case of a panic
	now := time.Now()
	edits, outages := p.Counts()
	if edits != p.edits {
		p.edits = edits
		p.newsAt = now
		p.Checker.open = true
		if soon := now.Add(within(p.listTook*hurriedThrift, slow)); soon.Before(p.listAt) {
			p.listAt = soon
		}
	}
	lookups := p.Checker.lookups
	if outages != p.outages || outages < 0 {
		p.outages = outages
		p.Checker.away(now)
	}
	err := p.look(now)
	if err == nil {
		p.failingSince = time.Time{}
	}
	pause := slow
	switch {
	case err != nil:
		pause = p.fail(err, now)
	case p.Checker.open:
		pause = quick
	case p.Checker.bad:
		pause = within(now.Sub(p.newsAt)/20, slow)
		if p.Eager {
			pause = within(pause, time.Second)
		}
	}
	if !p.failed {
		pause = within(pause, lookups.refresh(now))
		if lookups.pending {
			lookups.explain(now.Add(-p.Checker.wait), now)
		}
		if len(p.Checker.certificates.known) > 0 && p.shake() {
			pause = quick
		}
	}
	routine.Sleep(p.Context, quick)
	p.Alarm.Set(pause - quick)
	// That may have put off a ring that came meanwhile.
	if edits, _ = p.Counts(); edits != p.edits || (!p.failed && lookups.pending) {
		p.Alarm.Set(0)
	}
	return true
}

func within(d, limit time.Duration) time.Duration {
	if d > limit {
		return limit
	}
	return d
}

// look reads the counts, and the list if that is due.
func (p *Poller) look(now time.Time) error {
	err := p.Access.greet(p.Context)
	if err == nil && p.Checker.lookups.version == "" {
		err = p.readVersion()
	}
	counts := new(json.RawMessage)
	if err == nil {
		err = p.Access.get(p.Context, "overview", func(body *json.Decoder) error { return body.Decode(counts) })
	}
	if err != nil {
		return err
	}
	if string(*counts) != p.counts {
		p.newsAt = now
	} else if now.Before(p.listAt) {
		return nil
	}
	p.counts = ""
	p.Checker.others = otherProviders.FindAllString(strings.ToLower(string(*counts)), -1)
	if err = p.list(); err == nil {
		p.counts = string(*counts)
	}
	return err
}

func (p *Poller) readVersion() error {
	reply := &struct{ Version string }{}
	err := p.Access.get(p.Context, "version", func(body *json.Decoder) error { return body.Decode(reply) })
	lookups := p.Checker.lookups
	lookups.version = reply.Version
	NoteVersion(&lookups.Options, reply.Version)
	return err
}

// NoteVersion sets the options that tell of Traefik's version.
func NoteVersion(options *static.Routes, version string) {
	options.Before37 = before37.MatchString(version)
	options.Before38 = before38.MatchString(version)
}

// list reads all routers, and has them checked.
func (p *Poller) list() error {
	t, askedAt := newTable(p.Checker.lookups.Options), time.Now()
	t.fetch = func(list string) error {
		return p.Access.get(p.Context, list+whole, func(body *json.Decoder) error { return t.read(list, body) })
	}
	err := t.fetch(httpList)
	if err == nil && p.NGINX {
		err = t.fetch(tcpList)
	}
	if err != nil {
		return err
	}
	if p.failed {
		p.failed = false
		p.Fails(err)
		p.Checker.retell()
	}
	now := time.Now()
	p.listTook = now.Sub(askedAt)
	// The Subjects that have come meanwhile are judged now, and need no list of their own.
	edits, _ := p.Counts()
	p.edits = edits
	p.Checker.check(t, askedAt, now)

	pause := p.listTook*thrift + time.Minute
	if least := p.listTook*hurriedThrift + 2*quick; p.Checker.open {
		pause = least
	} else if p.Checker.bad {
		pause = within(least+now.Sub(p.newsAt), pause)
	}
	p.listAt = now.Add(pause)
	// However often the routes change, Traefik keeps half of this time to itself.
	routine.Sleep(p.Context, p.listTook-quick)
	return nil
}

// shake reports whether more handshakes are due. Traefik's list of certificates is only a hint to repeat some
// sooner, and not every release has it.
func (p *Poller) shake() bool {
	c, now := p.Checker.certificates, time.Now()
	if c.wrong && now.After(p.certificatesAt) {
		list := new(json.RawMessage)
		_ = p.Access.get(p.Context, "certificates"+whole, func(body *json.Decoder) error { return body.Decode(list) })
		p.certificatesAt = now.Add(within(time.Since(now)*thrift, calmest))
		c.take(string(*list), now)
	}
	return c.work(p.Context, time.Now())
}

// fail returns the pause before the next try. Each may leave a line in the access log, so they grow rare.
func (p *Poller) fail(err error, now time.Time) time.Duration {
	p.counts = ""
	if p.failingSince.IsZero() {
		p.failingSince = now
	}
	lasted := now.Sub(p.failingSince)
	if lasted > patience+within(time.Duration(p.edits)*loadingEach, patience) && p.Context.Err() == nil {
		p.failed = true
		p.Fails(fmt.Errorf("no answer comes from Traefik's API at %s (%w); see that no middleware or redirection of the entry point traefik stands in the way, and no router there with the highest priority", p.Access.origin, err))
	}
	return within(lasted/5, time.Minute)
}
