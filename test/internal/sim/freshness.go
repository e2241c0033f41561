package sim

import (
	"fmt"
	"sort"
	"strings"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/routers"
)

// Runs with the real route check, beside a Traefik whose two providers each load edits in their own time.

// provider is one of Traefik's. It reads all Ingresses, takes a moment to apply them, and then pauses for the throttle.
type provider struct {
	name, class      string
	loading, applied map[string]*ingress
	// outdated means that an edit has come since it last read them.
	outdated        bool
	readAt, applyAt time.Duration
}

// traefik is the rest of the process of one replica.
type traefik struct {
	replica   *replica
	checker   *routers.Checker
	throttle  time.Duration
	origins   bool
	providers []*provider
	// routedAt is when each Ingress was made, or when a look last showed a router with its class and its backend.
	routedAt map[string]time.Duration
}

// routable reports whether Traefik makes a router for a version. The ingress-nginx provider makes one for each.
func routable(i *ingress) bool {
	return i.class == "nginx" || (i.backend != "absent" && !i.dropped)
}

func (s *driver) editBesideTheCheck() {
	s.setup = &setup{nginx: true, podsReadable: true}
	s.keys = ingressKeys
	s.store.putClass("traefik", false)
	s.store.putClass("nginx", false)
	s.store.putService(&service{name: "traefik", uid: s.store.next(), kind: "LoadBalancer", balancer: s.newAddress()}, false)
	s.template = &config{check: routers.Mode(s.pick("report", "require"))}
	s.addPod(true)
	t := newTraefik(s.replicas[0])
	s.pass(gathering)
	for round := 0; round < 12 && s.ok(); round++ {
		key, edits, nagging := s.pick(ingressKeys[:3]...), 1+s.random.Intn(4), s.oneIn(6)
		if nagging {
			edits = 25
		}
		for ; edits > 0; edits-- {
			s.editFor(t, key, nagging)
			if nagging {
				s.watchTraefik(t, 3*time.Second)
			} else {
				s.watchTraefik(t, time.Duration(s.random.Int63n(int64(2*t.throttle))))
			}
		}
		if i := s.store.truth.ingresses[key]; nagging && i.writer == manager {
			s.must(editsDoNotHideAFault, i.flagged, i.describe()+s.reasons(key))
		}
		if s.oneIn(2) {
			s.watchTraefik(t, 2*t.throttle+6*time.Second)
			known := t.replica.witness.files[key].route
			s.must(findingFollowsEdit, known.judged && known.broken != routable(s.store.truth.ingresses[key]), key+s.reasons(key))
		}
	}
}

func newTraefik(r *replica) *traefik {
	s := r.sim
	r.slowRoutes = true
	t := &traefik{replica: r, throttle: 2 * time.Second, origins: !s.oneIn(3), routedAt: map[string]time.Duration{}}
	if s.oneIn(3) {
		t.throttle = 15 * time.Second
	}
	t.providers = []*provider{{name: "kubernetes", class: "traefik"}, {name: "kubernetesingressnginx", class: "nginx"}}
	options := s.options(r.config).Rules.Traefik
	options.Routes.Throttle = t.throttle.String()
	options.Routes.EmptyServices = true
	lookups := &routers.Lookups{
		Problems: r.problems, Options: options.Routes,
		Read:  func(_, name string, _ bool) *kube.Backend { return backendObject(name) },
		Found: func(subject *routers.Subject, finding *routers.Finding) bool { return t.found(subject, finding) },
	}
	t.checker = routers.NewChecker(options, func() []*routers.Subject {
		subjects := r.engine.Subjects()
		sort.Slice(subjects, func(a, b int) bool { return subjects[a].Key < subjects[b].Key })
		return subjects
	}, lookups)
	return t
}

// editFor changes one thing that Traefik reads. With broken, the Ingress stays unrouted.
func (s *driver) editFor(t *traefik, key string, broken bool) {
	i := &ingress{key: key, uid: s.store.next(), class: s.pick("traefik", "nginx"), backend: "app", managed: true}
	if before := s.store.truth.ingresses[key]; before != nil {
		i = copyOf(before)
	} else {
		t.routedAt[key] = s.now
	}
	i.mark++
	switch n := s.random.Intn(3); {
	case broken:
		i.class = "traefik"
		i.backend = "absent"
		i.dropped = !i.dropped
		i.generation++
	case n == 0:
		i.class = map[string]string{"traefik": "nginx", "nginx": "traefik"}[i.class]
	case n == 1:
		i.dropped = !i.dropped
	default:
		i.backend = s.pick("app", "app-next", "absent")
		i.generation++
	}
	s.store.putIngress(i, false)
	s.note(fmt.Sprint("edit ", i.describe(), " backend=", i.backend, " dropped=", i.dropped))
	for _, p := range t.providers {
		p.outdated = true
	}
}

// watchTraefik lets some time pass, in which the check looks again and again.
func (s *driver) watchTraefik(t *traefik, span time.Duration) {
	for end := s.now + span; s.now <= end && s.ok(); s.result.Steps++ {
		s.pass(time.Duration(1+s.random.Intn(400)) * time.Millisecond)
		var listed []string
		looks := s.oneIn(2)
		for _, p := range t.providers {
			if t.load(p); looks {
				listed = append(listed, t.routersOf(p)...)
			}
		}
		if looks && t.checker.Look("["+strings.Join(listed, ",")+"]", s.now) != nil {
			s.fail("the list of routers is refused")
		}
		s.pass(0)
	}
}

func (t *traefik) load(p *provider) {
	s := t.replica.sim
	if p.applyAt != 0 && s.now >= p.applyAt {
		s.note(p.name + " applies what it has read")
		p.applied = p.loading
		p.applyAt = 0
	}
	if p.outdated && s.now >= p.readAt+t.throttle {
		s.note(p.name + " reads the Ingresses")
		p.outdated = false
		p.readAt = s.now
		p.applyAt = s.now + time.Duration(s.random.Intn(1000))*time.Millisecond
		p.loading = map[string]*ingress{}
		for key, i := range s.store.truth.ingresses {
			if i.class == p.class && routable(i) {
				p.loading[key] = i
			}
		}
	}
}

func (t *traefik) routersOf(p *provider) []string {
	var listed []string
	for _, key := range ingressKeys {
		i, origin := p.applied[key], ""
		if i == nil {
			continue
		}
		if latest := t.replica.sim.store.truth.ingresses[key]; latest.class == p.class && latest.backend == i.backend {
			t.routedAt[key] = t.replica.sim.now
		}
		if t.origins {
			origin = fmt.Sprintf(`,"metadata":{"kubernetes":{"primary":{"namespace":"a","name":%q}}}`, key[len("a/"):])
		}
		listed = append(listed, fmt.Sprintf(`{"name":"%s@%s","provider":%q,"rule":"Host(\"%s\") && PathPrefix(\"/\")","service":"a-%s-80","status":"enabled","using":["web"]%s}`,
			key, p.name, p.name, i.hostNames()[0], i.backend, origin))
	}
	return listed
}

// found judges a finding of the real check by the latest version.
func (t *traefik) found(subject *routers.Subject, finding *routers.Finding) bool {
	s, key := t.replica.sim, subject.Key
	i := s.store.truth.ingresses[key]
	s.note(fmt.Sprint(key, " is found routed: ", finding.Routed))
	if finding.Routed {
		loaded := false
		for _, p := range t.providers {
			loaded = loaded || (p.class == i.class && p.applied[key] != nil && p.applied[key].backend == i.backend)
		}
		s.must(routedIsFresh, routable(i) && loaded, i.describe())
	} else {
		s.must(causeIsFresh, !routable(i) || s.now-t.routedAt[key] > 2*(t.throttle+2*time.Second), i.describe())
	}
	return t.replica.found(subject, finding)
}
