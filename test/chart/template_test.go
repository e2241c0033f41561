package chart_test

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

// This fails if the chart ever renders Traefik's arguments before the pod's annotations.
func TestOneFileStartsThePluginAndKeepsTheUsersArguments(t *testing.T) {
	t.Parallel()
	for _, kind := range []string{"Deployment", "DaemonSet"} {
		own := valuesFile("additionalArguments: [--accesslog=true]\ndeployment: {kind: " + kind + ", podAnnotations: {zone: edge}}")
		before := arguments(t, own)
		require.Contains(t, before, publisherFlag)
		kept := slices.DeleteFunc(before, func(argument string) bool { return argument == publisherFlag })
		for route, layers := range bothRoutes(t, own) {
			after := arguments(t, layers...)
			declaration := starting("--experimental.", after)
			require.NotEmpty(t, declaration)
			require.ElementsMatch(t, slices.Concat(kept, declaration, []string{pluginFlag + "=true"}), after, "%s, %s", kind, route)
		}
	}
}

func TestOptionsBecomeFlagsAndTheUsersFlagsWin(t *testing.T) {
	t.Parallel()
	for name, row := range map[string]struct {
		options     string
		flags, want []string
	}{
		"scalars":        {options: `{workers: 16, enabled: false, ipFamily: IPv4}`, want: []string{"=true", ".enabled=false", ".ipFamily=IPv4", ".workers=16"}},
		"a list":         {options: `{addresses: [192.0.2.1, "2001:db8::1"]}`, want: []string{"=true", ".addresses=192.0.2.1,2001:db8::1"}},
		"nested maps":    {options: `{entryPoints: {web: {service: [a, b/c]}}, classes: {a.b: {source: nodes}}}`, want: []string{"=true", ".classes.a.b.source=nodes", ".entryPoints.web.service=a,b/c"}},
		"odd characters": {options: `{ingressClass: 'a in (b, c),d!="e" # {{ f }}'}`, want: []string{"=true", `.ingressClass=a in (b, c),d!="e" # {{ f }}`}},
		"off":            {options: `{listen: off, routeCheck: off}`, want: []string{"=true", ".listen=off", ".routeCheck=off"}},
		"empty values":   {options: `{service: [], source: "", listen: null, entryPoints: {}}`, want: []string{"=true"}},
		"a flag":         {options: `{workers: 16, source: nodes}`, flags: []string{".WORKERS=2"}, want: []string{"=true", ".source=nodes", ".WORKERS=2"}},
		"the flag":       {options: `{}`, flags: []string{"=true"}, want: []string{"=true"}},
		"switched off":   {options: `{workers: 16}`, flags: []string{"=false"}, want: []string{".workers=16", "=false"}},
		"a selector":     {options: `{labelSelector: "a in (b, c),!d"}`, want: []string{"=true", ".labelSelector=a in (b, c),!d"}},
		"a removed key":  {options: `{routecheks: null}`, want: []string{"=true"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			whole := func(ends []string) (all []string) {
				for _, end := range ends {
					all = append(all, pluginFlag+end)
				}
				return all
			}
			for route, layers := range bothRoutes(t, options(row.options), flags(append(whole(row.flags), "--accesslog=true")...)) {
				got := arguments(t, layers...)
				require.Equal(t, whole(row.want), starting(pluginFlag, got), route)
				require.NotContains(t, got, publisherFlag, route)
			}
		})
	}
}

func TestFlagsOfOtherPluginsAndEntryPointsPass(t *testing.T) {
	t.Parallel()
	own := []string{
		"--experimental.plugins.statuspublisher2.moduleName=example.com/other", pluginFlag + "2.anything=1",
		"--entryPoints.lan.address=:8001", pluginFlag + ".entryPoints.lan.source=nodes",
	}
	require.Subset(t, arguments(t, inline(t), flags(own...)), append(own, pluginFlag+"=true"))
}

// With no cluster to look at, the plugin may have been live until now.
func TestARenderedDryRunNeverStartsTraefiksPublisher(t *testing.T) {
	t.Parallel()
	const dryRun = pluginFlag + ".dryRun"
	live := ownProviders(arguments(t, inline(t)))
	require.NotContains(t, live, publisherFlag)
	for name, row := range map[string]struct {
		values []h.HelmRelease
		mode   string
	}{
		"the example":            {examples(t, "helm/dry-run.values.yaml"), "dry-run"},
		"a value in other case":  {[]h.HelmRelease{options(`{DRYRUN: " T "}`)}, "dry-run"},
		"the value 1":            {[]h.HelmRelease{options(`{dryRun: 1}`)}, "dry-run"},
		"a flag in other case":   {[]h.HelmRelease{flags("-Providers.Plugin.statuspublisher.DRYRUN=True")}, "dry-run"},
		"a flag in two parts":    {[]h.HelmRelease{flags(dryRun, "t")}, "dry-run"},
		"a flag over a value":    {[]h.HelmRelease{options(`{dryRun: false}`), flags(dryRun + "=1")}, "dry-run"},
		"the last of two flags":  {[]h.HelmRelease{flags(dryRun+"=false", dryRun+"=true")}, "dry-run"},
		"false over a value":     {[]h.HelmRelease{options(`{dryRun: true}`), flags(dryRun + "=F")}, "live"},
		"false in two parts":     {[]h.HelmRelease{flags(dryRun, "0")}, "live"},
		"the publisher by value": {[]h.HelmRelease{valuesFile("providers: {kubernetesIngress: {publishedService: {enabled: true}}}")}, "live"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			text, err := template(t, append(row.values, inline(t))...)
			require.NoError(t, err)
			workload := workloads(t, text)[0]
			require.Equal(t, live, ownProviders(argumentsOf(workload)))
			require.Equal(t, row.mode, workload.Spec.Template.Annotations["traefik-status-publisher/mode"])
		})
	}
}

func TestHelmRefusesAChartThatIsTooOld(t *testing.T) {
	t.Parallel()
	_, err := templateOf(t, copyChart(t, t.TempDir(), "37.3.0"), inline(t))
	require.ErrorContains(t, err, "need Traefik's chart 37.4 or later, and this is 37.3.0")

	// This is how k3s numbers its copies.
	oldest := copyChart(t, t.TempDir(), "37.4.0+up37.4.0")
	_, err = templateOf(t, oldest, inline(t))
	require.NoError(t, err)
	for _, example := range []string{"helm/tunnel.values.yaml", "helm/public-internal.values.yaml", "ingress-nginx/beside.values.yaml"} {
		_, err = templateOf(t, oldest, inline(t), h.HelmExample(t, example))
		require.Error(t, err, example)
		// Chart 39's schema refuses the newer spelling before any template runs.
		require.Regexp(t, `need Traefik's chart 40.0 or later|'kubernetesIngressNGINX' not allowed`, err.Error(), example)
	}
}

func TestTheExamplesCombine(t *testing.T) {
	t.Parallel()
	all := examples(t, "helm/dry-run.values.yaml", "helm/tunnel.values.yaml", "helm/public-internal.values.yaml",
		"ingress-nginx/switch.values.yaml", "ingress-nginx/beside.values.yaml", "prometheus/listen.values.yaml", "dns/gateway.values.yaml")
	for route, layers := range bothRoutes(t, append([]h.HelmRelease{flags("--accesslog=true")}, all...)...) {
		require.Subset(t, arguments(t, layers...), []string{
			"--accesslog=true", "--providers.kubernetesingressnginx",
			pluginFlag + ".dryRun=true", pluginFlag + ".addresses=edge.example.org", pluginFlag + ".ingressNGINX=true", pluginFlag + ".listen=:9180",
		}, route)
	}
}

func TestTheManualsLineNestsTheFileUnderADependency(t *testing.T) {
	t.Parallel()
	root, err := h.Root()
	require.NoError(t, err)
	line := regexp.MustCompile(`(?m)^(.*echo 'traefik:'.*) > \S+$`).FindStringSubmatch(read(t, filepath.Join(root, "docs", "install-reference.md")))
	require.NotNil(t, line, "docs/install-reference.md has no such line")
	nested := func(name string) h.HelmRelease {
		cmd := exec.CommandContext(t.Context(), "sh", "-c", strings.Replace(line[1], "traefik:", name+":", 1))
		cmd.Dir = root
		output, err := cmd.Output()
		require.NoError(t, err)
		return valuesFile(string(output))
	}
	const once, twice = `[{name: traefik, version: "*"}]`, `[{name: traefik, version: "*", alias: lan}, {name: traefik, version: "*", alias: wan}]`
	lanOptions := valuesFile("lan: {experimental: {localPlugins: {statuspublisher: {options: {source: nodes}}}}}")
	on := []string{pluginFlag + "=true"}

	for name, row := range map[string]struct {
		dependencies string
		values       []h.HelmRelease
		want         [][]string
	}{
		"by name":        {once, []h.HelmRelease{nested("traefik")}, [][]string{on}},
		"under aliases":  {twice, []h.HelmRelease{nested("lan"), nested("wan"), lanOptions}, [][]string{{on[0], pluginFlag + ".source=nodes"}, on}},
		"one of the two": {twice, []h.HelmRelease{nested("wan")}, [][]string{{}, on}},
		"not nested":     {once, []h.HelmRelease{inline(t)}, [][]string{{}}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			parent := t.TempDir()
			write(t, filepath.Join(parent, "Chart.yaml"), "{apiVersion: v2, name: platform, version: 1.0.0, dependencies: "+row.dependencies+"}")
			copyChart(t, filepath.Join(parent, "charts", "traefik"), "")
			text, err := templateOf(t, parent, row.values...)
			require.NoError(t, err)
			found := workloads(t, text)
			require.Len(t, found, len(row.want))
			for i, workload := range found {
				got, installed := argumentsOf(workload), len(row.want[i]) > 0
				require.Equal(t, row.want[i], starting(pluginFlag, got), workload.Name)
				require.Equal(t, installed, len(starting("--experimental.localplugins.statuspublisher.", got)) > 0, workload.Name)
				require.Equal(t, installed, len(starting("--providers.kubernetesingress.ingressendpoint.", got)) == 0, workload.Name)
			}
		})
	}
}
