//go:build cluster

package cluster_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

const shopChart = `{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: shop}, spec: {ingressClassName: traefik,
  rules: [{host: shop.example.org, http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: web, port: {number: 80}}}}]}}]}}`

// The other tests run those of the README, of the guide for a move, and of a rollback and an uninstall.
func TestTheCommandsOfTheTaskPages(t *testing.T) {
	u := newUser(t)
	forecaster, err := h.KubectlPlugin()
	require.NoError(t, err)
	const path = `PATH="$PATH:$1"; `
	follow := func(script string) string {
		t.Helper()
		return u.run(path+script, filepath.Dir(forecaster))
	}
	u.save("your-values.yaml", ownValues+"experimental: {localPlugins: {statuspublisher: {options: {listen: '127.0.0.1:9180'}}}}\n")
	u.addIngress("shop")
	follow(u.readme("helm repo") + "\n" + u.block("docs/switching.md", "Look before you switch", "sh"))
	u.eventually(func(t *assert.CollectT) {
		output, _ := u.try("kubectl --namespace ingress logs deployment/traefik")
		require.Contains(t, output, "Dry run: 1 of 1 would change")
	})
	follow(u.block("docs/install.md", "Install", "sh"))
	u.rolledOut("deployment", 1)
	require.Contains(t, follow(u.block("docs/install.md", "Check it", "sh")), "started")
	u.awaitAddress("shop", u.clusterIP())

	require.NoError(t, os.MkdirAll(filepath.Join(u.dir, "chart", "templates"), 0o700))
	u.save("chart/Chart.yaml", "{apiVersion: v2, name: shop, version: 1.0.0}")
	u.save("chart/templates/ingress.yaml", shopChart)
	output := ""
	for _, script := range u.blocks("docs/kubectl.md", "Ask why", "sh") {
		output += follow(script)
	}
	require.Contains(t, output, "Plugin says:  published: "+u.clusterIP())
	require.Contains(t, output, "Ingresses checked: 1. With a finding: 0.")

	t.Log("a cause that only Traefik shows comes through the port-forward")
	u.run("kubectl -n apps annotate ingress shop traefik.ingress.kubernetes.io/router.middlewares=login@file")
	u.eventually(func(t *assert.CollectT) {
		output, _ := u.try(path+"kubectl traefik-status -n apps --check", filepath.Dir(forecaster))
		require.Contains(t, output, `"login@file" does not exist`)
	})
	u.run("kubectl -n apps wait --for=jsonpath='{.status.loadBalancer.ingress[0].ports[0].error}' ingress/shop")
	for _, script := range append(u.blocks("docs/troubleshooting.md", "Troubleshooting", "sh"), u.blocks("docs/route-check.md", "Accepting a risk", "sh")...) {
		follow(script)
	}
	u.eventually(func(t *assert.CollectT) {
		output, err := u.try(path+"kubectl traefik-status -n apps --check", filepath.Dir(forecaster))
		require.NoError(t, err, output)
	})
	u.awaitAddress("shop", u.clusterIP())
}
