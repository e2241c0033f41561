package install_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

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
		}
	}
	Providers struct {
		KubernetesIngress      struct{ PublishedService struct{ Enabled *bool } }
		KubernetesIngressNGINX struct{ Enabled bool }
	}
}

type catalogPlugin struct{ ModuleName, Version string }

// readValues merges examples as Helm does: later lists and scalars replace earlier ones.
func readValues(t *testing.T, examples ...string) values {
	t.Helper()
	var merged values
	for _, example := range examples {
		for _, text := range h.HelmExample(t, example).Values {
			require.NoError(t, yaml.Unmarshal([]byte(text), &merged))
		}
	}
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
	require.Equal(t, new(false), inline.Providers.KubernetesIngress.PublishedService.Enabled)
}

func TestInlineValuesReplaceNoListOfTheUser(t *testing.T) {
	var tree map[string]any
	require.NoError(t, yaml.Unmarshal([]byte(h.Example(t, "helm/inline.values.yaml")), &tree))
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
	walk("", tree)
}

func TestCatalogExamplesInstallThisVersion(t *testing.T) {
	want := map[string]catalogPlugin{"statuspublisher": {ModuleName: h.Module, Version: version(t, root(t))}}
	for _, example := range []string{"helm/catalog.values.yaml", "argocd/application.yaml", "k3s/helmchartconfig.yaml", "rke2/helmchartconfig.yaml"} {
		got := readValues(t, example)
		require.Equal(t, want, got.Experimental.Plugins, example)
		require.Contains(t, got.AdditionalArguments, pluginFlag, example)
		require.Equal(t, new(false), got.Providers.KubernetesIngress.PublishedService.Enabled, example)
	}
}

func TestInlineApplicationRefersToThisRelease(t *testing.T) {
	const example = "argocd/application-inline.yaml"
	type source struct{ RepoURL, TargetRevision, Ref string }
	var application struct{ Spec struct{ Sources []source } }
	require.NoError(t, yaml.Unmarshal([]byte(h.Example(t, example)), &application))
	require.Contains(t, application.Spec.Sources, source{"https://" + h.Module, version(t, root(t)), "plugin"})
	merged := readValues(t, example)
	require.Contains(t, merged.Experimental.LocalPlugins, "statuspublisher")
	require.Contains(t, merged.AdditionalArguments, pluginFlag)
}

// Package chart runs these examples whole. Here the harness stands in for the chart.
func TestOptionsOfTheHelmExamples(t *testing.T) {
	for name, row := range map[string]struct {
		examples []string
		startUp  []string
		revoked  []string
	}{
		"dry run":             {[]string{"helm/dry-run.values.yaml"}, []string{"as a dry run", publicIP}, nil},
		"tunnel":              {[]string{"helm/tunnel.values.yaml"}, []string{"edge.example.org"}, nil},
		"public and internal": {[]string{"helm/public-internal.values.yaml"}, []string{publicIP}, nil},
		"RKE2, old chart":     {[]string{"rke2/helmchartconfig.yaml"}, []string{"10.0.0.1"}, []string{"pods"}},
		"from ingress-nginx":  {[]string{"ingress-nginx/beside.values.yaml", "ingress-nginx/switch.values.yaml"}, []string{"kubernetesIngressNGINX"}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			f := install(t)
			f.Revoke(row.revoked...)
			given := readValues(t, row.examples...)
			run := h.Traefik{InCluster: true}
			for _, flag := range given.AdditionalArguments {
				if _, address, ok := strings.Cut(flag, ".listen="); ok {
					require.Equal(t, "127.0.0.1:9180", address, "the page has no login")
					run.Listen = true
				} else {
					run.Flags = append(run.Flags, flag)
				}
			}
			if given.Providers.KubernetesIngressNGINX.Enabled {
				run.Flags = append(run.Flags, "--providers.kubernetesingressnginx")
			}
			traefik := f.Pod(h.Placement{Node: f.Node("node", "10.0.0.1")}).Start(run)
			traefik.Logs(h.Info, row.startUp...)
			require.Empty(t, traefik.Lines(h.Error))
		})
	}
}
