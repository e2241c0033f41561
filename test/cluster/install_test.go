//go:build cluster

package cluster_test

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

const (
	// ownValues have a ClusterIP Service, for which Traefik's own publisher empties every status before 3.8.1.
	ownValues = `
image: {tag: v3.8.3}
global: {checkNewVersion: false}
service: {spec: {type: ClusterIP}}
`
	inlineValues = "examples/helm/inline.values.yaml"
)

var colours = regexp.MustCompile("\x1b\\[[0-9;]*m")

func (u *user) version() string {
	u.t.Helper()
	version, err := h.PluginVersion(u.root)
	require.NoError(u.t, err)
	return version
}

// untroubled wants no warning and no error from the plugin in a pod's log.
func (u *user) untroubled(log string) {
	u.t.Helper()
	require.NotRegexp(u.t, `(WRN|ERR) .*plugin=(plugin-)?statuspublisher`, colours.ReplaceAllString(log, ""))
}

func TestTheReadmesCommands(t *testing.T) {
	u := newUser(t)
	u.save("your-values.yaml", ownValues)
	u.addIngress("shop")
	output := u.run(u.readme(""))
	require.Contains(t, output, "traefik-status-publisher "+u.version()+" started")
	u.awaitAddress("shop", u.clusterIP())
	u.answers("shop", u.clusterIP(), 80)
	u.untroubled(u.started(u.rolledOut("deployment", 1)[0], u.version()))

	forecaster, err := h.KubectlPlugin()
	require.NoError(t, err)
	_, look, _ := strings.Cut(u.block("README.md", "1. Look", "sh"), "make install\n")
	require.Regexp(t, `(?s)Traefik: ingress/traefik.*apps/shop +`+u.clusterIP()+` +\(no change\)`, u.run(`PATH="$PATH:$1"; `+look, filepath.Dir(forecaster)))
}

func TestUpgradeRollbackAndUninstallEmptyNoStatus(t *testing.T) {
	for _, old := range h.Versions {
		t.Run("from "+old.Name, func(t *testing.T) {
			u := newUser(t)
			own := ownValues + "deployment: {replicas: 2}\n"
			u.save("your-values.yaml", own)
			files, err := old.Files()
			require.NoError(t, err)
			values, err := fs.ReadFile(files, inlineValues)
			require.NoError(t, err)
			if old.Name == "v0.1.0" {
				values = append(values, "additionalArguments: [--providers.plugin.statuspublisher=true]\n"...) // as its README says
			}
			u.save("old.values.yaml", string(values))

			changes, steps := u.watchStatuses(), 0
			step := func(script, version string) {
				t.Helper()
				u.run(script)
				for _, pod := range u.rolledOut("deployment", 2) {
					u.started(pod, version)
				}
				steps++
				u.publishes(fmt.Sprint("step-", steps), u.clusterIP())
			}
			step(strings.Replace(u.readme("helm"), inlineValues, "old.values.yaml", 1), old.Name)
			step(u.readme("helm upgrade"), u.version())
			step(u.block("docs/install.md", "Roll back", "sh"), old.Name)
			step(u.readme("helm upgrade"), u.version())

			uninstall := u.block("docs/install.md", "Uninstall", "sh")
			u.save("your-values.yaml", own+u.block("docs/install.md", "Uninstall", "yaml"))
			u.run(uninstall)
			for _, pod := range u.rolledOut("deployment", 2) {
				require.NotContains(t, fmt.Sprint(pod.Spec.Containers[0].Args), "statuspublisher")
			}
			u.answers("step-1", u.clusterIP(), 80)
			require.Empty(t, changes())

			// Leaving the manual's values out does the harm that it warns of, which shows that the watch can tell.
			u.save("your-values.yaml", strings.Replace(own, h.NewestTraefik, h.PrebuiltTraefik, 1))
			u.run(uninstall)
			u.eventually(func(t *assert.CollectT) {
				require.Contains(t, changes(), fmt.Sprintf(`step-1: from %q to ""`, u.clusterIP()))
			})
		})
	}
}

func TestAnUpgradeOfTraefikChangesNoStatus(t *testing.T) {
	u := newUser(t)
	own := ownValues + "deployment: {replicas: 2}\n"
	u.save("your-values.yaml", strings.Replace(own, h.NewestTraefik, h.PrebuiltTraefik, 1))
	u.addIngress("shop")
	u.addIngress("broken")
	u.run("kubectl --namespace apps annotate ingress broken traefik.ingress.kubernetes.io/router.middlewares=apps-absent@kubernetescrd")
	u.run(u.readme("helm"))
	u.rolledOut("deployment", 2)
	const statuses = `kubectl --namespace apps get ingress shop broken -o jsonpath='{range .items[*]}{.metadata.resourceVersion} {.status}{"\n"}{end}'`
	var before string
	u.eventually(func(t *assert.CollectT) {
		before = u.run(statuses)
		require.Regexp(t, `^[^\n]*"ip"[^\n]*\n.*NotRouted`, before)
	})

	u.save("your-values.yaml", own)
	u.run(u.readme("helm upgrade"))
	pods := u.rolledOut("deployment", 2)
	for _, pod := range pods {
		u.eventually(func(t *assert.CollectT) {
			log := u.started(pod, u.version())
			require.Contains(t, log, "Traefik version "+h.NewestTraefik)
			require.Contains(t, log, "apps/broken: misconfigured")
		})
	}
	u.publishes("later", u.clusterIP())
	require.Equal(t, before, u.run(statuses))
	require.NotContains(t, strings.Split(before, "\n")[0], "NotRouted")
}

func TestThePlainManifests(t *testing.T) {
	u := newUser(t)
	const ping = "            - --ping=true\n"
	u.save("manifests.yaml", strings.Replace(h.ReadyFile(t, "manifests.yaml"), ping, ping+"            - --global.checkNewVersion=false\n", 1))
	u.run(u.block("examples/manifests/README.md", "Plain manifests", "sh"))
	pod := u.rolledOut("deployment", 1)[0]
	u.publishes("shop", u.clusterIP())
	u.untroubled(u.started(pod, u.version()))
}

func TestADaemonSetOnTheHostsNetworkStartsWithNoWarning(t *testing.T) {
	u := newUser(t)
	u.save("your-values.yaml", ownValues+`
hostNetwork: true
deployment: {kind: DaemonSet}
updateStrategy: {rollingUpdate: {maxUnavailable: 1, maxSurge: 0}}
`)
	u.addIngress("shop")
	u.run(u.readme("helm"))
	nodes, err := client.CoreV1().Nodes().List(t.Context(), metav1.ListOptions{})
	require.NoError(t, err)
	require.Len(t, nodes.Items, 1, "this test needs a cluster of one node")
	pod := u.rolledOut("daemonset", 1)[0]
	u.awaitAddress("shop", pod.Status.HostIP)
	u.answers("shop", pod.Status.HostIP, 8000)
	u.untroubled(u.started(pod, u.version()))
}
