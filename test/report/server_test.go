package report_test

import (
	"encoding/json"
	"errors"
	"maps"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

// direct ignores proxy variables.
var direct = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}, Timeout: h.Patience}

// jsonFields returns the path of every field in /status.json, and fails if any value is null.
func jsonFields(t *testing.T, traefik *h.Replica) []string {
	t.Helper()
	body, err := traefik.Page("/status.json")
	require.NoError(t, err)
	var document any
	require.NoError(t, json.Unmarshal(body, &document))
	fields := map[string]bool{}
	var walk func(path string, value any)
	walk = func(path string, value any) {
		require.NotNil(t, value, "%s is null in %s", path, body)
		switch value := value.(type) {
		case map[string]any:
			if strings.HasPrefix(path, "move.") {
				fields[path] = true // its keys are stages or codes
				return
			}
			for key, child := range value {
				walk(strings.TrimPrefix(path+"."+key, "."), child)
			}
		case []any:
			for _, item := range value {
				walk(path+"[]", item)
			}
		default:
			fields[path] = true
		}
	}
	walk("", document)
	return slices.Collect(maps.Keys(fields))
}

func TestJSONHasTheDocumentedFields(t *testing.T) {
	s := newScene(t)
	require.ElementsMatch(t, documented(t, "docs/monitoring.md", "JSON"), jsonFields(t, s.traefik))
	require.Equal(t, []string{publicIP}, s.traefik.Reports(s.shop, "published").Addresses)
	require.Contains(t, s.traefik.Reports(s.grafana, "waiting").Reason, "source=clusterIP")
	for ingress, want := range map[*h.Ingress]bool{s.typo: true, s.unrouted: true, s.shop: false, s.grafana: false, s.ExistingIngress("legacy"): false} {
		outcome, err := s.traefik.Outcome(ingress)
		require.NoError(t, err)
		require.Equal(t, want, outcome.Misconfigured, ingress.Name)
	}
}

func TestWrongOptionIsExplainedByAReadOnlyServer(t *testing.T) {
	c := h.Lease(t)
	traefik := c.Install(h.Chart{}).Run(h.Traefik{Listen: true, Options: []string{"workers=many"}})
	traefik.Logs(h.Error, "workers")
	c.Eventually(func() error {
		_, err := traefik.Page("/")
		return err
	})

	require.ElementsMatch(t, []string{"version", "dryRun", "summary", "scope", "problems[]", "move.summary", "move.ingresses", "move.heldBy"}, jsonFields(t, traefik))
	page, err := traefik.Page("/")
	require.NoError(t, err)
	require.Regexp(t, `class="problem">[^<]*workers`, string(page))
	metrics := scrape(t, traefik)
	require.EqualValues(t, 1, metrics["problems"])
	require.NotContains(t, metrics, `watch_up{resource="ingresses"}`, "StatusPublisherNotStarted depends on this")

	for _, path := range []string{"/", "/status.json", "/metrics"} {
		for _, method := range []string{http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete} {
			request, err := http.NewRequestWithContext(t.Context(), method, "http://"+traefik.Listen+path, nil)
			require.NoError(t, err)
			response, err := direct.Do(request)
			require.NoError(t, err)
			require.NoError(t, response.Body.Close())
			require.Equal(t, http.StatusMethodNotAllowed, response.StatusCode, "%s %s", method, path)
			require.Equal(t, "GET, HEAD", response.Header.Get("Allow"))
		}
	}
}

func TestTakenPortIsLoggedOnceAndPublishingGoesOn(t *testing.T) {
	c := h.Lease(t)
	release := c.Install(h.Chart{})
	release.Service("traefik", h.LoadBalancer(publicIP))
	var holder net.Listener
	traefik := release.Run(h.Traefik{Listen: true, Prepare: func(r *h.Replica) {
		var err error
		holder, err = net.Listen("tcp", r.Listen)
		require.NoError(t, err)
		t.Cleanup(func() { _ = holder.Close() })
	}})

	traefik.Logs(h.Error, traefik.Listen, "listen to a free address")
	shop := c.Ingress("shop")
	shop.Gets(publicIP)
	traefik.Routes(shop)
	// Long enough for the plugin to have tried the port again.
	for range 2 {
		c.Holds(func() error {
			if len(traefik.Lines(h.Error)) != 1 {
				return errors.New("want exactly one error in the log")
			}
			return nil
		})
	}

	require.NoError(t, holder.Close())
	traefik.Reports(shop, "published")
	require.Zero(t, scrape(t, traefik)["problems"])
}
