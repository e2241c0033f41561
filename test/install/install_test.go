// Package install_test installs the plugin in each way that the manual gives, and runs the examples
// as far as that needs no Helm chart.
package install_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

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

// read returns a file of the repository.
func read(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(root(t), name))
	require.NoError(t, err)
	return string(text)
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

// The catalog puts testData under the repository's name, in a configuration file.
func TestTheCatalogsSnippetPublishes(t *testing.T) {
	f := install(t)
	catalog := f.Catalog()
	var manifest struct{ TestData map[string]any }
	require.NoError(t, yaml.Unmarshal([]byte(read(t, ".traefik.yml")), &manifest))
	providers, err := yaml.Marshal(map[string]any{"providers": map[string]any{
		"kubernetesIngress": map[string]any{},
		"plugin":            map[string]any{path.Base(h.Module): manifest.TestData},
	}})
	require.NoError(t, err)
	file := fmt.Sprintf(`
global: {checkNewVersion: false}
log: {level: INFO}
ping: {}
entryPoints:
  web: {address: "{{.Pod.Address "web"}}"}
  traefik: {address: "{{.Pod.Address "traefik"}}"}
experimental:
  plugins:
    %s: {moduleName: %s, version: %s}
%s`, path.Base(h.Module), h.Module, catalog.Version, providers)
	traefik := f.Run(h.Traefik{Plugin: h.NoPlugin, InCluster: true, Env: catalog.Env, Files: map[string]string{"traefik.yml": file}})
	f.publishes(t, traefik, catalog.Version)
	// Only GitHub's archive, which the catalog serves for a module with requirements, holds the nested modules.
	unpacked, err := filepath.Glob(filepath.Join(traefik.Dir, "plugins-storage/sources/*/src", h.Module, "tools/go.mod"))
	require.NoError(t, err)
	require.Equal(t, strings.Contains(read(t, "go.mod"), "require"), len(unpacked) > 0)
}

func TestTheReadmesCheckPassesOnlyIfThePluginRuns(t *testing.T) {
	f := install(t)
	check := regexp.MustCompile(`logs .*\| grep '(.+)'`).FindStringSubmatch(read(t, "README.md"))
	require.NotNil(t, check, "the README has no such command")
	require.Contains(t, read(t, "docs/install.md"), check[0])

	idle := f.Run(h.Traefik{Without: []string{"--providers.plugin."}})
	idle.Routes(f.shop)
	require.Regexp(t, "Plugins loaded.*statuspublisher", idle.Log())
	require.NotRegexp(t, check[1], idle.Log())
	idle.Stop()
	idle.Pod.Delete()

	running := f.Run(h.Traefik{})
	f.publishes(t, running, version(t, root(t)))
	require.Regexp(t, check[1], running.Log())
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

func TestFlagsOnWhichTraefikExits(t *testing.T) {
	f := install(t)
	for want, given := range map[string]h.Traefik{
		"unknown plugin type: statuspublisher": {Plugin: h.NoPlugin, Flags: []string{pluginFlag}},
		"flag needs an argument":               {Flags: []string{"--providers.plugin.statuspublisher.dryRun"}},
	} {
		traefik := f.Pod(h.Placement{}).Stage(given)
		traefik.Launch()
		f.Eventually(func() error {
			if traefik.Alive() == nil {
				return errors.New("still running")
			}
			return nil
		})
		require.Contains(t, traefik.Log(), want)
	}
}
