package faults

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fp "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/faultproxy"
	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

// Traefik sees a deletion that the plugin misses, and the router goes just as that of a broken Ingress would.
func TestNoIngressIsBlamedWhileItsWatchIsDown(t *testing.T) {
	s := newScene(t, h.Chart{}, 1)
	s.Serve(h.Apps, "doomed", nil)
	broken := s.Ingress("broken", h.BackendNamed("doomed"))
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
	s.traefik.Logs(h.Warn, "broken: misconfigured", "missing-service")
	s.Must(noBlame(victim))
}
