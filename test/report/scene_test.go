// Package report_test checks the status page, its JSON, the metrics and the example alerts, as a
// real Traefik serves them.
package report_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

func TestMain(m *testing.M) { h.Main(m) }

const publicIP = "192.0.2.53"

// scene is a Traefik with Ingresses in four states. Its four problems are the waiting one, the
// contested one, and two that are misconfigured: one has no class that exists, and one no route.
type scene struct {
	*h.Cluster
	release *h.Release
	traefik *h.Replica
	service *h.Service
	// internal is the pending LoadBalancer that grafana waits for.
	internal                      *h.Service
	shop, grafana, typo, unrouted *h.Ingress
}

func newScene(t *testing.T) *scene {
	t.Helper()
	c := h.Lease(t)
	s := &scene{Cluster: c, release: c.Install(h.Chart{EntryPoints: []string{"internal"}})}
	s.release.Service("traefik", h.LoadBalancer(publicIP))
	s.internal = s.release.Service("traefik-internal", h.LoadBalancer(), h.Expose(8443, "internal"))
	c.IngressClass("nginx", h.NginxController)

	s.shop = c.Ingress("shop")
	s.grafana = c.Ingress("grafana", h.In("monitoring"), h.EntryPoints("internal"))
	blog, wiki, legacy := c.Ingress("blog"), c.Ingress("wiki", h.NoClass), c.Ingress("legacy", h.Class("nginx"))
	s.typo, s.unrouted = c.Ingress("docs", h.In("team"), h.Class("treafik")), c.Ingress("portal", h.In("team"), h.Middlewares("team-login@kubernetescrd"))
	wiki.SetStatus("cloud-controller", "203.0.113.9")
	legacy.SetStatus("nginx-ingress-controller", h.NginxAddress)

	s.traefik = s.release.Run(h.Traefik{Listen: true, FakeClock: true, Options: []string{"routeCheck=report"}})
	for ingress, state := range map[*h.Ingress]string{s.shop: "published", blog: "published", s.grafana: "waiting", wiki: "contested", legacy: "skipped"} {
		s.traefik.Reports(ingress, state)
	}
	s.traefik.Faults(s.typo, "skipped")
	s.traefik.Faults(s.unrouted, "published")
	s.shows(t, samples{"problems": 4})
	return s
}

// inRepository returns the full path of one of the repository's files.
func inRepository(t *testing.T, path string) string {
	t.Helper()
	root, err := h.Root()
	require.NoError(t, err)
	return filepath.Join(root, path)
}

var firstCell = regexp.MustCompile("(?m)^\\| `([^`]+)`")

// documented returns the names in the first column of the table under a heading of the manual.
func documented(t *testing.T, page, heading string) []string {
	t.Helper()
	manual, err := os.ReadFile(inRepository(t, page))
	require.NoError(t, err)
	_, section, found := strings.Cut(string(manual), "\n## "+heading+"\n")
	require.True(t, found, "%s has no heading %q", page, heading)
	section, _, _ = strings.Cut(section, "\n## ")
	var names []string
	for _, cell := range firstCell.FindAllStringSubmatch(section, -1) {
		names = append(names, cell[1])
	}
	return names
}
