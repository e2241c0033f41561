package harness

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/yaml"
)

// Manifests are the objects of one or more YAML files.
type Manifests []*unstructured.Unstructured

// Manifests parses YAML documents.
func (c *Cluster) Manifests(texts ...string) Manifests {
	c.owner.Helper()
	var all Manifests
	decoder := yaml.NewYAMLToJSONDecoder(strings.NewReader(strings.Join(texts, "\n---\n")))
	for {
		var object map[string]any
		err := decoder.Decode(&object)
		if errors.Is(err, io.EOF) {
			return all
		}
		c.Must(err)
		if object != nil {
			all = append(all, &unstructured.Unstructured{Object: object})
		}
	}
}

// OfKind keeps the objects of these kinds.
func (all Manifests) OfKind(kinds ...string) Manifests {
	return slices.DeleteFunc(slices.Clone(all), func(object *unstructured.Unstructured) bool {
		return !slices.Contains(kinds, object.GetKind())
	})
}

// Typed converts the objects of these kinds, and drops the fields that T lacks.
func Typed[T any](c *Cluster, all Manifests, kinds ...string) []T {
	c.owner.Helper()
	objects := all.OfKind(kinds...)
	typed := make([]T, len(objects))
	for i, object := range objects {
		c.Must(runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &typed[i]))
	}
	return typed
}

// Apply runs kubectl apply, which refuses unknown fields. Objects that name no namespace go into Apps.
func (c *Cluster) Apply(all Manifests) {
	c.owner.Helper()
	c.Namespace(Apps)
	var input bytes.Buffer
	for _, object := range all {
		placed := object.DeepCopy()
		if placed.GetNamespace() == "" {
			placed.SetNamespace(Apps) // kubectl drops it from an object of the whole cluster.
		}
		c.Must(json.NewEncoder(&input).Encode(placed))
	}
	c.kubectl(&input, "apply", "--validate=strict", "--filename=-")
}

// InstallTraefikCRDs takes them from the Traefik module that the tests depend on. They outlast a lease.
func (c *Cluster) InstallTraefikCRDs() {
	c.owner.Helper()
	output, err := outputOf(exec.CommandContext(c.Context(), "go", "mod", "download", "-json", "github.com/traefik/traefik/v3"))
	c.Must(err)
	var module struct{ Dir string }
	c.Must(json.Unmarshal(output, &module))
	file := "--filename=" + filepath.Join(module.Dir, "docs/content/reference/dynamic-configuration/kubernetes-crd-definition-v1.yml")
	c.kubectl(nil, "apply", "--server-side", file)
	// kubectl wait fails, rather than waits, on a definition that has no conditions yet.
	c.Eventually(func() error { return c.tryKubectl(nil, "wait", "--for=condition=Established", file) })
}

func (c *Cluster) kubectl(input io.Reader, args ...string) {
	c.owner.Helper()
	c.Must(c.tryKubectl(input, args...))
}

func (c *Cluster) tryKubectl(input io.Reader, args ...string) error {
	program, err := Programs("kubectl")
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(c.Context(), program[0], args...)
	cmd.Stdin, cmd.Env = input, []string{"HOME=" + c.dir, "KUBECONFIG=" + c.Kubeconfig}
	_, err = outputOf(cmd)
	return err
}

// outputOf returns what a command prints, or an error that holds its complaint.
func outputOf(cmd *exec.Cmd) ([]byte, error) {
	var complaint bytes.Buffer
	cmd.Stderr = &complaint
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%s%s", cmd, err, output, &complaint)
	}
	return output, nil
}

// Permission is one verb on one resource.
type Permission struct{ Verb, Group, Resource string }

// Permissions spells rules out.
func Permissions(rules []rbacv1.PolicyRule) []Permission {
	var all []Permission
	for _, rule := range rules {
		for _, group := range rule.APIGroups {
			for _, resource := range rule.Resources {
				for _, verb := range rule.Verbs {
					all = append(all, Permission{Verb: verb, Group: group, Resource: resource})
				}
			}
		}
	}
	return all
}
