package main

import (
	"slices"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

// replicas measures how three replicas share the work, and how they cover for one another.
func replicas(s *stage, results *report) {
	const singles = 30
	s.grow(1000)
	var all []*harness.Replica
	for _, pod := range []*harness.Pod{s.pod, s.release.Pod(harness.Placement{}), s.release.Pod(harness.Placement{})} {
		all = append(all, pod.Stage(s.settings(plugin)))
	}
	s.clear()
	for _, replica := range all {
		replica.Launch()
	}
	s.running = append(s.running, all...)
	s.progress("all have status %s", shown(s.awaitAll(s.address).Sub(all[0].Started)))
	s.awaitIdle(all...)
	results.atMost("Three replicas, cold start of 1,000", float64(len(s.statusWrites()))/1000, 1.2, "writes each")

	s.ForgetRequests()
	s.newOnes(singles, s.address, 250*time.Millisecond)
	writes := s.statusWrites()
	results.atMost("Three replicas, single new Ingresses", float64(len(writes))/singles, 1.2, "writes each")

	var repairs []time.Duration
	for _, ingress := range s.ingresses[:10] {
		repairs = append(repairs, s.delayOf(ingress.Name, s.address, func() { ingress.SetStatus("someone", movedIP) }))
		s.rest(250 * time.Millisecond)
	}
	results.atMost("Repair of an outside change, slowest of 10", slices.Max(repairs).Seconds(), 1, "s")

	share := func(r *harness.Replica) int {
		return len(writes.Where(func(write harness.Request) bool { return write.Pod == r.Pod.Name }))
	}
	writer := slices.MaxFunc(all, func(a, b *harness.Replica) int { return share(a) - share(b) })
	writer.Freeze()
	results.atMost("New Ingress with the writing replica frozen, slowest of 12", slices.Max(s.newOnes(12, s.address, 0)).Seconds(), 5, "s")
	writer.Kill()
	results.atMost("New Ingress with that replica killed, slowest of 12", slices.Max(s.newOnes(12, s.address, 0)).Seconds(), 5, "s")
}
