package main

import "time"

// compare sets the plugin beside Traefik alone and the two floors, on 1,000 Ingresses. They take
// turns, so that they meet the same machine.
func compare(s *stage, results *report) {
	s.grow(1000)
	runs, oneNew := map[publisher]series{}, map[publisher]time.Duration{}
	for round := 1; round <= *rounds; round++ {
		for _, p := range []publisher{alone, floor, plugin, wideFloor} {
			r := s.countedStart(p)
			runs[p] = append(runs[p], r)
			if round == *rounds && (p == floor || p == plugin) {
				oneNew[p] = s.oneNew()
			}
			s.stop(r)
			s.removeNewOnes()
		}
	}
	results.shared.coldStart = runs[plugin].allDone()

	results.coldStarts(1000, runs[alone], runs[plugin], runs[floor], runs[wideFloor])
	results.againstFloors(1000, runs)
	results.atMost("CPU of a cold start of 1,000, against the "+string(floor), ratio(runs[plugin].cpu(), runs[floor].cpu()), 1.8, "times")
	results.note("CPU of a cold start of 1,000, against the "+string(wideFloor), ratio(runs[plugin].cpu(), runs[wideFloor].cpu()), "times")
	results.atMost("Delay of the first route, against Traefik alone", (runs[plugin].firstRoute() - runs[alone].firstRoute()).Seconds(), 1, "s")
	results.atMost("One new Ingress, median", milliseconds(oneNew[plugin]), 50, "ms")
	results.note("One new Ingress with the floor, median", milliseconds(oneNew[floor]), "ms")
	s.profileColdStart(runs[plugin])
	s.profileColdStart(runs[floor])
}
