package harness

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"
)

// Example returns a file under examples/.
func Example(owner Owner, name string) string {
	owner.Helper()
	root, err := Root()
	if err != nil {
		owner.Fatalf("%v", err)
	}
	text, err := os.ReadFile(filepath.Join(root, "examples", name))
	if err != nil {
		owner.Fatalf("%v", err)
	}
	return string(text)
}

// HelmRelease is what an example tells Helm.
type HelmRelease struct {
	Name, Namespace string
	// Values holds YAML files, of which a later one overrides an earlier.
	Values []string
}

// argoSource names a file of this repository as $plugin/PATH.
type argoSource struct {
	Helm struct {
		ValueFiles   []string
		ValuesObject json.RawMessage
	}
}

// HelmExample reads an Argo CD Application, a HelmChartConfig, or a values file, which is for the
// release "traefik" in the namespace "ingress".
func HelmExample(owner Owner, name string) HelmRelease {
	owner.Helper()
	text := Example(owner, name)
	var object struct {
		Kind     string
		Metadata struct{ Name, Namespace string }
		Spec     struct {
			ValuesContent string
			Destination   struct{ Namespace string }
			Source        argoSource
			Sources       []argoSource
		}
	}
	if err := yaml.Unmarshal([]byte(text), &object); err != nil {
		owner.Fatalf("reading examples/%s: %v", name, err)
	}
	if object.Kind == "" {
		return HelmRelease{Name: "traefik", Namespace: "ingress", Values: []string{text}}
	}
	release := HelmRelease{
		Name:      object.Metadata.Name,
		Namespace: cmp.Or(object.Spec.Destination.Namespace, object.Metadata.Namespace),
	}
	for _, source := range append(object.Spec.Sources, object.Spec.Source) {
		for _, file := range source.Helm.ValueFiles {
			release.Values = append(release.Values, Example(owner, strings.TrimPrefix(file, "$plugin/examples/")))
		}
		release.Values = append(release.Values, string(source.Helm.ValuesObject))
	}
	release.Values = slices.DeleteFunc(append(release.Values, object.Spec.ValuesContent), func(text string) bool { return text == "" })
	if len(release.Values) == 0 {
		owner.Fatalf("the %s in examples/%s holds no Helm values", object.Kind, name)
	}
	return release
}
