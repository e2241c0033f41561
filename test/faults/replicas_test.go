package faults

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	fp "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/faultproxy"
	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

// It runs alone: a replica that the other tests starve for seconds is rightly taken for frozen.
func TestThreeReplicasWriteEachIngressAboutOnce(t *testing.T) {
	const cold, single = 300, 30
	f := fleetIn(t, h.Start(t), h.LoadBalancer())
	ingresses := f.Ingresses("cold", cold)
	replicas := f.launch(3, h.Traefik{Listen: true})
	// One that starts seconds after the others would rightly be taken for frozen too.
	for _, replica := range replicas {
		replica.Reports(ingresses[cold-1], "waiting")
		replica.Routes(ingresses[cold-1])
	}
	f.service.SetLoadBalancer(publicIP)
	f.allGet(publicIP)
	f.agree(replicas, cold, publicIP)
	f.writesAtMost(cold * 12 / 10)
	t.Logf("%d write requests for %d Ingresses", len(f.writes()), cold)

	f.ForgetRequests()
	for i := range single {
		f.Ingress(fmt.Sprint("single-", i)).Gets(publicIP)
	}
	f.agree(replicas, cold+single, publicIP)
	f.writesAtMost(single * 12 / 10)
	t.Logf("%d write requests for %d Ingresses", len(f.writes()), single)
}

// An API server that is slow is the one that can least afford each write three times.
func TestReplicasStillTakeTurnsWhenWritesAreSlow(t *testing.T) {
	const count = 40
	f := newFleet(t, h.LoadBalancer(publicIP))
	proxy := startProxy(t, f.Cluster)
	replicas := f.launch(3, h.Traefik{Endpoint: proxy.URL, CA: proxy.CA(), Listen: true, Options: []string{"workers=1"}})
	f.Ingresses("shop", count)
	f.agree(replicas, count, publicIP)

	proxy.Inject(writes, fp.Delay(500*time.Millisecond))
	f.ForgetRequests()
	f.service.SetLoadBalancer(movedIP)
	f.allGet(movedIP)
	f.writesAtMost(count * 12 / 10)
}

func TestOthersTakeOverFromAFrozenOrKilledWriter(t *testing.T) {
	const count = 30
	f := newFleet(t, h.LoadBalancer(publicIP))
	replicas := f.launch(3, h.Traefik{Listen: true})
	f.Ingress("first")
	f.agree(replicas, 1, publicIP)
	shop := f.Ingresses("shop", count)
	f.agree(replicas, 1+count, publicIP)
	slices.SortFunc(replicas, func(a, b *h.Replica) int { return strings.Compare(a.Pod.Name, b.Pod.Name) })
	require.NotEmpty(t, f.writesBy(replicas[0]), "the first pod by name is the one that writes")

	replicas[0].Freeze()
	f.Ingresses("while-frozen", count)
	f.Eventually(func() error { return f.allHave(publicIP) })
	shop[0].Edit(h.Label("edited", "true"))
	f.service.SetLoadBalancer(movedIP)
	f.agree(replicas[1:], 1+2*count, movedIP)

	// It wakes up to old news, which must undo nothing.
	replicas[0].Thaw()
	f.Holds(func() error { return f.allHave(movedIP) })
	f.agree(replicas, 1+2*count, movedIP)
	require.Equal(t, "true", shop[0].Get().Labels["edited"])

	replicas[0].Kill()
	replicas[1].Kill()
	f.Ingresses("after-kill", count)
	f.agree(replicas[2:], 1+3*count, movedIP)
	f.Must(f.readyEndpoints(3))
}

func TestTerminatingPodDoesNotWrite(t *testing.T) {
	f := newFleet(t, h.LoadBalancer(publicIP))
	shop := f.Ingress("shop")
	leaving := f.Run(h.Traefik{Listen: true, FakeClock: true})
	shop.Gets(publicIP)

	// Until the news reaches the plugin, it rightly writes.
	leaving.Pod.Terminate()
	probes := 0
	f.Eventually(func() error {
		probes++
		probe := f.Ingress(fmt.Sprint("probe-", probes))
		var got h.Outcome
		f.Eventually(func() (err error) {
			got, err = leaving.Outcome(probe)
			return err
		})
		if !strings.Contains(got.Reason, "terminating") {
			return fmt.Errorf("the plugin does not know that its pod is terminating: %+v", got)
		}
		return nil
	})
	late := f.Ingress("late")
	leaving.Reports(late, "pending")
	f.Clock.Advance(2 * time.Hour)
	late.Keeps()
	f.Must(shop.Has(publicIP))

	f.Run(h.Traefik{})
	f.Eventually(func() error { return f.allHave(publicIP) })
	f.Must(f.writesBy(leaving).Named(late.Name).Count(0))
}

func TestRestartSendsNoWriteAndIdlingOnlyWatches(t *testing.T) {
	const count = 20
	f := newFleet(t, h.LoadBalancer(publicIP))
	f.Ingresses("shop", count)
	replicas := f.launch(2, h.Traefik{Listen: true, FakeClock: true})
	f.agree(replicas, count, publicIP)
	f.writesAtMost(2 * count)

	f.ForgetRequests()
	for _, replica := range replicas {
		replica.Stop()
	}
	f.Must(f.allHave(publicIP))
	for _, replica := range replicas {
		replica.Launch()
	}
	f.agree(replicas, count, publicIP)
	f.writesExactly(0)

	// Hours pass for the plugin's timers, and in real time a watch runs out.
	f.ForgetRequests()
	f.Within(2*time.Minute, func() error {
		f.Clock.Advance(30 * time.Second)
		if len(f.PluginRequests()) == 0 {
			return fmt.Errorf("no watch was renewed")
		}
		return nil
	})
	f.Holds(func() error {
		return f.PluginRequests().Where(func(r h.Request) bool { return r.Verb != "watch" }).Count(0)
	})
	for _, replica := range replicas {
		require.Len(t, replica.Lines(h.AnyLevel), 1, "only the start is news")
	}
}
