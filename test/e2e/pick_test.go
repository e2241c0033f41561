package e2e_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

const (
	serviceAnnotation = "traefik-status-publisher/service"
	privateIP         = "10.0.10.4"
	strangersIP       = "198.51.100.7"
)

func picksService(name string) h.IngressOption { return h.Annotation(serviceAnnotation, name) }

// installTwoBalancers has a public and an internal one on the same entry points, and one that is not Traefik's.
func installTwoBalancers(t *testing.T, chart h.Chart) *fixture {
	t.Helper()
	f := install(t, chart)
	f.Service("traefik", h.LoadBalancer(publicIP))
	f.Service("traefik-internal", h.LoadBalancer(privateIP))
	f.Service("stranger", h.LoadBalancer(strangersIP), func(s *corev1.Service) { s.Spec.Selector = map[string]string{"app": "stranger"} })
	return f
}

func TestAnnotationComesBeforeClassEntryPointsAndGeneralOptions(t *testing.T) {
	f := installTwoBalancers(t, h.Chart{})
	mesh := f.Service("mesh", h.LoadBalancer("192.0.2.90"))
	for _, class := range []string{"internal", "tunnel", "mesh"} {
		f.IngressClass(class, h.TraefikController)
	}
	traefik := f.Run(options(
		"service=mesh", "entryPoints.websecure.addresses=secure.example.org",
		"classes.internal.service=traefik-internal", "classes.tunnel.addresses=tunnel.example.org", "classes.mesh.source=clusterIP",
	))
	secure := h.EntryPoints("websecure")

	f.shop.Gets("192.0.2.90")
	f.Ingress("by-entry-point", secure).Gets("secure.example.org")
	f.Ingress("class-source", h.Class("mesh")).Gets(mesh.Spec.ClusterIP)
	f.Ingress("class-addresses", h.Class("tunnel"), secure).Gets("tunnel.example.org")
	f.Ingress("over-addresses", h.Class("tunnel"), secure, picksService("traefik")).Gets(publicIP)
	wiki := f.Ingress("wiki", h.Class("internal"), secure)
	wiki.Gets(privateIP)

	// Whoever edits the Ingress has asked for the change, so there is no wait in either direction.
	wiki.Edit(picksService("traefik"))
	wiki.Gets(publicIP)
	wiki.Edit(picksService("traefik-internal"))
	wiki.Gets(privateIP)
	f.shop.Edit(h.Class("internal"))
	f.shop.Gets(privateIP)
	require.Empty(t, traefik.Lines(h.Error))
}

func TestEachIngressGetsItsOwnOfTwoBalancers(t *testing.T) {
	for name, row := range map[string]struct {
		chart h.Chart
		// class is the one that the option names, and option how an Ingress comes to have it.
		class  string
		option h.IngressOption
		dryRun bool
	}{
		"stock RBAC": {class: "internal", option: h.Class("internal")},
		"a dry run":  {class: "internal", option: h.Class("internal"), dryRun: true},
		"namespaced RBAC that does not watch Traefik's namespace": {
			chart: h.Chart{Namespaced: []string{h.Apps}}, class: "traefik", option: h.ClassAnnotation("traefik"),
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := installTwoBalancers(t, row.chart)
			f.IngressClass("internal", h.TraefikController)
			f.shop.Edit(h.NoClass)
			byClass := f.Ingress("by-class", row.option)
			annotated := f.Ingress("annotated", h.NoClass, picksService("traefik-internal"))
			astray := f.Ingress("astray", h.NoClass, picksService("stranger"))
			settings, state := options("classes."+row.class+".service=traefik-internal"), "published"
			if row.dryRun {
				settings.Options, state = append(settings.Options, "dryRun=true"), "pending"
			}
			traefik := f.Run(settings)

			f.explains(traefik, f.shop, state, "Service ingress/traefik")
			f.explains(traefik, byClass, state, "ingress/traefik-internal", "class")
			f.explains(traefik, annotated, state, "ingress/traefik-internal", "annotation")
			f.explains(traefik, astray, "waiting", "stranger", "traefik-internal")
			for ingress, address := range map[*h.Ingress]string{f.shop: publicIP, byClass: privateIP, annotated: privateIP} {
				require.Equal(t, []string{address}, traefik.Reports(ingress, state).Addresses)
				if !row.dryRun {
					ingress.Gets(address)
				}
			}
			if row.dryRun {
				f.neverWrites(f.shop, byClass, annotated, astray)
			}
			f.Must(astray.Has())

			status, err := readChoices(traefik)
			require.NoError(t, err)
			for _, route := range status.Routes {
				general := len(route.Addresses) == 1 && route.Addresses[0] == publicIP
				require.Equal(t, general, route.AppliesTo == "", "%+v", route)
			}
		})
	}
}

func TestWrongAnnotationIsReportedAndTheStatusStays(t *testing.T) {
	f := installTwoBalancers(t, h.Chart{})
	f.Service("metrics", h.LoadBalancer(strangersIP), h.Expose(9100, "metrics"))
	// A tenant can copy Traefik's labels into a Service of its own.
	f.Service("copy", h.LoadBalancer(strangersIP), func(s *corev1.Service) { s.Namespace = h.Apps })
	const candidates = "traefik-internal"
	rows := map[string]struct {
		key, value string
		says       []string
	}{
		"not-traefiks":      {serviceAnnotation, "stranger", []string{"stranger", candidates}},
		"other-entry-point": {serviceAnnotation, "metrics", []string{"metrics", candidates}},
		"missing":           {serviceAnnotation, "traefik-intern4l", []string{"traefik-intern4l", candidates}},
		"tenants-own":       {serviceAnnotation, "copy", []string{"copy", candidates}},
		"other-namespace":   {serviceAnnotation, "apps/copy", []string{"apps/copy", candidates}},
		"a-list":            {serviceAnnotation, "traefik,stranger", []string{"traefik,stranger", candidates}},
		"an-address":        {serviceAnnotation, strangersIP, []string{strangersIP, candidates}},
		"empty":             {serviceAnnotation, "", []string{serviceAnnotation, "empty"}},
		"mistyped-key":      {"traefik-status-publisher/servce", "traefik-internal", []string{"traefik-status-publisher/servce"}},
		"unreadable-value":  {"traefik-status-publisher/ignore", "perhaps", []string{"traefik-status-publisher/ignore", "perhaps"}},
	}
	traefik := f.Run(h.Traefik{Listen: true, FakeClock: true})
	ingresses := map[string]*h.Ingress{}
	for name, row := range rows {
		ingress := f.Ingress(name, picksService("traefik-internal"))
		ingress.Gets(privateIP)
		// Without the annotation it would get the public address.
		ingress.Edit(func(i *networkingv1.Ingress) { i.Annotations = map[string]string{row.key: row.value} })
		ingresses[name] = ingress
	}
	for name, row := range rows {
		f.explains(traefik, ingresses[name], "waiting", row.says...)
	}
	status, err := readChoices(traefik)
	require.NoError(t, err)
	for _, entry := range status.Ingresses {
		require.Equal(t, entry.Name != f.shop.Name, entry.Misconfigured, entry.Name)
	}

	f.Clock.Advance(time.Hour)
	f.shop.Keeps(publicIP)
	for _, ingress := range ingresses {
		f.Must(ingress.Has(privateIP))
		ingress.Edit(func(i *networkingv1.Ingress) { i.Annotations = nil }, picksService("traefik"))
		ingress.Gets(publicIP)
	}
}
