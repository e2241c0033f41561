// Package loader_test runs the plugin in Traefik's interpreter, compiled into the test program.
// With -race, the detector therefore sees what the interpreted code does.
package loader_test

import (
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

// asTraefik makes the test program a replica. The plugin reads the arguments, environment and
// working directory of its process, so each replica needs one of its own.
const asTraefik = "LOADER_AS_TRAEFIK"

func TestMain(m *testing.M) {
	if os.Getenv(asTraefik) == "" {
		h.Main(m)
	} else if err := runProvider(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func TestBesideNginxThroughTheLoader(t *testing.T) {
	c := h.Lease(t)
	setup := c.InstallBesideNginx()
	races := t.TempDir()
	t.Cleanup(func() { require.Empty(t, racesIn(t, races), "races in the plugin") })
	var replicas []*h.Replica
	for _, pod := range setup.Pods {
		replicas = append(replicas, launch(t, pod, races, h.Traefik{Listen: true}))
	}

	setup.WantPublished()
	// A burst keeps all the workers, the watches and the status page busy at once.
	for _, ingress := range c.Ingresses("burst", 40) {
		replicas[0].Reports(ingress, "published")
	}

	for _, replica := range replicas {
		replica.Stop()
		require.Empty(t, replica.Lines(h.Error))
	}
}

// launch runs the test program in the pod, with its race reports going to a folder.
func launch(t *testing.T, pod *h.Pod, races string, traefik h.Traefik) *h.Replica {
	t.Helper()
	self, err := os.Executable()
	require.NoError(t, err)
	traefik.Env = []string{asTraefik + "=true", "GORACE=exitcode=0 log_path=" + races + "/race"}
	replica := pod.Stage(traefik)
	replica.LaunchProgram(self)
	replica.Logs(h.AnyLevel) // Fails at once if the plugin does not load.
	return replica
}
