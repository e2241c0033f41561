package faults

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	fp "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/faultproxy"
	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

// The fault stretches the moment between the end of the five minutes and the write.
func TestAnIngressStaysMisconfiguredWhileItsAddressIsWithdrawn(t *testing.T) {
	s := newScene(t, h.Chart{}, 1)
	lost := s.Ingress("lost")
	lost.Gets(s.address())
	lost.Edit(h.EntryPoints("nowhere"))
	s.traefik.Faults(lost, "skipped", "nowhere", "withdrawn")

	end := s.proxy.Inject(writes, fp.Status(http.StatusInternalServerError))
	s.Clock.Advance(5*time.Minute + time.Second)
	s.traefik.Logs(h.Error, "500")
	outcome, err := s.traefik.Outcome(lost)
	require.NoError(t, err)
	require.True(t, outcome.Misconfigured, "%+v", outcome)
	require.Contains(t, strings.Join(s.traefik.Problems(), "\n"), "writes one (not-served). This concerns apps/lost")

	end()
	s.Clock.AdvanceUntil(5*time.Second, func() error { return lost.Has() })
	s.traefik.Faults(lost, "skipped", "nowhere")
}
