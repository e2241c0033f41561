package routecheck_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

type router struct {
	Provider, Rule, Service string
	Using                   []string
}

// pluginRouters asks Traefik, through the test's own router, which ones the plugin has given it.
func (f *fixture) pluginRouters(traefik *h.Replica) []router {
	f.t.Helper()
	var routers []router
	f.Eventually(func() error {
		_, body, err := traefik.Get("admin", "http://admin.test/api/http/routers")
		if err != nil {
			return err
		}
		return json.Unmarshal([]byte(body), &routers)
	})
	return slices.DeleteFunc(routers, func(r router) bool { return !strings.HasPrefix(r.Provider, "plugin-") })
}

var secretInRule = regexp.MustCompile("Header\\(\"([^\"]+)\", \"([0-9a-f]+)\"")

// secretOf returns the header that the plugin's one router asks for.
func (f *fixture) secretOf(traefik *h.Replica) (name, value string) {
	f.t.Helper()
	routers := f.pluginRouters(traefik)
	require.Len(f.t, routers, 1)
	require.Equal(f.t, []string{"traefik"}, routers[0].Using)
	// A test sends from loopback only, so for other clients the rule is all that it can read.
	require.Contains(f.t, routers[0].Rule, "ClientIP(")
	header := secretInRule.FindStringSubmatch(routers[0].Rule)
	require.NotNil(f.t, header, routers[0].Rule)
	require.GreaterOrEqual(f.t, len(header[2]), 22, "the secret is too short to hold 128 bits")
	return header[1], header[2]
}

var (
	usedPaths  = []string{"/api/version", "/api/overview", "/api/http/routers", "/api/tcp/routers", "/api/http/middlewares", "/api/http/services", "/api/certificates"}
	otherPaths = []string{
		"/", "/api", "/api/", "/dashboard/", "/api/rawdata", "/api/support-dump", "/api/entrypoints", "/api/entrypoints/web", "/api/certificates/any",
		"/api/http/routers/admin@file", "/api/http/services/api@internal", "/api/http/middlewares/login@file",
		"/api/tcp/routers/any", "/api/tcp/services", "/api/tcp/middlewares", "/api/udp/routers", "/api/udp/services",
		"/debug/vars", "/debug/pprof/", "/debug/pprof/cmdline",
	}
	// disguisedPaths begin or end like a used path, and lead to another.
	disguisedPaths = []string{
		"/api/version/../rawdata", "/api/version/%2e%2e/rawdata", "/api/version/..%2frawdata", "/api/version%2f..%2frawdata",
		"/api/http/routers/../../rawdata", "/api/http/routers/./admin@file", "/api/http/routers%2fadmin@file", "/api/http/routers//admin@file",
		"/api/version;/../rawdata", "/api/version%00/../rawdata", "/api/version%3f/../rawdata", "/api/%72awdata", "//api/rawdata",
		"/api/rawdata?/api/version", "/api/rawdata%23/api/version", "/debug/pprof/api/version", "/api/http/middlewares/..%2f..%2fversion",
	}
)

func TestThePluginsRouterOpensNothing(t *testing.T) {
	t.Parallel()
	// Traefik removes dot segments before it routes, unless it is told not to.
	for _, sanitize := range []bool{true, false} {
		t.Run(fmt.Sprint("sanitizePath=", sanitize), func(t *testing.T) {
			f := install(t)
			settings := with("routeCheck=require")
			settings.Flags = append(settings.Flags, "--api.debug=true", "--entryPoints.traefik.forwardedHeaders.insecure=true", fmt.Sprint("--entryPoints.traefik.http.sanitizePath=", sanitize))
			traefik := f.Run(settings)
			f.shop.Gets(publicIP)
			name, secret := f.secretOf(traefik)
			send := func(entryPoint, method, url string, header http.Header) int {
				request, err := http.NewRequestWithContext(t.Context(), method, url, nil)
				require.NoError(t, err)
				request.Header = header
				code, _, err := traefik.Send(entryPoint, request)
				require.NoError(t, err)
				return code
			}
			right, host := http.Header{name: {secret}}, traefik.Pod.Address("traefik")

			for _, path := range usedPaths {
				url := "http://" + host + path
				if path == "/api/certificates" && !h.Since("", "3.7") {
					continue
				}
				require.Equal(t, http.StatusOK, send("traefik", http.MethodGet, url, right), "%s with all that the router asks for", path)
				for _, entryPoint := range []string{"web", "websecure", "metrics", "admin"} {
					assert.Equal(t, http.StatusNotFound, send(entryPoint, http.MethodGet, url, right), "%s on %s", path, entryPoint)
					assert.Equal(t, http.StatusNotFound, send(entryPoint, http.MethodGet, "https://"+host+path, right), "%s on %s with TLS", path, entryPoint)
				}
				for _, wrong := range []http.Header{{}, {name: {""}}, {name: {secret[1:]}}, {name: {secret + "0"}}, {name: {".*"}}, {"Authorization": {secret}}} {
					assert.Equal(t, http.StatusNotFound, send("traefik", http.MethodGet, url, wrong), "%s with %v", path, wrong)
				}
				for _, method := range []string{http.MethodHead, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete, http.MethodOptions} {
					assert.Equal(t, http.StatusNotFound, send("traefik", method, url, right), "%s %s", method, path)
				}
			}
			for _, path := range slices.Concat(otherPaths, disguisedPaths) {
				assert.Contains(t, []int{http.StatusNotFound, http.StatusBadRequest}, send("traefik", http.MethodGet, "http://"+host+path, right), path)
			}
			t.Log("the greeting, which is no secret, gets no data")
			greeting := http.Header{name: {"status-publisher"}}
			assert.Equal(t, http.StatusMethodNotAllowed, send("traefik", http.MethodHead, "http://"+host+"/api/version", greeting))
			for _, path := range usedPaths {
				assert.Equal(t, http.StatusNotFound, send("traefik", http.MethodGet, "http://"+host+path, greeting), path)
			}
			require.Equal(t, http.StatusOK, send("admin", http.MethodGet, "http://admin.test/api/rawdata", http.Header{}), "the API does have more to show")
		})
	}
}

func TestTheSecretIsNewAtEachStartAndInNoneOfThePluginsOutput(t *testing.T) {
	f := install(t)
	f.Grant("events")
	unrouted := f.Ingress("unrouted", h.Middlewares("absent@file"))
	settings := with("routeCheck=require", "events=true")
	settings.Flags = append(settings.Flags, "--log.level=DEBUG")
	traefik := f.Run(settings)
	f.shop.Gets(publicIP)
	event := f.getsEvent(unrouted, "Misconfigured", "absent@file")
	_, secret := f.secretOf(traefik)

	output := append(traefik.Lines(h.AnyLevel), event.String())
	for _, path := range []string{"/", "/status.json", "/metrics"} {
		page, err := traefik.Page(path)
		require.NoError(t, err)
		output = append(output, string(page))
	}
	require.NotContains(t, strings.Join(output, "\n"), secret)

	traefik.Kill()
	traefik.Launch()
	f.Ingress("later").Gets(publicIP)
	_, next := f.secretOf(traefik)
	require.NotEqual(t, secret, next)
}
