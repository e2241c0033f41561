package routecheck_test

import (
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	networkingv1 "k8s.io/api/networking/v1"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

// mimic is a backend that answers as Traefik's API does, with a router for apps/unrouted, and keeps what it is sent.
type mimic struct {
	sync.Mutex
	requests []string
}

func (m *mimic) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	m.Lock()
	defer m.Unlock()
	m.requests = append(m.requests, fmt.Sprint(r.Method, r.URL, r.Header))
	answer := `{"Version":"3.7.1"}`
	if strings.HasSuffix(r.URL.Path, "routers") {
		answer = `[{"provider":"kubernetes","status":"enabled","using":["web","websecure","admin"],"service":"apps-absent-http","rule":"Host(\"unrouted.apps.test\") && PathPrefix(\"/\")",` +
			`"observability":{"metadata":{"ingress":{"namespace":"apps","ingressName":"unrouted","serviceName":"absent","servicePort":"http"}}}}]`
	}
	_, _ = io.WriteString(w, answer)
}

func (m *mimic) seen() []string {
	m.Lock()
	defer m.Unlock()
	return m.requests
}

func TestAnIngressOnTraefiksOwnEntryPointLearnsNothingAndIsNotBelieved(t *testing.T) {
	f := install(t)
	backend := &mimic{}
	server := httptest.NewServer(backend)
	t.Cleanup(server.Close)
	f.Serve(h.Apps, "mimic", server)
	priority := func(n int) h.IngressOption { return h.Annotation(routerOption+"priority", fmt.Sprint(n)) }
	greedy := f.Ingress("greedy", h.Paths("/api", "mimic"), h.EntryPoints("web,traefik"), priority(math.MaxInt32))
	greedy.Edit(func(i *networkingv1.Ingress) { i.Spec.Rules[0].Host = "" })
	settings := with("routeCheck=require")
	settings.Flags = append(settings.Flags, "--accesslog.filePath=access.log", "--accesslog.format=json", "--accesslog.fields.headers.defaultmode=keep")
	// Without this, chance decides between two routers of one priority.
	if !h.Since("", "3.7") {
		t.Skip("Traefik 3.6 has no providers.precedence")
	}
	settings.Flags = append(settings.Flags, "--providers.precedence=kubernetes")
	traefik := f.Run(settings)
	f.shop.Gets(publicIP)
	greedy.Gets(publicIP)
	name, secret := f.secretOf(traefik)

	t.Log("with the very highest priority it takes the plugin's requests, which then hold no secret")
	greedy.Edit(priority(math.MaxInt - 1000))
	unrouted := f.Ingress("unrouted", h.Paths("/", "absent"))
	traefik.Logs(h.Error, "not from the plugin's router", "highest priority")
	f.Must(unrouted.Has())
	log, err := os.ReadFile(filepath.Join(traefik.Dir, "access.log"))
	require.NoError(t, err)
	require.Contains(t, string(log), `"request_`+name+`":"status-publisher"`)
	require.NotContains(t, string(log), secret)

	t.Log("Traefik would not pass the secret on even if it were sent")
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://any.test/api/by-hand", nil)
	require.NoError(t, err)
	request.Header.Set(name, secret)
	_, _, err = traefik.Send("traefik", request)
	require.NoError(t, err)
	seen := strings.Join(backend.seen(), "\n")
	require.Contains(t, seen, "/api/by-hand")
	require.NotContains(t, seen, secret)

	greedy.Delete()
	f.Ingress("later").Gets(publicIP)
	traefik.Faults(unrouted, "waiting", "(missing-service)")
}

func TestManyPathsAndCanariesAreAllJudged(t *testing.T) {
	f := install(t)
	f.MorePatience = 2 * h.Patience
	f.Serve(h.Apps, "next", nil)
	paths := func(from, to int, service string) (pairs []string) {
		for n := from; n < to; n++ {
			pairs = append(pairs, fmt.Sprint("/page-", n), service)
		}
		return pairs
	}
	large := f.Ingress("large", h.EntryPoints("web"), h.Paths(append(paths(0, 999, h.Backend), "/last", "absent")...))
	all := []*h.Ingress{f.fromNginx("site", h.Paths(paths(0, 600, h.Backend)...))}
	for n := range 61 {
		all = append(all, f.fromNginx(fmt.Sprint("canary-", n), onHost(all[0].Host()), h.Annotation(nginx+"canary", "true"), h.Paths(paths(10*n, 10*n+1, "next")...)))
	}
	traefik := f.runBesideNginx("routeCheck=require", "ingressNGINX=true")
	traefik.Faults(all[61], "waiting", "/page-600", "(lone-canary)")
	f.waitsFor(traefik, all[0], "apps/canary-60")
	all[61].Delete()
	for _, ingress := range all[:61] {
		ingress.Gets(publicIP)
	}
	traefik.Faults(large, "waiting", "(missing-service)")
}
