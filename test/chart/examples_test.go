//go:build chart

package chart_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

func TestCatalogValues(t *testing.T) {
	const movedIP = "192.0.2.54"
	r := install(t, h.HelmExample(t, "helm/catalog.values.yaml"))
	shop := r.Ingress("shop")
	r.startPublic().Routes(shop)
	shop.Gets(publicIP)
	r.Service("traefik").SetLoadBalancer(movedIP)
	shop.Gets(movedIP)
	r.untroubled()
	require.EqualValues(t, 1, r.catalog.Downloads.Load())
}

func TestInlineValuesMergeWithTheUsers(t *testing.T) {
	own := valuesFile(`
additionalArguments: [--accesslog=true]
deployment: {podAnnotations: {team: edge}}`)
	r := install(t, own, h.HelmExample(t, "helm/inline.values.yaml"))
	shop := r.Ingress("shop")
	traefik := r.startPublic()
	traefik.Routes(shop)
	shop.Gets(publicIP)
	r.untroubled()
	require.Zero(t, r.catalog.Downloads.Load())
	require.Contains(t, traefik.Args(), "--accesslog=true")
	require.Contains(t, r.Template.Annotations, "team")
	require.Contains(t, r.Template.Annotations, "traefik-status-publisher/source-sha256")
}

func TestArgoCDApplications(t *testing.T) {
	t.Parallel()
	for route, example := range map[string]string{"catalog": "catalog/argocd.yaml", "inline": "argocd/application.yaml"} {
		t.Run(route, func(t *testing.T) {
			r := install(t, h.HelmExample(t, example))
			require.Equal(t, 2, r.Workload.Replicas)
			shop := r.Ingress("shop")
			for range r.Workload.Replicas {
				r.start().Routes(shop)
			}
			clusterIP := r.Service("traefik").Spec.ClusterIP
			shop.Gets(clusterIP)
			r.Ingress("later").Gets(clusterIP)
			r.untroubled()

			early := r.Ingress("early", h.Paths("/", "checkout"))
			early.Keeps()
			r.Serve(h.Apps, "checkout", nil)
			early.Gets(clusterIP)
		})
	}
}

func TestPublicAndInternalEntryPoints(t *testing.T) {
	onBothRoutes(t, examples(t, "helm/public-internal.values.yaml"), func(t *testing.T, r *release) {
		shop, admin := r.Ingress("shop"), r.Ingress("admin", h.EntryPoints("internal"))
		traefik := r.startPublic()
		shop.Gets(publicIP)
		admin.Gets(r.Service("traefik-internal").Spec.ClusterIP)
		traefik.Routes(shop)
		r.Eventually(func() error { return traefik.Routing("internal", admin.Host()) })
		require.ErrorContains(t, traefik.Routing("web", admin.Host()), "404")
		require.ErrorContains(t, traefik.Routing("internal", shop.Host()), "404")
		r.untroubled()
	})
}

func TestTunnel(t *testing.T) {
	onBothRoutes(t, examples(t, "helm/tunnel.values.yaml"), func(_ *testing.T, r *release) {
		r.start()
		r.Ingress("shop").Gets("edge.example.org")
		r.untroubled()
	})
}

func TestDryRunBesideTheBuiltInPublisher(t *testing.T) {
	onBothRoutes(t, append(examples(t, "helm/dry-run.values.yaml"), flags(publisherFlag)), func(t *testing.T, r *release) {
		shop := r.Ingress("shop")
		traefik := r.startPublic()
		shop.Gets(publicIP)
		require.Equal(t, []string{publicIP}, traefik.Reports(shop, "published").Addresses)

		// For a ClusterIP Service the built-in publisher has no address, and the plugin has one.
		service := r.Service("traefik")
		_, err := r.Client.CoreV1().Services(service.Namespace).Patch(t.Context(), service.Name, types.MergePatchType, []byte(`{"spec":{"type":"ClusterIP"}}`), metav1.PatchOptions{})
		require.NoError(t, err)
		later := r.Ingress("later")
		r.Eventually(func() error {
			if outcome := traefik.Reports(later, "pending"); !slices.Equal(outcome.Addresses, service.Spec.ClusterIPs) {
				return fmt.Errorf("want the cluster IP, got %+v", outcome)
			}
			return nil
		})
		r.Holds(func() error { return r.PluginRequests().Writes().Count(0) })
		require.Empty(t, traefik.Lines(h.Error))
	})
}

// fromNginx makes an Ingress that ingress-nginx has published.
func (r *release) fromNginx() *h.Ingress {
	r.IngressClass("nginx", h.NginxController)
	old := r.Ingress("old", h.Class("nginx"))
	old.SetStatus("nginx-ingress-controller", h.NginxAddress)
	return old
}

// refusedFromNginx makes one more, with a snippet, which Traefik does not route.
func (r *release) refusedFromNginx() *h.Ingress {
	refused := r.Ingress("refused", h.Class("nginx"), h.Annotation("nginx.ingress.kubernetes.io/server-snippet", "return 204;"))
	refused.SetStatus("nginx-ingress-controller", h.NginxAddress)
	return refused
}

func TestCheckBeforeTheSwitchFromIngressNginx(t *testing.T) {
	onBothRoutes(t, examples(t, "ingress-nginx/beside.values.yaml", "ingress-nginx/check.values.yaml"), func(t *testing.T, r *release) {
		old, refused := r.fromNginx(), r.refusedFromNginx()
		traefik := r.startPublic()
		traefik.Faults(refused, "waiting", "server-snippet")
		require.False(t, traefik.Reports(old, "pending").Misconfigured)
		require.NotContains(t, strings.ToLower(strings.Join(traefik.Args(), " ")), "publishedservice")
		r.Must(r.Requests().Writes().Count(0))
	})
}

func TestEventsRuleFitsTheChartsServiceAccount(t *testing.T) {
	r := install(t, inline(t), valuesFile(`experimental: {localPlugins: {statuspublisher: {options: {events: true}}}}`))
	r.Apply(r.Manifests(h.Example(t, "events/rbac.yaml")))
	typo := r.Ingress("typo", h.Class("treafik"))
	r.startPublic()
	r.Eventually(func() error {
		if len(typo.Events()) == 0 {
			return errors.New("no Event yet")
		}
		return nil
	})
	require.Contains(t, typo.Describe(), `IngressClass "treafik" does not exist`)
}

func TestBesideIngressNginx(t *testing.T) {
	onBothRoutes(t, examples(t, "ingress-nginx/beside.values.yaml"), func(_ *testing.T, r *release) {
		old, moved := r.fromNginx(), r.Ingress("moved", h.Class("nginx"))
		moved.SetStatus("nginx-ingress-controller", h.NginxAddress)
		r.startPublic().Routes(old, moved)
		moved.Edit(h.Class("traefik"))
		moved.Gets(publicIP)
		old.Keeps(h.NginxAddress)
		r.untroubled()
	})
}

func TestSwitchFromIngressNginx(t *testing.T) {
	onBothRoutes(t, examples(t, "ingress-nginx/beside.values.yaml", "ingress-nginx/switch.values.yaml"), func(_ *testing.T, r *release) {
		old := r.fromNginx()
		r.startPublic().Routes(old)
		old.Gets(publicIP)
		r.untroubled()
		r.refusedFromNginx().Keeps(h.NginxAddress)
	})
}

func TestAWaveFromIngressNginx(t *testing.T) {
	onBothRoutes(t, examples(t, "ingress-nginx/beside.values.yaml", "ingress-nginx/switch.values.yaml", "ingress-nginx/wave.values.yaml"), func(_ *testing.T, r *release) {
		old := r.fromNginx()
		r.startPublic().Routes(old)
		old.Keeps(h.NginxAddress)
		old.Edit(h.Label("moves-to", "traefik"))
		old.Gets(publicIP)
	})
}
