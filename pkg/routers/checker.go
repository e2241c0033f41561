package routers

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/static"
)

const (
	// Traefik needs loading, and loadingEach for each Ingress, besides its throttles.
	loading     = 2 * time.Second
	loadingEach = time.Millisecond
	// An Ingress with more than heavy routers is judged after the others.
	heavy = 50
)

// shown matches the annotations whose effect is compared with the routers.
var shown = regexp.MustCompile(`^router\.(entrypoints|middlewares|pathmatcher)$`)

// record is what is known of the latest version of an Ingress.
type record struct {
	subject *Subject
	// Once the Checker's wait has passed since this, no router can be that of an earlier version.
	since time.Time
	// Before that, routers that fit count if they are not those that it found on
	// coming (moved), unless an earlier version may have had the same (opaque).
	moved, opaque bool
	// sum is that of its routers at the last look. judged means that routed and fault are for those.
	judged, routed bool
	sum            uint32
	// fault is nil if it has neither a doubt nor a cause.
	fault *result
	// told is the last Finding that was handed in, as text.
	told string
}

// Checker turns tables into Findings, but none from routers that are older than the Ingress.
//
//bundle:single
type Checker struct {
	subjects func() []*Subject
	lookups  *Lookups
	schemes  site
	throttle time.Duration
	// wait is how long Traefik may take to apply a change, of which busy is for how slowly it has answered lately.
	wait, busy time.Duration
	// records is by the key of the Ingress. That of a deleted one stays for as long as its routers may.
	records map[string]*record
	// open means that a verdict is still to come, and bad that an Ingress is unrouted.
	open, bad bool
	// unexplained has the records that lack a router, after the wait.
	unexplained []*record
}

// NewChecker returns one for a Traefik with that configuration.
func NewChecker(traefik static.Config, subjects func() []*Subject, lookups *Lookups) *Checker {
	options := traefik.Routes
	c := &Checker{subjects: subjects, lookups: lookups, schemes: site{}}
	c.throttle = duration(options.Throttle, 2*time.Second) + duration(options.IngressThrottle, 0) + duration(options.NGINXThrottle, 0)
	for _, each := range traefik.EntryPoints {
		c.schemes[each.Name] = ""
		if each.Name == "web" || each.Port == 80 {
			c.schemes[each.Name] = "http"
		} else if each.Name == "websecure" || each.Port == 443 {
			c.schemes[each.Name] = "https"
		}
	}
	return c
}

// duration reads one as Traefik does, where a bare number is seconds.
func duration(text string, unset time.Duration) time.Duration {
	if _, err := strconv.Atoi(text); err == nil {
		text += "s"
	}
	if parsed, err := time.ParseDuration(text); err == nil {
		return parsed
	}
	return unset
}

// check judges every Ingress by a table that was asked for at one time, and had come at another.
func (c *Checker) check(t *table, askedAt, now time.Time) {
	subjects := c.subjects()
	if c.busy -= c.busy / 4; c.busy < 5*now.Sub(askedAt) {
		c.busy = 5 * now.Sub(askedAt)
	}
	c.wait = c.throttle + loading + time.Duration(len(subjects))*loadingEach + c.busy
	// The table is surely as new as an Ingress from before this.
	covered := askedAt.Add(-c.wait)
	earlier := c.records
	c.records = map[string]*record{}
	c.open = false
	c.bad = false
	c.unexplained = c.unexplained[:0]
	var last []*record
	for _, s := range subjects {
		key := s.Key
		r := earlier[key]
		if r == nil || r.subject != s {
			r = succeed(r, s, now)
		}
		delete(earlier, key)
		c.records[key] = r
		// One with no routers of its own depends on those of others.
		if sum := t.sums[key]; sum != r.sum || sum == 0 {
			if sum != r.sum && !r.moved {
				r.moved = true
				// This may be the load of the version before, which starts Traefik's throttle anew.
				if r.opaque && r.told == "" {
					r.since = now
				}
			}
			r.sum = sum
			r.judged = false
		}
		switch {
		case len(t.sums) == 0 && covered.Before(r.since):
			c.open = true // Traefik has yet to load its first routes
		case len(t.routers[key]) > heavy:
			last = append(last, r)
		case !r.judged || !r.routed || r.told == "":
			c.review(r, t, covered)
		}
	}
	for _, r := range last {
		c.review(r, t, covered)
	}
	for _, s := range subjects {
		s.Ingress = nil
	}
	for key, r := range earlier {
		if t.sums[key] != 0 || covered.Before(r.since) {
			c.records[key] = r
		}
	}
	c.lookups.begin(t.loaded, c.unexplained)
}

// succeed makes the record of a Subject from that of the last one of its name, if there was one.
func succeed(last *record, s *Subject, now time.Time) *record {
	r := &record{subject: s, since: now, moved: last == nil}
	if last != nil {
		r.sum = last.sum
		if last.subject.edit == s.edit {
			// It is the same version, on other entry points.
			r.since = last.since
			r.moved = last.moved
			r.opaque = last.opaque
			return r
		}
	}
	if last != nil || s.Edited {
		r.opaque = s.Verdict.NGINX || s.Verdict.Both || s.wasNGINX
		for name := range s.Ingress.Annotations {
			r.opaque = r.opaque || (strings.HasPrefix(name, "router.") && !shown.MatchString(name))
		}
	}
	return r
}

func (c *Checker) review(r *record, t *table, covered time.Time) {
	if !r.judged {
		c.judge(r, t)
	}
	switch {
	case covered.Before(r.since) && (!r.routed || !r.moved || r.opaque):
		c.open = true
	case r.fault == nil:
		c.lookups.tell(r, Unquestioned)
	case r.fault.missing == nil:
		c.bad = c.bad || !r.routed
		c.lookups.tell(r, &Finding{Routed: r.routed, Cause: r.fault.cause})
	default:
		c.bad = true
		c.unexplained = append(c.unexplained, r)
	}
}

func (c *Checker) judge(r *record, t *table) {
	s := r.subject
	found := judge(s, s.Verdict.NGINX, t, c.schemes)
	if !found.routed && s.Verdict.Both {
		if other := judge(s, true, t, c.schemes); other.routed {
			found = other
		}
	}
	// After a change of class, the other provider's routers may still answer in place of these.
	if !s.Verdict.NGINX && !s.Verdict.Both {
		for _, each := range t.routers[s.Key] {
			r.opaque = r.opaque || each.Provider == nginxProvider
		}
	}
	r.judged = true
	r.routed = found.routed
	if len(found.request.routes) == 0 {
		r.since = time.Time{} // no router has a say
	}
	var none *result
	r.fault = none
	if found.cause != nil {
		r.fault = found
	}
}

// retell has every Finding handed in again, since the engine drops them while the check cannot work.
func (c *Checker) retell() {
	for _, r := range c.records {
		r.told = ""
	}
}
