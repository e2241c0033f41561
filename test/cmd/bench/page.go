package main

import (
	"errors"
	"slices"
	"time"
)

const pageIngresses = 2000

// page times new Ingresses while 200 readers load the status page again and again.
func page(s *stage, results *report) {
	const count, gap = 21, 250 * time.Millisecond
	s.grow(pageIngresses)
	settings := s.settings(plugin)
	settings.Listen = true
	traefik := s.start(settings)
	s.awaitIdle(traefik)
	unread := s.newOnes(count, s.address, gap)

	var read []time.Duration
	s.profileCPU(traefik, 5*time.Second, "200 readers")
	got := s.apply(load{clients: 200, address: traefik.Listen, pause: 250 * time.Millisecond}, func() {
		s.rest(time.Second)
		// Delays so long that they use up this time need no more repeats.
		for end := time.Now().Add(30 * time.Second); len(read) < count && time.Now().Before(end); {
			read = append(read, s.newOnes(1, s.address, gap)...)
		}
	})
	if got.served == 0 {
		s.Must(errors.New("no reader got the page, so the delays measure nothing"))
	}
	results.table("New Ingresses among 2,000", []string{"Readers of the page", "Made", "Median", "Slowest", "Pages served", "Turned away"}, [][]string{
		{"0", counted(len(unread)), shown(median(unread)), shown(slices.Max(unread)), "-", "-"},
		{"200", counted(len(read)), shown(median(read)), shown(slices.Max(read)), counted(got.served), counted(got.turnedAway)},
	})
	results.atMost("New Ingress while 200 readers load the page, median", median(read).Seconds(), 0.25, "s")
}
