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

const (
	maxPods   = 4
	crowdSize = 110
)

// install makes the cluster that a run starts from.
func (s *driver) install() {
	st := s.store
	st.putClass("traefik", false)
	st.putClass("internal", false)
	if s.setup.nginx {
		st.putClass("nginx", false)
	}
	for i := 1; i <= 3; i++ {
		n := &node{name: fmt.Sprint("node-", i), internal: fmt.Sprint("10.0.0.", i), ready: true}
		if s.setup.dualStack {
			n.internal += fmt.Sprint(" fd00::", i)
		}
		st.putNode(n)
	}
	s.changeNode()
	// This one is never deleted, so that the replicas can always see each other.
	st.putService(&service{name: "lan", uid: st.next(), kind: "ClusterIP"}, false)
	s.changeService(s.pick("traefik", s.anyService()))
	s.template = s.newConfig()
	s.template.builtin = s.oneIn(5)
	for count := 1 + s.random.Intn(3); count > 0; count-- {
		s.addPod(true)
	}
	for _, key := range ingressKeys[:3] {
		s.changeIngress(key)
	}
	s.keys = append(s.keys, ingressKeys...)
	for n := 0; n < crowdSize && s.setup.crowd; n++ {
		// These sort before the others, which so come in a later part of a decision on all.
		key := fmt.Sprint("0/", n)
		s.keys = append(s.keys, key)
		st.putIngress(&ingress{key: key, uid: st.next(), class: "traefik", labelled: true, managed: true}, false)
	}
}

func (s *driver) anyService() string {
	if s.setup.sidecar && s.oneIn(3) {
		return sidecar
	}
	return s.pick(serviceNames...)
}

// disturb makes one thing happen that the plugin has no say in.
func (s *driver) disturb() {
	s.result.Steps++
	switch n := s.random.Intn(120); {
	case n < 26:
		s.changeIngress(s.pick(ingressKeys...))
	case n < 46:
		s.changeService(s.anyService())
	case n < 51:
		s.changeNode()
	case n < 54:
		s.changeFront()
	case n < 56:
		s.changeClass()
	case n < 63:
		s.flap()
	case n < 71:
		s.rollOut()
	case n < 75:
		s.scale()
	case n < 79:
		s.crash()
	case n < 88:
		s.troubleReplica()
	case n < 96:
		s.breakWrites()
	case n < 100:
		s.changeRoute(s.pick(ingressKeys...))
	case n < 104:
		s.editAtOnce()
	case n < 106:
		s.replaceIngresses()
	case n < 108:
		s.tug()
	case n < 111:
		s.migrate()
	case n < 115:
		s.changeRisk(s.pick(ingressKeys...))
	default:
		s.stranger()
	}
}

func (s *driver) changeClass() {
	s.note("the IngressClass traefik comes or goes")
	s.store.putClass("traefik", s.store.truth.classes["traefik"])
}

func (s *driver) breakWrites() {
	faults := []fault{noFault, noFault, noFault, noFault, unavailable, throttled, forbidden, refused, repliesLost}
	s.fault = faults[s.random.Intn(len(faults))]
	s.note("writes: " + string(s.fault))
}

func (s *driver) changeRoute(key string) {
	s.broken[key] = !s.broken[key]
	s.routeChanges++
	s.note(fmt.Sprint(key, " is broken: ", s.broken[key]))
}

// editAtOnce has edits come right behind another change, as when one commit holds both.
func (s *driver) editAtOnce() {
	switch s.random.Intn(4) {
	case 0:
		s.changeClass()
	case 1:
		s.changeNode()
	default:
		s.changeService(s.anyService())
	}
	for _, key := range ingressKeys {
		s.changeIngress(key)
	}
}

// renew makes an Ingress anew, with no status.
func (s *driver) renew(key string) {
	if before := s.store.truth.ingresses[key]; before != nil {
		s.note("delete " + key)
		s.store.putIngress(copyOf(before), true)
	}
	s.changeIngress(key)
}

// replaceIngresses takes all Ingresses from the plugin, in one of three ways, and brings one
// back. Often they are on a Service then that is about to be preferred no longer.
func (s *driver) replaceIngresses() {
	if v := s.store.truth.services["traefik"]; v != nil && s.oneIn(2) {
		s.note("delete Service traefik")
		s.store.putService(v, true)
		s.changeService("edge")
		s.pass(afterWaits)
	}
	way := s.pick("deleted", "unlabelled", "ignored", "ignored")
	s.note("all Ingresses are " + way)
	for _, key := range ingressKeys {
		if before := s.store.truth.ingresses[key]; before != nil {
			i := copyOf(before)
			i.mark++
			i.labelled = i.labelled && way != "unlabelled"
			i.ignored = i.ignored || way == "ignored"
			s.store.putIngress(i, way == "deleted" || (way == "unlabelled" && !s.setup.selector))
		}
	}
	if s.oneIn(2) {
		s.changeService("traefik")
		s.renew(s.pick(ingressKeys...))
	}
	s.briefly()
	key := s.pick(ingressKeys...)
	if before := s.store.truth.ingresses[key]; before == nil {
		s.changeIngress(key)
	} else {
		i := copyOf(before)
		i.mark++
		i.labelled = true
		i.ignored = false
		s.store.putIngress(i, false)
		s.note("back: " + i.describe())
	}
}

// tug has a stranger overwrite one Ingress again and again, while a balancer's address swings.
func (s *driver) tug() {
	key := s.pick(ingressKeys...)
	for count := 3 + s.random.Intn(3); count > 0; count-- {
		if s.store.truth.ingresses[key] != nil && s.store.truth.ingresses[key].writer != rivalManager {
			s.setStatus(key, addressesOf(rivalAddress), rivalManager, 0, true)
		}
		if v := s.store.truth.services["traefik"]; v != nil && v.kind == "LoadBalancer" && s.oneIn(2) {
			s.setBalancer(v, v.former)
		}
		s.pass(5 * time.Second)
	}
}

func (s *driver) setBalancer(before *service, balancer string) {
	v := new(service)
	*v = *before
	v.former = v.balancer
	v.balancer = balancer
	s.store.putService(v, false)
	s.note("Service " + v.name + " has balancer=" + balancer)
}

func (s *driver) changeIngress(key string) {
	st := s.store
	before := st.truth.ingresses[key]
	if before != nil && s.oneIn(10) {
		s.note("delete " + key)
		st.putIngress(copyOf(before), true)
		return
	}
	i := &ingress{key: key, uid: st.next(), class: "traefik", labelled: true, managed: !s.oneIn(6), sharing: s.setup.sharing}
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
		s.changeRoute(key)
	case 11:
		i.generation++
	}
	i.moved = i.moved || (before != nil && s.moves(askOf(before, s.setup), askOf(i, s.setup)))
	st.putIngress(i, false)
	if s.tracing {
		s.note("edit " + i.describe())
	}
}

// moves reports whether an edit may change an Ingress's candidates. Naming web,
// which is the default entry point, only takes a sidecar's Service away.
func (s *driver) moves(from, to ask) bool {
	alike := !s.setup.sidecar && from.entryPoint+to.entryPoint == "web"
	return from.service != to.service || from.internal != to.internal || (from.entryPoint != to.entryPoint && !alike)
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
	if v.balancer != "" {
		v.former = v.balancer
	}
	switch s.random.Intn(10) {
	case 0:
		v.balancer = ""
	case 1, 2, 4:
		v.kind = s.pick("ClusterIP", "NodePort", "NodePort")
		v.balancer = ""
		v.local = s.oneIn(3)
		v.dualStack = s.oneIn(3)
	case 5:
		v.kind = "LoadBalancer"
		v.balancer = v.former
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
		s.note(fmt.Sprintf("Service %s (%s) is a %s, balancer=%s external=%s local=%t dualStack=%t", v.name, v.clusterIP(), v.kind, v.balancer, v.external, v.local, v.dualStack))
	}
}

func (s *driver) changeNode() {
	n := new(node)
	*n = *s.store.truth.nodes[s.pick("node-1", "node-2", "node-3")]
	switch {
	case s.oneIn(4):
		n.excluded = !n.excluded
	case s.oneIn(4): //nolint:gocritic // It is another throw.
		n.ready = !n.ready
	case n.external == "" && s.setup.dualStack:
		n.external = s.pick("", "192.0.2."+n.name[len("node-"):]+" ") + "2001:db8::" + n.name[len("node-"):]
	case n.external == "":
		n.external = "192.0.2." + n.name[len("node-"):]
	default:
		n.external = ""
	}
	s.store.putNode(n)
	s.note(fmt.Sprintf("%s external=%s excluded=%t ready=%t", n.name, n.external, n.excluded, n.ready))
}

func (s *driver) changeFront() {
	hostname := s.pick("", "balancer.example.net", "other.example.net")
	s.note("the Ingress in front has [" + hostname + "]")
	s.store.putFront(hostname, hostname == "" && s.oneIn(2))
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
		s.setStatus(key, status, rivalManager, 0, true)
	}
}
