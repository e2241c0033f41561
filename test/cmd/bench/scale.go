package main

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

// floorTarget is how many times as long as the floor at 8 a cold start of 10,000 may take.
const floorTarget = 1.3

// scale measures the plugin on 10,000 Ingresses. A cold start takes a minute with its preparation,
// so it is repeated only where the first lies near enough to the target to leave the verdict open.
func scale(s *stage, results *report) {
	s.grow(*large)
	runs, weights := map[publisher]series{}, map[publisher][]memory{}
	measure := func(p publisher, weighed bool) *run {
		r := s.countedStart(p)
		runs[p] = append(runs[p], r)
		if weighed {
			s.awaitSettled(r.traefik)
			weights[p] = append(weights[p], s.weigh(r.traefik, p))
		}
		return r
	}
	s.stop(measure(alone, true))
	s.stop(measure(released, true))
	s.stop(measure(wideFloor, false))
	s.stop(measure(floor, false))
	last := measure(plugin, true)
	if math.Abs(ratio(last.allDone, runs[floor].allDone())-floorTarget) < 0.2 {
		for range min(*rounds, 3) - 1 {
			s.stop(last)
			s.stop(measure(floor, false))
			last = measure(plugin, true)
		}
	}

	count := counted(*large)
	results.coldStarts(*large, runs[alone], runs[plugin], runs[released], runs[floor], runs[wideFloor])
	what := "Cold start of " + count + ", against the "
	results.atMost(what+string(floor), ratio(runs[plugin].allDone(), runs[floor].allDone()), floorTarget, "times")
	results.note(what+string(wideFloor), ratio(runs[plugin].allDone(), runs[wideFloor].allDone()), "times")
	ours, theirs := results.memories("Memory at "+count+" Ingresses", weights, plugin, released)
	results.againstRelease("Live memory added at "+count, ours.live, theirs.live, "MiB")
	results.againstRelease("Resident memory added at "+count, ours.resident, theirs.resident, "MiB")
	results.atMost("New Ingress during a rewrite of "+count+", slowest of 10", slices.Max(s.duringRewrite(last.traefik)).Seconds(), 0.3, "s")
	s.profileColdStart(runs[plugin])
}

// duringRewrite moves the address, and times new Ingresses while all the others are rewritten.
func (s *stage) duringRewrite(traefik *harness.Replica) []time.Duration {
	s.address = movedIP
	s.service.SetLoadBalancer(s.address)
	s.await(s.address, 1)
	span := time.Duration(len(s.ingresses)) * time.Millisecond / 2
	s.profileCPU(traefik, 2*span, "rewrite")
	delays := s.newOnes(10, s.address, span/10)
	if ended := time.Now(); s.awaitAll(s.address).Before(ended) {
		s.Must(fmt.Errorf("the rewrite was over before the last of %d new Ingresses, so they measure nothing", len(delays)))
	}
	return delays
}
