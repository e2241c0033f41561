package e2e_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

func TestWrongOptionLeavesTraefikRouting(t *testing.T) {
	for option, fragments := range map[string][]string{
		"adresses=192.0.2.1":          {"adresses", "addresses"},
		"addresses=not_a_host!":       {"addresses", "not_a_host!"},
		"source=cloud":                {"source", "cloud", "clusterIP"},
		"ipFamily=IPv5":               {"ipFamily", "IPv5", "IPv4"},
		"workers=many":                {"workers", "many"},
		"dryRun=perhaps":              {"dryRun", "perhaps"},
		"service=a/b/c":               {"service", "a/b/c"},
		"service.name=traefik":        {"service"},
		"entryPoints=web":             {"entryPoints"},
		"entryPoints.web.sorce=nodes": {"sorce", "source"},
	} {
		t.Run(option, func(t *testing.T) {
			f := installPublic(t)
			traefik := f.Run(h.Traefik{Options: []string{option}})
			f.standsDown(t, traefik, fragments...)
			traefik.Routes(f.shop)
		})
	}
}

func TestTurnedOffPluginSendsNothing(t *testing.T) {
	for name, traefik := range map[string]h.Traefik{
		"by its flag":  {Flags: []string{"--providers.plugin.statuspublisher=false"}},
		"by its alias": {Alias: "dns", Flags: []string{"--providers.plugin.dns=false"}},
		"by variable":  {ByEnv: true, Flags: []string{"--providers.plugin.statuspublisher=false"}},
		"by enabled":   {Options: []string{"enabled=false"}},
	} {
		t.Run(name, func(t *testing.T) {
			f := installPublic(t)
			replica := f.Run(traefik)
			replica.Routes(f.shop)
			f.Holds(func() error { return f.PluginRequests().Count(0) })
			require.Empty(t, replica.Lines(h.Error))
			replica.Stop()
		})
	}
}

func TestAnyAliasWorks(t *testing.T) {
	f := install(t, h.Chart{})
	f.Run(h.Traefik{Alias: "dns", Options: []string{"addresses=" + publicIP}})
	f.shop.Gets(publicIP)
}
