package e2e_test

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

func TestPrivateLoadBalancerDoesNotReplaceAPublicAddressThatNoServiceHolds(t *testing.T) {
	for name, arrange := range map[string]func(*fixture, *h.Placement){
		"a cloud balancer in front": func(f *fixture, _ *h.Placement) {
			f.Service("traefik")
			f.front("front", "traefik", port80, byDefaultBackend).SetStatus(cloudController, publicIP)
		},
		"a sidecar": func(f *fixture, pod *h.Placement) {
			f.Service("guarded", h.LoadBalancer(publicIP), h.Expose(443, "proxy"))
			pod.Spec = func(s *corev1.PodSpec) { addNativeSidecar(s, proxySidecar) }
		},
		"the only node": func(f *fixture, pod *h.Placement) {
			pod.Node, pod.HostPort = f.Node("only", "10.0.0.1", publicIP), true
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := install(t, h.Chart{})
			var pod h.Placement
			arrange(f, &pod)
			settings := h.Traefik{FakeClock: true, Flags: []string{"--providers.kubernetesingress.namespaces=" + h.Apps}}
			traefik := f.Pod(pod).Start(settings)
			f.shop.Gets(publicIP)

			vpn := f.Service("vpn", h.LoadBalancer(privateIP))
			f.Ingress("witness", picksService("vpn")).Gets(privateIP)
			f.Clock.Advance(time.Hour)
			f.shop.Keeps(publicIP)

			end(traefik)
			f.Pod(pod).Start(settings)
			f.Ingress("after-restart").Gets(publicIP)
			f.Clock.Advance(time.Hour)
			f.shop.Keeps(publicIP)

			// It was passed over for its address alone, so there is nothing to wait for.
			vpn.SetLoadBalancer(movedIP)
			f.shop.Gets(movedIP)
		})
	}
}

func TestNamingTheSameEntryPointsDoesNotCostThePublicAddress(t *testing.T) {
	f := install(t, h.Chart{})
	f.Service("web", h.LoadBalancer(publicIP))
	edited := f.Ingress("edited")
	traefik := f.Run(h.Traefik{Listen: true, FakeClock: true})
	edited.Gets(publicIP)
	f.Service("traefik", h.LoadBalancer(privateIP))
	f.passesOver(traefik, "traefik")

	edited.Edit(h.EntryPoints("web,websecure"))
	f.caughtUp(publicIP)
	f.Clock.Advance(time.Hour)
	f.Holds(func() error { return f.PluginRequests().Writes().Named(edited.Name).Count(1) })
	f.Ingress("secure", h.EntryPoints("websecure")).Gets(publicIP)
}
