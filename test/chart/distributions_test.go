//go:build chart

package chart_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

// What each distribution sets itself, as far as it bears on the plugin.
const (
	k3sValues = `
deployment: {podAnnotations: {prometheus.io/port: "8082"}}
metrics: {prometheus: null}
providers: {kubernetesIngress: {publishedService: {enabled: true}}}`
	rke2Values = `
nameOverride: rke2-traefik
deployment: {kind: DaemonSet}
updateStrategy: {rollingUpdate: {maxUnavailable: 1, maxSurge: 0}}
ingressClass: {name: traefik, isDefaultClass: false}
providers: {kubernetesIngress: {ingressClass: traefik}}
ports: {web: {hostPort: 80}, websecure: {hostPort: 443}}
service: {spec: {type: ClusterIP, ipFamilyPolicy: PreferDualStack}}`
)

// helmChartConfig lists the values as the distributions' controller gives them to Helm: valuesContent
// first, and then each key of valuesSecrets as a file of its own.
func helmChartConfig(t *testing.T, text string) h.HelmRelease {
	t.Helper()
	var config struct {
		Metadata struct{ Name, Namespace string }
		Spec     struct {
			ValuesContent string
			ValuesSecrets []struct {
				Name string
				Keys []string
			}
		}
	}
	require.NoError(t, yaml.Unmarshal([]byte(text), &config))
	var secret corev1.Secret
	require.NoError(t, yaml.UnmarshalStrict([]byte(h.ReadyFile(t, "helmchart-secret.yaml")), &secret))
	release := h.HelmRelease{Name: config.Metadata.Name, Namespace: config.Metadata.Namespace, Values: []string{config.Spec.ValuesContent}}
	for _, reference := range config.Spec.ValuesSecrets {
		require.Equal(t, secret.Namespace+"/"+secret.Name, config.Metadata.Namespace+"/"+reference.Name)
		for _, key := range reference.Keys {
			release.Values = append(release.Values, secret.StringData[key])
		}
	}
	return release
}

func TestK3s(t *testing.T) {
	t.Parallel()
	for _, example := range []string{"k3s/helmchartconfig.yaml", "catalog/k3s.yaml"} {
		t.Run(example, func(t *testing.T) {
			r := install(t, valuesFile(k3sValues), helmChartConfig(t, h.Example(t, example)))
			shop := r.Ingress("shop")
			r.Service("traefik").SetLoadBalancer("10.0.0.1", "10.0.0.2") // ServiceLB publishes the nodes.
			r.start().Routes(shop)
			shop.Gets("10.0.0.1", "10.0.0.2")
			r.untroubled()
		})
	}
}

func TestK3sKeepsTheUsersOwnValuesContent(t *testing.T) {
	t.Parallel()
	text, err := template(t, valuesFile(k3sValues), helmChartConfig(t, h.ReadyFile(t, "k3s.helmchartconfig.yaml")+`  valuesContent: |
    deployment: {replicas: 3, podAnnotations: {team: edge}}
    additionalArguments: [--accesslog=true]
    experimental:
      plugins: {theirs: {moduleName: example.com/theirs, version: v1.0.0}}
      localPlugins: {statuspublisher: {options: {ipFamily: IPv4}}}`))
	require.NoError(t, err)
	workload := workloads(t, text)[0]
	require.EqualValues(t, 3, *workload.Spec.Replicas)
	require.Subset(t, workload.Spec.Template.Annotations, map[string]string{"team": "edge", "prometheus.io/port": "8082", "traefik-status-publisher/mode": "live"})
	require.Subset(t, argumentsOf(workload), []string{
		"--accesslog=true", "--experimental.plugins.theirs.version=v1.0.0",
		"--experimental.localPlugins.statuspublisher.moduleName=" + h.Module, pluginFlag + "=true", pluginFlag + ".ipFamily=IPv4",
	})
}

func TestRKE2(t *testing.T) {
	t.Parallel()
	for _, example := range []string{"rke2/helmchartconfig.yaml", "catalog/rke2.yaml"} {
		t.Run(example, func(t *testing.T) {
			r := install(t, valuesFile(rke2Values), helmChartConfig(t, h.Example(t, example)))
			require.NotEmpty(t, r.Service("rke2-traefik").Spec.ClusterIP)
			shop := r.Ingress("shop")
			first := r.start()
			r.start().Routes(shop)
			shop.Gets("10.0.0.1", "10.0.0.2")
			first.Pod.SetReady(false)
			shop.Gets("10.0.0.2")
			r.untroubled()
		})
	}
}
