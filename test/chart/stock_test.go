//go:build chart

package chart_test

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

const namespacedValues = `
rbac: {namespaced: true}
providers: {kubernetesIngress: {namespaces: [apps]}}`

func TestNamespacedRBAC(t *testing.T) {
	onBothRoutes(t, []h.HelmRelease{valuesFile(namespacedValues)}, func(_ *testing.T, r *release) {
		shop := r.Ingress("shop", h.ClassAnnotation("traefik"))
		// Traefik cannot see other namespaces here, nor look a class up.
		elsewhere := r.Ingress("shop", h.ClassAnnotation("traefik"), h.In("elsewhere"))
		traefik := r.startPublic()
		traefik.Routes(shop)
		shop.Gets(publicIP)
		r.untroubled()
		named := r.Ingress("named")
		traefik.Logs(h.Warn, "apps/named", "kubernetes.io/ingress.class")
		r.Must(named.Has())
		r.Must(elsewhere.Has())
	})
}

func TestPluginStandsDownForTheChartsDefaultPublisher(t *testing.T) {
	// Only the plugin's declaration is taken from the example, which also turns that publisher off.
	var catalog struct {
		Experimental json.RawMessage `json:"experimental"`
	}
	require.NoError(t, yaml.Unmarshal([]byte(h.Example(t, "helm/catalog.values.yaml")), &catalog))
	r := install(t, valuesFile("experimental: "+string(catalog.Experimental)), flags(pluginFlag+"=true"))
	shop := r.Ingress("shop")
	traefik := r.startPublic()
	traefik.Logs(h.Error, "providers.kubernetesIngress.publishedService.enabled: false")
	shop.Gets(publicIP)
	r.Holds(func() error { return r.PluginRequests().Writes().Count(0) })
	require.Len(t, traefik.Lines(h.Error), 1)
}

// The end-to-end tests prove nothing about the chart unless their roles are the chart's.
func TestHarnessGrantsWhatTheChartDoes(t *testing.T) {
	t.Parallel()
	for name, row := range map[string]struct {
		values  string
		harness h.Chart
	}{
		"cluster-wide": {"{}", h.Chart{}},
		"namespaced":   {namespacedValues, h.Chart{Namespaced: []string{h.Apps}}},
	} {
		t.Run(name, func(t *testing.T) {
			c := h.Lease(t)
			c.Install(row.harness)
			granted := map[string][]h.Permission{}
			if role, err := c.Client.RbacV1().ClusterRoles().Get(t.Context(), "traefik-ingress", metav1.GetOptions{}); !apierrors.IsNotFound(err) {
				require.NoError(t, err)
				granted[""] = h.Permissions(role.Rules)
			}
			roles, err := c.Client.RbacV1().Roles("").List(t.Context(), metav1.ListOptions{FieldSelector: "metadata.name=traefik-ingress"})
			require.NoError(t, err)
			for _, role := range roles.Items {
				granted[role.Namespace] = h.Permissions(role.Rules)
			}

			rendered := h.Typed[rbacv1.Role](c, render(t, c, valuesFile(row.values)), "ClusterRole", "Role")
			require.NotEmpty(t, rendered)
			require.Len(t, granted, len(rendered))
			// No API server has the group extensions any more, and the harness runs no CRD provider. Older charts differ
			// in rules that the plugin never uses, and in that for namespaces, as the manual says.
			aside := func(p h.Permission) bool {
				return p.Group == "extensions" || p.Group == "traefik.io" ||
					beforeChart40(t) && slices.Contains([]string{"secrets", "configmaps", "namespaces"}, p.Resource)
			}
			for _, role := range rendered {
				require.ElementsMatch(t, slices.DeleteFunc(h.Permissions(role.Rules), aside), slices.DeleteFunc(granted[role.Namespace], aside), "namespace %q", role.Namespace)
			}
		})
	}
}

func TestTrapsThatTheManualNames(t *testing.T) {
	c := h.Lease(t)
	_, err := template(t, valuesFile("providers: {plugin: {statuspublisher: {}}}"))
	require.ErrorContains(t, err, "plugin", "the schema refuses providers.plugin")

	service := h.Typed[corev1.Service](c, render(t, c, valuesFile("service: {type: ClusterIP}")), "Service")[0]
	require.Equal(t, beforeChart40(t), service.Spec.Type == corev1.ServiceTypeClusterIP, "from 40.0 the chart ignores service.type")
}

func TestTheFlagByHandNeedsNoTemplate(t *testing.T) {
	t.Parallel()
	byHand := valuesFile(`
deployment: {podAnnotations: {traefik-status-publisher/mode: by-hand}}
providers: {kubernetesIngress: {publishedService: {enabled: false}}}`)
	require.Equal(t, arguments(t, inline(t)), arguments(t, inline(t), byHand, flags(pluginFlag+"=true")))
	require.Empty(t, starting(pluginFlag, arguments(t, inline(t), byHand)))
}
