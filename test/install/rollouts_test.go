package install_test

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/yaml"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

// crdRole is what the chart adds for Traefik's CRD provider.
const crdRole = `
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: traefik-crds}
rules: [{apiGroups: [traefik.io], resources: ["*"], verbs: [get, list, watch]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: traefik-crds}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: traefik-crds}
subjects: [{kind: ServiceAccount, name: traefik, namespace: ingress}]
`

// rollout has every field of the example, so that a misspelt one is refused.
type rollout struct {
	APIVersion, Kind string
	Metadata         metav1.ObjectMeta
	Spec             struct {
		Replicas int
		Selector metav1.LabelSelector
		Template corev1.PodTemplateSpec
		Strategy struct{ Canary canary }
	}
}

type canary struct {
	StableService, CanaryService string
	TrafficRouting               struct {
		Traefik struct{ WeightedTraefikServiceName string }
	}
	Steps []struct {
		SetWeight *int
		Pause     *struct{ Duration metav1.Duration }
	}
}

type traefikService struct {
	Metadata metav1.ObjectMeta `json:"metadata"`
	Spec     struct {
		Weighted struct {
			Services []struct {
				Name string `json:"name"`
			} `json:"services"`
		} `json:"weighted"`
	} `json:"spec"`
}

func readRollout(t *testing.T) rollout {
	t.Helper()
	var r rollout
	require.NoError(t, yaml.UnmarshalStrict([]byte(h.Example(t, "rollouts/rollout.yaml")), &r))
	return r
}

func TestRolloutsValuesNameTheGroupOfTraefikV3(t *testing.T) {
	var values struct{ Controller struct{ ExtraArgs []string } }
	require.NoError(t, yaml.UnmarshalStrict([]byte(h.Example(t, "rollouts/controller.values.yaml")), &values))
	require.ElementsMatch(t, []string{"--traefik-api-group=traefik.io", "--traefik-api-version=traefik.io/v1alpha1"}, values.Controller.ExtraArgs)
}

func TestRolloutRefersToTheShippedRouting(t *testing.T) {
	c := h.Lease(t)
	spec, routing := readRollout(t).Spec, c.Manifests(h.Example(t, "rollouts/routing.yaml"))
	strategy := spec.Strategy.Canary
	require.Equal(t, spec.Template.Labels, spec.Selector.MatchLabels)

	var services, weighted []string
	for _, service := range h.Typed[corev1.Service](c, routing, "Service") {
		services = append(services, service.Name)
		require.Equal(t, spec.Template.Labels, service.Spec.Selector)
		require.Equal(t, spec.Template.Spec.Containers[0].Ports[0].Name, service.Spec.Ports[0].TargetPort.String())
	}
	split := h.Typed[traefikService](c, routing, "TraefikService")[0]
	for _, service := range split.Spec.Weighted.Services {
		weighted = append(weighted, service.Name)
	}
	require.Equal(t, strategy.TrafficRouting.Traefik.WeightedTraefikServiceName, split.Metadata.Name)
	require.Equal(t, []string{strategy.StableService, strategy.CanaryService}, services)
	require.Equal(t, services, weighted)
}

// The test plays the Rollouts controller, which changes nothing in Traefik's objects but the weights.
func TestTraefikFollowsTheCanaryWeights(t *testing.T) {
	f := install(t)
	strategy := readRollout(t).Spec.Strategy.Canary
	f.InstallTraefikCRDs()
	f.Apply(f.Manifests(crdRole, h.Example(t, "rollouts/routing.yaml")))
	stable, canary := countRequests(t, f.Cluster, strategy.StableService), countRequests(t, f.Cluster, strategy.CanaryService)
	traefik := f.Run(h.Traefik{InCluster: true, Flags: []string{"--providers.kubernetescrd.allowExternalNameServices=true"}})

	follows := func(weight int) {
		f.Eventually(func() error {
			stable.Store(0)
			canary.Store(0)
			for range 100 {
				if err := traefik.Routing("web", "shop.example.org"); err != nil {
					return err
				}
			}
			if int(stable.Load()) != 100-weight || int(canary.Load()) != weight {
				return fmt.Errorf("at weight %d, stable got %d requests and the canary %d", weight, stable.Load(), canary.Load())
			}
			return nil
		})
	}
	follows(0)
	for _, step := range strategy.Steps {
		if step.SetWeight != nil {
			setWeight(f.Cluster, strategy, *step.SetWeight)
			follows(*step.SetWeight)
		}
	}
	require.EqualValues(t, 100, canary.Load(), "the steps end with all traffic on the canary")
	setWeight(f.Cluster, strategy, 0) // an abort
	follows(0)
	f.shop.Gets(publicIP)
}

func setWeight(c *h.Cluster, strategy canary, weight int) {
	patch := fmt.Appendf(nil, `[
		{"op": "test", "path": "/spec/weighted/services/1/name", "value": %q},
		{"op": "add", "path": "/spec/weighted/services/0/weight", "value": %d},
		{"op": "add", "path": "/spec/weighted/services/1/weight", "value": %d}]`, strategy.CanaryService, 100-weight, weight)
	api := dynamic.NewForConfigOrDie(c.Config).Resource(schema.GroupVersionResource{Group: "traefik.io", Version: "v1alpha1", Resource: "traefikservices"})
	_, err := api.Namespace(h.Apps).Patch(c.Context(), strategy.TrafficRouting.Traefik.WeightedTraefikServiceName, types.JSONPatchType, patch, metav1.PatchOptions{})
	c.Must(err)
}

// countRequests puts a counter on loopback behind a Service. That makes it an ExternalName, because
// the API refuses loopback addresses as endpoints.
func countRequests(t *testing.T, c *h.Cluster, name string) *atomic.Int32 {
	t.Helper()
	var count atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		count.Add(1)
		w.Header().Set("X-Harness-Backend", name)
	}))
	t.Cleanup(server.Close)
	address := server.Listener.Addr().(*net.TCPAddr)

	services := c.Client.CoreV1().Services(h.Apps)
	service, err := services.Get(t.Context(), name, metav1.GetOptions{})
	require.NoError(t, err)
	service.Spec = corev1.ServiceSpec{Ports: []corev1.ServicePort{{Name: service.Spec.Ports[0].Name, Port: int32(address.Port)}}}
	h.ExternalName(address.IP.String())(service)
	_, err = services.Update(t.Context(), service, metav1.UpdateOptions{})
	require.NoError(t, err)
	return &count
}
