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
	for range 3 {
		all = append(all, s.release.Pod(harness.Placement{}).Stage(s.settings(plugin)))
	}
	s.clear()
	for _, replica := range all {
		replica.Launch()
	}
	progress("three replicas: all have status %s", shown(s.awaitAll(firstIP).Sub(all[0].Started)))
	for _, replica := range all {
		s.awaitIdle(replica)
	}
	results.atMost("Three replicas, cold start of 1,000", float64(s.writes())/1000, 1.2, "writes each")

	s.ForgetRequests()
	s.newOnes(singles, firstIP, 250*time.Millisecond)
	results.atMost("Three replicas, single new Ingresses", float64(s.writes())/singles, 1.2, "writes each")

	var repairs []time.Duration
	for _, ingress := range s.ingresses[:10] {
		repairs = append(repairs, s.delayOf(ingress.Name, firstIP, func() { ingress.SetStatus("someone", movedIP) }))
		s.rest(250 * time.Millisecond)
	}
	results.atMost("Repair of an outside change, slowest of 10", slices.Max(repairs).Seconds(), 1, "s")

	all[0].Freeze()
	results.atMost("New Ingress with a replica frozen, slowest of 12", slices.Max(s.newOnes(12, firstIP, 0)).Seconds(), 5, "s")
	all[0].Kill()
	results.atMost("New Ingress with a replica killed, slowest of 12", slices.Max(s.newOnes(12, firstIP, 0)).Seconds(), 5, "s")
}
