package faults

import (
	"fmt"
	"math"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	fp "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/faultproxy"
	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

// holdWrites does the work, and returns once one of the matching writes is on its way.
func (s *scene) holdWrites(match fp.Match) (release func()) {
	s.t.Helper()
	released := make(chan struct{})
	end := s.proxy.Inject(match, fp.Hold(released, fp.Pass))
	s.work()
	s.sends("a write", faulted)
	return func() {
		end()
		close(released)
	}
}

func TestWatchesGoSilent(t *testing.T) {
	newScene(t, h.Chart{}, 1).survive(fault{name: "silence", limit: silenceRecovery, says: unavailable, begin: func(s *scene) func() {
		require.Positive(t, s.proxy.Silence())
		return func() {}
	}})
}

func TestConnectionGoesSilentDuringAWrite(t *testing.T) {
	newScene(t, h.Chart{}, 1).survive(fault{name: "silence", limit: silenceRecovery, says: unavailable, begin: func(s *scene) func() {
		release := s.holdWrites(writes)
		require.Positive(t, s.proxy.Silence())
		return release
	}})
}

// The fault ends just after a retry with the longest pause ahead, which is the worst moment.
func TestAPIServerStaysAway(t *testing.T) {
	newScene(t, h.Chart{}, 1).survive(fault{name: "a minute with no answer", pauses: 6, says: unavailable, begin: func(s *scene) func() {
		release := s.holdWrites(writes)
		end := s.proxy.Inject(fp.Any, fp.Abort)
		require.Positive(t, s.proxy.Disconnect())
		release()
		return func() {
			// A server that has been away no longer knows the versions that watches resume from.
			for _, resource := range []string{"ingresses", "ingressclasses", "services", "endpointslices"} {
				s.proxy.Inject(watches.Of(resource).Once(), fp.ErrorEvent(http.StatusGone))
			}
			end()
		}
	}})
}

func TestAPIServerRestarts(t *testing.T) {
	newScene(t, h.Chart{}, 1).survive(fault{name: "killed during writes", pauses: 2, says: unavailable, begin: func(s *scene) func() {
		release := s.holdWrites(writes)
		s.StopAPIServer()
		release()
		return s.StartAPIServer
	}})
}

func TestAPIServerIsDownAtStart(t *testing.T) {
	newScene(t, h.Chart{}, 1).survive(fault{name: "down", atStart: true, pauses: 2, says: unavailable, begin: func(s *scene) func() {
		s.StopAPIServer()
		return s.StartAPIServer
	}})
}

// expireToken has the API server reject the plugin's token from now on. end brings a new one.
func expireToken(s *scene) (end func()) {
	requests := s.proxy.Requests()
	old := requests[len(requests)-1].Token
	inject(func(r fp.Request) bool { return r.Token == old }, fp.SpoilToken)(s)
	traefik := s.traefik
	return func() { traefik.WriteFile(traefik.TokenFile, traefik.Pod.Token()) }
}

// rotateCA changes the server's certificate. The new CA reaches the pod only at the end.
func rotateCA(s *scene) (end func()) {
	s.Must(s.proxy.RotateCA())
	s.letWatchesAge(fp.Any)
	began, before := time.Now(), s.proxy.FailedHandshakes()
	require.Positive(s.t, s.proxy.Disconnect())
	// No request gets as far as the proxy, so the back-off shows in the handshakes of the four watches.
	const watchCount = 4
	s.await(h.Patience, func() error {
		if tries := s.proxy.FailedHandshakes() - before; tries < 3*watchCount {
			return fmt.Errorf("only %d handshakes have failed", tries)
		}
		return nil
	})
	return func() {
		each := 3 + math.Log2(1+2*time.Since(began).Seconds())
		require.LessOrEqual(s.t, float64(s.proxy.FailedHandshakes()-before), watchCount*each, "failed handshakes")
		s.traefik.WriteFile(s.traefik.CAFile, string(s.proxy.CA()))
	}
}

func TestCredentialsRotate(t *testing.T) {
	newScene(t, h.Chart{}, 1).survive(
		fault{name: "the token expires before the new one comes", begin: expireToken, pauses: 2, says: []string{"401"}},
		fault{name: "the new token comes in time", begin: func(s *scene) func() {
			old := s.proxy.Requests()[s.sent-1].Token
			s.traefik.WriteFile(s.traefik.TokenFile, s.traefik.Pod.Token())
			return inject(func(r fp.Request) bool { return r.Token == old }, fp.SpoilToken)(s)
		}},
		fault{name: "a load balancer closes the idle connection", begin: func(s *scene) func() {
			s.letWatchesAge(fp.Any)
			require.Positive(t, s.proxy.Disconnect())
			s.sends("a new watch", watches)
			return func() {}
		}},
		fault{name: "the CA changes", begin: rotateCA, says: unavailable},
	)
}
