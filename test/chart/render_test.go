//go:build chart

package chart_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

// These tests would fail on the stand-in, and not say why.
func init() {
	if _, err := os.Stat(chart()); err != nil || !filepath.IsAbs(chart()) {
		fmt.Fprintf(os.Stderr, "CHART is %q, not the absolute path of Traefik's Helm chart; get the chart with `helm pull traefik/traefik --untar`, then run `make test-chart CHART=traefik`\n", os.Getenv("CHART"))
		os.Exit(2)
	}
}

func render(t *testing.T, c *h.Cluster, layers ...h.HelmRelease) h.Manifests {
	t.Helper()
	text, err := template(t, layers...)
	require.NoError(t, err)
	return c.Manifests(text)
}

// release is the chart in a cluster, with no Pod yet.
type release struct {
	*h.Cluster
	*h.Workload
	t        *testing.T
	catalog  *h.Catalog
	replicas []*h.Replica
}

func install(t *testing.T, layers ...h.HelmRelease) *release {
	t.Helper()
	c := h.Lease(t)
	namespace := layers[len(layers)-1].Namespace
	if namespace == "kube-system" {
		c.Discard() // Wiping spares that namespace.
	}
	c.Namespace(namespace)
	c.InstallTraefikCRDs()
	return &release{Cluster: c, Workload: c.Deploy(render(t, c, layers...)), t: t, catalog: c.Catalog()}
}

// start runs one more replica on a node of its own: the first at 10.0.0.1, and so on.
func (r *release) start() *h.Replica {
	r.t.Helper()
	number := len(r.replicas) + 1
	replica := r.Run(r.Node(fmt.Sprintf("node-%d", number), fmt.Sprintf("10.0.0.%d", number)), r.catalog)
	r.replicas = append(r.replicas, replica)
	replica.Logs(h.Info, "traefik-status-publisher "+r.catalog.Version+" started")
	return replica
}

// startPublic gives the chart's LoadBalancer its address first.
func (r *release) startPublic() *h.Replica {
	r.t.Helper()
	r.Service("traefik").SetLoadBalancer(publicIP)
	return r.start()
}

// untroubled fails if the plugin has complained, or the chart's RBAC has refused it anything.
func (r *release) untroubled() {
	r.t.Helper()
	r.Holds(func() error { return r.PluginRequests().WithCode(http.StatusForbidden).Count(0) })
	for _, replica := range r.replicas {
		require.Empty(r.t, slices.Concat(replica.Lines(h.Warn), replica.Lines(h.Error)))
	}
}

// onBothRoutes runs a test with the values files given after the catalog's, and after the inline ones.
func onBothRoutes(t *testing.T, layers []h.HelmRelease, test func(*testing.T, *release)) {
	t.Parallel()
	for route, all := range bothRoutes(t, layers...) {
		t.Run(route, func(t *testing.T) { test(t, install(t, all...)) })
	}
}
