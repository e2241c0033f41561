package faults

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	networkingv1 "k8s.io/api/networking/v1"

	fp "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/faultproxy"
	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

// The plugin keeps no metadata for an Ingress that it does not serve, and a write without it would delete it.
func TestIngressThatANewClassBringsToTraefikKeepsItsMetadata(t *testing.T) {
	f := newFleet(t, h.LoadBalancer(publicIP))
	late := f.Ingress("late", h.Class("late"), h.Label("team", "web"), h.Annotation("note", strings.Repeat("x", 50_000)),
		func(i *networkingv1.Ingress) { i.Finalizers = []string{"example.org/keep"} })
	before := late.Get()
	f.Run(h.Traefik{Listen: true}).Reports(late, "skipped")

	f.IngressClass("late", h.TraefikController)
	late.Gets(publicIP)
	after := late.Get()
	require.Equal(t, []any{before.Labels, before.Annotations, before.Finalizers, before.Spec}, []any{after.Labels, after.Annotations, after.Finalizers, after.Spec})
}

func TestTheFirstWritesWaitUntilEachListHasEndedWellOrNot(t *testing.T) {
	f := newFleet(t, h.LoadBalancer(publicIP))
	shop := f.Ingress("shop")
	f.Cluster.Namespace("slow")
	proxy := startProxy(t, f.Cluster)
	release := make(chan struct{})
	slowList := func(r fp.Request) bool { return r.Namespace == "slow" && lists.Of("ingresses")(r) }
	proxy.Inject(slowList, fp.Hold(release, fp.Status(http.StatusForbidden)))
	traefik := f.Run(h.Traefik{Endpoint: proxy.URL, CA: proxy.CA(), Listen: true, Flags: []string{"--providers.kubernetesingress.namespaces=" + h.Apps + ",slow"}})
	traefik.Reports(shop, "pending")
	shop.Keeps()

	close(release)
	shop.Gets(publicIP)
}

func (f *fleet) limitsWritesTo(traefik *h.Replica, accept func(limit int) bool) {
	f.t.Helper()
	f.Eventually(func() error {
		metrics, err := traefik.Page("/metrics")
		_, sample, _ := strings.Cut(string(metrics), "\ntraefik_statuspublisher_writes_in_flight_limit ")
		var limit int
		if _, _ = fmt.Sscan(sample, &limit); err == nil && !accept(limit) {
			return fmt.Errorf("the limit is %d", limit)
		}
		return err
	})
}

func TestWritesInFlightFallBackOn429UnlessWorkersIsSet(t *testing.T) {
	for name, row := range map[string]struct {
		options      []string
		first, under int
	}{
		"by default": {first: 32, under: 17},
		"workers=5":  {options: []string{"workers=5"}, first: 5},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFleet(t, h.LoadBalancer(publicIP))
			proxy := startProxy(t, f.Cluster)
			traefik := f.Run(h.Traefik{Endpoint: proxy.URL, CA: proxy.CA(), Listen: true, Options: row.options})
			f.limitsWritesTo(traefik, func(limit int) bool { return limit == row.first })

			release := make(chan struct{})
			end := proxy.Inject(writes, fp.Hold(release, fp.RetryAfter(http.StatusTooManyRequests, 1)))
			shops := f.Ingresses("shop", 40)
			inFlight := func() error {
				if count := len(writes.Filter(proxy.Requests())); count != row.first {
					return fmt.Errorf("%d writes are in flight, want %d", count, row.first)
				}
				return nil
			}
			f.Eventually(inFlight)
			f.Holds(inFlight)
			close(release)
			traefik.Logs(h.Error, "429")
			f.limitsWritesTo(traefik, func(limit int) bool { return limit < row.under || (row.under == 0 && limit == row.first) })
			end()
			f.agree([]*h.Replica{traefik}, len(shops), publicIP)
		})
	}
}

func TestReadersThatNeverReadHoldUpNeitherMetricsNorDecisions(t *testing.T) {
	// Long names make a reply that no socket buffer holds.
	var names []string
	for i := range 100 {
		names = append(names, fmt.Sprintf("n%d%s.example.org", i, strings.Repeat("."+strings.Repeat("x", 56), 4)))
	}
	f := newFleet(t)
	f.Ingresses("shop", 150)
	traefik := f.Run(h.Traefik{Listen: true, Options: []string{"addresses=" + strings.Join(names, ","), "dryRun=true"}})
	traefik.Logs(h.Info, "Dry run: 150 of 150")

	var stalled []net.Conn
	for range 4 {
		conn, err := net.Dial("tcp", traefik.Listen)
		require.NoError(t, err)
		defer conn.Close()
		require.NoError(t, conn.(*net.TCPConn).SetReadBuffer(4096))
		_, err = io.WriteString(conn, "GET /status.json HTTP/1.1\r\nHost: localhost\r\n\r\n")
		require.NoError(t, err)
		_, err = conn.Read(make([]byte, 1))
		require.NoError(t, err)
		stalled = append(stalled, conn)
	}
	_, err := traefik.Page("/")
	require.ErrorContains(t, err, "503")
	late := f.Ingress("late")
	f.Eventually(func() error {
		metrics, err := traefik.Page("/metrics")
		require.NoError(t, err)
		if !strings.Contains(string(metrics), `ingresses{state="pending"} 151`) {
			return fmt.Errorf("the new Ingress is not counted:\n%s", metrics)
		}
		return nil
	})

	require.NoError(t, stalled[0].Close())
	traefik.Reports(late, "pending")
}

// 99 MiB is just under what the chart sets for the lowest limit that Helm lets through.
// That limit is the inline form's; the packages need more, and their warning says how much.
func TestATightGOMEMLIMITGetsOneWarning(t *testing.T) {
	f := newFleet(t, h.LoadBalancer(publicIP))
	roomy := f.Run(h.Traefik{Plugin: h.Bundle, Env: []string{"GOMEMLIMIT=100MiB"}})
	tight := f.Run(h.Traefik{Plugin: h.Bundle, Env: []string{"GOMEMLIMIT=99MiB"}})
	tight.Logs(h.Warn, "GOMEMLIMIT is 99 MiB", "needs about 100 MiB", "raise Traefik's memory limit")
	f.Ingress("shop").Gets(publicIP)
	f.Holds(func() error {
		if warnings := append(tight.Lines(h.Warn), roomy.Lines(h.Warn)...); len(warnings) != 1 {
			return fmt.Errorf("want one warning, got %q", warnings)
		}
		return nil
	})
}
