package e2e_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

func readTestdata(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", name))
	require.NoError(t, err)
	return string(text)
}

// Where there is a file, the chart's flags are passed too: they serve more, and must count for nothing.
func TestEveryWayToConfigureTraefikGivesTheSameResult(t *testing.T) {
	flags := []string{"--providers.kubernetesIngress.namespaces=apps,team", "--providers.kubernetesIngress.labelSelector=exposed=true"}
	fromWindows := func(name string) string { return "\ufeff" + strings.ReplaceAll(readTestdata(t, name), "\n", "\r\n") }
	for name, traefik := range map[string]h.Traefik{
		"flags":                {Flags: flags},
		"flags over variables": {Flags: flags, Env: []string{"TRAEFIK_PROVIDERS_KUBERNETESINGRESS_INGRESSCLASS=other"}},
		"variables":            {Flags: flags, ByEnv: true},
		"clean YAML":           {Files: map[string]string{"traefik.yml": readTestdata(t, "clean.yaml")}},
		"odd YAML":             {Files: map[string]string{"traefik.yaml": fromWindows("odd.yaml")}},
		"odd TOML":             {Files: map[string]string{"conf/static.toml": fromWindows("odd.toml")}, Flags: []string{"--configFile=conf/static.toml"}},
	} {
		t.Run(name, func(t *testing.T) {
			f := install(t, h.Chart{EntryPoints: []string{"internal"}})
			f.Service("traefik", h.LoadBalancer(publicIP))
			f.Service("wiki", h.LoadBalancer(internalIP), h.Expose(80, "internal"))
			exposed := h.Label("exposed", "true")
			served := []*h.Ingress{f.Ingress("blog", exposed), f.Ingress("docs", exposed, h.In("team"))}
			unwatched := f.Ingress("unwatched", exposed, h.In("elsewhere"))
			traefik.InCluster = true

			f.publishesExactly(t, f.Run(traefik), served, f.shop, unwatched)
			f.Ingress("wiki", exposed, h.EntryPoints("internal")).Gets(internalIP)
		})
	}
}

// withTaggedValue is a file that Traefik reads and the plugin cannot: line 3 has a tag on a value that it needs.
func withTaggedValue(pluginOptions string) h.Traefik {
	return h.Traefik{InCluster: true, Files: map[string]string{"traefik.yaml": `providers:
  kubernetesIngress:
    namespaces: [apps, !!binary dGVhbQ==]
    allowExternalNameServices: true
  plugin: {statuspublisher: { ` + pluginOptions + ` } }
global: {checkNewVersion: false}
ping: {}
entryPoints:
  web: {address: "{{.Pod.Address "web"}}"}
  traefik: {address: "{{.Pod.Address "traefik"}}"}
experimental: {localPlugins: {statuspublisher: {moduleName: "{{.Module}}"} } }
`}}
}

func TestUnreadableFileStopsThePluginUntilOptionsReplaceIt(t *testing.T) {
	for name, given := range map[string]string{
		"no options":    "",
		"no namespaces": "ingressClass: traefik, service: traefik",
		"no service":    "ingressClass: traefik, namespaces: '*'",
	} {
		t.Run(name, func(t *testing.T) {
			f := installPublic(t)
			traefik := f.Run(withTaggedValue(given))
			f.standsDown(t, traefik, "traefik.yaml", "ingressClass", "namespaces", "service", "addresses")
			require.Regexp(t, `(line |traefik\.yaml:)3\b`, traefik.Logs(h.Error))
			traefik.Routes(f.shop)
		})
	}
}

func TestOptionsReplaceAnUnreadableFile(t *testing.T) {
	f := installPublic(t)
	team := f.Ingress("docs", h.In("team"))

	f.publishesWith(withTaggedValue("ingressClass: traefik, namespaces: [apps], addresses: [edge.example.org]"), "edge.example.org")
	f.Must(team.Has())

	f.Run(withTaggedValue("ingressClass: traefik, namespaces: '*', service: traefik"))
	f.shop.Gets(publicIP)
	team.Gets(publicIP)
}
