package faults

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	fp "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/faultproxy"
	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

func TestEditsWhileWritesAreRefusedDoNotDelayTheRecovery(t *testing.T) {
	for _, code := range []int{http.StatusForbidden, http.StatusUnprocessableEntity} {
		t.Run(http.StatusText(code), func(t *testing.T) {
			f := newFleet(t, h.LoadBalancer(publicIP))
			ingresses := f.Ingresses("shop", 100)
			proxy := startProxy(t, f.Cluster)
			end := proxy.Inject(writes, fp.Status(code))
			traefik := f.Run(h.Traefik{Endpoint: proxy.URL, CA: proxy.CA(), Listen: true})
			traefik.Reports(ingresses[0], "failed")

			// Each round comes after an Ingress's own pause, so that an edit may well be tried, and refused, at once.
			for round := range 3 {
				time.Sleep(1500 * time.Millisecond << round)
				for _, ingress := range ingresses {
					ingress.Edit(h.Label("round", fmt.Sprint(round)))
				}
			}
			time.Sleep(3 * time.Second)
			end()
			f.Within(35*time.Second, func() error {
				time.Sleep(500 * time.Millisecond)
				return f.allHave(publicIP)
			})
		})
	}
}
