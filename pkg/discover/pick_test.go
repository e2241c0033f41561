package discover

import (
	"strings"
	"testing"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
)

func picked(view *kube.View, offers map[string]Offer) string {
	choice := Pick(view, Public(view, defaults()), offers)
	return choice.Service.Name + "; not " + choice.PassedOver[0].Service.Name + ": " + choice.PassedOver[0].Reason
}

func TestEachPreferenceOutweighsAllLaterOnes(t *testing.T) {
	balancer := func(name string) *kube.Service { return service(name, "LoadBalancer", 80, 8000) }
	external := service("z", "ClusterIP", 80, 8000)
	external.ExternalIPs = []string{"192.0.2.1"}
	private, public := Offer{HasAddress: true}, Offer{HasAddress: true, Public: true}
	carried := Offer{HasAddress: true, Public: true, Carried: 9}
	for _, c := range []struct {
		winner, loser *kube.Service
		offers        []Offer
		why           string
	}{
		{service("z", "ClusterIP", 443, 8000), service("main", "LoadBalancer", 8000, 8000), []Offer{public, carried}, "exposes port 80 or 443"},
		{external, service("main", "NodePort", 80, 8000), []Offer{public, carried}, "is of a preferred type"},
		{service("z", "NodePort", 80, 8000), service("main", "ClusterIP", 80, 8000), []Offer{public, carried}, "is of a preferred type"},
		{balancer("main"), balancer("a"), []Offer{public, carried}, "is named like the container"},
		{balancer("z"), balancer("a"), []Offer{{HasAddress: true, Carried: 1}, public}, "has the addresses that most"},
		{balancer("z"), balancer("a"), []Offer{{HasAddress: true, Public: true, Carried: 10}, carried}, "has the addresses that most"},
		{balancer("z"), balancer("a"), []Offer{public, private}, "has a public address"},
		{balancer("a"), balancer("z"), []Offer{public, public}, "comes first by name"},
	} {
		got := picked(cluster(c.winner, c.loser), map[string]Offer{c.winner.Name: c.offers[0], c.loser.Name: c.offers[1]})
		if want := c.winner.Name + "; not " + c.loser.Name + ": " + c.winner.Name + " " + c.why; !strings.HasPrefix(got, want) {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestACarriedAddressIsNeverLeftForNoneOrForAPrivateOne(t *testing.T) {
	const kept = "old; not new: it would otherwise be taken, but it has "
	view := cluster(service("new", "LoadBalancer", 80, 8000), service("old", "NodePort", 80, 8000))
	for _, c := range []struct {
		old, preferred Offer
		want           string
	}{
		{Offer{HasAddress: true, Carried: 1}, Offer{}, kept + "no address, and Ingresses carry those of old; the option service chooses"},
		{Offer{HasAddress: true, Public: true, Carried: 1}, Offer{HasAddress: true}, kept + "only private addresses"},
		{Offer{HasAddress: true, Carried: 1}, Offer{HasAddress: true}, "new;"},
		{Offer{HasAddress: true, Public: true}, Offer{}, "new;"},
	} {
		if got := picked(view, map[string]Offer{"old": c.old, "new": c.preferred}); !strings.HasPrefix(got, c.want) {
			t.Errorf("got  %s\nwant %s", got, c.want)
		}
	}
}

func TestWithoutThePodTheAdviceNamesSourceNodes(t *testing.T) {
	view := cluster()
	view.Pod = nil
	view.PodAccess = kube.Denied
	view.In(kube.EndpointSlices, "ns").Access = kube.Ready
	if got := chosen(view); !strings.Contains(got, "source=nodes") {
		t.Error(got)
	}
}
