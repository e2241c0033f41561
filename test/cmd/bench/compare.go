package main

import (
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

// compare sets the four publishers side by side on 1,000 Ingresses.
func compare(s *stage, results *report) {
	s.grow(1000)
	pod := s.release.Pod(harness.Placement{})
	best := s.bestOfThree(pod, alone, floor, plugin)
	runs := []*run{best[alone], best[plugin], best[floor]}
	if !*noBuiltin {
		slow := s.coldStart(pod, builtin)
		s.finish(slow)
		runs = append(runs, slow)
		results.atLeast("All have status, sooner than with the built-in by", slow.allDone.Seconds()/best[plugin].allDone.Seconds(), 40, "times")
	}
	printRuns("1,000 Ingresses without status", runs...)

	results.coldThousand = best[plugin].allDone
	results.atMost("First route, later than with Traefik alone by", (best[plugin].firstRoute - best[alone].firstRoute).Seconds(), 1, "s")
	results.atMost("One new Ingress, median", milliseconds(best[plugin].oneNew), 50, "ms")
	results.atMost("Cold start of 1,000, against the floor", best[plugin].allDone.Seconds()/best[floor].allDone.Seconds(), 1.3, "times")
	results.addedMemory("1,000", best[plugin], best[alone], 40)
	restart(s, pod, results)
}

// bestOfThree takes turns among the publishers, so that they meet the same machine. Times and CPU
// are the least of three, writes the most, and the rest is from the last run.
func (s *stage) bestOfThree(pod *harness.Pod, publishers ...publisher) map[publisher]*run {
	best := map[publisher]*run{}
	for round := range 3 {
		for _, p := range publishers {
			r := s.coldStart(pod, p)
			if round == 2 {
				s.finish(r)
			}
			r.stop()
			if before := best[p]; before != nil {
				r.firstRoute, r.allDone = min(r.firstRoute, before.firstRoute), min(r.allDone, before.allDone)
				r.cpu, r.writes = min(r.cpu, before.cpu), max(r.writes, before.writes)
			}
			best[p] = r
		}
	}
	return best
}

// finish measures a settled run, and stops it.
func (s *stage) finish(r *run) {
	s.weigh(r)
	if r.publisher != alone {
		const count = 21
		r.oneNew = s.newOnes(count, firstIP, 250*time.Millisecond)[count/2]
	}
	r.stop()
	s.removeNewOnes()
}

// restart starts the plugin where everything is right, and watches it idle for longer than a watch lasts.
func restart(s *stage, pod *harness.Pod, results *report) {
	progress("restarting with everything right, then idling")
	s.ForgetRequests()
	traefik := pod.Start(s.settings(plugin))
	traefik.Logs(harness.Info, "started")
	s.awaitIdle(traefik)
	results.atMost("Writes after a restart with everything right", float64(s.writes()), 0, "")

	s.ForgetRequests()
	s.rest(100 * time.Second)
	all := s.PluginRequests()
	others := all.Where(func(r harness.Request) bool { return r.Verb != "watch" })
	progress("idle for 100 s: %d watch renewals", len(all)-len(others))
	results.atMost("Requests other than watch renewals in 100 idle seconds", float64(len(others)), 0, "")
}
