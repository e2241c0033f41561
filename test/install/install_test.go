// Package install_test installs the plugin in each way that the manual gives, and runs the examples
// as far as that needs no Helm chart.
package install_test

import (
	"errors"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

func TestMain(m *testing.M) { h.Main(m) }

const (
	publicIP   = "192.0.2.53"
	pluginFlag = "--providers.plugin.statuspublisher=true"
)

// fixture is the chart's release, at publicIP, with no Traefik yet.
type fixture struct {
	*h.Cluster
	*h.Release
	shop *h.Ingress
}

func install(t *testing.T) fixture {
	t.Helper()
	c := h.Lease(t)
	f := fixture{Cluster: c, Release: c.Install(h.Chart{}), shop: c.Ingress("shop")}
	f.Service("traefik", h.LoadBalancer(publicIP))
	return f
}

func root(t *testing.T) string {
	t.Helper()
	dir, err := h.Root()
	require.NoError(t, err)
	return dir
}

func version(t *testing.T, dir string) string {
	t.Helper()
	declared, err := h.PluginVersion(dir)
	require.NoError(t, err)
	return declared
}

func fromCatalog(catalog *h.Catalog) h.Traefik {
	return h.Traefik{Plugin: h.NoPlugin, Env: catalog.Env, Flags: []string{
		"--experimental.plugins.statuspublisher.moduleName=" + h.Module,
		"--experimental.plugins.statuspublisher.version=" + catalog.Version,
		pluginFlag,
	}}
}

func (f fixture) publishes(t *testing.T, traefik *h.Replica, version string) {
	t.Helper()
	f.shop.Gets(publicIP)
	traefik.Logs(h.Info, "traefik-status-publisher "+version+" started", publicIP)
	require.Empty(t, traefik.Lines(h.Error))
}

func TestFromTheCatalog(t *testing.T) {
	f := install(t)
	catalog := f.Catalog()
	f.publishes(t, f.Run(fromCatalog(catalog)), catalog.Version)
	require.EqualValues(t, 1, catalog.Downloads.Load())
}

func TestTraefikRoutesWithoutThePluginWhenTheCatalogIsDown(t *testing.T) {
	f := install(t)
	catalog := f.Catalog()
	catalog.Down.Store(true)
	traefik := f.Pod(h.Placement{}).Stage(fromCatalog(catalog))
	traefik.Launch()
	traefik.Routes(f.shop)
	require.Contains(t, traefik.Log(), "Plugins are disabled")
	require.Contains(t, traefik.Log(), "the catalog is down")
	f.Must(f.shop.Has())
}

func TestFromTheInlineValues(t *testing.T) {
	f := install(t)
	f.publishes(t, f.Run(h.Traefik{Plugin: h.Bundle}), version(t, root(t)))
}

// A clone holds the last commit, with its tests and nested modules, and nothing that is ignored.
func TestFromAGitClone(t *testing.T) {
	f := install(t)
	var clone string
	traefik := f.Run(h.Traefik{
		Plugin: h.NoPlugin,
		Flags:  []string{"--experimental.localPlugins.statuspublisher.moduleName=" + h.Module, pluginFlag},
		Prepare: func(r *h.Replica) {
			clone = filepath.Join(r.Dir, "plugins-local/src", h.Module)
			output, err := exec.CommandContext(t.Context(), "git", "clone", root(t), clone).CombinedOutput()
			require.NoError(t, err, string(output))
		},
	})
	f.publishes(t, traefik, version(t, clone))
}

func TestUninstallLeavesTheAddresses(t *testing.T) {
	f := install(t)
	before := f.Run(h.Traefik{})
	f.shop.Gets(publicIP)
	before.Stop()
	f.Run(h.Traefik{Plugin: h.NoPlugin}).Routes(f.shop)
	f.shop.Keeps(publicIP)
}

func TestTheFlagWithoutThePluginStopsTraefik(t *testing.T) {
	f := install(t)
	traefik := f.Pod(h.Placement{}).Stage(h.Traefik{Plugin: h.NoPlugin, Flags: []string{pluginFlag}})
	traefik.Launch()
	f.Eventually(func() error {
		if traefik.Alive() == nil {
			return errors.New("still running")
		}
		return nil
	})
	require.Contains(t, traefik.Log(), "unknown plugin type: statuspublisher")
}
