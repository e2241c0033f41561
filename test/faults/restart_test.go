package faults

import (
	"testing"
	"time"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

// waitsFiveMinutes needs replicas with FakeClock, whose wait has just begun.
func (f *fleet) waitsFiveMinutes(ingress *h.Ingress, from, to string) {
	f.t.Helper()
	f.Clock.Advance(4 * time.Minute)
	ingress.Keeps(from)
	f.Clock.Advance(time.Minute + time.Second)
	ingress.Gets(to)
}

// retire ends a replica and its pod, as a Deployment does.
func retire(replica *h.Replica) {
	replica.Pod.Terminate()
	replica.Stop()
	replica.Pod.Delete()
}

func TestRestartThatDropsFixedAddressesGivesTheLoadBalancerAtOnce(t *testing.T) {
	f := newFleet(t, h.LoadBalancer("192.0.2.1"))
	shop := f.Ingress("shop")
	// The API keeps times in seconds, and the Service must be plainly older than the status.
	time.Sleep(2 * time.Second)
	old := f.Run(h.Traefik{Options: []string{"addresses=192.0.2.50"}})
	shop.Gets("192.0.2.50")

	retire(old)
	f.Run(h.Traefik{})
	shop.Gets("192.0.2.1")
}

func TestWaitBeforeAClusterIPOutlastsNewPods(t *testing.T) {
	for name, row := range map[string]struct {
		public             string
		family             []h.ServiceOption
		oldFirst, oldAfter bool
	}{
		"a replica joins":  {public: publicIP},
		"a rolling update": {public: "lb.example.org", oldAfter: true},
		"a restart":        {public: "2001:db8::53", family: []h.ServiceOption{h.IPv6}, oldFirst: true},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFleet(t, append(row.family, h.LoadBalancer(row.public))...)
			shop := f.Ingress("shop")
			settings := h.Traefik{Listen: true, FakeClock: true}
			old := f.Run(settings)
			old.Reports(shop, "published")

			f.service.Edit(h.ClusterIP)
			old.Reports(shop, "pending")
			if row.oldFirst {
				retire(old)
			}
			fresh := f.Run(settings)
			f.Ingress("new").Gets(f.service.Spec.ClusterIP)
			f.Must(shop.Has(row.public))
			fresh.Reports(shop, "pending")
			if row.oldAfter {
				retire(old)
			}
			shop.Edit(h.Label("edited", "true"))
			f.waitsFiveMinutes(shop, row.public, f.service.Spec.ClusterIP)
		})
	}
}
