package main

import "time"

// compare sets the plugin beside Traefik alone, the floor and the last release, on 1,000 Ingresses.
// They take turns, so that they meet the same machine.
func compare(s *stage, results *report) {
	s.grow(1000)
	runs, oneNew := map[publisher]series{}, map[publisher]time.Duration{}
	for round := 1; round <= *rounds; round++ {
		for _, p := range []publisher{alone, wideFloor, plugin, released} {
			r := s.countedStart(p)
			runs[p] = append(runs[p], r)
			if round == *rounds && (p == wideFloor || p == plugin) {
				oneNew[p] = s.oneNew()
			}
			s.stop(r)
			s.removeNewOnes()
		}
	}
	results.shared.coldStart = runs[plugin].allDone()

	results.coldStarts(1000, runs[alone], runs[plugin], runs[released], runs[wideFloor])
	slower := func(p publisher) float64 { return ratio(runs[p].allDone(), runs[wideFloor].allDone()) }
	results.atMost("Cold start of 1,000, against the "+string(wideFloor), slower(plugin), 1.35, "times")
	results.note("The same for "+string(released), slower(released), "times")
	dearer := func(p publisher) float64 { return ratio(runs[p].cpuUntilDone(), runs[wideFloor].cpuUntilDone()) }
	results.atMost("Its CPU until the last status, against that floor", dearer(plugin), 1.6, "times")
	results.note("The same for "+string(released), dearer(released), "times")
	delay := func(p publisher) float64 { return (runs[p].firstRoute() - runs[alone].firstRoute()).Seconds() }
	results.againstRelease("Delay of the first route at 1,000", delay(plugin), delay(released), "s")
	results.note("The same with the floor", delay(wideFloor), "s")
	results.atMost("One new Ingress, median", milliseconds(oneNew[plugin]), 50, "ms")
	results.note("One new Ingress with the floor, median", milliseconds(oneNew[wideFloor]), "ms")
	s.profileColdStart(runs[plugin])
	s.profileColdStart(runs[released])
	s.profileColdStart(runs[wideFloor])
}
