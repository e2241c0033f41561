package routers

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/routine"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/rx"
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
const (
	before37 rx.Pattern = `^\D*3\.[0-6]\b`
	before38 rx.Pattern = `^\D*3\.[0-7]\b`
)

// otherProviders matches, in Traefik's overview, those whose routers may shadow an Ingress's and come later.
const otherProviders rx.Pattern = `kubernetes(crd|gateway)`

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

	counts string
	// listed is the sum of the last lists that were checked.
	listed  uint32
	edits   int
	outages int
	// newsAt is when an Ingress or the counts last changed.
	newsAt         time.Duration
	steppedAt      time.Duration
	listAt         time.Duration
	listTook       time.Duration
	certificatesAt time.Duration
	failingSince   time.Duration
	failed         bool
}

// Step waits for the Alarm and asks once. It reports whether to go on.
func (p *Poller) Step() bool {
	p.Alarm.Wait()
	p.Alarm.Set(slow) // in case of a panic
	routine.Sleep(p.Context, p.steppedAt+quick-clock())
	now := clock()
	edits, outages := p.Counts()
	if edits != p.edits {
		p.edits = edits
		p.newsAt = now
		p.Checker.open = true
		p.listAt = within(p.listAt, now+within(p.listTook*hurriedThrift, slow))
	}
	lookups := p.Checker.lookups
	if outages != p.outages || outages < 0 {
		p.outages = outages
		p.Checker.away(now)
	}
	err := p.look(now)
	if err == nil {
		p.failingSince = 0
	}
	pause := slow
	switch {
	case err != nil:
		pause = p.fail(err, now)
	case p.Checker.open:
		pause = quick
	case p.Checker.bad:
		pause = within((now-p.newsAt)/20, slow)
		if p.Eager {
			pause = within(pause, time.Second)
		}
	}
	if !p.failed {
		pause = within(pause, lookups.refresh(now))
		if lookups.pending {
			lookups.explain(now-p.Checker.wait, now)
		}
		if len(p.Checker.certificates.known) > 0 && p.shake() {
			pause = quick
		}
	}
	p.steppedAt = clock()
	p.Alarm.Set(pause)
	// That may have put off a ring that came meanwhile.
	if edits, _ = p.Counts(); edits != p.edits || (!p.failed && lookups.pending) {
		p.Alarm.Set(0)
	}
	return true
}

// longAgo keeps the clock far from zero, which stands for no time.
var longAgo = time.Now().Add(-24 * time.Hour)

func clock() time.Duration {
	return time.Since(longAgo)
}

func within(d, limit time.Duration) time.Duration {
	if d > limit {
		return limit
	}
	return d
}

// look reads the counts, and the list if that is due.
func (p *Poller) look(now time.Duration) error {
	err := p.Access.greet(p.Context)
	if err == nil && p.Checker.lookups.version == "" {
		err = p.readVersion()
	}
	counts := ""
	if err == nil {
		counts, err = p.text("overview")
	}
	if err != nil {
		return err
	}
	if counts != p.counts {
		p.newsAt = now
	} else if now < p.listAt || p.unchanged() {
		return nil
	}
	p.counts = ""
	p.Checker.others = rx.Compiled(otherProviders).FindAllString(strings.ToLower(counts), -1)
	if err = p.list(); err == nil {
		p.counts = counts
	}
	// The bundle keeps the fields of the last table, and they are large.
	newTable(p.Checker.lookups.Options, p.get)
	return err
}

// text returns the JSON at a path of the API.
func (p *Poller) text(path string) (string, error) {
	reply := new(json.RawMessage)
	err := p.get(path, func(body *json.Decoder) error { return body.Decode(reply) })
	return string(*reply), err
}

func (p *Poller) readVersion() error {
	reply := &struct{ Version string }{}
	text, err := p.text("version")
	if err == nil {
		err = json.Unmarshal([]byte(text), reply)
	}
	lookups := p.Checker.lookups
	lookups.version = reply.Version
	NoteVersion(&lookups.Options, reply.Version)
	return err
}

// NoteVersion sets the options that tell of Traefik's version.
func NoteVersion(options *static.Routes, version string) {
	options.Before37 = rx.Has(before37, version)
	options.Before38 = rx.Has(before38, version)
}

// unchanged reports whether another check would find the same, and then puts that off. It decodes nothing.
func (p *Poller) unchanged() bool {
	c := p.Checker
	t := newTable(c.lookups.Options, p.get)
	t.skims = true
	if c.open || c.bad || c.doubtful || p.fetch(t) != nil || p.Access.sum != p.listed {
		return false
	}
	p.listAt = clock() + p.rest()
	return true
}

func (p *Poller) fetch(t *table) error {
	p.Access.sum = 0
	err := t.fetch(httpList)
	if err == nil && p.NGINX {
		err = t.fetch(tcpList)
	}
	return err
}

// rest is the longest pause between two lists.
func (p *Poller) rest() time.Duration {
	return p.listTook*thrift + time.Minute
}

// list reads all routers, and has them checked.
func (p *Poller) list() error {
	askedAt := clock()
	t := newTable(p.Checker.lookups.Options, p.get)
	err := p.fetch(t)
	if err != nil {
		return err
	}
	p.listed = p.Access.sum
	if p.failed {
		p.failed = false
		p.Fails(err)
		p.Checker.retell()
	}
	now := clock()
	p.listTook = now - askedAt
	// The Subjects that have come meanwhile are judged now, and need no list of their own.
	edits, _ := p.Counts()
	p.edits = edits
	p.Checker.check(t, askedAt, now)

	pause := p.rest()
	if least := p.listTook*hurriedThrift + 2*quick; p.Checker.open {
		pause = least
	} else if p.Checker.bad {
		pause = within(least+now-p.newsAt, pause)
	}
	p.listAt = now + pause
	// However often the routes change, Traefik keeps half of this time to itself.
	routine.Sleep(p.Context, p.listTook-quick)
	return nil
}

func (p *Poller) get(path string, read func(body *json.Decoder) error) error {
	return p.Access.get(p.Context, path, read)
}

// shake reports whether more handshakes are due. Traefik's list of certificates is only a hint to repeat some
// sooner, and not every release has it.
func (p *Poller) shake() bool {
	c, now := p.Checker.certificates, clock()
	if c.wrong && now > p.certificatesAt {
		list, _ := p.text("certificates" + whole)
		p.certificatesAt = now + within((clock()-now)*thrift, calmest)
		c.take(list, now)
	}
	return c.work(p.Context, clock())
}

// fail returns the pause before the next try. Each may leave a line in the access log, so they grow rare.
func (p *Poller) fail(err error, now time.Duration) time.Duration {
	p.counts = ""
	if p.failingSince == 0 {
		p.failingSince = now
	}
	lasted := now - p.failingSince
	if lasted > patience+within(time.Duration(p.edits)*loadingEach, patience) && p.Context.Err() == nil {
		p.failed = true
		p.Fails(fmt.Errorf("no answer comes from Traefik's API at %s (%w); see that no middleware or redirection of the entry point traefik stands in the way, and no router there with the highest priority", p.Access.origin, err))
	}
	return within(lasted/5, time.Minute)
}
