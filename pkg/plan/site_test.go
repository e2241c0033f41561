package plan

import (
	"strings"
	"testing"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/address"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/served"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/static"
)

// site is a Traefik pod with the default entry point web, and lan beside it.
type site struct {
	t       *testing.T
	view    *kube.View
	options *Options
	groups  *Groups
	// votes are those of its Ingresses, and listing means that more may come.
	votes   map[Vote]int
	listing bool
}

func newSite(t *testing.T) *site {
	view := kube.NewView(kube.Identity{Namespace: "ns", Pod: "pod"})
	view.Pod = &kube.Pod{Labels: map[string]string{"app": "traefik"}, Containers: []kube.Container{{Name: "main"}}}
	view.PodAccess = kube.Ready
	for _, resource := range []kube.Resource{kube.Services, kube.EndpointSlices, kube.Ingresses} {
		view.In(resource, "ns").Access = kube.Ready
	}
	view.In(kube.Nodes, "").Access = kube.Ready
	classes := view.In(kube.IngressClasses, "")
	classes.Access = kube.Ready
	classes.Controllers = map[string]string{"traefik": "traefik.io/ingress-controller", "inside": "traefik.io/ingress-controller", "cloud": "example.net/balancer"}
	traefik := static.Config{Ingress: &static.IngressProvider{}, EntryPoints: []static.EntryPoint{{Name: "lan", Port: 9000}, {Name: "web", Port: 8000, AsDefault: true}}}
	options := &Options{Rules: &served.Rules{Traefik: traefik}, Target: &Target{}, Classes: map[string]*Target{}, EntryPoints: map[string]*Target{}}
	return &site{t: t, view: view, options: options, groups: NewGroups(options, view), votes: map[Vote]int{}}
}

// service sends port 80 to a port of the pod. Its cluster IP is 10.96.0.1.
func (s *site) service(name, kind string, target int, balancerIPs ...string) *kube.Service {
	service := &kube.Service{
		Namespace: "ns", Name: name, UID: name, Type: kind, Selector: s.view.Pod.Labels, ClusterIPs: []string{"10.96.0.1"},
		LoadBalancer: address.From(balancerIPs, ""), Ports: []kube.ServicePort{{Name: "http", Port: 80, Target: target}},
	}
	s.view.In(kube.Services, "ns").Services[name] = service
	return service
}

func (s *site) remove(name string) {
	delete(s.view.In(kube.Services, "ns").Services, name)
}

// node has a ready pod of the Service "traefik".
func (s *site) node(name, internalIP string, externalIPs ...string) {
	s.view.In(kube.Nodes, "").Nodes[name] = &kube.Node{InternalIPs: []string{internalIP}, ExternalIPs: externalIPs}
	s.view.In(kube.EndpointSlices, "ns").Slices[name] = &kube.Slice{Service: "traefik", Endpoints: []kube.Endpoint{{Pod: name, Node: name, Ready: true}}}
}

func (s *site) groupOf(routing kube.Routing) *Group {
	ingress := &kube.Ingress{Routing: routing}
	s.groups.FindServices()
	return s.groups.For(ingress, s.options.Rules.Judge(ingress, true, s.view.In(kube.IngressClasses, "")))
}

// planOf adds an Ingress, and returns its plan.
func (s *site) planOf(routing kube.Routing) *Plan {
	group := s.groupOf(routing)
	s.vote(Vote{Group: group})
	s.replan()
	return group.Plan
}

func (s *site) vote(vote Vote) {
	s.votes[vote]++
}

func (s *site) replan() bool {
	counted := map[Vote]int{}
	for vote, count := range s.votes {
		counted[vote] = count
	}
	return s.groups.Replan(counted, s.listing)
}

func (s *site) usual() *Plan {
	return s.planOf(kube.Routing{})
}

func (s *site) carry(ips ...string) {
	s.vote(Vote{Group: s.groups.Usual, Status: status(ips...)})
}

func status(ips ...string) string {
	return kube.Fingerprint(address.From(ips, ""))
}

func fixed(ip string) *Target {
	return &Target{Addresses: []kube.Address{{IP: ip}}}
}

// want is given the addresses in their order, or "!" and a part of the reason for none.
func (s *site) want(p *Plan, want string) {
	s.t.Helper()
	var hosts []string
	for _, each := range p.Addresses {
		hosts = append(hosts, each.IP+each.Hostname)
	}
	got := strings.Join(hosts, " ")
	if got != want && (got != "" || want[0] != '!' || !strings.Contains(p.Reason, want[1:])) {
		s.t.Errorf("got %q (%s), want %s", got, p.Reason, want)
	}
}

func (s *site) expect(what string, holds bool) {
	s.t.Helper()
	if !holds {
		s.t.Error("want " + what)
	}
}
