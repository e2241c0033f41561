package e2e_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

func TestLogFollowsTheJSONFormat(t *testing.T) {
	f := installPublic(t)
	traefik := f.Run(h.Traefik{Flags: []string{"--log.format=json"}})
	f.shop.Gets(publicIP)

	var line struct {
		Level, Plugin, Message string
		Time                   time.Time
	}
	require.NoError(t, json.Unmarshal([]byte(traefik.Logs(h.Info, publicIP)), &line))
	require.Equal(t, "info statuspublisher", line.Level+" "+line.Plugin)
	require.NotEmpty(t, line.Message)
	require.NotZero(t, line.Time)
	for _, text := range traefik.Lines(h.AnyLevel) {
		require.True(t, json.Valid([]byte(text)), text)
	}
}

func TestLogFollowsTheLevel(t *testing.T) {
	f := install(t, h.Chart{})
	service := f.Service("traefik", h.LoadBalancer())
	traefik := f.Run(h.Traefik{Flags: []string{"--log.level=WARN"}})
	traefik.Logs(h.Warn, "source=clusterIP")

	service.SetLoadBalancer(publicIP)
	f.shop.Gets(publicIP)
	traefik.Stop()
	require.Empty(t, traefik.Lines(h.Info))
}

func TestBulkChangeIsNotLoggedPerIngress(t *testing.T) {
	f := installPublic(t)
	ingresses := f.Ingresses("bulk", 50)
	traefik := f.Run(h.Traefik{})
	for _, ingress := range ingresses {
		ingress.Gets(publicIP)
	}
	f.shop.Keeps(publicIP)
	require.NotEmpty(t, traefik.Lines(h.Info))
	require.Less(t, len(traefik.Lines(h.AnyLevel)), 10)
}
