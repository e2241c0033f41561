package e2e_test

import (
	"testing"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

// The rows of the table in docs/switching.md that sets the plugin beside Traefik's own publisher.
func TestBesideTraefiksOwnPublisher(t *testing.T) {
	t.Parallel()
	const nodeIP, old = "10.0.0.1", h.NginxAddress
	clusterIPs := func(s *h.Service) []string { return s.Spec.ClusterIPs }
	first := func(s *h.Service) []string { return s.Spec.ClusterIPs[:1] }
	just := func(addresses ...string) func(*h.Service) []string {
		return func(*h.Service) []string { return addresses }
	}
	for name, test := range map[string]struct {
		version         string
		service         h.ServiceOption
		ingress         []h.IngressOption
		builtin, plugin func(*h.Service) []string
	}{
		"a LoadBalancer":               {service: h.LoadBalancer(publicIP), builtin: just(publicIP), plugin: just(publicIP)},
		"a ClusterIP":                  {service: h.ClusterIP, builtin: first, plugin: first},
		"a ClusterIP, before 3.8.1":    {version: "3.7.23", service: h.ClusterIP, builtin: just(), plugin: first},
		"a dual-stack ClusterIP":       {service: h.DualStack, builtin: first, plugin: clusterIPs},
		"nodes with no ExternalIP":     {service: h.NodePort, builtin: just(), plugin: just(nodeIP)},
		"an Ingress that gives 404":    {service: h.LoadBalancer(publicIP), ingress: []h.IngressOption{h.Middlewares("absent@file")}, builtin: just(publicIP), plugin: just(old)},
		"an Ingress that has no class": {service: h.LoadBalancer(publicIP), ingress: []h.IngressOption{h.NoClass}, builtin: just(publicIP), plugin: just(old)},
	} {
		t.Run(name, func(t *testing.T) {
			c := h.Lease(t)
			release, shop, sign := c.Install(h.Chart{}), c.Ingress("shop", test.ingress...), c.Ingress("sign")
			service, pod := release.Service("traefik", test.service), release.Pod(h.Placement{Node: c.Node("node", nodeIP)})
			run := func(traefik h.Traefik, want []string) {
				shop.SetStatus("another-controller", old)
				sign.SetStatus("another-controller", old)
				if traefik.Version = test.version; traefik.Version == "" {
					traefik.Version = h.NewestTraefik
				}
				replica := pod.Start(traefik)
				defer replica.Kill()
				if len(want) == 1 && want[0] == old {
					sign.Gets(publicIP)
					shop.Keeps(old)
				}
				shop.Gets(want...)
			}
			run(h.Traefik{Plugin: h.NoPlugin, Flags: []string{"--providers.kubernetesingress.ingressendpoint.publishedservice=ingress/traefik"}}, test.builtin(service))
			run(h.Traefik{}, test.plugin(service))
		})
	}
}
