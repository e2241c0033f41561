package main

import (
	"fmt"
	"slices"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

// limits are the values of GOMEMLIMIT to try, in MiB. The chart sets the first for a pod of 64 Mi.
var limits = []int{57, 64, 72, 80, 88, 96, 112, 128, 160, 192, 256}

const (
	// enough is the share of Traefik's own throughput that counts as unharmed.
	enough = 0.9
	// hopeless is a share so far below enough that more turns would not change the verdict.
	hopeless = 0.75
)

// limit finds the smallest GOMEMLIMIT under which Traefik serves nearly as many requests with the
// plugin as without. The next limit must do so too, so that a lucky figure does not count.
func limit(s *stage, results *report) {
	s.grow(1000)
	s.publishAll()
	var rows [][]string
	defer func() {
		results.table("Requests a second at 1,000 Ingresses, medians", []string{"GOMEMLIMIT", "Turns", string(alone), string(featured), "Share"}, rows)
	}()
	passed := false
	for i, size := range limits {
		turns := s.throughputUnder(size)
		share := median(each(turns, turn.share))
		rows = append(rows, []string{
			fmt.Sprint(size, " MiB"), counted(len(turns)),
			counted(int(median(each(turns, func(t turn) float64 { return t.without })))),
			counted(int(median(each(turns, func(t turn) float64 { return t.with })))),
			fmt.Sprintf("%.2f", share),
		})
		s.progress("%d MiB: %.2f of Traefik's own throughput", size, share)
		if passed && share >= enough {
			results.note("Smallest GOMEMLIMIT with throughput within a tenth of Traefik's own", float64(limits[i-1]), "MiB")
			return
		}
		passed = share >= enough
	}
	s.Must(fmt.Errorf("throughput stays within a tenth of Traefik's own under no GOMEMLIMIT up to %d MiB", slices.Max(limits)))
}

// turn is the requests a second of two Traefiks, one straight after the other.
type turn struct{ with, without float64 }

func (t turn) share() float64 { return t.with / t.without }

func (s *stage) throughputUnder(size int) []turn {
	settings := s.settings(featured)
	settings.Env = []string{fmt.Sprintf("GOMEMLIMIT=%dMiB", size)}
	with, without := s.start(settings), s.startAlone(settings)
	defer s.stopAll()
	s.rest(3 * time.Second) // Under too low a limit, Traefik never becomes idle.
	without.Freeze()
	s.throughput(with) // To warm up.
	s.throughput(without)
	var turns []turn
	for range noisyRounds() {
		t := turn{with: s.throughput(with), without: s.throughput(without)}
		if t.without == 0 {
			s.Must(fmt.Errorf("under %d MiB, Traefik alone served no request", size))
		}
		turns = append(turns, t)
		if len(turns) == 3 && slices.Max(each(turns, turn.share)) < hopeless {
			break
		}
	}
	s.mustBeSound(with)
	return turns
}

// throughput returns the requests a second that reach the backend, spread over all hosts. It
// leaves Traefik frozen, so that its collector takes no CPU from the other's turn.
func (s *stage) throughput(traefik *harness.Replica) float64 {
	const length = 750 * time.Millisecond
	host := func(n int) string { return s.ingresses[n%len(s.ingresses)].Host() }
	traefik.Thaw()
	defer traefik.Freeze()
	began := time.Now()
	got := s.apply(load{clients: 16, address: traefik.Pod.Address("web"), host: host}, func() { s.rest(length) })
	if got.turnedAway > 0 {
		s.Must(fmt.Errorf("%s served %d requests and answered %d with 503", traefik.Pod.Name, got.served, got.turnedAway))
	}
	return float64(got.served) / time.Since(began).Seconds()
}
