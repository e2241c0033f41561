// Package health_test checks what the route check writes with no option set, and what Argo CD and Flux make of it.
package health_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/utils/ptr"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

func TestMain(m *testing.M) { h.Main(m) }

// Addresses from the ranges set aside for documentation. Nothing is ever sent to them.
const (
	publicIP = "192.0.2.53"
	theirIP  = "203.0.113.9"
)

const (
	notRouted   = "traefik-status-publisher/NotRouted"
	middlewares = "traefik.ingress.kubernetes.io/router.middlewares"
)

var (
	breaks = h.Annotation(middlewares, "login@file")
	mends  = func(i *networkingv1.Ingress) { delete(i.Annotations, middlewares) }
)

type fixture struct {
	*h.Cluster
	*h.Release
	t *testing.T
}

func install(t *testing.T) *fixture {
	t.Helper()
	c := h.Lease(t)
	return &fixture{Cluster: c, Release: c.Install(h.Chart{}), t: t}
}

// hasPorts waits until the Ingress's ports are these, each as "number error".
func (f *fixture) hasPorts(ingress *h.Ingress, want ...string) {
	f.t.Helper()
	f.Clock.AdvanceUntil(250*time.Millisecond, func() error { return ports(ingress, want...) })
}

func ports(ingress *h.Ingress, want ...string) error {
	var got []string
	for _, entry := range ingress.Get().Status.LoadBalancer.Ingress {
		for _, port := range entry.Ports {
			got = append(got, fmt.Sprint(port.Port, " ", ptr.Deref(port.Error, "")))
		}
	}
	if !slices.Equal(got, want) {
		return fmt.Errorf("the Ingress %s has the ports %q, want %q", ingress.Name, got, want)
	}
	return nil
}

func (f *fixture) shows(ingress *h.Ingress, want string) {
	f.t.Helper()
	status, _ := argoCD(f.t, ingress, 0)
	require.Equal(f.t, want, status, "Argo CD")
	for _, example := range []string{"health/flux.yaml", "health/flux-helmrelease.yaml"} {
		require.Equal(f.t, want, flux(f.t, example, ingress), example)
	}
}

// The plugin is frozen, so the error stays for as long as the checks look.
func TestAnErrorFromBeforeAnEditDoesNotFailItsSync(t *testing.T) {
	f := install(t)
	f.Service("traefik", h.LoadBalancer(publicIP))
	shop := f.Ingress("shop", h.BackendNamed("absent"), h.Annotation("traefik.ingress.kubernetes.io/router.priority", "5"))
	traefik := f.Run(h.Traefik{FakeClock: true})
	f.hasPorts(shop, "80 "+notRouted)
	f.shows(shop, "Degraded")
	traefik.Freeze()
	shop.Edit(h.BackendNamed("still-absent"))
	f.shows(shop, "Progressing")
	status, message := argoCD(t, shop, time.Minute+time.Second)
	require.Equal(t, "Degraded", status)
	require.Contains(t, message, "kubectl traefik-status -n apps shop")

	shop.Edit(h.BackendNamed(h.Backend))
	f.shows(shop, "Progressing")
	traefik.Thaw()
	f.hasPorts(shop)
	f.shows(shop, "Healthy")
}

func (f *fixture) wrote(ingress *h.Ingress, times int) {
	f.t.Helper()
	count := func() error {
		return f.PluginRequests().Writes().Where(func(r h.Request) bool { return r.Name == ingress.Name }).WithCode(200).Count(times)
	}
	f.Eventually(count)
	f.Holds(count)
}

func TestABreakageShowsInTheStatusAndCostsOneWriteAsDoesItsRepair(t *testing.T) {
	f := install(t)
	f.Service("traefik", h.LoadBalancer(publicIP))
	f.Service("external", h.ExternalIPs("198.51.100.1"), h.Expose(8443, "websecure"))
	shop := f.Ingress("shop")
	secure := f.Ingress("secure", breaks, func(i *networkingv1.Ingress) { i.Spec.TLS = []networkingv1.IngressTLS{{}} })
	withPorts := f.Ingress("with-ports", breaks, h.Annotation("traefik-status-publisher/service", "external"))
	f.shows(shop, "Progressing")
	for range 2 {
		f.Run(h.Traefik{FakeClock: true})
	}
	shop.Gets(publicIP)
	f.shows(shop, "Healthy")
	f.hasPorts(secure, "443 "+notRouted)
	f.hasPorts(withPorts, "8443 "+notRouted)

	shop.Edit(breaks)
	withPorts.Edit(mends)
	f.hasPorts(shop, "80 "+notRouted)
	f.Must(shop.Has(publicIP))
	f.shows(shop, "Degraded")
	f.hasPorts(withPorts, "8443 ")
	f.shows(withPorts, "Healthy")

	shop.Edit(mends)
	f.hasPorts(shop)
	f.shows(shop, "Healthy")
	f.wrote(shop, 3)
}

func TestAnotherControllersAddressStaysUntilTheIngressIsRouted(t *testing.T) {
	f := install(t)
	f.Service("traefik", h.LoadBalancer(publicIP))
	f.IngressClass("nginx", h.NginxController)
	moving := f.Ingress("moving", h.Class("nginx"))
	moving.SetStatus("nginx-ingress-controller", theirIP)
	traefik := f.Run(h.Traefik{Listen: true, FakeClock: true})
	// An empty status is filled at once, routed or not.
	f.Ingress("new", breaks).Gets(publicIP)

	moving.Edit(h.Class("traefik"), breaks)
	traefik.Faults(moving, "waiting", "login@file")
	f.Clock.Advance(time.Hour)
	moving.Keeps(theirIP)

	moving.Edit(mends)
	moving.Gets(publicIP)
	f.Must(traefik.Routing("web", moving.Host()))
}

func TestTheErrorOutlastsARestartAndGoesWithTheCheck(t *testing.T) {
	f := install(t)
	f.Service("traefik", h.LoadBalancer(publicIP))
	shop := f.Ingress("shop", breaks)
	replace := func(old *h.Replica, traefik h.Traefik) *h.Replica {
		old.Stop()
		old.Pod.Delete()
		f.ForgetRequests()
		return f.Run(traefik)
	}
	traefik := f.Run(h.Traefik{FakeClock: true})
	f.hasPorts(shop, "80 "+notRouted)

	traefik = replace(traefik, h.Traefik{FakeClock: true, Listen: true})
	traefik.Faults(shop, "published", "login@file")
	f.wrote(shop, 0)

	replace(traefik, h.Traefik{FakeClock: true, Options: []string{"routeCheck=off"}})
	f.hasPorts(shop)
	f.wrote(shop, 1)
}

func TestAReplicaOfAnEarlierReleaseIsNotFoughtOverTheError(t *testing.T) {
	t.Parallel()
	for _, version := range h.Versions {
		t.Run(version.Name, func(t *testing.T) {
			f := install(t)
			f.Service("traefik", h.LoadBalancer(publicIP))
			shop := f.Ingress("shop", breaks)
			old := f.Run(h.Traefik{Plugin: version.Form(), FakeClock: true})
			shop.Gets(publicIP)
			f.ForgetRequests()

			f.Run(h.Traefik{FakeClock: true, Listen: true}).Faults(shop, "published", "login@file")
			for range 10 {
				f.Clock.Advance(time.Minute)
				time.Sleep(300 * time.Millisecond)
			}
			// The error may be written once, and taken out once.
			f.Holds(func() error {
				if writes := f.PluginRequests().Writes().WithCode(200); len(writes) > 2 {
					return fmt.Errorf("%d writes in ten minutes", len(writes))
				}
				return shop.Has(publicIP)
			})

			old.Stop()
			old.Pod.Delete()
			f.hasPorts(shop, "80 "+notRouted)
		})
	}
}
