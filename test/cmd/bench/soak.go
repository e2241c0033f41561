package main

import (
	"fmt"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/faultproxy"
)

const (
	soakRounds     = 10
	soakEvents     = 200_000 / soakRounds
	soakReconnects = 500 / soakRounds
)

// soak feeds the plugin events and broken watches, and looks for growth. One more round comes
// first, to warm up.
func soak(s *stage, results *report) {
	proxy, err := faultproxy.Start(s.URL, s.CA())
	s.Must(err)
	s.owner.Cleanup(proxy.Close)
	s.grow(100)
	settings := s.settings(plugin)
	settings.Endpoint, settings.CA = proxy.URL, proxy.CA()
	// Traefik would otherwise rebuild its routes for each event.
	settings.Flags = append(settings.Flags, "--providers.kubernetesingress.throttleDuration=2s")
	traefik := s.start(settings)

	var samples []memory
	var rows [][]string
	for round := range soakRounds + 1 {
		s.soakRound(proxy, round)
		s.awaitIdle(traefik)
		sample := s.liveMemory(traefik)
		samples = append(samples, sample)
		rows = append(rows, []string{fmt.Sprint(round * soakEvents), fmt.Sprintf("%.1f MiB", sample.live), fmt.Sprint(sample.goroutines)})
		s.progress("%v", rows[round])
		if round == 0 || round == soakRounds {
			s.profileHeap(traefik, fmt.Sprint("round ", round))
		}
	}
	watches := len(faultproxy.Verbs(faultproxy.Watch).Filter(proxy.Requests()))
	results.table(fmt.Sprintf("Soak, with %d watches and %d writes in all", watches, len(s.statusWrites())), []string{"Events", "Live memory", "Goroutines"}, rows)
	first, last := samples[0], samples[soakRounds]
	results.atMost("Soak, growth of live memory", last.live-first.live, 2, "MiB")
	results.atMost("Soak, growth in goroutines", float64(last.goroutines-first.goroutines), 2, "")
}

// soakRound edits Ingresses while it cuts the plugin's watches. It also has a watch expire, the
// address move, and some Ingresses come and go.
func (s *stage) soakRound(proxy *faultproxy.Proxy, round int) {
	var work errgroup.Group
	work.SetLimit(9)
	work.Go(func() error {
		end := proxy.Inject(faultproxy.Verbs(faultproxy.Watch).Of("ingresses").Once(), faultproxy.ErrorEvent(http.StatusGone))
		defer end()
		for cut := 0; cut < soakReconnects && s.Context().Err() == nil; cut += proxy.CutWatches(faultproxy.Any) {
			time.Sleep(1200 * time.Millisecond)
		}
		return nil
	})
	for event := 0; event < soakEvents && s.Context().Err() == nil; event++ {
		work.Go(func() error {
			patch := fmt.Appendf(nil, `{"metadata":{"annotations":{"soak":"%d-%d"}}}`, round, event)
			_, err := s.api().Patch(s.Context(), s.ingresses[event%len(s.ingresses)].Name, types.MergePatchType, patch, metav1.PatchOptions{})
			return err
		})
	}
	s.Must(work.Wait())

	address := []string{movedIP, firstIP}[round%2]
	s.service.SetLoadBalancer(address)
	s.awaitAll(address)
	s.newOnes(20, address, 0)
	s.removeNewOnes()
}
