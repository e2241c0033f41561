package faults

import (
	"errors"
	"strings"
	"testing"

	fp "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/faultproxy"
	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

// breakClock makes each of the plugin's goroutines panic when it next has something to do.
func breakClock(s *scene) (end func()) {
	s.Clock.SetBroken(true)
	return func() { s.Clock.SetBroken(false) }
}

func TestGoroutinesPanic(t *testing.T) {
	says := []string{h.ClockPanic}
	ownPod := fp.Verbs(fp.Get).Of("pods")
	newScene(t, h.Chart{}, 1).survive(
		// A watch that panics lists again, and panics over the list.
		fault{name: "in the timer and the watches", pauses: 2, retries: lists, says: says, begin: func(s *scene) func() {
			end := breakClock(s)
			s.renewWatches(watches)
			s.await(h.Patience, func() error {
				metrics, err := s.traefik.Page("/metrics")
				if err == nil && !strings.Contains(string(metrics), `watch_up{resource="ingresses"} 0`) {
					return errors.New("a watch that has panicked is still reported as up")
				}
				return err
			})
			return end
		}},
		fault{name: "in the workers, as their writes return", says: says, begin: func(s *scene) func() {
			release := s.holdWrites(writes)
			end := breakClock(s)
			release()
			return end
		}},
		fault{name: "in the start-up", atStart: true, says: says, begin: breakClock},
		fault{name: "in the read of the pod", pauses: 2, retries: ownPod, says: says, begin: func(s *scene) func() {
			released := make(chan struct{})
			endHold := s.proxy.Inject(ownPod, fp.Hold(released, fp.Pass))
			s.kill()
			s.launch()
			s.sends("a read of its pod", faulted)
			defer close(released)
			defer endHold()
			return breakClock(s)
		}},
	)
}
