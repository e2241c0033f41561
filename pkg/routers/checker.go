package routers

import (
	"strconv"
	"strings"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/queue"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/rx"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/static"
)

const (
	// Traefik needs loading, and loadingEach for each Ingress, besides its throttles.
	loading     = 2 * time.Second
	loadingEach = time.Millisecond
	// recovery is how long Traefik may take to watch again after the API server was away.
	recovery = 2 * time.Minute
	// startUp is how much later than the first routers of Ingresses those of another provider may come.
	startUp = 20 * time.Second
	// An Ingress with more than heavy paths is judged after the others.
	heavy = 50
)

// shown matches the annotations whose effect is compared with the routers.
const shown rx.Pattern = `^router\.(entrypoints|middlewares)$`

// record is what is known of the latest version of an Ingress.
type record struct {
	subject *Subject
	// Once the Checker's wait has passed since this, no router can be that of an earlier version.
	since time.Duration
	// Before that, routers that are plainly its own (vouched) count if they are not those that
	// it found on coming (moved), unless an earlier version may have had the same (opaque).
	vouched, moved, opaque bool
	// edited means that there has been an earlier version. faultyAt is since when no look has found it routed.
	edited   bool
	faultyAt time.Duration
	// judged means that routed and fault are for the routers that have these sums: its own, and
	// all of its hosts.
	judged, routed bool
	sum, near      uint32
	hosts          []string
	// wary means that it is new since the API server was away, from which Traefik may not have recovered.
	wary bool
	// alone is its provider if it has only a default backend.
	alone string
	// fault is nil if it has neither a doubt nor a cause.
	fault *result
	// https has the visits that must get the right certificate before it moves.
	https []visit
	// told is the last Finding that was handed in, as text.
	told string
}

// Checker turns tables into Findings, but none from routers that are older than the Ingress.
//
//bundle:single
type Checker struct {
	subjects     func() []*Subject
	lookups      *Lookups
	certificates *certificates
	doors        map[string]*door
	throttle     time.Duration
	// wait is how long Traefik may take to apply a change, of which busy is for how slowly it has answered lately.
	wait, busy time.Duration
	// records is by the key of the Ingress. That of a deleted one stays for as long as its routers may.
	records map[string]*record
	// alone counts the records that are, by provider.
	alone map[string]int
	// sums are those of the providers in the last table, and sumsAway those from when the API server was last away.
	sums, sumsAway   map[string]uint32
	awayFrom, awayAt time.Duration
	// others are Traefik's providers that read other kinds than Ingresses, and loadedAt is when it first had routers of Ingresses.
	others   []string
	loadedAt time.Duration
	// starting means that one of those has no router, and may have yet to load.
	starting bool
	// open means that a finding is still to come, and bad that an Ingress is not routed.
	open, bad bool
	// doubtful means that a finding rests on more than the routers.
	doubtful bool
	// unexplained has the records that lack a router, after the wait.
	unexplained []*record
	// secured has those with visits.
	secured []*record
}

// NewChecker returns one for a Traefik with that configuration.
func NewChecker(traefik static.Config, subjects func() []*Subject, lookups *Lookups) *Checker {
	options := traefik.Routes
	c := &Checker{subjects: subjects, lookups: lookups, doors: doorsOf(traefik)}
	c.certificates = &certificates{lookups: lookups, doors: c.doors}
	c.throttle = duration(options.Throttle, 2*time.Second) + duration(options.IngressThrottle, 0) + duration(options.NGINXThrottle, 0)
	return c
}

func doorsOf(traefik static.Config) map[string]*door {
	doors := map[string]*door{}
	for _, each := range traefik.EntryPoints {
		made := &door{trusting: each.Trusting, tls: each.TLS, address: addressOf(each)}
		if each.Name == "web" || each.Port == 80 {
			made.scheme = "http"
		} else if each.Name == "websecure" || each.Port == 443 {
			made.scheme = "https"
		}
		doors[each.Name] = made
	}
	return doors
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
func (c *Checker) check(t *table, askedAt, now time.Duration) {
	subjects := c.subjects()
	c.busy = queue.Later(c.busy-c.busy/4, 5*(now-askedAt))
	c.wait = c.throttle + loading + time.Duration(len(subjects))*loadingEach + c.busy
	// The table is surely as new as an Ingress from before this.
	covered := askedAt - c.wait
	earlier, changed := c.records, t.providers[""] != c.sums[""]
	c.sums = t.providers
	if c.loadedAt == 0 && c.sums[ingressProvider]+c.sums[nginxProvider] != 0 {
		c.loadedAt = now
	}
	c.starting = false
	for _, provider := range c.others {
		c.starting = c.starting || (c.sums[provider] == 0 && askedAt-c.loadedAt < startUp)
	}
	c.records = map[string]*record{}
	c.open = false
	c.bad = false
	c.doubtful = false
	c.unexplained = c.unexplained[:0]
	c.secured = c.secured[:0]
	var due, last []*record
	for _, s := range subjects {
		key := s.Key
		r := earlier[key]
		if r == nil || r.subject != s {
			r = succeed(r, s, c.wait, now)
		}
		delete(earlier, key)
		c.records[key] = r
		if t.sums[key] != r.sum {
			r.follow(t.sums[key], now)
		}
		// A doubt may end with a change of a middleware or a service, which no sum shows.
		if r.alone != "" || (r.routed && r.fault != nil) || (changed && r.judged && t.sumNear(r.hosts) != r.near) {
			r.judged = false
		}
		switch {
		case r.judged && r.routed && r.told == "routed" && len(r.https) == 0:
		case c.sums[ingressProvider]+c.sums[nginxProvider] == 0 && !r.edited && covered < r.since:
			c.open = true // Traefik has yet to load its first routes
		case !r.judged && s.Ingress.Backends() > heavy:
			last = append(last, r)
		default:
			due = append(due, r)
		}
	}
	// All rules are reached from this one loop, so that the bundle pays for their size once.
	for _, r := range append(due, last...) {
		c.review(r, t, covered)
		c.doubtful = c.doubtful || r.fault != nil || len(r.https) > 0
	}
	c.alone = map[string]int{}
	for _, s := range subjects {
		s.Ingress = nil
		c.alone[c.records[s.Key].alone]++
	}
	for key, r := range earlier {
		if t.sums[key] != 0 || covered < r.since {
			c.records[key] = r
		}
	}
	c.lookups.begin(t.providers, c.unexplained)
	c.certificates.begin(c.secured)
}

// follow takes in that its own routers have changed.
func (r *record) follow(sum uint32, now time.Duration) {
	// This may be the load of the version before, which starts Traefik's throttle anew.
	if !r.moved && r.opaque && r.told == "" {
		r.since = now
	}
	r.moved = true
	r.sum = sum
	r.judged = false
}

// succeed makes the record of a Subject from that of the last one of its name, if there was one.
func succeed(last *record, s *Subject, wait time.Duration, now time.Duration) *record {
	r := &record{subject: s, since: now, moved: last == nil, edited: s.Edited}
	if last != nil {
		r.sum = last.sum
		if last.subject.edit == s.edit {
			// It is the same version, on other entry points.
			r.since = last.since
			r.moved = last.moved
			r.opaque = last.opaque
			r.edited = last.edited
			return r
		}
		r.edited = true
		// Edits may come so fast that the wait never ends. Then it counts from the first of them.
		if now-last.since < wait {
			r.faultyAt = last.faultyAt
		}
	}
	if r.edited {
		r.opaque = s.Verdict.NGINX || s.Verdict.Both || s.WasNGINX
		for name := range s.Ingress.Annotations {
			r.opaque = r.opaque || (strings.HasPrefix(name, "router.") && !rx.Has(shown, name))
		}
	}
	return r
}

func (c *Checker) review(r *record, t *table, covered time.Duration) {
	if !r.judged {
		c.judge(r, t)
	}
	if r.routed {
		r.faultyAt = 0
	} else if r.faultyAt == 0 {
		r.faultyAt = covered + c.wait
	}
	// A move always waits, since another provider may have yet to load a router that shadows it.
	early := (r.vouched && r.moved && !r.opaque && !r.subject.Move) || (!r.routed && r.fault.vague == 0 && r.faultyAt < r.since && r.faultyAt < covered-c.wait)
	r.wary = r.since >= c.awayFrom && covered+c.wait < c.awayAt+recovery
	switch {
	case !r.judged || (!early && covered < r.since) || (c.starting && r.routed && r.subject.Move):
		c.open = true
	case (!early || !r.routed) && r.wary && c.still(r.subject):
		c.bad = true
	case len(r.https) > 0:
		c.secured = append(c.secured, r)
	case r.fault == nil || r.fault.missing == nil:
		c.bad = c.bad || !r.routed
		c.lookups.tell(r, r.finding())
	default:
		c.bad = true
		c.unexplained = append(c.unexplained, r)
	}
}

func (r *record) finding() *Finding {
	if r.fault == nil {
		return Unquestioned
	}
	return &Finding{Routed: r.routed, Cause: r.fault.cause, Risk: r.fault.risk}
}

// away takes in that the API server does not answer, or has just not.
func (c *Checker) away(now time.Duration) {
	if now > c.awayAt+recovery {
		c.awayFrom = now
	}
	c.awayAt = now
	c.sumsAway = c.sums
}

// still reports whether the provider of an Ingress has changed no router since then.
func (c *Checker) still(s *Subject) bool {
	provider := ingressProvider
	if s.Verdict.NGINX {
		provider = nginxProvider
	}
	return c.sums[provider] == c.sumsAway[provider]
}

func (c *Checker) judge(r *record, t *table) {
	s := r.subject
	t.index()
	providers := []bool{s.Verdict.NGINX}
	if s.Verdict.Both {
		providers = append(providers, true)
	}
	var found *result
	for _, nginx := range providers {
		if found == nil || !found.routed {
			other := judge(s, nginx, t, c.doors, c.alone[r.alone] > 1)
			if found == nil || other.routed {
				found = other
			}
		}
	}
	// After a change of class, the other provider's routers may still answer in place of these.
	r.opaque = r.opaque || (!s.Verdict.NGINX && !s.Verdict.Both && t.ofNGINX[s.Key])
	r.judged = !t.torn
	r.routed = found.routed
	r.vouched = found.routed && found.owned && (found.exact || !r.edited)
	if routes := found.request.routes; len(routes) == 0 {
		r.since = 0 // no router has a say
	} else if routes[0].paths[0].Alone {
		r.alone = found.request.provider
	}
	r.hosts = found.request.hosts
	r.near = t.sumNear(r.hosts)
	if r.https = found.https; !found.routed || found.risk || strings.Contains(t.accepted+s.Ingress.Annotations["accept"], "wrong-certificate") {
		r.https = r.https[:0]
	}
	for i := range r.https {
		r.https[i].near = r.near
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
