package main

import (
	"fmt"
	"net/netip"
	"strings"
	"time"

	"github.com/prometheus/procfs"
	"golang.org/x/sync/errgroup"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

// moves measures 1,000 Ingresses with TLS that have another controller's address. Each names a Secret of its own.
func moves(s *stage, results *report) {
	const count, mended, window = 1000, 12, time.Minute
	s.ingresses = s.Ingresses("site", count, func(i *networkingv1.Ingress) { harness.TLS(i.Name)(i) })
	s.forEach(func(ingress *harness.Ingress) error {
		const old = `{"status":{"loadBalancer":{"ingress":[{"ip":"` + harness.NginxAddress + `"}]}}}`
		_, err := s.api().Patch(s.Context(), ingress.Name, types.MergePatchType, []byte(old), metav1.PatchOptions{FieldManager: "nginx-ingress-controller"}, "status")
		return err
	})
	s.awaitAll(harness.NginxAddress)
	certify := func(ingress *harness.Ingress) {
		s.Secret(ingress.Name, s.Certificate(time.Hour, ingress.Host()).Data())
	}

	settings := s.settings(reporting)
	held, without := s.startIn(s.pod, settings), s.startAlone(settings)
	s.Within(longestWait, func() error {
		if n := s.misconfigured(held); n != count {
			return fmt.Errorf("%d of %d are held", n, count)
		}
		s.rest(time.Second)
		return nil
	})
	var handshakes int
	used := s.cpuDuring(func() { handshakes = s.handshakes(window) }, held, without)
	if handshakes == 0 {
		s.Must(fmt.Errorf("no handshake was seen in %s, so the count of them proves nothing", window))
	}
	results.atMost("CPU added with 1,000 moves held for their certificates", 100*ratio(used[0]-used[1], window), 2, "% of a core")
	results.note("Handshakes a second meanwhile", float64(handshakes)/window.Seconds(), "")
	without.Kill()
	var slowest time.Duration
	for _, ingress := range s.ingresses[:mended] {
		began := time.Now()
		certify(ingress)
		took := s.awaitOne(ingress.Name, s.address, began).Sub(began)
		s.progress("%s has moved after %s", ingress.Name, shown(took))
		slowest = max(slowest, took)
	}
	results.atMost("From a mended Secret to its move, among those, slowest of 12", slowest.Seconds(), 60, "s")
	s.stopAll()

	for _, ingress := range s.ingresses[mended:] {
		certify(ingress)
	}
	traefik := s.startIn(s.pod, settings)
	routed := time.Now()
	results.atMost("1,000 sound Ingresses with TLS, from Traefik's routes until all have moved", s.awaitAll(s.address).Sub(routed).Seconds(), 15, "s")
	s.awaitIdle(traefik)
	results.atMost("Handshakes in a minute with no move left", float64(s.handshakes(window)), 0, "")
}

func (s *stage) forEach(step func(*harness.Ingress) error) {
	var steps errgroup.Group
	steps.SetLimit(16)
	for _, ingress := range s.ingresses {
		steps.Go(func() error { return step(ingress) })
	}
	s.Must(steps.Wait())
}

// handshakes counts the connections that the machine accepts, less those seen to have other ports than
// Traefik's for TLS, such as the API server's to etcd. A handshake ends in a reset, so no list of sockets would show it.
func (s *stage) handshakes(during time.Duration) int {
	accepted := func() int {
		self, err := procfs.Self()
		s.Must(err)
		counters, err := self.Snmp()
		s.Must(err)
		return int(*counters.PassiveOpens)
	}
	count, earlier := -accepted(), s.otherConnections()
	s.rest(during)
	for ports := range s.otherConnections() {
		if !earlier[ports] {
			count--
		}
	}
	return count + accepted()
}

// otherConnections returns the ports of those on loopback, the lower one first. A closed one stays listed for a minute.
func (s *stage) otherConnections() map[[2]uint64]bool {
	proc, err := procfs.NewDefaultFS()
	s.Must(err)
	sockets, err := proc.NetTCP() //nolint:staticcheck // Netlink is faster, which two readings a minute do not need.
	s.Must(err)
	secure := uint64(netip.MustParseAddrPort(s.pod.Address("websecure")).Port())
	found := map[[2]uint64]bool{}
	for _, socket := range sockets {
		if local, remote := socket.LocalPort, socket.RemPort; socket.RemAddr.IsLoopback() && local != secure && remote != secure {
			found[[2]uint64{min(local, remote), max(local, remote)}] = true
		}
	}
	return found
}

// oneHost measures what the route check adds to a start with many Ingresses of one host. Nothing is written.
func oneHost(s *stage, results *report) {
	const host = "shop.example.org"
	added := map[int]time.Duration{}
	for _, count := range []int{*large / 10, *large} {
		s.ingresses = append(s.ingresses, s.Ingresses(fmt.Sprint("to", count), count-len(s.ingresses), func(i *networkingv1.Ingress) {
			harness.Paths("/"+i.Name+"/", harness.Backend)(i)
			i.Spec.Rules[0].Host = host
		})...)
		used := map[string]time.Duration{}
		for _, mode := range []string{"off", "require"} {
			settings := s.settings(plugin)
			settings.Options = []string{"dryRun=true", "routeCheck=" + mode}
			traefik := s.pod.Start(settings)
			s.running = append(s.running, traefik)
			s.Within(longestWait, func() error {
				s.rest(500 * time.Millisecond)
				if all := fmt.Sprint(count, " of ", count, " would change"); !strings.Contains(traefik.Log(), all) {
					return fmt.Errorf("the plugin has not logged %q", all)
				}
				return nil
			})
			s.awaitIdle(traefik)
			used[mode] = s.cpu(traefik.PID())
			s.stopAll()
		}
		added[count] = used["require"] - used["off"]
		results.note("CPU of judging "+counted(count)+" Ingresses on one host", added[count].Seconds(), "s")
	}
	results.atMost("CPU of judging "+counted(*large)+" Ingresses on one host, against a tenth of them", ratio(added[*large], added[*large/10]), 12, "times")
}
