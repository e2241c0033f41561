package install_test

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

// gateway is what the chart adds for Traefik's Gateway provider.
const gateway = `
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: traefik-gateway}
rules:
  - {apiGroups: [gateway.networking.k8s.io], resources: ["*"], verbs: [get, list, watch, update]}
  - {apiGroups: [""], resources: [namespaces, configmaps], verbs: [get, list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: traefik-gateway}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: traefik-gateway}
subjects: [{kind: ServiceAccount, name: traefik, namespace: ingress}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: GatewayClass
metadata: {name: traefik}
spec: {controllerName: traefik.io/gateway-controller}
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: main}
spec:
  gatewayClassName: traefik
  listeners: [{name: web, protocol: HTTP, port: %d}]
`

func TestTheEdgeHostFollowsTraefikAndRoutesAndGatewaysNameIt(t *testing.T) {
	const movedIP = "192.0.2.54"
	c := h.Lease(t)
	release := c.Install(h.Chart{})
	service := release.Service("traefik", h.LoadBalancer(publicIP))
	c.InstallTraefikCRDs()
	c.InstallGatewayCRDs()
	route := c.Manifests(h.Example(t, "dns/ingressroute.yaml"))
	c.Apply(slices.Concat(route, c.Manifests(h.Example(t, "dns/edge.yaml"), fmt.Sprintf(gateway, release.Ports["web"]))))
	hostname := readValues(t, "dns/gateway.values.yaml").Providers.KubernetesGateway.StatusAddress.Hostname
	// The Ingress has no route to wait for, even where routes are required.
	traefik := release.Run(h.Traefik{InCluster: true, Options: []string{"routeCheck=require"}, Flags: []string{"--providers.kubernetesgateway.statusaddress.hostname=" + hostname}})

	edge := c.ExistingIngress("edge")
	edge.Gets(publicIP)
	service.SetLoadBalancer(movedIP)
	edge.Gets(movedIP)

	host := edge.Get().Spec.Rules[0].Host
	c.Eventually(func() error { return c.GatewayHas(h.Apps, "main", host) })
	require.Equal(t, map[string]string{"external-dns.kubernetes.io/target": host, "external-dns.alpha.kubernetes.io/target": host}, route[0].GetAnnotations())
	require.Empty(t, slices.Concat(traefik.Lines(h.Warn), traefik.Lines(h.Error)))
}

// external-dns passes over a network that does not parse, and then publishes its addresses.
func TestExternalDNSValuesExcludeThePrivateAddressesOnly(t *testing.T) {
	var given struct{ ExtraArgs []string }
	require.NoError(t, yaml.UnmarshalStrict([]byte(h.Example(t, "dns/external-dns.values.yaml")), &given))
	var excluded []netip.Prefix
	for _, flag := range given.ExtraArgs {
		network, err := netip.ParsePrefix(strings.TrimPrefix(flag, "--exclude-target-net="))
		require.NoError(t, err)
		excluded = append(excluded, network)
	}
	for address, private := range map[string]bool{
		"10.96.0.1": true, "172.31.255.1": true, "192.168.1.1": true, "100.127.0.9": true, "fd00:96::1": true,
		publicIP: false, "172.32.0.1": false, "100.128.0.1": false, "2001:db8::1": false,
	} {
		require.Equal(t, private, slices.ContainsFunc(excluded, func(network netip.Prefix) bool { return network.Contains(netip.MustParseAddr(address)) }), address)
	}
}
