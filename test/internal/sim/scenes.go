package sim

import (
	"fmt"
	"time"
)

// Scenes that start from a settled cluster, since what they must lead to is only certain there.

func (s *driver) provoke() {
	if s.setup.crowd {
		s.nameManyServices()
	}
	i := s.store.truth.ingresses[s.pick(ingressKeys...)]
	if i == nil || i.writer != manager || i.hosts == "" || s.check() == "" || s.template.noAPI || !s.store.truth.published(i, s.setup) || s.stays(i) ||
		giving(s.allowed(i, s.replicas[0].witness.chooser.gave), "") != nil {
		return
	}
	switch n := s.random.Intn(4); {
	case n == 0 && len(s.replicas) > 1:
		s.disagree(i.key)
	case n == 1 && len(s.replicas) > 1:
		s.loseFirst(i.key)
	case n == 2 && s.setup.podsReadable:
		s.unplug(i.key)
	}
}

// disagree has one pod's Traefik miss for hours that an Ingress has broken, or has been mended.
func (s *driver) disagree(key string) {
	s.replicas[s.random.Intn(len(s.replicas))].slowRoutes = true
	writes := s.result.Writes
	s.changeRoute(key)
	s.pass(3*time.Hour + afterFaults)
	s.must(disagreementIsNoFight, s.result.Writes-writes <= 1, fmt.Sprint(s.result.Writes-writes, " writes"))
}

// loseFirst has the first replica miss such a change and then crash, while its pod stays.
func (s *driver) loseFirst(key string) {
	first := s.replicas[0]
	for _, r := range s.replicas {
		if r.name < first.name {
			first = r
		}
	}
	first.slowRoutes = true
	s.changeRoute(key)
	s.pass(2 * grace)
	s.stop(first.name)
	s.setPod(first.name, false, false)
	s.pass(3 * turn)
	s.must(errorFollowsLiveReplica, s.store.truth.ingresses[key].flagged == s.broken[key], key+s.reasons(key))
	s.start(s.store.pod(first.name))
}

// unplug begins a rolling update that removes the plugin while an Ingress has the error, and takes it back.
func (s *driver) unplug(key string) {
	if !s.broken[key] {
		s.changeRoute(key)
	}
	s.pass(2 * grace)
	before := s.template
	s.template = &config{revision: s.store.next(), dryRun: true}
	p := s.addPod(true)
	s.pass(3 * turn)
	s.must(errorLeavesWithPlugin, !s.store.truth.ingresses[key].flagged, key+s.reasons(key))
	s.template = before
	s.removePod(p.name)
}

// nameManyServices has each Ingress of the crowd name another Service that does not exist, for a moment.
func (s *driver) nameManyServices() {
	for _, name := range []string{"foreign-", ""} {
		for n, key := range s.keys[len(ingressKeys):] {
			i := copyOf(s.store.truth.ingresses[key])
			i.mark++
			if i.service = ""; name != "" {
				i.service = fmt.Sprint(name, n)
			}
			s.store.putIngress(i, false)
		}
		s.pass(2 * gathering)
		for _, r := range s.replicas {
			s.must(textMakesNoGroup, len(r.engine.Groups.All) < crowdSize/4, fmt.Sprint(r.name, " has ", len(r.engine.Groups.All)))
		}
	}
}
