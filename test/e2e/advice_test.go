package e2e_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

func TestPodOnTheHostOfTheOnlyNodeNeedsNoService(t *testing.T) {
	for name, placement := range map[string]h.Placement{"hostPort": {HostPort: true}, "hostNetwork": {HostNetwork: true}} {
		t.Run(name, func(t *testing.T) {
			f := install(t, h.Chart{})
			placement.Node = f.Node("only", "10.0.0.1", publicIP)
			traefik := f.Pod(placement).Start(options())
			f.shop.Gets(publicIP)
			f.explains(traefik, f.shop, "published", "node")

			f.Node("second", "10.0.0.2", movedIP)
			f.explains(traefik, f.shop, "waiting", "headless")
			f.Must(f.shop.Has(publicIP))
		})
	}
}

// createAdvisedService makes the Service that ends a message, exactly as it stands there.
func (f *fixture) createAdvisedService(t *testing.T, message string) {
	t.Helper()
	_, manifest, found := strings.Cut(message, "create this headless Service: ")
	require.True(t, found, message)
	f.Apply(f.Manifests(manifest))
}

func TestAdviceForPodsOnSeveralHostsGivesAllTheirNodes(t *testing.T) {
	for name, row := range map[string]struct {
		chart     h.Chart
		placement h.Placement
	}{
		"hostPort":                          {placement: h.Placement{HostPort: true}},
		"hostNetwork under namespaced RBAC": {h.Chart{Namespaced: []string{h.Apps}}, h.Placement{HostNetwork: true}},
	} {
		t.Run(name, func(t *testing.T) {
			f := install(t, row.chart)
			f.shop.Edit(h.NoClass)
			var pod *h.Pod
			for _, row.placement.Node = range f.nodes(3) {
				pod = f.Pod(row.placement)
			}
			traefik := pod.Start(options())

			advice := f.explains(traefik, f.shop, "waiting", "headless", "selector")
			f.Must(f.shop.Has())
			f.createAdvisedService(t, advice)
			f.shop.Gets("10.0.0.1", "10.0.0.2", "10.0.0.3")
			f.Must(f.PluginRequests().WithCode(http.StatusForbidden).Count(0))
		})
	}
}

func TestAdviceForAPodThatCannotBeReadGivesItsNode(t *testing.T) {
	f := install(t, h.Chart{})
	f.Revoke("pods")
	placement := h.Placement{Node: f.Node("edge", "10.0.0.1", publicIP), HostPort: true}
	traefik := f.Pod(placement).Start(options())
	f.explains(traefik, f.shop, "waiting", "headless", "source=nodes")
	end(traefik)

	f.Service("advised", h.Headless)
	f.Pod(placement).Start(options("source=nodes"))
	f.shop.Gets(publicIP)
}

func TestAdviceForEachOtherMissingServiceGivesItsAddress(t *testing.T) {
	f := install(t, h.Chart{EntryPoints: []string{"lan", "vpn"}})
	f.IngressClass("internal", h.TraefikController)
	lan, vpn, wiki := f.Ingress("lan", h.EntryPoints("lan")), f.Ingress("vpn", h.EntryPoints("vpn")), f.Ingress("wiki", h.Class("internal"))
	picky := f.Ingress("picky", picksService("traefik"))
	traefik := f.Run(options("entryPoints.vpn.service=network/vpn", "classes.internal.service=internal"))

	f.explains(traefik, f.shop, "waiting", "no Service", "selects", "web")
	// The general options would change the address of every other Ingress too.
	f.explains(traefik, lan, "waiting", "no Service", "entryPoints.lan.service")
	f.explains(traefik, picky, "waiting", serviceAnnotation)
	f.explains(traefik, vpn, "waiting", "network/vpn", "create it", "entryPoints.vpn.service")
	f.explains(traefik, wiki, "waiting", "ingress/internal", "create it", "classes.internal.service")

	f.Service("traefik", h.LoadBalancer(publicIP))
	f.shop.Gets(publicIP)
	picky.Gets(publicIP)
	f.Service("lan", h.LoadBalancer("192.168.0.4"), h.Expose(8443, "lan"))
	lan.Gets("192.168.0.4")
	f.Service("vpn", h.LoadBalancer("100.64.0.9"), func(s *corev1.Service) { s.Namespace = "network" })
	vpn.Gets("100.64.0.9")
	f.Service("internal", h.LoadBalancer(privateIP))
	wiki.Gets(privateIP)
}

func TestErrorAboutTraefiksOwnPublisherNamesTheValueThatIsSet(t *testing.T) {
	const publishedService = "providers.kubernetesIngress.publishedService.enabled"
	for setting, row := range map[string]struct{ value, option, not string }{
		"hostname=edge.example.org":     {"providers.kubernetesIngress.ingressEndpoint.hostname", "addresses=edge.example.org", publishedService},
		"ip=203.0.113.9":                {"providers.kubernetesIngress.ingressEndpoint.ip", "addresses=203.0.113.9", publishedService},
		"publishedService=network/edge": {publishedService, "service=network/edge", "addresses="},
	} {
		t.Run(setting, func(t *testing.T) {
			f := installPublic(t)
			traefik := f.Run(h.Traefik{Flags: []string{"--providers.kubernetesIngress.ingressEndpoint." + setting}})
			require.NotContains(t, traefik.Logs(h.Error, row.value, row.option), row.not)
		})
	}
}
