package faults

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	networkingv1 "k8s.io/api/networking/v1"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

// fight puts a status back until the plugin gives way, and returns the plugin's reason.
func (f *fleet) fight(traefik *h.Replica, ingress *h.Ingress, addresses ...string) string {
	f.t.Helper()
	var got h.Outcome
	f.Eventually(func() (err error) {
		if ingress.Has(addresses...) != nil {
			ingress.SetStatus(rival, addresses...)
			return fmt.Errorf("the plugin still writes after %d requests", len(f.writes()))
		}
		if got, err = traefik.Outcome(ingress); err == nil && (got.State != "contested" || ingress.Has(addresses...) != nil) {
			return fmt.Errorf("want state contested, got %+v", got)
		}
		return err
	})
	return got.Reason
}

// contest starts from one published Ingress, and one write.
func contest(t *testing.T) (*fleet, *h.Replica, *h.Ingress) {
	t.Helper()
	f := newFleet(t, h.LoadBalancer(publicIP))
	shop := f.Ingress("shop")
	traefik := f.Run(h.Traefik{Listen: true, FakeClock: true})
	traefik.Reports(shop, "published")
	f.Eventually(func() error { return f.writes().Count(1) })
	return f, traefik, shop
}

func TestSingleOutsideChangesAreRepaired(t *testing.T) {
	f, traefik, shop := contest(t)
	changes := [][]string{{rivalIP}, nil, {publicIP, rivalIP}, {"rival.example.org"}}
	for _, addresses := range changes {
		shop.SetStatus(rival, addresses...)
		shop.Gets(publicIP)
		// Never three within ten minutes.
		f.Clock.Advance(6 * time.Minute)
	}
	f.writesExactly(1 + len(changes))
	require.Empty(t, traefik.Lines(h.Warn))
}

func TestWriterThatPutsItsAddressBackIsGivenWay(t *testing.T) {
	f, traefik, shop := contest(t)
	require.Contains(t, f.fight(traefik, shop, rivalIP), rival)
	traefik.Logs(h.Warn, "contested", rival, "apps/shop")
	f.writesAtMost(4)
	f.Ingress("other").Gets(publicIP)
	f.Eventually(func() error { return f.writes().Named("other").Count(1) })

	f.ForgetRequests()
	shop.Edit(h.Label("edited", "true"))
	f.Clock.Advance(10 * time.Minute)
	f.writesExactly(0)
	f.Clock.Advance(47 * time.Minute)
	f.writesExactly(0)

	f.Clock.Advance(3 * time.Minute)
	shop.Gets(publicIP)
	f.fight(traefik, shop, rivalIP)
	f.writesAtMost(4)
	require.Len(t, traefik.Lines(h.Warn), 1, "a retry that fails is no news")

	shop.Edit(func(i *networkingv1.Ingress) { i.Spec.Rules[0].Host = "moved.test" })
	shop.Gets(publicIP)
	f.fight(traefik, shop, rivalIP)
	f.service.SetLoadBalancer(movedIP)
	shop.Gets(movedIP)
	traefik.Reports(shop, "published")
}

func TestStatusThatIsEmptiedIsTriedEveryMinute(t *testing.T) {
	f, traefik, shop := contest(t)
	require.Contains(t, f.fight(traefik, shop), "publishedService")
	f.writesAtMost(4)
	for range 2 {
		f.ForgetRequests()
		f.Clock.Advance(30 * time.Second)
		f.writesExactly(0)
		f.Clock.Advance(30 * time.Second)
		shop.Gets(publicIP)
		f.fight(traefik, shop)
		f.writesExactly(1)
	}
}

func TestTwoReleasesServeOneIngress(t *testing.T) {
	f := newFleet(t, h.LoadBalancer(publicIP))
	other := f.Install(h.Chart{Name: "internal"})
	other.Service("internal", h.LoadBalancer(rivalIP))
	shop := f.Ingress("shop")
	settings := h.Traefik{Listen: true, FakeClock: true}
	replicas := []*h.Replica{f.Run(settings), other.Run(settings)}
	opponents := []string{"traefik-status-publisher/ingress/internal", "traefik-status-publisher/ingress/traefik"}

	loser := -1
	f.Eventually(func() error {
		loser = slices.IndexFunc(replicas, func(r *h.Replica) bool { return len(r.Lines(h.Warn, "contested")) > 0 })
		if loser < 0 {
			return fmt.Errorf("neither release has given way after %d writes", len(f.writes()))
		}
		return nil
	})
	require.Contains(t, replicas[loser].Reports(shop, "contested").Reason, opponents[loser])
	winner := replicas[1-loser].Reports(shop, "published")
	f.Clock.Advance(10 * time.Minute)
	shop.Keeps(winner.Addresses...)
	for _, replica := range replicas {
		require.LessOrEqual(t, len(f.writesBy(replica)), 4)
	}
}

func TestClasslessIngressKeepsACloudControllersAddress(t *testing.T) {
	f := newFleet(t, h.LoadBalancer(publicIP))
	cloud := f.Ingress("cloud", h.NoClass)
	cloud.SetStatus(rival, rivalIP)
	traefik := f.Run(h.Traefik{Listen: true, FakeClock: true})

	require.Contains(t, traefik.Reports(cloud, "contested").Reason, rival)
	traefik.Logs(h.Warn, "apps/cloud", "ingressClassName")
	f.service.SetLoadBalancer(movedIP)
	f.Clock.Advance(2 * time.Hour)
	f.writesExactly(0)

	cloud.Edit(h.Class("traefik"))
	cloud.Gets(movedIP)
}
