package plan

import (
	"fmt"
	"reflect"
	"sort"
	"strings"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/discover"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/served"
)

// NoService stands for each name in an annotation that is no Service of Traefik's, so that users' text makes no group.
const NoService = "?"

// Groups holds the groups and their plans. It has no lock.
//
//bundle:single
type Groups struct {
	// Usual is that of an Ingress that chooses nothing. It exists even with no user.
	Usual *Group
	// All are those that the last Replan has planned for, sorted by their entry points.
	All []*Group
	// Polled means that some plan depends on the statuses that Ingresses carry.
	Polled bool

	options *Options
	view    *kube.View
	byKey   map[string]*Group
	// services has the names of those that lead to Traefik.
	services map[string]bool
	// votes is the last count, and listing means that not all Ingresses were known at it.
	votes   map[Vote]int
	listing bool
	// former has the origins of earlier plans, by their addresses, so that a Service
	// whose address changes still counts as the one that is carried.
	former map[string]map[origin]bool
}

// NewGroups returns Groups that plan from a View.
func NewGroups(options *Options, view *kube.View) *Groups {
	g := &Groups{options: options, view: view, byKey: map[string]*Group{}}
	g.Usual = g.For(&kube.Ingress{}, &served.Verdict{EntryPoints: options.Rules.DefaultEntryPoints()})
	return g
}

// For returns the group of an Ingress that is to be published, and makes and plans it if need be.
func (g *Groups) For(ingress *kube.Ingress, verdict *served.Verdict) *Group {
	group := &Group{entryPoints: verdict.EntryPoints, named: ingress.Routing.EntryPoints != "" && !verdict.NGINX, service: ingress.Routing.Service}
	if group.service != "" && !g.services[group.service] {
		group.service = NoService
	}
	if class := strings.ToLower(ingress.Class()); g.options.Classes[class] != nil {
		group.class = class
	}
	for _, entryPoint := range group.entryPoints {
		group.key += fmt.Sprintln(entryPoint.Name, entryPoint.Auxiliary)
	}
	group.key += fmt.Sprintf("%t %q %q", group.named, group.class, group.service)
	if g.byKey[group.key] == nil {
		g.byKey[group.key] = group
		group.ballot = g.ballotOf(group)
		group.Plan = makePlan(g, group)
		g.Polled = g.Polled || group.Plan.polled
	}
	return g.byKey[group.key]
}

// FindServices reports whether those that an annotation can name have changed, and so the groups of Ingresses.
func (g *Groups) FindServices() bool {
	before := g.services
	g.services = map[string]bool{}
	for name, service := range g.view.In(kube.Services, g.view.Self.Namespace).Services {
		if discover.LeadsHere(g.view, service) {
			g.services[name] = true
		}
	}
	return !reflect.DeepEqual(before, g.services)
}

// Misses reports whether the plans must be made again before an Ingress with that
// vote is decided on, since it is the first to carry its status.
func (g *Groups) Misses(vote Vote) bool {
	return g.Polled && vote.Status != "" && !g.listing && g.votes[vote] == 0
}

// Replan plans for the groups that the votes name, drops the others, and reports
// whether any plan differs. With listing, not all Ingresses are known yet.
func (g *Groups) Replan(votes map[Vote]int, listing bool) bool {
	former := g.former
	g.votes = votes
	g.listing = listing
	g.former = map[string]map[origin]bool{}
	g.byKey = map[string]*Group{g.Usual.key: g.Usual}
	used := map[*Group]bool{}
	for vote := range votes {
		used[vote.Group] = true
		hosts := kube.HostList(vote.Status)
		g.former[hosts] = former[hosts]
		for _, group := range []*Group{vote.Group, vote.Home, vote.Source} {
			if group != nil {
				g.byKey[group.key] = group
			}
		}
	}
	var all []*Group
	for _, group := range g.byKey {
		all = append(all, group)
		group.Used = used[group]
		group.ballot = g.ballotOf(group)
		g.remember(group.Plan)
	}
	sort.Slice(all, func(i, j int) bool { return all[i].key < all[j].key })
	g.All = all

	differs := false
	g.Polled = false
	for _, group := range all {
		if made := makePlan(g, group); !reflect.DeepEqual(made, group.Plan) {
			group.Plan = made
			differs = true
		}
		g.Polled = g.Polled || group.Plan.polled
	}
	return differs
}

func (g *Groups) remember(p *Plan) {
	if len(p.origins) != 1 {
		return
	}
	hosts := kube.HostList(p.Status)
	if len(g.former[hosts]) == 0 {
		g.former[hosts] = map[origin]bool{}
	}
	g.former[hosts][p.origins[0]] = true
}

func (g *Groups) ballotOf(group *Group) []*discover.Candidate {
	chosen := group.class != "" || group.service != ""
	for _, entryPoint := range group.entryPoints {
		chosen = chosen || g.options.EntryPoints[strings.ToLower(entryPoint.Name)] != nil
	}
	if chosen {
		return nil
	}
	return discover.Candidates(g.view, discover.Public(g.view, group.entryPoints), nil)
}

// carried counts, by their status, the Ingresses that bear on a group's choice.
func (g *Groups) carried(group *Group) map[string]int {
	counts := map[string]int{}
	for vote, count := range g.votes {
		if vote.Status != "" && group.alike(vote.Group) && (vote.Home == nil || group.alike(vote.Home)) {
			counts[vote.Status] += count
		}
	}
	return counts
}

// Shown returns the groups that a user is told of: the usual one, and those in use.
func (g *Groups) Shown() []*Group {
	var shown []*Group
	for _, group := range g.All {
		if group.Used || group == g.Usual {
			shown = append(shown, group)
		}
	}
	return shown
}
