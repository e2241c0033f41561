package faults

import (
	"errors"
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fp "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/faultproxy"
	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

// Traefik sees a deletion that the plugin misses, and the router goes just as that of a broken Ingress would.
func TestNoIngressIsBlamedWhileItsWatchIsDown(t *testing.T) {
	s := newScene(t, h.Chart{}, 1)
	s.Serve(h.Apps, "doomed", nil)
	// As a move, it gets its address only once the check has seen it. One that is new since an outage is not blamed for longer.
	broken := s.Ingress("broken", h.BackendNamed("doomed"), h.Class("nginx"))
	broken.SetStatus("nginx-ingress-controller", h.NginxAddress)
	broken.Edit(h.Class("traefik"))
	broken.Gets(s.address())
	s.traefik.Routes(broken)

	end := inject(watches.Of("ingresses"), fp.Status(http.StatusInternalServerError))(s)
	s.traefik.Logs(h.Error, "500")
	s.remove(victim)
	s.Must(s.Client.CoreV1().Services(h.Apps).Delete(t.Context(), "doomed", metav1.DeleteOptions{}))
	// The check reads the backend of an Ingress that it has found no router for.
	for _, service := range []string{h.Backend, "doomed"} {
		s.sends("a read of Service "+service, fp.Verbs(fp.Get).Of("services").Named(service))
	}
	noBlame := func(fragments ...string) error {
		s.Clock.Advance(10 * time.Second)
		if lines := s.traefik.Lines(h.Warn, fragments...); len(lines) > 0 {
			return fmt.Errorf("an Ingress is blamed: %s", lines[0])
		}
		return nil
	}
	s.Holds(func() error { return noBlame("misconfigured") })

	end()
	s.traefik.Faults(broken, "published", "(missing-service)")
	s.traefik.Logs(h.Warn, "broken: misconfigured", "missing-service")
	s.Must(noBlame(victim))
}

func TestACauseStaysWhileTheAPIServerDoesNotAnswer(t *testing.T) {
	s := newScene(t, h.Chart{}, 1)
	broken := s.Ingress("broken", h.BackendNamed("absent"))
	s.traefik.Faults(broken, "published", "(missing-service)")

	reads := fp.Verbs(fp.Get).Of("services").Named("absent")
	before := len(reads.Filter(s.requests()))
	inject(reads, fp.Status(http.StatusGatewayTimeout))(s)
	s.Eventually(func() error {
		s.traefik.Faults(broken, "published", "(missing-service)")
		if len(reads.Filter(s.requests())) < before+2 {
			return errors.New("the Service has not been read twice more")
		}
		return nil
	})
	require.Empty(t, s.traefik.Lines(h.AnyLevel, "shows no cause"))
}

// Traefik's watches come back later than the plugin's.
func TestNoNewIngressIsBlamedWhileTraefikRecoversFromAnOutage(t *testing.T) {
	s := newScene(t, h.Chart{}, 1)
	recovers := s.proxy.BlindTraefik()
	defer recovers()
	end := inject(watches.Of("ingresses"), fp.Status(http.StatusServiceUnavailable))(s)
	s.traefik.Logs(h.Error, "503")
	end()
	late := s.Ingress("late")
	late.Gets(s.address())
	for began := time.Now(); time.Since(began) < 6*time.Second; {
		s.Holds(func() error {
			s.Clock.Advance(time.Second)
			require.Error(t, s.traefik.Routing("web", late.Host()), "Traefik must not have seen it")
			require.Empty(t, s.traefik.Lines(h.Warn, "misconfigured"))
			return nil
		})
	}
	recovers()
	s.traefik.Routes(late)
	s.traefik.Faults(s.Ingress("broken", h.BackendNamed("absent")), "published", "(missing-service)")
	require.Empty(t, s.traefik.Lines(h.Warn, "late"))
}
