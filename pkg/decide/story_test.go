package decide

import (
	"strings"
	"testing"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/address"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/peers"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/plan"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/routers"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/served"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/static"
)

const (
	us      = kube.ManagerPrefix + "ns/traefik"
	public  = "192.0.2.1"
	private = "10.96.0.1"
	theirs  = "198.51.100.1"
)

// story is what happens to one Ingress, which is at first new, empty and planned for the public address.
type story struct {
	t    *testing.T
	name string
	m    *Memory
	f    *Facts
	now  time.Duration
	// standing and rules are those of the Facts.
	standing *peers.Standing
	rules    *served.Rules
	out      *Outcome
	// sending is the status of a write that is on its way.
	sending string
	// externalIPs are those of the Service.
	externalIPs []string
	// group is the Ingress's at first.
	group *plan.Group
}

func newStory(t *testing.T) *story {
	rules := &served.Rules{Traefik: static.Config{Ingress: &static.IngressProvider{}, EntryPoints: []static.EntryPoint{{Name: "web", Port: 8000}}}}
	s := &story{t: t, m: &Memory{}, now: 24 * time.Hour, rules: rules, group: &plan.Group{}, out: &Outcome{}}
	s.f = &Facts{
		Install: &Install{Self: kube.Identity{Manager: us, Program: "proxy"}, Rules: rules, Peers: peers.New(s.now)},
		Ingress: &kube.Ingress{Version: "1", Routing: kube.Routing{ClassName: "traefik"}},
	}
	s.standing = s.f.Install.Peers.Standing
	s.f.Verdict = &served.Verdict{Served: true, Publish: true}
	s.service("LoadBalancer", public)
	return s
}

// afterPublishing starts a minute after the public address was written.
func afterPublishing(t *testing.T) *story {
	s := newStory(t)
	s.write()
	s.after(time.Minute, "published")
	return s
}

func status(ip string) string {
	return kube.Fingerprint(address.From([]string{ip}, ""))
}

// service plans for Traefik's one Service, whose cluster IP is private.
func (s *story) service(kind, balancerIP string) {
	view := kube.NewView(kube.Identity{Namespace: "ns"})
	view.Pod = &kube.Pod{Labels: map[string]string{"app": "traefik"}}
	view.PodAccess = kube.Ready
	view.In(kube.Ingresses, "ns").Access = kube.Ready
	store := view.In(kube.Services, "ns")
	store.Access = kube.Ready
	store.Services["traefik"] = &kube.Service{
		Namespace: "ns", Name: "traefik", UID: "1", Type: kind, Selector: view.Pod.Labels, ClusterIPs: []string{private}, ExternalIPs: s.externalIPs,
		LoadBalancer: address.From([]string{balancerIP}, ""), Ports: []kube.ServicePort{{Port: 80, Target: 8000}},
	}
	groups := plan.NewGroups(&plan.Options{Rules: s.rules, Target: &plan.Target{}}, view)
	groups.Replan(map[plan.Vote]int{}, false)
	s.plans(groups.Usual.Plan)
}

// plans gives the first group a new plan.
func (s *story) plans(p *plan.Plan) {
	s.group.Plan = p
	if s.f.Group == nil {
		s.f.Group = s.group
	}
	s.f.Plan = s.f.Group.Plan
}

// movesTo has an edit put it into another group, which gets that address.
func (s *story) movesTo(ip string) {
	s.f.Plan = &plan.Plan{Status: status(ip), Public: address.Public(status(ip)), Reason: ip}
	s.f.Group = &plan.Group{Plan: s.f.Plan}
}

// unrouted gives it a verdict of the route check in that mode.
func (s *story) unrouted(mode routers.Mode) {
	s.f.Install.Check = mode
	s.finds(&routers.Finding{Cause: &routers.Cause{Code: "no-router", Facts: []string{"no router"}}})
}

func (s *story) routed() {
	s.finds(&routers.Finding{Routed: true})
}

func (s *story) finds(finding *routers.Finding) {
	NewFinding(s.m, s.f.Finding, finding, s.now)
	s.f.Finding = finding
	s.f.Current = true
}

// facts returns them afresh, as for each use.
func (s *story) facts() *Facts {
	f := new(Facts)
	*f = *s.f
	f.Now = s.now
	f.Past = s.m
	f.Last = s.out
	return f
}

// changed records a new version.
func (s *story) changed(before *Facts) bool {
	return s.facts().NewVersion(before.Ingress, before.Plan != nil, s.sending)
}

// flagged is the public address with the error.
func (s *story) flagged() string {
	return kube.Fingerprint(s.f.Ingress.Flag(address.From([]string{public}, "")))
}

// gets has the watch show a status that a replica has written.
func (s *story) gets(status string) {
	before := s.next()
	s.f.Ingress.Status = status
	s.f.Ingress.Writer = us
	s.changed(before)
}

// holds sets the status as a list shows it, with no sight of the change.
func (s *story) holds(ip, writer string) {
	s.f.Ingress.Status = status(ip)
	s.f.Ingress.Writer = writer
}

// next makes a new version, and returns the facts of the one before.
func (s *story) next() *Facts {
	before, ingress := new(Facts), new(kube.Ingress)
	*before = *s.f
	*ingress = *s.f.Ingress
	ingress.Version += "+"
	s.f.Ingress = ingress
	return before
}

// becomes has the watch show a new status, and reports whether it passes for another replica's write.
func (s *story) becomes(ip, writer string) bool {
	before := s.next()
	s.holds(ip, writer)
	return s.changed(before)
}

// leaves has an edit take it away from Traefik.
func (s *story) leaves() {
	before := s.next()
	s.f.Ingress.Generation++
	s.unserved()
	s.changed(before)
}

func (s *story) unserved() {
	s.f.Group = nil
	s.f.Plan = nil
	s.f.Verdict = &served.Verdict{Reason: "its class is another"}
}

// write makes the write that must be due, and has the watch show it.
func (s *story) write() {
	s.t.Helper()
	s.after(0, "pending write")
	s.sending = s.f.Plan.Status
	s.becomes(kube.HostList(s.f.Plan.Status), us)
	s.sending = ""
	s.out = s.facts().Decide()
}

// overwritten has a writer change the status so many times, with a repair between them.
func (s *story) overwritten(times int, ip, writer string) {
	s.t.Helper()
	for i := 1; i < times; i++ {
		s.becomes(ip, writer)
		s.write()
	}
	s.becomes(ip, writer)
}

// after decides once some time has passed. An outcome reads as its state, its
// level if it is news, its marks, and "write" or the time to the next decision.
func (s *story) after(d time.Duration, want string) {
	s.t.Helper()
	s.now += d
	out := s.facts().Decide()
	s.out = out
	got := string(out.State) + []string{"", " INFO", " WARN", " ERROR"}[int(out.Level)]
	marks := []string{" problem", " misconfigured", " forget", " write", " " + (out.Again - s.now).String()}
	for i, set := range []bool{out.Problem, out.Misconfigured, out.Forget, out.Write, out.Again != 0} {
		if set {
			got += marks[i]
		}
	}
	if got != want {
		s.t.Errorf("%s: got %q (%s), want %q", s.name, got, out.Reason, want)
	}
}

func (s *story) says(fragment string) {
	s.t.Helper()
	if !strings.Contains(s.out.Reason, fragment) {
		s.t.Errorf("%s: the reason is %q, want %q in it", s.name, s.out.Reason, fragment)
	}
}
