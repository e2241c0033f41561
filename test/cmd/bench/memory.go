package main

// few weighs Traefik with 20 Ingresses, where nearly all that the plugin adds is its source.
func few(s *stage, results *report) {
	s.grow(20)
	ours, theirs := results.memories("Memory at 20 Ingresses", s.weighings(plugin, released), plugin, released)
	results.againstRelease("Live memory added at 20", ours.live, theirs.live, "MiB")
}

// addedMemory weighs Traefik after a cold start of 1,000, alone and with every feature of the plugin on.
func addedMemory(s *stage, results *report) {
	s.grow(1000)
	ours, theirs := results.memories("Memory at 1,000 Ingresses", s.weighings(featured, releasedFeatured), featured, releasedFeatured)
	results.againstRelease("Live memory added at 1,000", ours.live, theirs.live, "MiB")
	results.againstRelease("Resident memory added at 1,000", ours.resident, theirs.resident, "MiB")
}

// weighings has the publishers take turns at a cold start.
func (s *stage) weighings(all ...publisher) map[publisher][]memory {
	samples := map[publisher][]memory{}
	for range min(*rounds, 3) {
		for _, p := range all {
			r := s.countedStart(p)
			// It starts after the writes, whose rebuilds of the routes count as the plugin's cost.
			other := s.startAlone(s.settings(alone))
			if r.traefik.Settings().Listen {
				_, err := r.traefik.Page("/metrics")
				s.Must(err)
			}
			s.awaitSettled(r.traefik, other)
			samples[p], samples[alone] = append(samples[p], s.weigh(r.traefik, p)), append(samples[alone], s.weigh(other, alone))
			s.stop(r)
		}
	}
	return samples
}

// memories shows the medians, and returns what each of two publishers adds to Traefik alone.
func (r *report) memories(title string, samples map[publisher][]memory, ours, theirs publisher) (memory, memory) {
	var rows [][]string
	for _, p := range []publisher{alone, ours, theirs} {
		m := medianMemory(samples[p])
		rows = append(rows, []string{string(p), counted(len(samples[p])), shownMiB(m.live), shownMiB(m.resident), shownMiB(m.peak)})
	}
	r.table(title, []string{"Publisher", "Runs", "Live", "Resident", "Peak resident"}, rows)
	added := func(p publisher) memory {
		with, without := medianMemory(samples[p]), medianMemory(samples[alone])
		return memory{live: with.live - without.live, resident: with.resident - without.resident, peak: with.peak - without.peak}
	}
	return added(ours), added(theirs)
}

func medianMemory(samples []memory) memory {
	return memory{
		live:     median(each(samples, func(m memory) float64 { return m.live })),
		resident: median(each(samples, func(m memory) float64 { return m.resident })),
		peak:     median(each(samples, func(m memory) float64 { return m.peak })),
	}
}
