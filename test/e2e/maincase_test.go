package e2e_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

func TestBesideNginx(t *testing.T) {
	for name, traefik := range map[string]h.Traefik{
		"newest":            {},
		"in-cluster":        {InCluster: true},
		"3.7.23":            {Version: "3.7.23"},
		"3.7.1":             {Version: "3.7.1"},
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
				// The route check cannot work on Traefik 2, and says so.
				require.Len(t, replica.Lines(h.Warn), len(replica.Lines(h.Warn, "does not work on Traefik 2")))
				require.Equal(t, traefik.Version == "2.11.2", len(replica.Lines(h.Warn)) == 1)
			}
		})
	}
}

// Traefik logs all that a plugin writes there either as an error or at DEBUG, so each line starts with its own level.
func TestBesideNginxUnderTheSecondInterpreter(t *testing.T) {
	t.Parallel()
	for _, form := range []h.Form{h.Bundle, h.Source} {
		t.Run(string(form), func(t *testing.T) {
			c := h.Lease(t)
			setup := c.InstallBesideNginx()
			setup.Release.Grant("events")
			traefik := h.Traefik{
				Version: h.NewestTraefik, Plugin: form, InCluster: true, Listen: true,
				Options: []string{"routeCheck=require", "events=true"}, Flags: []string{"--experimental.defaultRuntimeVersion=v2"},
			}
			replicas := []*h.Replica{setup.Pods[0].Start(traefik), setup.Pods[1].Start(traefik)}

			setup.WantPublished()
			broken := c.Ingress("broken", h.Paths("/", "absent"))
			c.Eventually(func() error {
				for _, replica := range replicas {
					for _, line := range []string{"INF traefik-status-publisher v", "WRN Ingress apps/broken: misconfigured: its backend"} {
						if !strings.Contains(replica.Log(), line) {
							return fmt.Errorf("no line has %q", line)
						}
					}
				}
				if len(broken.Events()) == 0 {
					return errors.New("there is no Event")
				}
				return nil
			})
			for _, replica := range replicas {
				replica.Routes(setup.Served...)
				require.True(t, replica.Reports(broken, "waiting").Misconfigured)
				require.NotContains(t, replica.Log(), "ERR ERR")
				replica.Stop()
			}
		})
	}
}
