package e2e_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

const builtInPublisher = "--providers.kubernetesingress.ingressendpoint.publishedservice=ingress/traefik"

func TestWriteChangesNothingButTheStatus(t *testing.T) {
	f := installPublic(t)
	f.shop.Edit(
		h.Annotation("argocd.argoproj.io/tracking-id", "shop:networking.k8s.io/Ingress:apps/shop"),
		h.Annotation("note", "<b>&\"ünïcode\"\u2028</b>"),
		h.Label("app.kubernetes.io/instance", "shop"),
		func(i *networkingv1.Ingress) {
			i.Finalizers = []string{"example.org/keep"}
			i.OwnerReferences = []metav1.OwnerReference{{APIVersion: "example.org/v1", Kind: "Shop", Name: "shop", UID: "1234", Controller: new(true)}}
			i.Spec.TLS = []networkingv1.IngressTLS{{Hosts: []string{"shop.example.org"}}}
		},
	)
	before := f.shop.Get()
	f.Run(h.Traefik{})
	f.shop.Gets(publicIP)

	after := f.shop.Get()
	after.ManagedFields = slices.DeleteFunc(after.ManagedFields, func(entry metav1.ManagedFieldsEntry) bool {
		return entry.Manager == "traefik-status-publisher/ingress/traefik" && entry.Subresource == "status"
	})
	require.Len(t, f.shop.Get().ManagedFields, len(before.ManagedFields)+1)
	after.Status, after.ResourceVersion = before.Status, before.ResourceVersion
	require.Equal(t, before, after)
	f.Eventually(func() error { return f.PluginRequests().Writes().Count(1) })
	write := f.PluginRequests().Writes()[0]
	require.Equal(t, "update ingresses/status", write.Verb+" "+write.Resource)
}

func TestSettledClusterSeesNoWritesAndNoPolling(t *testing.T) {
	f := install(t, h.Chart{})
	f.Service("traefik", h.LoadBalancer(publicIP, movedIP))
	f.shop.SetStatus("traefik", movedIP, publicIP)
	f.Run(h.Traefik{Listen: true, FakeClock: true}).Reports(f.shop, "published")
	f.neverWrites(f.shop)

	f.ForgetRequests()
	f.Clock.Advance(2 * time.Hour)
	f.Holds(func() error {
		return f.PluginRequests().Where(func(r h.Request) bool { return r.Verb != "watch" }).Count(0)
	})
}

func TestBuiltInPublisherMakesThePluginStandDown(t *testing.T) {
	f := install(t, h.Chart{})
	f.Service("traefik")
	traefik := f.Run(h.Traefik{Flags: []string{builtInPublisher}})

	f.standsDown(t, traefik, "providers.kubernetesIngress.publishedService.enabled")
	require.Contains(t, strings.ToLower(traefik.Logs(h.Error)), "providers.kubernetesingress.ingressendpoint")
	traefik.Routes(f.shop)
}

func TestDryRunReportsAndWritesNothing(t *testing.T) {
	for name, flags := range map[string][]string{"alone": nil, "with the built-in publisher on": {builtInPublisher}} {
		t.Run(name, func(t *testing.T) {
			f := install(t, h.Chart{})
			service := f.Service("traefik")
			traefik := f.Run(h.Traefik{Options: []string{"dryRun=true"}, Listen: true, Flags: flags})

			require.Equal(t, []string{service.Spec.ClusterIP}, traefik.Reports(f.shop, "pending").Addresses)
			traefik.Logs(h.Info, service.Spec.ClusterIP)
			f.neverWrites(f.shop)
		})
	}
}
