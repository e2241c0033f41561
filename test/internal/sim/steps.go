package sim

import (
	"fmt"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
)

var (
	ingressKeys  = []string{"a/1", "a/2", "a/3", "b/4", "b/5"}
	serviceNames = []string{"traefik", "traefik", "edge", "vpn", "lan"}
)

const maxPods = 4

// install makes the cluster that a run starts from.
func (s *driver) install() {
	st := s.store
	st.putClass("traefik", false)
	st.putClass("internal", false)
	for i := 1; i <= 3; i++ {
		st.putNode(&node{name: fmt.Sprint("node-", i), internal: fmt.Sprint("10.0.0.", i)})
	}
	s.changeNode()
	// This one is never deleted, so that the replicas can always see each other.
	st.putService(&service{name: "lan", uid: st.next(), kind: "ClusterIP"}, false)
	s.changeService("traefik")
	s.template = s.newConfig()
	s.template.builtin = s.oneIn(5)
	for count := 1 + s.random.Intn(3); count > 0; count-- {
		s.addPod(true)
	}
	for _, key := range ingressKeys[:3] {
		s.changeIngress(key)
	}
}

// disturb makes one thing happen that the plugin has no say in.
func (s *driver) disturb() {
	s.result.Steps++
	switch n := s.random.Intn(100); {
	case n < 26:
		s.changeIngress(s.pick(ingressKeys...))
	case n < 46:
		s.changeService(s.pick(serviceNames...))
	case n < 50:
		s.changeNode()
	case n < 53:
		s.changeFront()
	case n < 55:
		s.note("the IngressClass traefik comes or goes")
		s.store.putClass("traefik", s.store.truth.classes["traefik"])
	case n < 62:
		s.flap()
	case n < 70:
		s.rollOut()
	case n < 74:
		s.scale()
	case n < 78:
		s.crash()
	case n < 87:
		s.troubleReplica()
	case n < 95:
		faults := []fault{noFault, noFault, noFault, noFault, unavailable, throttled, forbidden, refused, repliesLost}
		s.fault = faults[s.random.Intn(len(faults))]
		s.note("writes: " + string(s.fault))
	default:
		s.stranger()
	}
}

func (s *driver) changeIngress(key string) {
	st := s.store
	before := st.truth.ingresses[key]
	if before != nil && s.oneIn(10) {
		s.note("delete " + key)
		st.putIngress(copyOf(before), true)
		return
	}
	i := &ingress{key: key, uid: st.next(), class: "traefik", labelled: true, managed: !s.oneIn(6)}
	if before != nil {
		i = copyOf(before)
	}
	i.mark++
	switch s.random.Intn(14) {
	case 0, 1, 2:
		i.class = s.pick("traefik", "traefik", "internal", "nginx", "")
		i.generation++
	case 3, 4:
		i.entryPoints = s.pick("", "", "web", "lan", "unknown")
	case 5, 6:
		i.service = s.pick("", "", "", "edge", "vpn", "foreign")
	case 7:
		i.labelled = !i.labelled
	case 8:
		i.ignored = !i.ignored && s.oneIn(2)
	case 9:
		i.mistyped = !i.mistyped && s.oneIn(2)
	case 10:
		i.broken = !i.broken
	case 11:
		i.generation++
	}
	i.moved = i.moved || (before != nil && (group(i) != group(before) || (i.class == "internal") != (before.class == "internal")))
	st.putIngress(i, false)
	if s.tracing {
		s.note("edit " + i.describe())
	}
}

// newAddress returns one that has not been used, public or private.
func (s *driver) newAddress() string {
	n := s.store.next()
	return fmt.Sprintf("%s.%d.%d", s.pick("203.0", "203.0", "10.50", "100.64"), n/250, n%250+1)
}

func (s *driver) changeService(name string) {
	st := s.store
	v := &service{name: name, uid: st.next(), kind: "LoadBalancer"}
	if before := st.truth.services[name]; before != nil {
		if name != "lan" && s.oneIn(4) {
			s.note("delete Service " + name)
			st.putService(before, true)
			return
		}
		*v = *before
	}
	switch s.random.Intn(8) {
	case 0:
		v.balancer = ""
	case 1, 2:
		v.kind = s.pick("ClusterIP", "NodePort")
		v.balancer = ""
	case 3:
		if v.external == "" {
			v.external = s.newAddress()
		} else {
			v.external = ""
		}
	default:
		v.kind = "LoadBalancer"
		v.balancer = s.newAddress()
	}
	st.putService(v, false)
	if s.tracing {
		s.note(fmt.Sprintf("Service %s (%s) is a %s, balancer=%s external=%s", v.name, v.clusterIP(), v.kind, v.balancer, v.external))
	}
}

func (s *driver) changeNode() {
	n := new(node)
	*n = *s.store.truth.nodes[s.pick("node-1", "node-2", "node-3")]
	switch {
	case s.oneIn(4):
		n.excluded = !n.excluded
	case n.external == "":
		n.external = "192.0.2." + n.name[len("node-"):]
	default:
		n.external = ""
	}
	s.store.putNode(n)
	s.note(fmt.Sprintf("%s external=%s excluded=%t", n.name, n.external, n.excluded))
}

func (s *driver) changeFront() {
	hostname := s.pick("", "balancer.example.net", "other.example.net")
	s.note("the Ingress in front has [" + hostname + "]")
	s.store.putFront(hostname, hostname == "" && s.oneIn(2))
}

func (s *driver) newConfig() *config {
	c := &config{revision: s.store.next(), hidden: s.oneIn(4)}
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
		s.changeService(s.pick(serviceNames...))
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
	switch s.random.Intn(5) {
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
	r.frozen = false
	for _, w := range r.watches {
		w.lagging = false
		w.broken = false
	}
}

func (s *driver) stranger() {
	if s.oneIn(4) {
		s.fighting = !s.fighting
		s.note(fmt.Sprint("a stranger fights for b/4: ", s.fighting))
		return
	}
	if key := s.pick(ingressKeys...); s.store.truth.ingresses[key] != nil {
		status := []kube.Address{}
		if s.oneIn(2) {
			status = addressesOf(rivalAddress)
		}
		s.setStatus(key, status, rivalManager, true)
	}
}
