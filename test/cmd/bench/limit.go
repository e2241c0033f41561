package main

import (
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

// podLimits are the memory limits to try, in Mi.
var podLimits = []int{64, 80, 88, 96, 104, 112, 120, 128, 144, 160, 192, 256}

// goLimit is the GOMEMLIMIT that the chart sets for one.
func goLimit(pod int) int { return pod * 9 / 10 }

const (
	// enough is the share of Traefik's own throughput that counts as unharmed.
	enough = 0.9
	// hopeless is a share so far below enough that more turns would not change the verdict.
	hopeless = 0.75
)

// limit finds the least memory limit for 1,000 Ingresses.
func limit(s *stage, results *report) {
	s.grow(1000)
	s.findLimit(results)
}

// leastLimit finds it for 20, which is the one that Helm must insist on.
func leastLimit(s *stage, results *report) {
	s.grow(20)
	s.findLimit(results)
}

// findLimit finds the smallest limit under which Traefik serves nearly as many requests with the plugin as
// without. The next limit must do so too, so that a lucky figure does not count. The plugin must warn of all below it.
func (s *stage) findLimit(results *report) {
	s.publishAll()
	at := " at " + counted(len(s.ingresses))
	var rows [][]string
	defer func() {
		results.table("Requests a second"+at+" Ingresses, medians", []string{"Limit", "GOMEMLIMIT", "Turns", string(alone), string(featured), "Share", "The warning asks for"}, rows)
	}()
	var asked []string
	passed := false
	for i, size := range podLimits {
		turns, needed := s.throughputUnder(goLimit(size))
		share := median(each(turns, turn.share))
		asked = append(asked, needed)
		rows = append(rows, []string{
			fmt.Sprint(size, "Mi"), fmt.Sprint(goLimit(size), " MiB"), counted(len(turns)),
			counted(int(median(each(turns, func(t turn) float64 { return t.without })))),
			counted(int(median(each(turns, func(t turn) float64 { return t.with })))),
			fmt.Sprintf("%.2f", share), needed,
		})
		s.progress("%dMi: %.2f of Traefik's own throughput", size, share)
		if passed && share >= enough {
			results.note("Smallest memory limit with throughput within a tenth of Traefik's own"+at, float64(podLimits[i-1]), "Mi")
			silent := slices.DeleteFunc(asked[:i-1], func(needed string) bool { return needed != "" })
			results.atMost("Lower limits that got no warning"+at, float64(len(silent)), 0, "")
			return
		}
		passed = share >= enough
	}
	s.Must(fmt.Errorf("throughput stays within a tenth of Traefik's own under no limit up to %dMi", slices.Max(podLimits)))
}

// turn is the requests a second of two Traefiks, one straight after the other.
type turn struct{ with, without float64 }

func (t turn) share() float64 { return t.with / t.without }

var neededLimit = regexp.MustCompile(`needs about (\d+ MiB)`)

// throughputUnder also returns the GOMEMLIMIT that the plugin's warning asks for, if it gives one.
func (s *stage) throughputUnder(size int) ([]turn, string) {
	settings := s.settings(featured)
	settings.Env = []string{fmt.Sprintf("GOMEMLIMIT=%dMiB", size)}
	with, without := s.start(settings), s.startAlone(settings)
	defer s.stopAll()
	s.rest(3 * time.Second) // Under too low a limit, Traefik never becomes idle.
	// The plugin looks at the limit five to ten seconds after its first check, which must be before the traffic.
	for neededLimit.FindString(with.Log()) == "" && time.Since(with.Started) < 23*time.Second {
		s.rest(100 * time.Millisecond)
	}
	needed := ""
	if warning := neededLimit.FindStringSubmatch(with.Log()); warning != nil {
		needed = warning[1]
	}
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
	return turns, needed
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
