package sim

import (
	"fmt"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/routers"
)

// The steps that happen to Traefik's pods.

func (s *driver) newConfig() *config {
	c := &config{revision: s.store.next(), hidden: s.oneIn(4), dryRun: s.oneIn(12), noAPI: s.oneIn(10), waves: s.oneIn(5)}
	c.check = routers.Mode(s.pick("", "report", "report", "report", "require"))
	switch s.random.Intn(12) {
	case 0, 1:
		c.addresses = s.newAddress()
	case 2:
		c.service = "edge"
	case 3:
		c.classService = "vpn"
	case 4:
		c.clusterIP = true
	}
	return c
}

func (s *driver) addPod(ready bool) *pod {
	name := fmt.Sprintf("traefik-%d-%c%d", s.template.revision, 'a'+rune(s.random.Intn(26)), s.store.next())
	p := &pod{name: name, node: s.pick("node-1", "node-2", "node-3"), created: s.now, ready: ready, config: s.template}
	if s.tracing {
		s.note(fmt.Sprintf("new pod %s on %s, ready=%t %+v", p.name, p.node, ready, *p.config))
	}
	s.store.putPod(p, false)
	s.start(p)
	return p
}

func (s *driver) setPod(name string, ready, terminating bool) {
	p := new(pod)
	*p = *s.store.pod(name)
	p.ready = ready
	p.terminating = terminating
	s.note(fmt.Sprintf("pod %s ready=%t terminating=%t", name, ready, terminating))
	s.store.putPod(p, false)
}

// removePod lets the replicas work while it terminates.
func (s *driver) removePod(name string) {
	s.setPod(name, s.oneIn(2), true)
	s.briefly()
	s.note("pod " + name + " is gone")
	s.stop(name)
	s.store.putPod(s.store.pod(name), true)
}

// briefly is proceed, though seldom for minutes.
func (s *driver) briefly() {
	if s.oneIn(4) {
		s.proceed()
	} else {
		s.pass(time.Duration(s.random.Intn(4000)) * time.Millisecond)
	}
}

func (s *driver) anyPod() *pod {
	return s.store.pods[s.random.Intn(len(s.store.pods))]
}

func (s *driver) flap() {
	name := s.anyPod().name
	for count := 1 + s.random.Intn(6); count > 0; count-- {
		s.setPod(name, !s.store.pod(name).ready, false)
		s.briefly()
	}
}

func (s *driver) scale() {
	if len(s.store.pods) > 1 && (len(s.store.pods) >= maxPods-1 || s.oneIn(2)) {
		s.removePod(s.anyPod().name)
	} else {
		s.addPod(s.oneIn(2))
	}
}

// rollOut changes the pods' template: by a rolling update, by Recreate, or with a
// pod that never gets ready and is rolled back.
func (s *driver) rollOut() {
	before, old := s.template, s.store.pods
	s.template = s.newConfig()
	s.template.builtin = !before.builtin && s.oneIn(10)
	switch s.random.Intn(4) {
	case 0:
		s.note("a rollout that fails")
		failed := s.addPod(false)
		s.proceed()
		s.changeIngress(s.pick(ingressKeys...))
		s.proceed()
		s.template = before
		s.removePod(failed.name)
	case 1:
		s.note("Recreate")
		for _, p := range old {
			s.removePod(p.name)
		}
		s.changeService(s.anyService())
		for range old {
			s.addPod(s.oneIn(2))
		}
	default:
		s.roll(old)
	}
}

func (s *driver) roll(old []*pod) {
	s.note("a rolling update")
	for _, p := range old {
		fresh := s.addPod(false)
		s.briefly()
		s.setPod(fresh.name, true, false)
		s.briefly()
		if s.oneIn(3) {
			s.changeIngress(s.pick(ingressKeys...))
		}
		s.removePod(p.name)
	}
}

func (s *driver) crash() {
	p := s.anyPod()
	s.note("pod " + p.name + " crashes and starts again")
	s.stop(p.name)
	s.start(p)
}

// troubleReplica mends a replica, or has it freeze, or one of its watches lag or break.
func (s *driver) troubleReplica() {
	if len(s.replicas) == 0 {
		return
	}
	r := s.replicas[s.random.Intn(len(s.replicas))]
	r.mend()
	if len(r.watches) == 0 || s.oneIn(3) {
		return
	}
	w := r.watches[s.random.Intn(len(r.watches))]
	switch s.random.Intn(7) {
	case 5:
		s.note(r.name + " learns nothing of routes")
		r.slowRoutes = true
	case 0:
		s.note(r.name + " freezes")
		r.frozen = true
	case 1, 2:
		s.note(r.name + " lags on " + string(w.resource))
		w.lagging = true
	default:
		s.note(r.name + " loses its watch of " + string(w.resource))
		r.breakWatch(w)
	}
}

func (r *replica) mend() {
	r.sim.note(r.name + " is mended")
	if r.frozen {
		r.witness.thawedAt = r.sim.now
		r.witness.eventAt = r.sim.now
	}
	r.frozen = false
	r.slowRoutes = false
	for _, w := range r.watches {
		w.lagging = false
		w.broken = false
	}
}
