package e2e_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

func TestLoadBalancerMovesAndIsReinstalledUnderAnotherName(t *testing.T) {
	f := install(t, h.Chart{})
	service := f.Service("traefik", h.LoadBalancer(publicIP))
	traefik := f.Run(h.Traefik{})
	f.shop.Gets(publicIP)

	service.SetLoadBalancer(movedIP)
	f.shop.Gets(movedIP)
	traefik.Logs(h.Info, movedIP)

	traefik.Stop()
	traefik.Pod.Delete()
	service.Delete()
	edge := f.Install(h.Chart{Name: "edge"})
	edge.Service("edge-traefik", h.LoadBalancer("192.0.2.55"))
	edge.Run(h.Traefik{})
	f.shop.Gets("192.0.2.55")
}

func TestLoadBalancerEntriesAreCopiedWhole(t *testing.T) {
	f := install(t, h.Chart{})
	service := f.Service("traefik", h.LoadBalancer("lb.example.org"))
	f.Run(h.Traefik{})
	f.shop.Gets("lb.example.org")
	require.Equal(t, []networkingv1.IngressLoadBalancerIngress{{Hostname: "lb.example.org"}}, f.shop.Get().Status.LoadBalancer.Ingress)

	service.SetLoadBalancerEntries(corev1.LoadBalancerIngress{IP: publicIP, Hostname: "lb.example.org", Ports: []corev1.PortStatus{
		{Port: 80, Protocol: corev1.ProtocolTCP}, {Port: 443, Protocol: corev1.ProtocolTCP, Error: new("CertificateMissing")},
	}})
	f.shop.Gets(publicIP, "lb.example.org")
	require.Equal(t, []networkingv1.IngressLoadBalancerIngress{{IP: publicIP, Hostname: "lb.example.org", Ports: []networkingv1.IngressPortStatus{
		{Port: 80, Protocol: corev1.ProtocolTCP}, {Port: 443, Protocol: corev1.ProtocolTCP, Error: new("CertificateMissing")},
	}}}, f.shop.Get().Status.LoadBalancer.Ingress)
}

func TestPendingLoadBalancerWaitsAndNamesTheFix(t *testing.T) {
	f := install(t, h.Chart{})
	service := f.Service("traefik", h.LoadBalancer())
	traefik := f.Run(options())

	traefik.Logs(h.Warn, "ingress/traefik", "source=clusterIP")
	require.Contains(t, traefik.Reports(f.shop, "waiting").Reason, "source=clusterIP")
	f.neverWrites(f.shop)
	require.Len(t, traefik.Lines(h.Warn), 1)

	service.SetLoadBalancer(publicIP)
	f.shop.Gets(publicIP)
	require.Equal(t, []string{publicIP}, traefik.Reports(f.shop, "published").Addresses)
}

func TestSourceClusterIPOverridesAPendingLoadBalancer(t *testing.T) {
	f := install(t, h.Chart{})
	service := f.Service("traefik", h.LoadBalancer())
	f.Run(options("source=clusterIP"))
	f.shop.Gets(service.Spec.ClusterIP)
}

func TestDualStackClusterIP(t *testing.T) {
	f := install(t, h.Chart{})
	ips := f.Service("traefik", h.DualStack).Spec.ClusterIPs
	require.Len(t, ips, 2)

	f.publishesWith(options(), ips...)
	f.publishesWith(options("ipFamily=IPv4"), ips[0])
	f.publishesWith(options("IPFAMILY=ipv6"), ips[1])
}

// publishesWith runs a replica until shop has the addresses, and then removes it.
func (f *fixture) publishesWith(traefik h.Traefik, addresses ...string) {
	replica := f.Run(traefik)
	f.shop.Gets(addresses...)
	replica.Kill()
	replica.Pod.Delete()
}

func TestServiceTypes(t *testing.T) {
	external := h.ExternalIPs("203.0.113.1", "203.0.113.2")
	for name, row := range map[string]struct {
		service []h.ServiceOption
		want    []string
	}{
		"ClusterIP with externalIPs":            {[]h.ServiceOption{external}, []string{"203.0.113.1", "203.0.113.2"}},
		"NodePort with externalIPs":             {[]h.ServiceOption{h.NodePort, external}, []string{"203.0.113.1", "203.0.113.2"}},
		"pending LoadBalancer with externalIPs": {[]h.ServiceOption{h.LoadBalancer(), external}, []string{"203.0.113.1", "203.0.113.2"}},
		"LoadBalancer with externalIPs":         {[]h.ServiceOption{h.LoadBalancer(publicIP), external}, []string{publicIP}},
	} {
		t.Run(name, func(t *testing.T) {
			f := install(t, h.Chart{})
			f.Service("traefik", row.service...)
			f.Run(h.Traefik{})
			f.shop.Gets(row.want...)
		})
	}
}

func TestExternalNameGivesItsHostname(t *testing.T) {
	f := install(t, h.Chart{})
	f.Service("front", h.ExternalName("front.example.org."), func(s *corev1.Service) { s.Spec.Selector = nil })
	f.Run(options("service=front"))
	f.shop.Gets("front.example.org")
}

func TestHeadlessServiceGivesTheReadyPods(t *testing.T) {
	f := install(t, h.Chart{})
	f.Service("traefik", h.Headless)
	late := f.Pod(h.Placement{Unready: true})
	own := f.Run(h.Traefik{}).Pod
	f.shop.Gets(own.IPs[0])

	late.SetReady(true)
	f.shop.Gets(own.IPs[0], late.IPs[0])
}

func TestFixedAddressesNeedNoService(t *testing.T) {
	f := install(t, h.Chart{})
	f.publishesWith(options("addresses=Edge.Example.org."), "edge.example.org")
	require.Equal(t, []networkingv1.IngressLoadBalancerIngress{{Hostname: "edge.example.org"}}, f.shop.Get().Status.LoadBalancer.Ingress)

	f.publishesWith(options("addresses=2001:DB8:0::1, 203.0.113.1 ,2001:db8::1"), "2001:db8::1", "203.0.113.1")
}

func TestOneLoadBalancerPerFamily(t *testing.T) {
	f := installPublic(t)
	f.Service("traefik-v6", h.IPv6, h.LoadBalancer("2001:db8::53"))
	f.Run(options("service=traefik,traefik-v6"))
	f.shop.Gets(publicIP, "2001:db8::53")
}

func TestSourcePicksOneRule(t *testing.T) {
	f := install(t, h.Chart{})
	f.Node("default-node", "10.0.0.1", "203.0.113.9")
	service := f.Service("traefik", h.LoadBalancer(publicIP), h.ExternalIPs("203.0.113.1"))

	f.publishesWith(options("source=externalIPs"), "203.0.113.1")
	f.publishesWith(options("source=nodes"), "203.0.113.9")
	f.publishesWith(options("source=nodeInternalIPs"), "10.0.0.1")
	f.publishesWith(options("source=CLUSTERIP"), service.Spec.ClusterIP)
	f.publishesWith(options("source=loadBalancer"), publicIP)
}

func TestSourceThatYieldsNothingUsesNoOtherRule(t *testing.T) {
	f := install(t, h.Chart{})
	f.Service("traefik", h.ExternalIPs("203.0.113.1"))
	f.Run(options("source=loadBalancer")).Reports(f.shop, "waiting")
	f.neverWrites(f.shop)
}
