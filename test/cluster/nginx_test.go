//go:build cluster

package cluster_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

// oldController stands in for the writes of ingress-nginx.
const oldController = `for name in $(kubectl --namespace apps get ingress -o name); do
  kubectl --namespace apps patch "$name" --field-manager=nginx-ingress-controller --subresource=status --type=merge \
    --patch '{"status": {"loadBalancer": {"ingress": [{"ip": "` + h.NginxAddress + `"}]}}}'
done`

func TestTheGuideForAMoveFromIngressNginx(t *testing.T) {
	const guide = "examples/ingress-nginx/README.md"
	u := newUser(t)
	t.Cleanup(func() { u.run("kubectl delete ingressclass nginx") })
	// The user's own values would have Traefik move them all.
	own := ownValues + "providers: {kubernetesIngressNGINX: {publishService: {enabled: true}}}\n"
	u.save("your-values.yaml", own)
	u.run(`kubectl apply -f -<<<'{apiVersion: networking.k8s.io/v1, kind: IngressClass, metadata: {name: nginx}, spec: {controller: ` + h.NginxController + `}}'
		for name in shop blog; do kubectl --namespace apps create ingress $name --class nginx --rule "$name.example.org/*=web:80"; done
		kubectl --namespace apps create ingress secure --class nginx --rule "secure.example.org/*=web:80,tls"`)
	u.run(oldController)
	define := u.block(guide, "Moving from ingress-nginx", "sh")
	follow := func(heading string) {
		t.Helper()
		u.run(define + u.block(guide, heading, "sh"))
		u.rolledOut("deployment", 1)
	}
	logs := func(fragments ...string) {
		t.Helper()
		u.eventually(func(t *assert.CollectT) {
			output, _ := u.try(u.blocks(guide, "1. Look", "sh")[1])
			for _, fragment := range fragments {
				require.Contains(t, output, fragment)
			}
		})
	}
	have := func(shop, blog, secure string) {
		t.Helper()
		for name, want := range map[string]string{"shop": shop, "blog": blog, "secure": secure} {
			u.awaitAddress(name, want)
		}
	}
	const old = h.NginxAddress

	changes := u.watchStatuses()
	follow("1. Look")
	logs("apps/secure: misconfigured", "wrong-certificate", "0 moved, 2 free to move, 1 held")
	require.Empty(t, changes())
	ours := u.clusterIP()

	follow("3. Move one wave")
	logs("1 moved, 0 free to move, 0 held, 2 outside moveSelector")
	have(ours, old, old)
	u.answers("shop", ours, 80)
	require.Contains(t, u.run("kubectl --namespace ingress logs deployment/traefik"), "Ingress apps/shop: moved from "+old)

	follow("The way back for a wave")
	logs("0 moved, 0 free to move, 0 held, 3 outside moveSelector")
	have(old, old, old)

	follow("4. Move the rest")
	logs("2 moved, 0 free to move, 1 held (wrong-certificate 1)", "must stay")
	have(ours, ours, old)

	certificate, err := h.NewCertificate(h.Patience*100, "*.example.org")
	require.NoError(t, err)
	u.save("tls.crt", certificate.Cert)
	u.save("tls.key", certificate.Key)
	u.run("kubectl --namespace ingress create secret tls default-certificate --cert tls.crt --key tls.key")
	u.save("your-values.yaml", own+u.block(guide, "The default certificate", "yaml"))
	follow("4. Move the rest")
	logs("3 moved", "can go")
	have(ours, ours, ours)

	follow("The way back for all")
	u.run(oldController)
	u.publishes("of-traefik", ours)
	have(old, old, old)
	require.Len(t, changes(), 8, fmt.Sprint(changes()))
}
