package e2e_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

func TestIngressMovesInFromNginxAndAwayAgain(t *testing.T) {
	f := installPublic(t)
	f.IngressClass("nginx", h.NginxController)
	f.shop.Edit(h.Class("nginx"))
	f.shop.SetStatus("nginx-ingress-controller", h.NginxAddress)
	takenOver := f.Ingress("taken-over")
	f.Run(h.Traefik{FakeClock: true})
	takenOver.Gets(publicIP)

	f.shop.Edit(h.Class("traefik"))
	f.shop.Gets(publicIP)

	takenOver.Edit(h.Class("nginx"))
	takenOver.SetStatus("nginx-ingress-controller", h.NginxAddress)
	f.shop.Edit(h.Class("nginx"))
	f.caughtUp(publicIP)
	f.shopChangesAfterFiveMinutes()
	takenOver.Keeps(h.NginxAddress)
}

func TestIngressThatComesBackInTimeKeepsItsAddress(t *testing.T) {
	f := installPublic(t)
	f.Run(h.Traefik{FakeClock: true})
	f.shop.Gets(publicIP)

	f.shop.Edit(h.Class("nginx"))
	f.caughtUp(publicIP)
	f.shop.Edit(h.Class("traefik"))
	f.caughtUp(publicIP)
	f.Clock.Advance(time.Hour)
	f.Holds(func() error { return f.PluginRequests().Writes().Named("shop").Count(1) })
}

func TestEditThatLeavesTheLabelSelectorStands(t *testing.T) {
	f := install(t, h.Chart{})
	service := f.Service("traefik", h.LoadBalancer(publicIP))
	f.shop.Edit(h.Label("exposed", "true"))
	f.Run(h.Traefik{FakeClock: true, Flags: []string{"--providers.kubernetesingress.labelselector=exposed=true"}})
	f.shop.Gets(publicIP)

	f.shop.Edit(h.Annotation("note", "private now"), func(i *networkingv1.Ingress) { i.Labels = nil })
	witness := f.Ingress("witness", h.Label("exposed", "true"))
	witness.Gets(publicIP)
	f.shopChangesAfterFiveMinutes()
	service.SetLoadBalancer(movedIP)
	witness.Gets(movedIP)

	f.shop.Keeps()
	require.Empty(t, f.shop.Get().Labels)
	require.Equal(t, map[string]string{"note": "private now"}, f.shop.Get().Annotations)
}

func TestStatusStaysWhenTheIngressClassGoes(t *testing.T) {
	f := installPublic(t)
	traefik := f.Run(h.Traefik{Listen: true, FakeClock: true})
	f.shop.Gets(publicIP)

	f.Must(f.Client.NetworkingV1().IngressClasses().Delete(t.Context(), "traefik", metav1.DeleteOptions{}))
	traefik.Reports(f.shop, "skipped")
	// An edit that is not the reason must not start a withdrawal either.
	f.shop.Edit(h.Label("team", "web"))
	f.Ingress("witness", h.ClassAnnotation("traefik")).Gets(publicIP)
	f.Clock.Advance(time.Hour)
	f.shop.Keeps(publicIP)
}

func TestStatusStaysWhenAllReplicasStop(t *testing.T) {
	f := install(t, h.Chart{})
	f.Service("traefik", h.NodePort)
	node := f.nodes(1)[0]
	replicas := []*h.Replica{f.Pod(h.Placement{Node: node}).Start(h.Traefik{}), f.Pod(h.Placement{Node: node}).Start(h.Traefik{})}
	f.shop.Gets(node.InternalIP)

	for _, replica := range replicas {
		replica.Pod.Terminate()
	}
	f.shop.Keeps(node.InternalIP)
	for _, replica := range replicas {
		replica.Stop()
	}
	f.Must(f.shop.Has(node.InternalIP))
}

func TestServiceMadeAgainIsTakenAtOnceAndTheInternalOneNever(t *testing.T) {
	f := install(t, h.Chart{})
	service := f.Service("traefik", h.LoadBalancer(publicIP))
	internal := f.Service("traefik-internal")
	f.Run(h.Traefik{})
	f.shop.Gets(publicIP)

	service.Delete()
	f.caughtUp(internal.Spec.ClusterIP)
	service = f.Service("traefik", h.LoadBalancer())
	f.shop.Keeps(publicIP)

	service.SetLoadBalancer(movedIP)
	f.shop.Gets(movedIP)
	f.Eventually(func() error { return f.PluginRequests().Writes().Named("shop").Count(2) })
}

func TestStatusStaysWhenTheOnlyServiceGoes(t *testing.T) {
	f := install(t, h.Chart{})
	service := f.Service("traefik")
	traefik := f.Run(h.Traefik{Listen: true, FakeClock: true})
	f.shop.Gets(service.Spec.ClusterIP)

	service.Delete()
	traefik.Logs(h.AnyLevel, "service", "addresses", "Service")
	f.Clock.Advance(time.Hour)
	f.shop.Keeps(service.Spec.ClusterIP)

	f.shop.Gets(f.Service("renamed").Spec.ClusterIP)
}

func TestPassedOverServiceReplacesTheAddressAfterFiveMinutes(t *testing.T) {
	f := install(t, h.Chart{})
	service := f.Service("traefik", h.LoadBalancer(publicIP))
	internal := f.Service("traefik-internal")
	f.Run(h.Traefik{FakeClock: true})
	f.shop.Gets(publicIP)

	service.Delete()
	f.caughtUp(internal.Spec.ClusterIP)
	f.shopChangesAfterFiveMinutes(internal.Spec.ClusterIP)
}

func TestLaterRuleReplacesTheAddressAfterFiveMinutes(t *testing.T) {
	f := install(t, h.Chart{})
	service := f.Service("traefik", h.LoadBalancer(publicIP), h.ExternalIPs("203.0.113.1"))
	f.Run(h.Traefik{FakeClock: true})
	f.shop.Gets(publicIP)

	service.SetLoadBalancer()
	f.caughtUp("203.0.113.1")
	f.shopChangesAfterFiveMinutes("203.0.113.1")

	service.SetLoadBalancer(movedIP)
	f.shop.Gets(movedIP)
}
