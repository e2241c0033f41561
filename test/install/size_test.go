package install_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/metadata"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

// helmChartConfigs is as much of k3s's definition as it takes to store one.
const helmChartConfigs = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: helmchartconfigs.helm.cattle.io}
spec:
  group: helm.cattle.io
  scope: Namespaced
  names: {kind: HelmChartConfig, plural: helmchartconfigs}
  versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
`

// The chart's ConfigMap holds only a part of these values, so it fits if this does.
func TestKubectlCanRecordAnInlineHelmChartConfigWithATenthToSpare(t *testing.T) {
	c := h.Lease(t)
	c.Discard() // Wiping leaves the definition, and with it kubectl's object.
	c.Apply(c.Manifests(helmChartConfigs))
	api := metadata.NewForConfigOrDie(c.Config).Resource(schema.GroupVersionResource{Group: "helm.cattle.io", Version: "v1", Resource: "helmchartconfigs"}).Namespace(h.Apps)
	c.Eventually(func() error {
		_, err := c.Client.Discovery().ServerResourcesForGroupVersion("helm.cattle.io/v1")
		return err
	})

	config := c.Manifests(h.Example(t, "k3s/helmchartconfig.yaml"))
	config[0].SetNamespace(h.Apps)
	require.NoError(t, unstructured.SetNestedField(config[0].Object, h.Example(t, "helm/inline.values.yaml"), "spec", "valuesContent"))
	c.Apply(config)
	stored, err := api.Get(t.Context(), config[0].GetName(), metav1.GetOptions{})
	require.NoError(t, err)
	record := stored.Annotations[corev1.LastAppliedConfigAnnotation]
	require.Contains(t, record, "func CreateConfig")
	require.Less(t, len(corev1.LastAppliedConfigAnnotation)+len(record), validation.TotalAnnotationSizeLimitB*9/10)
	t.Logf("the record takes %d bytes", len(record))
}
