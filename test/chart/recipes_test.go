//go:build chart

package chart_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	networkingv1 "k8s.io/api/networking/v1"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

func TestTheGatewayNamesTheEdgeHostUnderStockRBAC(t *testing.T) {
	r := withHelm(t)
	r.InstallGatewayCRDs()
	r.upgrade(nil, clusterIPService(t), inline(t), h.HelmExample(t, "dns/gateway.values.yaml"))
	// A chart grants only what the Gateway provider of its own Traefik reads.
	if r.Version = h.PrebuiltTraefik; beforeChart40(t) {
		r.Version = "3.6.12"
	}
	r.Apply(r.Manifests(h.Example(t, "dns/edge.yaml")))
	r.start()
	edge := r.ExistingIngress("edge")
	edge.Gets(r.Service("traefik").Spec.ClusterIP)
	r.Eventually(func() error { return r.GatewayHas("ingress", "traefik-gateway", edge.Get().Spec.Rules[0].Host) })
	r.untroubled()
}

func TestTheScrapeRecipeFitsTheChartsPod(t *testing.T) {
	c := h.Lease(t)
	text, err := template(t, inline(t), h.HelmExample(t, "prometheus/listen.values.yaml"))
	require.NoError(t, err)
	pod := workloads(t, text)[0].Spec.Template
	policy := h.Typed[networkingv1.NetworkPolicy](c, c.Manifests(h.Example(t, "prometheus/scrape.yaml")), "NetworkPolicy")[0].Spec
	require.Subset(t, pod.Labels, policy.PodSelector.MatchLabels)

	var names []string
	var declared, open []int32
	for _, port := range pod.Spec.Containers[0].Ports {
		names, declared = append(names, port.Name), append(declared, port.ContainerPort)
	}
	for _, port := range policy.Ingress[1].Ports {
		open = append(open, port.Port.IntVal)
	}
	require.ElementsMatch(t, declared, open, "the policy closes no entry point")
	require.Contains(t, names, "traefik", "the port that the PodMonitor starts from")
}
