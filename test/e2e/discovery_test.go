package e2e_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

// installPublicAndInternal adds an internal entry point with a Service of its own at internalIP.
func installPublicAndInternal(t *testing.T) *fixture {
	t.Helper()
	f := install(t, h.Chart{EntryPoints: []string{"internalServices"}})
	f.Service("traefik", h.LoadBalancer(publicIP))
	f.Service("internal", h.LoadBalancer(internalIP), h.Expose(80, "internalServices"))
	return f
}

func TestEachIngressGetsItsEntryPointsService(t *testing.T) {
	f := installPublicAndInternal(t)
	f.Service("a-metrics", h.LoadBalancer("192.0.2.91"), h.Expose(9100, "metrics"))
	f.Service("a-dashboard", h.LoadBalancer("192.0.2.92"), h.Expose(8080, "traefik"))
	wiki := f.Ingress("wiki", h.EntryPoints("internalServices"))
	traefik := f.Run(h.Traefik{})

	f.shop.Gets(publicIP)
	wiki.Gets(internalIP)
	f.Eventually(func() error { return traefik.Routing("internalServices", wiki.Host()) })
	f.Ingress("secure", h.EntryPoints("websecure")).Gets(publicIP)
	f.Ingress("both", h.EntryPoints("internalServices,web")).Gets(publicIP)
	f.Ingress("dashboard", h.EntryPoints("traefik")).Gets("192.0.2.92")

	wiki.Edit(h.EntryPoints("web"))
	wiki.Gets(publicIP)
}

func TestMetricsAndDashboardServicesAreNeverTheDefault(t *testing.T) {
	f := install(t, h.Chart{})
	f.Service("a-metrics", h.LoadBalancer("192.0.2.91"), h.Expose(9100, "metrics"))
	f.Service("traefik", h.LoadBalancer("192.0.2.92"), h.Expose(8080, "traefik"))
	f.Service("udp", h.LoadBalancer("192.0.2.93"), h.Expose(80, "web"), func(s *corev1.Service) {
		s.Spec.Ports[0].Protocol = corev1.ProtocolUDP
	})
	byNumber := f.Service("web", func(s *corev1.Service) {
		s.Spec.Ports = []corev1.ServicePort{{Port: 8000, TargetPort: intstr.FromInt32(f.Ports["web"])}}
	})
	f.Run(h.Traefik{})
	f.shop.Gets(byNumber.Spec.ClusterIP)
}

func TestDefaultEntryPointDecidesTheService(t *testing.T) {
	f := installPublicAndInternal(t)
	f.Run(h.Traefik{Flags: []string{"--entryPoints.internalServices.asDefault=true"}})
	f.shop.Gets(internalIP)
}

func TestEntryPointOptionsOverrideDiscovery(t *testing.T) {
	f := install(t, h.Chart{EntryPoints: []string{"tunnel", "internal", "mesh"}})
	f.Service("traefik", h.LoadBalancer(publicIP))
	f.Service("vpn", h.LoadBalancer(internalIP), h.Expose(80, "web"), func(s *corev1.Service) {
		s.Namespace, s.Spec.Selector = "network", nil
	})
	mesh := f.Service("mesh", h.LoadBalancer("192.0.2.90"), h.Expose(80, "mesh"))
	f.Run(options("entryPoints.tunnel.addresses=tunnel.example.org", "entryPoints.internal.service=network/vpn", "entryPoints.mesh.source=clusterIP"))

	f.shop.Gets(publicIP)
	f.Ingress("tunnel", h.EntryPoints("tunnel")).Gets("tunnel.example.org")
	f.Ingress("internal", h.EntryPoints("internal")).Gets(internalIP)
	f.Ingress("mesh", h.EntryPoints("mesh")).Gets(mesh.Spec.ClusterIP)
	f.Ingress("merged", h.EntryPoints("tunnel,internal")).Gets("tunnel.example.org", internalIP)
	f.Ingress("partly", h.EntryPoints("tunnel,web")).Gets(publicIP)
}

func TestServiceIsFoundOutsideTheWatchedNamespaces(t *testing.T) {
	f := installPublic(t)
	unwatched := f.Ingress("unwatched", h.In("elsewhere"))
	f.Run(h.Traefik{Flags: []string{"--providers.kubernetesingress.namespaces=" + h.Apps}})
	f.shop.Gets(publicIP)
	f.neverWrites(unwatched)
}

func TestNoServiceNamesTheFixes(t *testing.T) {
	f := install(t, h.Chart{})
	traefik := f.Run(options())
	traefik.Logs(h.AnyLevel, "Service", "service", "addresses")
	traefik.Reports(f.shop, "waiting")

	f.Service("traefik", h.LoadBalancer(publicIP))
	f.shop.Gets(publicIP)
}

func TestServiceIsFoundWithoutGetOnPods(t *testing.T) {
	f := installPublicAndInternal(t)
	f.Revoke("pods")
	traefik := f.Run(h.Traefik{})
	f.shop.Gets(publicIP)
	f.Ingress("wiki", h.EntryPoints("internalServices")).Gets(internalIP)
	traefik.Logs(h.AnyLevel, "hostPort")
}

func TestWithoutPodsOrEndpointSlicesAnErrorAsksForService(t *testing.T) {
	f := installPublic(t)
	f.Revoke("pods", "endpointslices")
	f.Grant("endpoints")
	traefik := f.Run(h.Traefik{Version: "3.0.0"})
	f.standsDown(t, traefik, "service")
	traefik.Routes(f.shop)
	traefik.Kill()

	traefik = f.Run(h.Traefik{Version: "3.0.0", Options: []string{"service=traefik"}})
	f.shop.Gets(publicIP)
	require.Empty(t, traefik.Lines(h.Error))
}

func TestPodIsKnownFromItsToken(t *testing.T) {
	f := installPublic(t)
	f.Run(h.Traefik{NoPodEnv: true})
	f.shop.Gets(publicIP)
}

func TestPodIsKnownFromItsHostname(t *testing.T) {
	f := installPublic(t)
	f.Run(h.Traefik{NoPodEnv: true, InCluster: true, Token: f.UnboundToken()})
	f.shop.Gets(publicIP)
}
