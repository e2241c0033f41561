package routecheck_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"
	networkingv1 "k8s.io/api/networking/v1"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

var snippet = h.Annotation(nginx+"configuration-snippet", `add_header X-Shop "1";`)

func TestEveryPathNeedsARouterAndNoPathNeedsNone(t *testing.T) {
	f := install(t)
	half := f.Ingress("half", h.Paths("/shop", h.Backend, "/pay", "checkout"))
	hostOnly := f.Ingress("host-only", h.NoPaths)
	traefik := f.Run(with("routeCheck=require"))

	hostOnly.Gets(publicIP)
	f.answers(traefik, "http://"+half.Host()+"/shop", http.StatusOK)
	f.answers(traefik, "http://"+half.Host()+"/pay", http.StatusNotFound)
	traefik.Faults(half, "waiting", "checkout")
	f.Must(half.Has())
	require.False(t, traefik.Reports(hostOnly, "published").Misconfigured)

	t.Log("a default backend that stands alone needs one too, and Traefik takes only one such")
	fallback := f.Ingress("fallback", h.OnlyDefaultBackend("errors"))
	traefik.Faults(fallback, "waiting", "errors")
	f.Must(fallback.Has())
	f.Serve(h.Apps, "errors", nil)
	f.mended(traefik, fallback)
	f.Must(traefik.Routing("web", "any.test"))
}

func TestAnIngressThatTraefikRefusesKeepsTheAddressOfIngressNginx(t *testing.T) {
	f := install(t)
	plain, refused := f.fromNginx("plain"), f.fromNginx("refused", snippet)
	traefik := f.runBesideNginx("routeCheck=require", "ingressNGINX=true")

	plain.Gets(publicIP)
	f.Must(traefik.Routing("web", plain.Host()))
	f.shop.Gets(publicIP)
	f.refuses(traefik, refused)
	traefik.Faults(refused, "waiting", nginx+"configuration-snippet")
	refused.Keeps(h.NginxAddress)

	refused.Edit(func(i *networkingv1.Ingress) { i.Annotations = nil })
	refused.Gets(publicIP)
	f.Must(traefik.Routing("web", refused.Host()))

	fallback := f.fromNginx("fallback", h.OnlyDefaultBackend(h.Backend))
	fallback.Gets(publicIP)
	f.Must(traefik.Routing("web", "any.test"))
}

func TestTLSPassthroughIsRoutedByItsTCPRouter(t *testing.T) {
	f := install(t)
	const greeting = "from the backend's own TLS"
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, greeting) }))
	t.Cleanup(server.Close)
	f.Serve(h.Apps, "vault", server)
	passthrough := h.Annotation(nginx+"ssl-passthrough", "true")
	vault := f.fromNginx("vault", passthrough, h.Paths("/", "vault"))
	// Only the path "/" counts for passthrough.
	withPaths := f.fromNginx("with.paths", passthrough, h.Paths("/", "vault", "/ui", "vault"))
	noBackend, noRoot := f.fromNginx("no-backend", passthrough, h.Paths("/", "absent")), f.fromNginx("no-root", passthrough, h.Paths("/ui", "vault"))
	traefik := f.runBesideNginx("routeCheck=require", "ingressNGINX=true")

	for _, ingress := range []*h.Ingress{vault, withPaths} {
		ingress.Gets(publicIP)
		_, body, err := traefik.Get("websecure", "https://"+ingress.Host())
		require.NoError(t, err)
		require.Equal(t, greeting, body)
	}
	for _, ingress := range []*h.Ingress{noBackend, noRoot} {
		code, _, err := traefik.Get("websecure", "https://"+ingress.Host()+"/ui")
		require.NoError(t, err)
		require.Equal(t, http.StatusNotFound, code)
		traefik.Faults(ingress, "waiting", "passthrough")
		f.Must(ingress.Has(h.NginxAddress))
	}
}

// A canary has no router of its own, and shares its host, and so its DNS record, with the main Ingress.
func TestACanaryMovesWithItsMainIngress(t *testing.T) {
	f := install(t)
	f.Serve(h.Apps, "next", nil)
	canaryOf := func(main *h.Ingress) *h.Ingress {
		return f.fromNginx(main.Name+"-canary", h.Annotation(nginx+"canary", "true"), h.Annotation(nginx+"canary-weight", "10"), h.Paths("/", "next"),
			func(i *networkingv1.Ingress) { i.Spec.Rules[0].Host = main.Host() })
	}
	// The host of the one ends with that of the other.
	sound, refused := f.fromNginx("www.site"), f.fromNginx("site", snippet)
	ofSound, ofRefused := canaryOf(sound), canaryOf(refused)
	traefik := f.runBesideNginx("routeCheck=require", "ingressNGINX=true")

	ofSound.Gets(publicIP)
	f.Must(traefik.Routing("web", sound.Host()))
	f.refuses(traefik, refused)
	traefik.Faults(ofRefused, "waiting", "canary")
	f.Must(ofRefused.Has(h.NginxAddress))
	require.False(t, traefik.Reports(ofSound, "published").Misconfigured)

	refused.Edit(func(i *networkingv1.Ingress) { i.Annotations = nil })
	f.mended(traefik, ofRefused)
	refused.Gets(publicIP)
}
