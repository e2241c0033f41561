package main

import (
	"strings"

	"github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

// foreign weighs Traefik among large Ingresses of another controller. One Ingress of its own comes
// last in the list, so its address shows that the plugin has read them all.
func foreign(s *stage, results *report) {
	s.IngressClass("other", "example.org/other")
	s.Ingresses("other", 1000, harness.Class("other"), harness.Annotation("example.org/notes", strings.Repeat("x", 50_000)))
	s.grow(1)
	samples := map[publisher][]memory{}
	for range noisyRounds() { // The peak depends on when collections happen to fall.
		for _, p := range []publisher{alone, plugin, released} {
			r := s.coldStart(p)
			s.awaitIdle(r.traefik)
			samples[p] = append(samples[p], s.weigh(r.traefik, p))
			s.stop(r)
		}
	}
	ours, theirs := results.memories("Memory among 1,000 Ingresses of another class, with 50 KB annotations", samples, plugin, released)
	results.againstRelease("Live memory added among 1,000 large Ingresses of another class", ours.live, theirs.live, "MiB")
	results.againstRelease("Peak resident memory added while listing them", ours.peak, theirs.peak, "MiB")
}
