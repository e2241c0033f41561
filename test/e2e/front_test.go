package e2e_test

import (
	"net/http"
	"testing"
	"time"

	networkingv1 "k8s.io/api/networking/v1"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

const (
	cloudController = "cloud-controller"
	balancerHost    = "balancer.example.net"
)

// front makes a cloud balancer's Ingress in Traefik's namespace, which sends one host to a Service.
func (f *fixture) front(name, service string, port networkingv1.ServiceBackendPort, options ...h.IngressOption) *h.Ingress {
	backend := func(i *networkingv1.Ingress) {
		i.Spec.Rules[0].HTTP.Paths[0].Backend.Service = &networkingv1.IngressServiceBackend{Name: service, Port: port}
	}
	return f.Ingress(name, append([]h.IngressOption{h.In(f.Release.Namespace), h.Class("cloud"), backend}, options...)...)
}

func byDefaultBackend(i *networkingv1.Ingress) {
	i.Spec.DefaultBackend, i.Spec.Rules = &i.Spec.Rules[0].HTTP.Paths[0].Backend, nil
}

// byRuleWithNoHost works in an Edit only, since the harness gives a new Ingress a host.
func byRuleWithNoHost(i *networkingv1.Ingress) { i.Spec.Rules[0].Host = "" }

var port80 = networkingv1.ServiceBackendPort{Number: 80}

func TestCloudBalancerInFrontReplacesTheClusterIP(t *testing.T) {
	for name, row := range map[string]struct {
		chart     h.Chart
		flags     []string
		port      networkingv1.ServiceBackendPort
		everyHost h.IngressOption
	}{
		"stock RBAC": {port: port80, everyHost: byDefaultBackend},
		"Traefik watches neither its namespace nor its labels": {
			flags: []string{"--providers.kubernetesingress.namespaces=" + h.Apps, "--providers.kubernetesingress.labelSelector=exposed"},
			port:  networkingv1.ServiceBackendPort{Name: "websecure"}, everyHost: byRuleWithNoHost,
		},
		"namespaced RBAC": {chart: h.Chart{Namespaced: []string{h.Apps}}, port: port80, everyHost: byRuleWithNoHost},
	} {
		t.Run(name, func(t *testing.T) {
			f := install(t, row.chart)
			f.shop.Edit(h.NoClass, h.Label("exposed", "true"))
			service := f.Service("traefik")
			front := f.front("front", "traefik", row.port)
			front.Edit(row.everyHost)
			traefik := f.Run(h.Traefik{Listen: true, FakeClock: true, Flags: row.flags})
			f.shop.Gets(service.Spec.ClusterIP)

			front.SetStatus(cloudController, balancerHost)
			f.shop.Gets(balancerHost)
			f.explains(traefik, f.shop, "published", "Ingress ingress/front")
			front.SetStatus(cloudController, publicIP)
			f.shop.Gets(publicIP)

			front.SetStatus(cloudController)
			traefik.Reports(f.shop, "pending")
			f.shopChangesAfterFiveMinutes(service.Spec.ClusterIP)
			f.Must(f.PluginRequests().Writes().Named(front.Name).Count(0))
			f.Must(f.PluginRequests().WithCode(http.StatusForbidden).Count(0))
		})
	}
}

func TestIngressThatDoesNotStandInFrontIsNotTaken(t *testing.T) {
	f := install(t, h.Chart{EntryPoints: []string{"balanced", "witness"}})
	service := f.Service("traefik", h.Expose(80, "web"), h.Expose(9100, "metrics"))
	f.Service("balanced", h.LoadBalancer(publicIP), h.Expose(80, "balanced"))
	f.Service("witness", h.Expose(80, "witness"))
	for _, decoy := range []*h.Ingress{
		f.front("one-host", "traefik", port80),
		f.front("metrics-port", "traefik", networkingv1.ServiceBackendPort{Number: 9100}, byDefaultBackend),
		f.front("other-service", "other", port80, byDefaultBackend),
		f.front("tenants", "traefik", port80, byDefaultBackend, h.In(h.Apps)),
		f.front("served-by-traefik", "traefik", port80, byDefaultBackend, h.Class("traefik"), h.Annotation("traefik-status-publisher/ignore", "true")),
		f.front("before-a-load-balancer", "balanced", port80, byDefaultBackend),
	} {
		decoy.SetStatus(cloudController, strangersIP)
	}
	f.front("witness", "witness", port80, byDefaultBackend).SetStatus(cloudController, balancerHost)
	f.shop.Edit(h.EntryPoints("web"))
	f.Run(h.Traefik{FakeClock: true})

	f.Ingress("witness", h.EntryPoints("witness")).Gets(balancerHost)
	f.Ingress("balanced", h.EntryPoints("balanced")).Gets(publicIP)
	f.Clock.Advance(time.Hour)
	f.shop.Gets(service.Spec.ClusterIP)
	f.shop.Keeps(service.Spec.ClusterIP)
}

func TestSourceIngressTakesTheOneInFrontInAnyCase(t *testing.T) {
	f := install(t, h.Chart{})
	f.Service("traefik", h.NodePort)
	traefik := f.Run(h.Traefik{Listen: true, FakeClock: true, Options: []string{"source=ingress"}})
	f.explains(traefik, f.shop, "waiting", "Ingress", "ingress/traefik")

	front := f.front("front", "traefik", port80)
	f.explains(traefik, f.shop, "waiting", "ingress/front")
	front.SetStatus(cloudController, balancerHost)
	f.shop.Gets(balancerHost)

	front.Delete()
	traefik.Reports(f.shop, "waiting")
	f.Clock.Advance(time.Hour)
	f.shop.Keeps(balancerHost)
	f.Must(f.PluginRequests().Writes().Count(1))
}
