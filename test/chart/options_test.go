package chart_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

// Only the providers' arguments come from Helm here, so that this runs without the real chart.
func TestThePluginTakesTheOptionsOfTheExamples(t *testing.T) {
	t.Parallel()
	on := func(names ...string) []h.HelmRelease { return append(examples(t, names...), inline(t)) }
	for name, row := range map[string]struct {
		values  []h.HelmRelease
		startUp []string
		revoked []string
	}{
		"dry run":            {on("helm/dry-run.values.yaml"), []string{"as a dry run", publicIP}, nil},
		"tunnel":             {on("helm/tunnel.values.yaml"), []string{"edge.example.org"}, nil},
		"RKE2, old chart":    {examples(t, "catalog/rke2.yaml"), []string{"10.0.0.1"}, []string{"pods"}},
		"from ingress-nginx": {on("ingress-nginx/beside.values.yaml", "ingress-nginx/switch.values.yaml"), []string{"kubernetesIngressNGINX"}, nil},
		"other letter case":  {append(on(), options("{ADDRESSES: Edge.Example.org}"), flags("--providers.plugin.StatusPublisher.DryRun=True")), []string{"as a dry run", "edge.example.org"}, nil},
		"switched off":       {append(on("helm/tunnel.values.yaml"), flags(pluginFlag+"=false")), []string{"is turned off"}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			c := h.Lease(t)
			release := c.Install(h.Chart{})
			release.Service("traefik", h.LoadBalancer(publicIP))
			release.Revoke(row.revoked...)
			all, run := arguments(t, row.values...), h.Traefik{InCluster: true}
			for _, flag := range starting(pluginFlag, all) {
				if _, address, ok := strings.Cut(flag, ".listen="); ok {
					require.Equal(t, "127.0.0.1:9180", address, "the page has no login")
					run.Listen = true
				} else {
					run.Flags = append(run.Flags, flag)
				}
			}
			if nginx := "--providers.kubernetesingressnginx"; slices.Contains(all, nginx) {
				run.Flags = append(run.Flags, nginx)
			}
			traefik := release.Pod(h.Placement{Node: c.Node("node", "10.0.0.1")}).Start(run)
			traefik.Logs(h.Info, row.startUp...)
			require.Empty(t, traefik.Lines(h.Error))
		})
	}
}

func TestBesideIngressNginxTraefiksOwnPublisherIsOffOrRefused(t *testing.T) {
	if beforeChart40(t) {
		t.Skip("the recipe needs chart 40.0")
	}
	beside := h.HelmExample(t, "ingress-nginx/beside.values.yaml")
	for _, own := range []string{"{publishService: {enabled: true}}", "{publishStatusAddress: 192.0.2.1}"} {
		values := valuesFile("providers: {kubernetesIngressNGINX: " + own + "}")
		text, err := template(t, values, inline(t), beside)
		require.NoError(t, err)
		require.NotRegexp(t, "(?i)nginx.publish", fmt.Sprint(workloads(t, text)[0].Spec.Template.Spec.Containers[0].Args))
		_, err = template(t, inline(t), beside, values)
		require.ErrorContains(t, err, "remove publishService and publishStatusAddress")
	}
	_, err := template(t, flags("--providers.kubernetesIngressNGINX.publishService=a/b"), inline(t), beside)
	require.ErrorContains(t, err, "remove publishService and publishStatusAddress")
}

func TestHelmChecksTheOptionsOfAMove(t *testing.T) {
	for options, want := range map[string]string{
		"{accept: [shadowed, Wrong-Certificate], moveSelector: 'wave in (1,2)'}": "",
		"{accept: [shadowed, no-router]}":                                        `option accept is wrong: at "no-router", list only wrong-certificate`,
		"{moveSelector: 'wave: 1'}":                                              "option moveSelector is wrong",
	} {
		_, err := template(t, inline(t), valuesFile("experimental: {localPlugins: {statuspublisher: {options: "+options+"}}}"))
		if want == "" {
			require.NoError(t, err)
		} else {
			require.ErrorContains(t, err, want)
		}
	}
}
