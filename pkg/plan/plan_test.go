package plan

import (
	"fmt"
	"strings"
	"testing"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/address"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/logs"
)

func TestTheAnnotationComesFirstThenClassEntryPointsAndGeneralOptions(t *testing.T) {
	s := newSite(t)
	s.service("picked", "LoadBalancer", 9000, "192.0.2.1")
	s.options.Classes["inside"] = fixed("192.0.2.2")
	s.options.EntryPoints["lan"] = fixed("192.0.2.3")
	s.options.Target = fixed("192.0.2.4")
	s.want(s.planOf(kube.Routing{Service: "picked", ClassName: "inside", EntryPoints: "lan"}), "192.0.2.1")
	s.want(s.planOf(kube.Routing{ClassName: "inside", EntryPoints: "lan"}), "192.0.2.2")
	s.want(s.planOf(kube.Routing{ClassName: "traefik", EntryPoints: "lan"}), "192.0.2.3")
	s.want(s.planOf(kube.Routing{EntryPoints: "lan,web"}), "192.0.2.4")
	s.want(s.usual(), "192.0.2.4")
	s.options.Classes["traefik"] = fixed("192.0.2.5")
	s.want(s.planOf(kube.Routing{ClassAnnotation: "traefik"}), "192.0.2.5")
}

func TestATargetInheritsTheGeneralServiceAndHasItRead(t *testing.T) {
	s := newSite(t)
	s.options.Target.Services = []string{"other/edge"}
	s.options.Classes["inside"] = &Target{Source: address.ClusterIP}
	p := s.planOf(kube.Routing{ClassName: "inside"})
	s.expect("a wait for the Services of namespace other", p.Loading && strings.Contains(fmt.Sprint(p.Sources), "services other"))
	store := s.view.In(kube.Services, "other")
	store.Access = kube.Ready
	store.Services["edge"] = &kube.Service{Type: "LoadBalancer", ClusterIPs: []string{"10.96.0.7"}}
	s.want(s.planOf(kube.Routing{ClassName: "inside"}), "10.96.0.7")
}

func TestTheAnnotationNamesOnlyACandidate(t *testing.T) {
	s := newSite(t)
	s.service("a", "LoadBalancer", 8000, "192.0.2.1")
	s.service("b", "LoadBalancer", 8000, "192.0.2.2")
	s.service("side", "LoadBalancer", 9000, "192.0.2.3")
	s.service("foreign", "LoadBalancer", 8000, "192.0.2.4").Selector = map[string]string{"app": "other"}
	for _, name := range []string{"side", "foreign", "absent", "ns/a"} {
		p := s.planOf(kube.Routing{Service: name})
		s.want(p, "!name one of [a b]")
		s.expect(name+" to be the Ingress's own mistake", p.Misconfigured)
	}
}

func TestClientsArriveWhereTheServiceLeadsUnlessTheIngressSays(t *testing.T) {
	s := newSite(t)
	s.options.Rules.Traefik.EntryPoints[0].AsDefault = true
	exposed := func(routing kube.Routing) string { return strings.Join(s.planOf(routing).Exposed, " ") }
	s.expect("all, with no Service", exposed(kube.Routing{Service: "traefik"}) == "lan web")
	s.service("traefik", "LoadBalancer", 8000, "192.0.2.1")
	s.expect("the Service's", exposed(kube.Routing{Service: "traefik"}) == "web")
	s.expect("those that it names", exposed(kube.Routing{EntryPoints: "lan,web"}) == "lan web")
}

func TestWhatIsAFallback(t *testing.T) {
	for _, c := range []struct {
		name   string
		change func(*site)
		want   bool
	}{
		{"a changed address", func(s *site) { s.service("traefik", "LoadBalancer", 8000, "192.0.2.9") }, false},
		{"a new Service", func(s *site) { s.remove("traefik"); s.service("new", "LoadBalancer", 8000, "10.0.10.4") }, false},
		{"a Service made again", func(s *site) { s.service("traefik", "NodePort", 8000).UID = "again" }, false},
		{"a Service that was passed over", func(s *site) { s.remove("traefik") }, true},
		{"a later rule", func(s *site) { s.service("traefik", "NodePort", 8000) }, true},
	} {
		s := newSite(t)
		s.node("a", "10.0.0.1")
		s.service("traefik", "LoadBalancer", 8000, "192.0.2.1")
		s.service("spare", "ClusterIP", 8000)
		before := s.usual()
		c.change(s)
		after := s.usual()
		s.expect(fmt.Sprint(c.name, ": ", c.want), after.Status != "" && after.FallsBackFrom(before) == c.want)
	}
}

func TestInternalIPsAreAFallbackFromExternalOnesAndNotTheOtherWay(t *testing.T) {
	s := newSite(t)
	s.service("traefik", "NodePort", 8000)
	s.node("a", "10.0.0.1", "203.0.113.1")
	external := s.usual()
	s.node("a", "10.0.0.1")
	s.expect("one fallback", s.usual().FallsBackFrom(external) && !external.FallsBackFrom(s.usual()))
}

func TestWhichOptionsAskForAPrivateAddress(t *testing.T) {
	s := newSite(t)
	s.service("traefik", "ClusterIP", 8000)
	asked := func(target *Target) bool {
		s.options.Target = target
		return makePlan(s.groups, s.groups.Usual).AskedInPlaceOf(status("192.0.2.1"))
	}
	s.expect("addresses and source=clusterIP to ask", asked(fixed("10.0.0.1")) && asked(&Target{Source: address.ClusterIP}))
	s.expect("the rest not to ask", !asked(&Target{}) && !asked(&Target{Source: address.Nodes}) && !asked(&Target{Services: []string{"traefik"}}))
	s.service("public", "LoadBalancer", 8000, "192.0.2.1")
	s.expect("a Service to ask while another has the address", asked(&Target{Services: []string{"traefik"}}))
}

func TestTheCarriedServiceIsKeptAlsoWhenItsAddressChanges(t *testing.T) {
	s := newSite(t)
	s.service("a", "LoadBalancer", 8000, "192.0.2.1")
	s.service("b", "LoadBalancer", 8000, "192.0.2.2")
	s.listing = true
	s.want(s.usual(), "!have not all been read")
	s.listing = false
	s.want(s.usual(), "192.0.2.1")
	first := Vote{Group: s.groups.Usual, Status: status("192.0.2.2")}
	s.expect("a new plan to be due", s.groups.Misses(first))
	s.vote(first)
	s.want(s.usual(), "192.0.2.2")
	s.expect("none for the second of its kind", !s.groups.Misses(first))
	s.service("b", "LoadBalancer", 8000, "192.0.2.3")
	s.want(s.usual(), "192.0.2.3")
	s.want(s.usual(), "192.0.2.3")
}

func TestAVPNBalancerNeverDisplacesTheCarriedPublicAddress(t *testing.T) {
	s := newSite(t)
	s.service("traefik", "ClusterIP", 8000).ExternalIPs = []string{"203.0.113.9"}
	s.carry("203.0.113.9")
	s.service("main", "LoadBalancer", 8000)
	s.want(s.usual(), "203.0.113.9")
	s.service("main", "LoadBalancer", 8000, "100.64.0.9")
	s.want(s.usual(), "203.0.113.9")
	s.expect("word of the other Service", strings.Contains(s.usual().Describe(), "main (it would otherwise be taken"))
}

func TestAnIngressInFront(t *testing.T) {
	const balancer, clusterIP = "balancer.example.net", "10.96.0.1"
	for _, c := range []struct{ class, host, port, hostname, auto, asked string }{
		{"cloud", "", `"number":80`, balancer, balancer, balancer},
		{"cloud", "", `"name":"http"`, balancer, balancer, balancer},
		{"cloud", "shop.example", `"number":80`, balancer, clusterIP, balancer},
		{"cloud", "", `"number":80`, "", clusterIP, "!has no address yet"},
		{"cloud", "", `"number":9100`, balancer, clusterIP, "!remove source=ingress"},
		{"traefik", "", `"number":80`, balancer, clusterIP, "!remove source=ingress"},
	} {
		s := newSite(t)
		s.service("traefik", "ClusterIP", 8000)
		front, err := kube.DecodeIngress([]byte(fmt.Sprintf(`{"metadata":{"namespace":"ns","name":"front","resourceVersion":"1"},"status":{"loadBalancer":{"ingress":[{"hostname":%q}]}},
			"spec":{"ingressClassName":%q,"rules":[{"host":%q,"http":{"paths":[{"backend":{"service":{"name":"traefik","port":{%s}}}}]}}]}}`, c.hostname, c.class, c.host, c.port)))
		if err != nil {
			t.Fatal(err)
		}
		s.view.In(kube.Ingresses, "ns").Ingresses["front"] = front
		s.want(s.usual(), c.auto)
		s.options.Target.Source = address.Ingress
		s.want(s.usual(), c.asked)
	}
}

func TestAClusterIPWaitsForTheIngressesUnlessTheyAreDenied(t *testing.T) {
	s := newSite(t)
	s.service("traefik", "ClusterIP", 8000)
	store := s.view.In(kube.Ingresses, "ns")
	store.Access = kube.Loading
	s.want(s.usual(), "!have not been read yet")
	store.Access = kube.Denied
	s.want(s.usual(), "10.96.0.1")
}

func TestASidecarCountsOnlyWithNoCandidateAndNoNamedEntryPoint(t *testing.T) {
	s := newSite(t)
	s.service("mesh", "LoadBalancer", 15001, "192.0.2.1")
	s.want(s.usual(), "192.0.2.1")
	s.want(s.planOf(kube.Routing{EntryPoints: "web"}), "!no Service in namespace ns")
	s.service("traefik", "ClusterIP", 8000)
	s.want(s.usual(), "10.96.0.1")
}

func TestAHostBoundPodWithNoServiceGivesTheOnlyNode(t *testing.T) {
	s := newSite(t)
	s.node("a", "10.0.0.1")
	s.want(s.usual(), "!create one that selects the pod")
	s.view.Pod.HostNetwork = true
	s.view.Pod.Labels["pod-template-hash"] = "1"
	s.want(s.usual(), "10.0.0.1")
	s.node("b", "10.0.0.2")
	s.want(s.usual(), `!"clusterIP":"None","selector":{"app":"traefik"}`)
}

func TestTheCapIsReportedAndHoldsSteady(t *testing.T) {
	s := newSite(t)
	s.service("traefik", "NodePort", 8000)
	for i := 100; i < 210; i++ {
		s.node(fmt.Sprint("n", i), fmt.Sprint("10.0.0.", i))
	}
	first := s.usual()
	s.expect("100 addresses and a warning", len(first.Addresses) == 100 && first.Severity == logs.Warn && strings.Contains(first.Trouble, "only 100"))
	s.carry(kube.Hosts(first.Status)...)
	s.node("a", "10.0.0.1")
	s.expect("no change for a node that comes first", s.usual().Status == first.Status)
}

func TestAnUnspecifiedAddressIsPublishedWithAWarning(t *testing.T) {
	for ip, warned := range map[string]bool{"0.0.0.0": true, "::": true, "10.0.0.0": false} {
		s := newSite(t)
		s.options.Target = fixed(ip)
		s.want(s.usual(), ip)
		s.expect(fmt.Sprint(ip, " warned of: ", warned), (s.usual().Trouble != "") == warned)
	}
}

func TestNothingIsPlannedFromAPartOfTheServices(t *testing.T) {
	s := newSite(t)
	s.service("traefik", "LoadBalancer", 8000, "203.0.113.9", "10.0.10.4")
	s.want(s.usual(), "203.0.113.9 10.0.10.4")
	s.options.Target.Services = []string{"traefik", "other/edge"}
	s.want(s.usual(), "!have not been read yet")
}

func TestAdviceNamesTheOptionThatMovesOnlyTheseIngresses(t *testing.T) {
	s := newSite(t)
	s.service("traefik", "LoadBalancer", 8000)
	s.options.Classes["inside"] = &Target{Services: []string{"absent"}}
	lan := kube.Routing{EntryPoints: "lan"}
	s.want(s.usual(), "!set source=clusterIP")
	s.want(s.planOf(kube.Routing{ClassName: "inside"}), "!correct the option classes.inside.service")
	s.want(s.planOf(kube.Routing{Service: "traefik"}), "!name another Service in the annotation")
	s.want(s.planOf(lan), "!set the option entryPoints.lan.service or entryPoints.lan.addresses")
	s.service("side", "LoadBalancer", 9000)
	s.want(s.planOf(lan), "!set entryPoints.lan.source=clusterIP")
}

func TestAPlanIsReplacedOnlyWhenItDiffersAndAGroupGoesWithItsLastUser(t *testing.T) {
	s := newSite(t)
	s.service("traefik", "LoadBalancer", 8000, "192.0.2.1")
	first := s.usual()
	s.expect("the same plan, also for a class with no options", !s.replan() && s.planOf(kube.Routing{ClassName: "traefik"}) == first)
	s.view.In(kube.Services, "ns").Stale = true
	s.expect("a stale plan", s.replan() && s.usual().Stale && !first.Stale)

	lan := s.groupOf(kube.Routing{EntryPoints: "lan"})
	s.expect("a new group to plan itself", lan.Plan != nil && !s.groups.Misses(Vote{Group: lan}))
	s.votes = map[Vote]int{}
	s.vote(Vote{Group: lan})
	s.expect("both groups shown", !s.replan() && len(s.groups.Shown()) == 2 && !s.groups.Misses(Vote{Group: lan}))
	s.votes = map[Vote]int{}
	s.vote(Vote{Source: lan})
	s.expect("a plan for a source's group, which is not shown", !s.replan() && len(s.groups.All) == 2 && len(s.groups.Shown()) == 1)
	s.votes = map[Vote]int{}
	s.expect("only the usual group", !s.replan() && len(s.groups.All) == 1 && s.groups.All[0] == s.groups.Usual)
}

func TestAnEntryPointIsSecureIfPort443LeadsThere(t *testing.T) {
	s := newSite(t)
	service := s.service("traefik", "LoadBalancer", 9000, "192.0.2.1")
	service.Ports = append(service.Ports, kube.ServicePort{Port: 443, Target: 8000})
	secure := s.usual().Secure
	s.expect("only web", secure["web"] && !secure["lan"])
}
