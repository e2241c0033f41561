// Package routecheck_test checks the options routeCheck and events in a real Traefik. Whether an
// Ingress is routed is judged by real requests.
package routecheck_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

func TestMain(m *testing.M) { h.Main(m) }

// Addresses from the ranges set aside for documentation. Nothing is ever sent to them.
const (
	publicIP = "192.0.2.53"
	movedIP  = "192.0.2.54"
)

const (
	nginx        = "nginx.ingress.kubernetes.io/"
	routerOption = "traefik.ingress.kubernetes.io/router."

	// dynamicFile is the file provider's. It starts as adminRouter and loginMiddleware.
	dynamicFile = h.DynamicFile
	// adminRouter shows the test Traefik's API on an entry point of its own.
	adminRouter = `
http:
  routers:
    admin: {rule: Host("admin.test"), entryPoints: [admin], service: api@internal}
`
	loginMiddleware = `
  middlewares:
    login: {compress: {}}
`
)

var (
	snippet         = h.Annotation(nginx+"configuration-snippet", `add_header X-Shop "1";`)
	uncheckedOption = h.Annotation("traefik-status-publisher/route-check", "off")
)

// fixture is the chart's release at publicIP, and the sound Ingress "shop".
type fixture struct {
	*h.Cluster
	*h.Release
	t       *testing.T
	service *h.Service
	shop    *h.Ingress
}

func install(t *testing.T, entryPoints ...string) *fixture {
	t.Helper()
	c := h.Lease(t)
	f := &fixture{Cluster: c, Release: c.Install(h.Chart{EntryPoints: append(entryPoints, "admin")}), t: t, shop: c.Ingress("shop")}
	f.service = f.Service("traefik", h.LoadBalancer(publicIP))
	return f
}

// with gives the plugin these options, its page and the fake clock, and Traefik the dynamicFile.
func with(options ...string) h.Traefik {
	return h.Traefik{
		Options: options, Listen: true, FakeClock: true,
		Files: map[string]string{dynamicFile: adminRouter + loginMiddleware},
	}
}

// runBesideNginx starts a Traefik with its ingress-nginx provider on.
func (f *fixture) runBesideNginx(options ...string) *h.Replica {
	f.t.Helper()
	f.IngressClass("nginx", h.NginxController)
	traefik := with(options...)
	traefik.InCluster = true
	traefik.Flags = append(traefik.Flags, "--providers.kubernetesingressnginx=true")
	return f.Run(traefik)
}

// fromNginx makes an Ingress that ingress-nginx has published.
func (f *fixture) fromNginx(name string, options ...h.IngressOption) *h.Ingress {
	f.t.Helper()
	ingress := f.Ingress(name, append(options, h.Class("nginx"))...)
	ingress.SetStatus("nginx-ingress-controller", h.NginxAddress)
	return ingress
}

// tlsServer is a backend that ends TLS itself.
func (f *fixture) tlsServer() *httptest.Server {
	server := httptest.NewTLSServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	f.t.Cleanup(server.Close)
	return server
}

// answers waits until Traefik gives that status for the URL on web.
func (f *fixture) answers(traefik *h.Replica, url string, want int) {
	f.t.Helper()
	f.Eventually(func() error {
		code, _, err := traefik.Get("web", url)
		if err == nil && code != want {
			return fmt.Errorf("GET %s: %d, want %d", url, code, want)
		}
		return err
	})
}

func (f *fixture) refuses(traefik *h.Replica, ingress *h.Ingress) {
	f.t.Helper()
	f.answers(traefik, "http://"+ingress.Host(), http.StatusNotFound)
}

// listsProblem fails unless one of the page's problems holds all the fragments.
func (f *fixture) listsProblem(traefik *h.Replica, fragments ...string) {
	f.t.Helper()
	problems := traefik.Problems()
	require.True(f.t, slices.ContainsFunc(problems, func(problem string) bool {
		return !slices.ContainsFunc(fragments, func(fragment string) bool { return !strings.Contains(problem, fragment) })
	}), "no problem with %q in %q", fragments, problems)
}

// mended waits until the Ingress is published and no longer misconfigured.
func (f *fixture) mended(traefik *h.Replica, ingress *h.Ingress) {
	f.t.Helper()
	f.Clock.AdvanceUntil(step, func() error {
		outcome, err := traefik.Outcome(ingress)
		if err == nil && (outcome.State != "published" || outcome.Misconfigured) {
			return fmt.Errorf("want it published and sound, got %+v", outcome)
		}
		return err
	})
}

// step is how far the fake clock jumps between two looks.
const step = 500 * time.Millisecond
