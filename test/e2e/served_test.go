package e2e_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

// publishesExactly checks both lists against Traefik's own routes as well as against the status.
func (f *fixture) publishesExactly(t *testing.T, traefik *h.Replica, served []*h.Ingress, others ...*h.Ingress) {
	t.Helper()
	traefik.Routes(served...)
	for _, ingress := range served {
		ingress.Gets(publicIP)
	}
	f.neverWrites(others...)
	for _, ingress := range others {
		require.ErrorContains(t, traefik.Routing("web", ingress.Host()), "404")
	}
}

func TestStatusAppearsExactlyWhereTraefikRoutes(t *testing.T) {
	f := installPublic(t)
	f.IngressClass("nginx", h.NginxController)
	served := []*h.Ingress{f.shop, f.Ingress("annotated", h.ClassAnnotation("traefik")), f.Ingress("classless", h.NoClass)}
	early := f.Ingress("early", h.Class("later"))
	others := []*h.Ingress{
		f.Ingress("nginx", h.Class("nginx")),
		f.Ingress("nginx-annotated", h.ClassAnnotation("nginx")),
		f.Ingress("nowhere", h.EntryPoints("unknown")),
	}
	traefik := f.Run(options())
	f.publishesExactly(t, traefik, served, append(others, early)...)
	require.Contains(t, traefik.Reports(early, "skipped").Reason, "later")

	f.IngressClass("later", h.TraefikController)
	f.publishesExactly(t, traefik, append(served, early), others...)
}

func TestTraefiksIngressClassOptionIsFollowed(t *testing.T) {
	f := installPublic(t)
	f.IngressClass("edge", h.TraefikController)
	served := []*h.Ingress{f.Ingress("named", h.Class("edge")), f.Ingress("annotated", h.ClassAnnotation("edge"))}
	classless := f.Ingress("classless", h.NoClass)
	traefik := f.Run(h.Traefik{Flags: []string{"--providers.kubernetesingress.ingressclass=edge"}})
	f.publishesExactly(t, traefik, served, f.shop, classless)
}

func TestNamespacedRBACSeesNoForbiddenRequest(t *testing.T) {
	f := install(t, h.Chart{Namespaced: []string{h.Apps, "team"}})
	f.Service("traefik", h.LoadBalancer(publicIP))
	served := []*h.Ingress{f.Ingress("annotated", h.ClassAnnotation("traefik")), f.Ingress("classless", h.NoClass, h.In("team"))}
	unwatched := f.Ingress("unwatched", h.NoClass, h.In("elsewhere"))
	traefik := f.Run(h.Traefik{})

	// Traefik cannot look up the class that shop names.
	f.publishesExactly(t, traefik, served, f.shop, unwatched)
	f.Must(f.PluginRequests().WithCode(http.StatusForbidden).Count(0))
	require.Empty(t, traefik.Lines(h.Error))
}

func TestOptionsNarrowTheIngresses(t *testing.T) {
	f := installPublic(t)
	f.IngressClass("edge", h.TraefikController)
	public := h.Label("dns", "public")
	chosen := f.Ingress("chosen", h.Class("edge"), public)
	left := []*h.Ingress{
		f.Ingress("other-class", public),
		f.Ingress("other-namespace", h.Class("edge"), public, h.In("team")),
		f.Ingress("unlabelled", h.Class("edge")),
	}
	traefik := f.Run(options("ingressClass=edge", "namespaces="+h.Apps, "labelSelector=dns=public"))

	chosen.Gets(publicIP)
	traefik.Routes(left...)
	f.neverWrites(left...)
}

func TestOptionsNeverWidenWhatTraefikServes(t *testing.T) {
	f := installPublic(t)
	unwatched := f.Ingress("unwatched", h.In("team"))
	traefik := f.Run(h.Traefik{Options: []string{"namespaces=apps,team"}, Flags: []string{"--providers.kubernetesingress.namespaces=apps"}})
	f.publishesExactly(t, traefik, []*h.Ingress{f.shop}, unwatched)
}

func TestIgnoredIngressIsLeftAlone(t *testing.T) {
	const ignore = "traefik-status-publisher/ignore"
	f := installPublic(t)
	manual := f.Ingress("manual", h.Annotation(ignore, "true"))
	traefik := f.Run(h.Traefik{Listen: true, FakeClock: true})
	f.shop.Gets(publicIP)
	require.Contains(t, traefik.Reports(manual, "skipped").Reason, ignore)

	f.shop.Edit(h.Annotation(ignore, "true"))
	f.caughtUp(publicIP)
	f.Clock.Advance(time.Hour)
	f.neverWrites(manual)
	f.Must(f.shop.Has(publicIP))

	manual.Edit(h.Annotation(ignore, "false"))
	manual.Gets(publicIP)
}

// withNginxProvider turns Traefik's ingress-nginx provider on.
func withNginxProvider(traefik h.Traefik, flags ...string) h.Traefik {
	traefik.InCluster = true
	traefik.Flags = append([]string{"--providers.kubernetesingressnginx=true"}, flags...)
	return traefik
}

func TestNginxProviderIsPublishedOnlyOnRequest(t *testing.T) {
	f := installPublic(t)
	f.IngressClass("nginx", h.NginxController)
	legacy := f.Ingress("legacy", h.Class("nginx"))
	legacy.SetStatus("nginx-ingress-controller", h.NginxAddress)
	traefik := f.Run(withNginxProvider(options()))
	traefik.Routes(legacy)
	f.shop.Gets(publicIP)
	require.Contains(t, traefik.Reports(legacy, "skipped").Reason, "ingressNGINX")
	f.neverWrites(legacy)
	traefik.Kill()
	traefik.Pod.Delete()

	f.Run(withNginxProvider(options("ingressNGINX=true")))
	legacy.Gets(publicIP)
}

func TestNginxProvidersOwnPublisherStopsOnlyItsIngresses(t *testing.T) {
	f := installPublic(t)
	f.IngressClass("nginx", h.NginxController)
	legacy := f.Ingress("legacy", h.Class("nginx"))
	traefik := f.Run(withNginxProvider(options("ingressNGINX=true"), "--providers.kubernetesingressnginx.publishservice=ingress/traefik"))

	f.shop.Gets(publicIP)
	require.Contains(t, strings.ToLower(traefik.Logs(h.Error)), "publishservice")
	f.neverWrites(legacy)
}
