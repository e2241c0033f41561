package faults

import (
	"testing"
	"time"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

const (
	rolloutIngresses = 5
	// rolloutWrites bounds the plugin's write requests per Ingress, from all pods together.
	rolloutWrites = 6
)

// roll replaces the pods one by one, as a Deployment does, and wants the address within a minute.
func (f *fleet) roll(old []*h.Replica, next h.Traefik, address string) {
	f.t.Helper()
	next.Listen = true
	var fresh []*h.Replica
	for _, replica := range old {
		started := f.Pod(h.Placement{Unready: true}).Start(next)
		started.Logs(h.Info, "started")
		started.Pod.SetReady(true)
		fresh = append(fresh, started)
		// Old and new run side by side, long enough for a storm.
		for range 3 {
			f.writesAtMost(rolloutWrites * rolloutIngresses)
		}
		replica.Pod.Terminate()
		replica.Stop()
		replica.Pod.Delete()
	}
	f.Within(time.Minute, func() error { return f.allHave(address) })
	f.agree(fresh, rolloutIngresses, address)
	f.writesAtMost(rolloutWrites * rolloutIngresses)
	f.Must(f.allHave(address))
}

func TestRollingUpdateChangesTheAddresses(t *testing.T) {
	f := newFleet(t)
	f.Ingresses("shop", rolloutIngresses)
	old := f.launch(2, h.Traefik{Listen: true, Options: []string{"addresses=" + publicIP}})
	f.agree(old, rolloutIngresses, publicIP)
	f.ForgetRequests()
	f.roll(old, h.Traefik{Options: []string{"addresses=" + movedIP}}, movedIP)
}

func TestRollingUpdateFromTheBuiltInPublisher(t *testing.T) {
	for name, test := range map[string]struct {
		service h.ServiceOption
		before  []string
		version string
	}{
		"which empties the status":     {service: h.IPv6, version: h.PrebuiltTraefik},
		"which writes another address": {service: h.LoadBalancer(publicIP), before: []string{publicIP}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFleet(t, test.service)
			ingresses := f.Ingresses("shop", rolloutIngresses)
			old := f.launch(1, h.Traefik{Version: test.version, Plugin: h.NoPlugin, Flags: []string{"--providers.kubernetesingress.ingressendpoint.publishedservice=ingress/traefik"}})
			old[0].Routes(ingresses...)
			ingresses[0].Gets(test.before...)
			f.roll(old, h.Traefik{Options: []string{"source=clusterIP"}}, f.service.Spec.ClusterIP)
		})
	}
}
