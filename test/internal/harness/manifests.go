package harness

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/dynamic"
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

// InstallTraefikCRDs takes them from the source of the newest Traefik. They outlast a lease.
func (c *Cluster) InstallTraefikCRDs() {
	c.owner.Helper()
	c.installCRDs("github.com/traefik/traefik/v3@v"+NewestTraefik, "docs/content/reference/dynamic-configuration/kubernetes-crd-definition-v1.yml")
}

// InstallGatewayCRDs installs the Gateway API, and keeps the cluster from being leased again.
func (c *Cluster) InstallGatewayCRDs() {
	c.owner.Helper()
	c.Discard()
	c.installCRDs("sigs.k8s.io/gateway-api@v1.6.3", "config/crd/standard/*.io_[^v]*.yaml")
}

func (c *Cluster) installCRDs(module, pattern string) {
	c.owner.Helper()
	command := exec.CommandContext(c.Context(), "go", "mod", "download", "-json", module)
	// Even a download refuses a module that is for a later Go.
	command.Env = append(os.Environ(), "GOTOOLCHAIN="+traefikToolchain)
	output, err := outputOf(command)
	c.Must(err)
	var download struct{ Dir string }
	c.Must(json.Unmarshal(output, &download))
	files, err := filepath.Glob(filepath.Join(download.Dir, pattern))
	c.Must(err)
	all := "--filename=" + strings.Join(files, ",")
	c.kubectl(nil, "apply", "--server-side", all)
	// kubectl wait fails, rather than waits, on a definition that has no conditions yet.
	c.Eventually(func() error { return c.tryKubectl(nil, "wait", "--for=condition=Established", all) })
}

// ExistingIngress names one that manifests have made in Apps.
func (c *Cluster) ExistingIngress(name string) *Ingress {
	return &Ingress{Namespace: Apps, Name: name, cluster: c}
}

// GatewayHas returns nil if that hostname is a Gateway's only address.
func (c *Cluster) GatewayHas(namespace, name, hostname string) error {
	gateways := schema.GroupVersionResource{Group: "gateway.networking.k8s.io", Version: "v1", Resource: "gateways"}
	gateway, err := dynamic.NewForConfigOrDie(c.Config).Resource(gateways).Namespace(namespace).Get(c.Context(), name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	got, _, err := unstructured.NestedSlice(gateway.Object, "status", "addresses")
	if want := []any{map[string]any{"type": "Hostname", "value": hostname}}; err == nil && !reflect.DeepEqual(got, want) {
		return fmt.Errorf("the Gateway %s/%s has addresses %v, want %v", namespace, name, got, want)
	}
	return err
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
	cmd.Stdin, cmd.Env = input, c.KubectlEnv()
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
