package e2e_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

func TestBesideNginx(t *testing.T) {
	for name, traefik := range map[string]h.Traefik{
		"newest":            {},
		"in-cluster":        {InCluster: true},
		"3.6.12":            {Version: "3.6.12"},
		"3.0.0":             {Version: "3.0.0"},
		"2.11.2":            {Version: "2.11.2"},
		"2.11.2 in-cluster": {Version: "2.11.2", InCluster: true},
	} {
		t.Run(name, func(t *testing.T) {
			setup := h.Lease(t).InstallBesideNginx()
			if traefik.Version == "3.0.0" || traefik.Version == "2.11.2" {
				setup.Release.Grant("endpoints")
			}
			replicas := []*h.Replica{setup.Pods[0].Start(traefik), setup.Pods[1].Start(traefik)}

			setup.WantPublished()
			for _, replica := range replicas {
				replica.Routes(setup.Served...)
				replica.Logs(h.Info, "ingress/traefik", setup.Service.Spec.ClusterIP)
				require.Empty(t, replica.Lines(h.Error))
				require.Empty(t, replica.Lines(h.Warn))
			}
		})
	}
}
