package plan

import (
	"fmt"
	"sort"
	"strings"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/discover"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/served"
)

// Groups holds the groups that are in use. It has no lock.
type Groups struct {
	// Usual is that of an Ingress that chooses nothing. It exists even with no user.
	Usual *Group
	// Changed means that Replan is due, whether or not the View has changed.
	Changed bool
	// Listing means that not all Ingresses are known yet, nor so what they carry.
	Listing bool

	options *Options
	view    *kube.View
	byKey   map[string]*Group
}

// NewGroups returns Groups that plan from a View.
func NewGroups(options *Options, view *kube.View) *Groups {
	g := &Groups{Listing: true, options: options, view: view, byKey: map[string]*Group{}}
	g.Usual = g.For(&kube.Ingress{}, &served.Verdict{EntryPoints: options.Rules.DefaultEntryPoints()})
	return g
}

// For returns the group of an Ingress that is to be published, and makes it if need be.
func (g *Groups) For(ingress *kube.Ingress, verdict *served.Verdict) *Group {
	group := &Group{
		entryPoints: verdict.EntryPoints, named: ingress.Routing.EntryPoints != "" && !verdict.NGINX, service: ingress.Routing.Service,
		carried: map[string]int{}, former: map[string]string{},
	}
	if class := strings.ToLower(ingress.Class()); g.options.Classes[class] != nil {
		group.class = class
	}
	for _, entryPoint := range group.entryPoints {
		group.key += entryPoint.Name + " "
		if entryPoint.Auxiliary {
			group.key += "? "
		}
	}
	group.key += fmt.Sprintf("%t %q %q", group.named, group.class, group.service)
	if g.byKey[group.key] == nil {
		group.ballot = g.ballotOf(group)
		group.Plan = makePlan(g, group)
		g.byKey[group.key] = group
		g.Changed = true
	}
	return g.byKey[group.key]
}

// Carry records that an Ingress of a group carries one status in place of
// another, where "" is none. It reports whether the plan may depend on that.
func (g *Groups) Carry(group *Group, from, to string) bool {
	polled := group.Plan.polled
	if from != "" {
		group.carried[from]--
		if group.carried[from] == 0 {
			delete(group.carried, from)
			g.Changed = g.Changed || polled
		}
	}
	if to != "" {
		group.carried[to]++
		g.Changed = g.Changed || (polled && group.carried[to] == 1)
	}
	return polled
}

// Move takes an Ingress from one group to another. Either may be nil.
func (g *Groups) Move(from, to *Group) {
	if from != nil {
		from.Users--
		g.Changed = g.Changed || from.Users == 0
	}
	if to != nil {
		to.Users++
		g.Changed = g.Changed || to.Users == 1
	}
}

// Replan drops the groups that have no user, plans for the others again, and
// reports whether any plan differs.
func (g *Groups) Replan() bool {
	g.Changed = false
	for key, group := range g.byKey {
		if group != g.Usual && group.Users == 0 {
			delete(g.byKey, key)
		}
		group.remember()
		group.ballot = g.ballotOf(group)
	}
	differs := false
	for _, group := range g.byKey {
		if made := makePlan(g, group); made.signature != group.Plan.signature {
			group.Plan = made
			differs = true
		}
	}
	return differs
}

func (g *Groups) ballotOf(group *Group) string {
	chosen := group.class != "" || group.service != ""
	for _, entryPoint := range group.entryPoints {
		chosen = chosen || g.options.EntryPoints[strings.ToLower(entryPoint.Name)] != nil
	}
	if chosen {
		return ""
	}
	return discover.Ballot(g.view, discover.Public(g.view, group.entryPoints))
}

// Alike reports whether what an Ingress has carried in one group counts in another.
func (g *Groups) Alike(from, to *Group) bool {
	from.ballot = g.ballotOf(from) // it may have been dropped long ago
	return from.shares(to)
}

// List returns the groups, sorted by their entry points.
func (g *Groups) List() []*Group {
	var keys []string
	for key := range g.byKey {
		keys = append(keys, key)
	}
	sort.Strings(keys)
	var groups []*Group
	for _, key := range keys {
		groups = append(groups, g.byKey[key])
	}
	return groups
}
