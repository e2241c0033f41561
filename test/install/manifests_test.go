package install_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

// runManifests applies them, and wants an address with no permission lacking or to spare.
func runManifests(t *testing.T, texts ...string) (*h.Workload, *h.Replica, *h.Catalog) {
	t.Helper()
	c := h.Lease(t)
	manifests := c.Manifests(texts...)
	workload, catalog := c.Deploy(manifests), c.Catalog()
	shop := c.Ingress("shop")
	traefik := workload.Run(c.Node("node", "10.0.0.1"), catalog)

	shop.Gets(workload.Service("traefik").Spec.ClusterIP)
	traefik.Routes(shop)
	c.Eventually(func() error { return allUsed(c, manifests) })
	c.Holds(func() error { return c.Requests().WithCode(http.StatusForbidden).Count(0) })
	require.Empty(t, slices.Concat(traefik.Lines(h.Warn), traefik.Lines(h.Error)))
	return workload, traefik, catalog
}

func TestPlainManifests(t *testing.T) {
	ready := h.ReadyFile(t, "manifests.yaml")
	workload, _, catalog := runManifests(t, ready)
	require.Zero(t, catalog.Downloads.Load())
	const hash = "traefik-status-publisher/source-sha256"
	require.Equal(t, readValues(t, "helm/inline.values.yaml").Deployment.PodAnnotations[hash], workload.Template.Annotations[hash])
	_, container, _ := strings.Cut(h.Example(t, "manifests/traefik.yaml"), "containers:")
	require.True(t, strings.HasSuffix(ready, container), "the release differs from the example")
	require.True(t, strings.Contains(strings.ReplaceAll(ready, "\n  namespace: ingress", ""), h.ReadyFile(t, "configmap.yaml")), "the ConfigMap alone is another")
}

func TestPlainManifestsFromTheCatalog(t *testing.T) {
	workload, traefik, _ := runManifests(t, h.Example(t, "manifests/rbac.yaml"), h.Example(t, "catalog/manifests.yaml"))
	// The root is read-only in a pod, though not here.
	require.DirExists(t, traefik.Dir+"/plugins-storage")
	require.Contains(t, workload.Template.Spec.Containers[0].VolumeMounts, corev1.VolumeMount{Name: "plugins", MountPath: "/plugins-storage"})
}

// allUsed returns nil once no permission of the roles is to spare.
func allUsed(c *h.Cluster, manifests h.Manifests) error {
	// The plugin reads a single Ingress only before it withdraws an address, after five minutes.
	later := h.Permission{Verb: "get", Group: "networking.k8s.io", Resource: "ingresses"}
	for _, role := range h.Typed[rbacv1.Role](c, manifests, "ClusterRole", "Role") {
		for _, granted := range h.Permissions(role.Rules) {
			uses := func(r h.Request) bool { return r.Verb == granted.Verb && r.Resource == granted.Resource }
			if granted != later && !slices.ContainsFunc(c.Requests(), uses) {
				return fmt.Errorf("nothing uses the permission to %s %s", granted.Verb, granted.Resource)
			}
		}
	}
	return nil
}
