package chart_test

import (
	"io/fs"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

// entry is a values file with these keys in the inline plugin's entry.
func entry(text string) h.HelmRelease {
	return valuesFile("experimental: {localPlugins: {statuspublisher: " + text + "}}")
}

func memoryLimit(quantity string) h.HelmRelease {
	return valuesFile("resources: {limits: {memory: " + quantity + "}}")
}

func TestHelmRefusesASlip(t *testing.T) {
	t.Parallel()
	const allOptions = "use one of enabled, service, addresses, source, ipFamily,"
	for name, row := range map[string]struct {
		values h.HelmRelease
		want   []string
	}{
		"option for options":  {entry("{option: {dryRun: true}}"), []string{"statuspublisher.option is no key", "the keys are options, needsChart"}},
		"a level too high":    {entry("{dryRun: true}"), []string{"statuspublisher.dryRun is no key", "goes under experimental."}},
		"source too high":     {entry("{source: nodes}"), []string{"statuspublisher.source is no key"}},
		"options as a list":   {options("[dryRun=true]"), []string{"options must be a map"}},
		"a misspelt section":  {valuesFile("experimental: {localPlugin: {statuspublisher: {options: {dryRun: true}}}}"), []string{"experimental.localPlugin.statuspublisher is in the wrong place"}},
		"no section":          {valuesFile("experimental: {statuspublisher: {options: {dryRun: true}}}"), []string{"experimental.statuspublisher is in the wrong place"}},
		"a variable":          {valuesFile(`env: [{name: TRAEFIK_PROVIDERS_PLUGIN_STATUSPUBLISHER_DRYRUN, value: "true"}]`), []string{"ignores the variable"}},
		"an unknown option":   {options("{routecheks: require}"), []string{"option routecheks is wrong", allOptions}},
		"an unknown flag":     {flags(pluginFlag + ".routecheks=require"), []string{"option routecheks is wrong", allOptions}},
		"an unknown word":     {options("{routeCheck: requier}"), []string{`option routeCheck is wrong: "requier" is not one of off, report, require`}},
		"the same as a flag":  {flags(pluginFlag+".routeCheck", "requier"), []string{`option routeCheck is wrong: "requier" is not one of off, report, require`}},
		"a flag's alias":      {flags("--providers.plugin.statuspublsher.dryRun=true"), []string{"statuspublsher.dryRun in additionalArguments names no plugin"}},
		"a flag's section":    {flags("--providers.plugins.statuspublisher.dryRun=true"), []string{"is no flag of Traefik"}},
		"the flag's value":    {flags(pluginFlag + "=yes"), []string{`at "yes", use true or false`}},
		"an empty flag":       {flags(pluginFlag + ".dryRun="), []string{`option dryRun is wrong: at "", use true or false`}},
		"a last, bare flag":   {flags(pluginFlag + ".dryRun"), []string{"dryRun in additionalArguments has no value"}},
		"a bare flag":         {flags(pluginFlag, "--accesslog=true"), []string{"statuspublisher in additionalArguments has no value"}},
		"twins":               {options("{dryRun: false, dryrun: true}"), []string{"is set twice"}},
		"no provider":         {options("{ingressNGINX: true}"), []string{"ingressNGINX has no provider"}},
		"too many addresses":  {options("{addresses: [" + strings.Repeat("a.example,", 101) + "]}"), []string{"give at most 100"}},
		"the other family":    {options("{ipFamily: ipv6, addresses: 192.0.2.1}"), []string{"has no IPv6 address"}},
		"a small memory size": {memoryLimit("64Mi"), []string{"resources.limits.memory is 64Mi", "set it to 128Mi or more"}},
		"limits as text":      {valuesFile("resources: {limits: memory=256Mi}"), []string{"resources.limits must be a map"}},
		"nested options": {options("{classes: {a.b: {sorce: nodes}, service: x}, entryPoints: {intrnal: {source: nodes}, web: {source: node}}, service: {name: x}}"), []string{
			"option classes.a.b.sorce is wrong: under classes.<name>, use one of service, addresses, source",
			"option classes.service is wrong", "option service.name is wrong",
			"option entryPoints.intrnal.source is wrong: Traefik has no such TCP entry point", "websecure",
			`option entryPoints.web.source is wrong: "node" is not one of auto,`,
		}},
		"values of each form": {options(`{dryRun: perhaps, workers: 65, listen: 9180, addresses: [a.example, "https://b.example"], service: A, namespaces: a/b, labelSelector: "a: b"}`), []string{
			`at "perhaps", use true or false`, `at "65", use a whole number from 1 to 64`, `at "9180", write it as host:port`, `at "https://b.example", give IPs or hostnames`,
			`at "A", write each Service`, `at "a/b", list the names`, `at "a: b", write a label selector`,
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for route, layers := range bothRoutes(t, row.values) {
				_, err := template(t, layers...)
				for _, want := range row.want {
					require.ErrorContains(t, err, want, route)
				}
			}
		})
	}
	_, err := template(t, inline(t), h.HelmExample(t, "helm/catalog.values.yaml"))
	require.ErrorContains(t, err, "keep one")
}

func TestHelmRefusesADamagedPlugin(t *testing.T) {
	t.Parallel()
	whole := []h.HelmRelease{inline(t)}
	for name, row := range map[string]struct {
		values []h.HelmRelease
		want   string
	}{
		"one byte":     {rewritten(whole, "func CreateConfig", "func CreateConfif"), "source is damaged"},
		"the manifest": {rewritten(whole, "type: provider", "type: provides"), "source is damaged"},
		"cut short":    {[]h.HelmRelease{valuesFile(whole[0].Values[0][:100_000])}, "source is damaged"},
		"another file": {append(whole, entry("{source: {old.go: package plugin}}")), "source is damaged"},
		"its module":   {append(whole, entry("{moduleName: example.com/fork}")), "would not find the plugin"},
		"its folder":   {append(whole, entry("{mountPath: /plugins}")), "would not find the plugin"},
	} {
		_, err := template(t, row.values...)
		require.ErrorContains(t, err, row.want, name)
	}
}

func TestAMemoryLimitCountsInEverySpelling(t *testing.T) {
	t.Parallel()
	catalog := h.HelmExample(t, "helm/catalog.values.yaml")
	for _, low := range []string{"111Mi", "114000Ki", "0.1Gi", "117M", "0.117G", "117000k", "67108864", `"67108864"`, `"64e6"`, `"6.4E+7"`, "512m", "67108864000m"} {
		_, err := template(t, catalog, memoryLimit(low))
		require.ErrorContains(t, err, "too little for Traefik", low)
	}
	for _, enough := range []string{"112Mi", "118M", "0.5Gi", "1G", `"134217728"`, `"129e6"`, "134217728000m", "1Pi"} {
		_, err := template(t, catalog, memoryLimit(enough))
		require.NoError(t, err, enough)
	}
	_, err := template(t, catalog, memoryLimit("128Mi"), valuesFile("deployment: {goMemLimitPercentage: 0.45}"))
	require.ErrorContains(t, err, "set it to 256Mi or more")
}

func TestValuesAsPeopleSaveThemGiveTheSameManifests(t *testing.T) {
	t.Parallel()
	own := valuesFile("experimental:\n  localPlugins:\n    statuspublisher:\n      options:\n        dryRun: true\n        source: nodes\n")
	clean := []h.HelmRelease{own, inline(t)}
	want, err := template(t, clean...)
	require.NoError(t, err)
	each := func(change func(string) string) []h.HelmRelease {
		return []h.HelmRelease{valuesFile(change(own.Values[0])), valuesFile(change(clean[1].Values[0]))}
	}
	for name, layers := range map[string][]h.HelmRelease{
		"CRLF":              rewritten(clean, "\n", "\r\n"),
		"a byte order mark": each(func(text string) string { return "\ufeff" + text }),
		"no last line end":  each(strings.TrimSpace),
		"other letter case": append(rewritten(clean[:1], "options", "Options", "dryRun: true", "DRYRUN: True", "nodes", "Nodes"), inline(t)),
		"the section's too": append(rewritten(clean[:1], "localPlugins", "localplugins", "statuspublisher", "statusPublisher"), inline(t)),
	} {
		got, err := template(t, layers...)
		require.NoError(t, err, name)
		// The plugin takes its flags in any letter case.
		require.True(t, strings.EqualFold(want, got), name)
	}
}

func TestTheExamplesOfEveryReleaseStillRender(t *testing.T) {
	t.Parallel()
	for _, version := range h.Versions {
		files, err := version.Files()
		require.NoError(t, err)
		names, err := fs.Glob(files, "examples/*/*.values.yaml")
		require.NoError(t, err)
		require.NotEmpty(t, names)
		for _, name := range names {
			text := released(t, version, name)
			if strings.Contains(text, "chart, not Traefik's") || strings.HasSuffix(name, "/inline.values.yaml") || strings.HasSuffix(name, "/catalog.values.yaml") {
				continue
			}
			layers := []h.HelmRelease{valuesFile(text)}
			if strings.Contains(name, "nginx") {
				layers = append(layers, valuesFile(released(t, version, "examples/ingress-nginx/beside.values.yaml")))
			}
			_, err := template(t, append(forThisChart(t, layers), inline(t))...)
			require.NoError(t, err, "%s of %s", name, version.Name)
		}
	}
}

// released returns a file as it was in a release.
func released(t *testing.T, version h.Version, name string) string {
	t.Helper()
	files, err := version.Files()
	require.NoError(t, err)
	text, err := fs.ReadFile(files, name)
	require.NoError(t, err)
	return string(text)
}
