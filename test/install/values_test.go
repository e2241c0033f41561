package install_test

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

// values is the part of the chart's values that concerns the plugin.
type values struct {
	AdditionalArguments []string
	Deployment          struct{ PodAnnotations map[string]string }
	Experimental        struct {
		Plugins      map[string]catalogPlugin
		LocalPlugins map[string]struct {
			Type, ModuleName, MountPath string
			Source                      map[string]string
			Options                     map[string]any
		}
	}
	Providers struct {
		KubernetesIngress struct{ PublishedService struct{ Enabled *bool } }
		KubernetesGateway struct{ StatusAddress struct{ Hostname string } }
	}
}

// modeAnnotation holds the template that adds the flag.
const modeAnnotation = "traefik-status-publisher/mode"

type catalogPlugin struct{ ModuleName, Version string }

// readValues merges examples as Helm does: later lists and scalars replace earlier ones.
func readValues(t *testing.T, examples ...string) values {
	t.Helper()
	tree := []byte("{}")
	for _, example := range examples {
		for _, text := range h.HelmExample(t, example).Values {
			layer, err := yaml.YAMLToJSON([]byte(text))
			require.NoError(t, err)
			tree, err = jsonpatch.MergePatch(tree, layer)
			require.NoError(t, err)
		}
	}
	var merged values
	require.NoError(t, yaml.Unmarshal(tree, &merged))
	return merged
}

// Users' flags name the alias, and helm upgrade --reuse-values keeps a file under its old name beside
// the new one, where it would stop the plugin from loading. None of these names may change.
func TestInlineValuesKeepTheirNames(t *testing.T) {
	const module = "github.com/traefikstatuspublisher/traefik-status-publisher"
	inline := readValues(t, "helm/inline.values.yaml")
	require.Equal(t, []string{"statuspublisher"}, slices.Collect(maps.Keys(inline.Experimental.LocalPlugins)))
	plugin := inline.Experimental.LocalPlugins["statuspublisher"]
	require.Equal(t, []string{"inlinePlugin", module, "/plugins-local/src/" + module}, []string{plugin.Type, plugin.ModuleName, plugin.MountPath})
	require.Equal(t, []string{".traefik.yml", "plugin.go"}, slices.Sorted(maps.Keys(plugin.Source)))
	require.Len(t, inline.Deployment.PodAnnotations["traefik-status-publisher/source-sha256"], 64)
	require.Contains(t, inline.Deployment.PodAnnotations, modeAnnotation)
}

func TestValuesFilesReplaceNoListOfTheUser(t *testing.T) {
	var walk func(path string, tree map[string]any)
	walk = func(path string, tree map[string]any) {
		for key, value := range tree {
			switch value := value.(type) {
			case []any:
				t.Errorf("%s%s is a list", path, key)
			case map[string]any:
				walk(path+key+".", value)
			}
		}
	}
	for _, name := range exampleFiles(t) {
		if isValuesFile(t, name) {
			var tree map[string]any
			require.NoError(t, yaml.Unmarshal([]byte(h.Example(t, name)), &tree))
			walk(name+": ", tree)
		}
	}
}

// isValuesFile reports whether an example is a values file for Traefik's chart.
func isValuesFile(t *testing.T, name string) bool {
	t.Helper()
	return strings.HasSuffix(name, ".values.yaml") && !strings.Contains(h.Example(t, name), "chart, not Traefik's")
}

func TestCatalogExamplesInstallThisVersion(t *testing.T) {
	want := map[string]catalogPlugin{"statuspublisher": {ModuleName: h.Module, Version: version(t, root(t))}}
	for _, example := range []string{"helm/catalog.values.yaml", "catalog/argocd.yaml", "catalog/k3s.yaml", "catalog/rke2.yaml"} {
		got := readValues(t, example)
		require.Equal(t, want, got.Experimental.Plugins, example)
		if got.Deployment.PodAnnotations[modeAnnotation] == "" {
			require.Contains(t, got.AdditionalArguments, pluginFlag, example)
			require.Equal(t, new(false), got.Providers.KubernetesIngress.PublishedService.Enabled, example)
		}
	}
}

func TestApplicationsReferToThisRelease(t *testing.T) {
	type source struct{ RepoURL, TargetRevision, Ref string }
	for _, example := range []string{"argocd/application.yaml", "catalog/argocd.yaml"} {
		var application struct{ Spec struct{ Sources []source } }
		require.NoError(t, yaml.Unmarshal([]byte(h.Example(t, example)), &application))
		require.Contains(t, application.Spec.Sources, source{"https://" + h.Module, version(t, root(t)), "plugin"})
		require.Contains(t, readValues(t, example).Deployment.PodAnnotations, modeAnnotation)
	}
}

func TestOnlyFilesNamedForTheCatalogNeedIt(t *testing.T) {
	needs := regexp.MustCompile(`(?m)^ +plugins:$|experimental\.plugins\.statuspublisher\.(moduleName|version)=|catalog\.values\.yaml`)
	for _, name := range exampleFiles(t) {
		require.Equal(t, strings.Contains(name, "catalog"), needs.MatchString(h.Example(t, name)), name)
	}
}

// Flux and Terraform both give this a meaning, wherever users put the file.
func TestInlineValuesHoldNothingToSubstitute(t *testing.T) {
	require.False(t, strings.Contains(h.Example(t, "helm/inline.values.yaml"), "${"))
}
