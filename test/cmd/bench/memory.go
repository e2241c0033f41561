package main

// addedMemory weighs Traefik after a cold start of 1,000, alone and with every feature of the plugin on.
func addedMemory(s *stage, results *report) {
	s.grow(1000)
	var with, without []memory
	for range min(*rounds, 3) {
		r := s.countedStart(featured)
		// It starts after the writes, whose rebuilds of the routes count as the plugin's cost.
		other := s.startAlone(s.settings(alone))
		_, err := r.traefik.Page("/metrics")
		s.Must(err)
		s.awaitSettled(r.traefik, other)
		with, without = append(with, s.weigh(r.traefik, featured)), append(without, s.weigh(other, alone))
		s.stop(r)
	}
	added := results.memories("Memory at 1,000 Ingresses", featured, with, without)
	results.atMost("Live memory added at 1,000", added.live, 25, "MiB")
	results.atMost("Resident memory added at 1,000", added.resident, 40, "MiB")
}

// memories shows the medians of both sides, and returns their difference.
func (r *report) memories(title string, p publisher, with, without []memory) memory {
	ours, theirs := medianMemory(with), medianMemory(without)
	r.table(title, []string{"Publisher", "Runs", "Live", "Resident", "Peak resident"}, [][]string{
		{string(alone), counted(len(without)), shownMiB(theirs.live), shownMiB(theirs.resident), shownMiB(theirs.peak)},
		{string(p), counted(len(with)), shownMiB(ours.live), shownMiB(ours.resident), shownMiB(ours.peak)},
	})
	return memory{live: ours.live - theirs.live, resident: ours.resident - theirs.resident, peak: ours.peak - theirs.peak}
}

func medianMemory(samples []memory) memory {
	return memory{
		live:     median(each(samples, func(m memory) float64 { return m.live })),
		resident: median(each(samples, func(m memory) float64 { return m.resident })),
		peak:     median(each(samples, func(m memory) float64 { return m.peak })),
	}
}
