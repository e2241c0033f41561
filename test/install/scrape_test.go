package install_test

import (
	"net"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

type podMonitor struct {
	Metadata metav1.ObjectMeta `json:"metadata"`
	Spec     struct {
		Selector  metav1.LabelSelector `json:"selector"`
		Endpoints []struct {
			Port        string `json:"port"`
			Relabelings []struct {
				SourceLabels []string `json:"sourceLabels"`
				Regex        string   `json:"regex"`
				TargetLabel  string   `json:"targetLabel"`
				Replacement  string   `json:"replacement"`
			} `json:"relabelings"`
		} `json:"podMetricsEndpoints"`
	} `json:"spec"`
}

// The test plays the Prometheus operator, and no network plugin enforces the policy.
func TestThePodMonitorAndThePolicyLeadToTheListenPort(t *testing.T) {
	f := install(t)
	listen, _ := readValues(t, "prometheus/listen.values.yaml").Experimental.LocalPlugins["statuspublisher"].Options["listen"].(string)
	host, port, err := net.SplitHostPort(listen)
	require.NoError(t, err)
	require.Empty(t, host, "Prometheus cannot reach the pod's loopback")

	objects := f.Manifests(h.Example(t, "prometheus/scrape.yaml"))
	monitor := h.Typed[podMonitor](f.Cluster, objects, "PodMonitor")[0]
	require.Equal(t, f.Release.Namespace, monitor.Metadata.Namespace)
	require.Subset(t, f.Labels, monitor.Spec.Selector.MatchLabels)
	require.Contains(t, f.Ports, monitor.Spec.Endpoints[0].Port)
	rule := monitor.Spec.Endpoints[0].Relabelings[0]
	require.Equal(t, []string{"__address__", "__address__"}, append(rule.SourceLabels, rule.TargetLabel))
	for _, podIP := range []string{"10.244.0.1", "fd00:244::1"} {
		target := regexp.MustCompile("^(?:"+rule.Regex+")$").ReplaceAllString(net.JoinHostPort(podIP, "8080"), rule.Replacement)
		require.Equal(t, net.JoinHostPort(podIP, port), target)
	}

	policy := h.Typed[networkingv1.NetworkPolicy](f.Cluster, objects, "NetworkPolicy")[0]
	_, err = f.Client.NetworkingV1().NetworkPolicies(f.Release.Namespace).Create(t.Context(), &policy, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
	require.NoError(t, err)
	require.Equal(t, monitor.Spec.Selector, policy.Spec.PodSelector)
	var allowed []string
	for _, rule := range policy.Spec.Ingress {
		require.NotEmpty(t, rule.Ports, "a rule with no ports opens them all")
		for _, open := range rule.Ports {
			require.Equal(t, open.Port.String() == port, len(rule.From) > 0, "only the plugin's port is limited, not %s", open.Port)
			allowed = append(allowed, open.Port.String())
		}
	}
	require.Contains(t, allowed, port)
}
