package main

// builtinPublisher measures Traefik's own publisher. It writes at a fixed rate, so its time does not
// depend on what else the machine does. The plugin's time does, and is taken from the part compare
// if that has run.
func builtinPublisher(s *stage, results *report) {
	s.grow(1000)
	ours := results.shared.coldStart
	if ours == 0 {
		r := s.coldStart(plugin)
		s.stop(r)
		ours = r.allDone
	}
	r := s.countedStart(builtin)
	results.coldStarts(1000, series{r})
	results.atLeast("Cold start of 1,000 with the built-in publisher, against the plugin", ratio(r.allDone, ours), 40, "times")
	results.note("One new Ingress with the built-in publisher, median", milliseconds(s.oneNew()), "ms")
}
