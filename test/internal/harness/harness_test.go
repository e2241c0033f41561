package harness_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

func TestMain(m *testing.M) { h.Main(m) }

// Traefik's own publisher is a known writer, so it proves the release, the routes and the audit log.
func TestBuiltInPublisherIsSeenAcrossAnAPIServerRestart(t *testing.T) {
	c := h.Lease(t)
	release := c.Install(h.Chart{})
	release.Service("traefik", h.IPv6, h.LoadBalancer("2001:db8::53"))
	shop := c.Ingress("shop")
	traefik := release.Run(h.Traefik{Plugin: h.NoPlugin, InCluster: true, Flags: []string{
		"--providers.kubernetesingress.ingressendpoint.publishedservice=ingress/traefik",
	}})

	traefik.Routes(shop)
	shop.Gets("2001:db8::53")
	c.Eventually(func() error { return c.Requests().Writes().Named("shop").WithCode(http.StatusOK).Count(1) })
	require.Equal(t, traefik.Pod.Name, c.Requests().Writes()[0].Pod)
	require.Empty(t, c.Requests().WithCode(http.StatusForbidden))
	require.Empty(t, c.PluginRequests())
	require.Error(t, traefik.Routing("web", "unknown.test"))

	c.StopAPIServer()
	require.Error(t, shop.Has("2001:db8::53"))
	c.StartAPIServer()
	shop.Gets("2001:db8::53")
	traefik.Stop()
}
