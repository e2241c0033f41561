//go:build chart

package chart_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

func TestTwoBalancersOnTheSameEntryPoints(t *testing.T) {
	const privateIP = "10.0.10.4"
	onBothRoutes(t, examples(t, "helm/two-balancers.values.yaml"), func(t *testing.T, r *release) {
		r.Apply(r.Manifests(h.Example(t, "helm/two-balancers.class.yaml")))
		r.Service("traefik-internal").SetLoadBalancer(privateIP)
		shop, wiki := r.Ingress("shop"), r.Ingress("wiki", h.Class("traefik-internal"))
		admin := r.Ingress("admin", h.Annotation("traefik-status-publisher/service", "traefik-internal"))
		r.startPublic().Routes(shop, wiki, admin)
		shop.Gets(publicIP)
		wiki.Gets(privateIP)
		admin.Gets(privateIP)
		r.untroubled()
	})
}

func TestCloudBalancerInFront(t *testing.T) {
	const hostname = "balancer.example.net"
	onBothRoutes(t, examples(t, "helm/cloud-balancer.values.yaml"), func(t *testing.T, r *release) {
		r.Apply(r.Manifests(h.Example(t, "helm/cloud-balancer.ingress.yaml")))
		balancer := r.ExistingIngress("balancer")
		balancer.Namespace = "ingress"
		shop := r.Ingress("shop")
		traefik := r.start()
		traefik.Routes(shop)
		traefik.Logs(h.Warn, "ingress/balancer", "no address yet")
		shop.Keeps()

		balancer.SetStatus("cloud-controller", hostname)
		shop.Gets(hostname)
		r.Holds(func() error { return r.PluginRequests().Writes().Named(balancer.Name).Count(0) })
		require.Empty(t, traefik.Lines(h.Error))
	})
}
