package plan

import (
	"sort"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/static"
)

// Group is the Ingresses that share a plan, because they have the same entry points.
type Group struct {
	// Plan is replaced only by one that differs.
	Plan  *Plan
	Users int

	key         string
	entryPoints []static.EntryPoint
}

// Groups holds the groups that are in use. It has no lock.
type Groups struct {
	// Usual is that of an Ingress that chooses nothing. It exists even with no user.
	Usual *Group
	// Changed means that Replan is due, whether or not the View has changed.
	Changed bool

	options *Options
	view    *kube.View
	byKey   map[string]*Group
}

// NewGroups returns Groups that plan from a View.
func NewGroups(options *Options, view *kube.View) *Groups {
	g := &Groups{options: options, view: view, byKey: map[string]*Group{}}
	g.Usual = g.For(options.Rules.DefaultEntryPoints())
	return g
}

// For returns the group of some entry points, and makes it if need be.
func (g *Groups) For(entryPoints []static.EntryPoint) *Group {
	key := ""
	for _, entryPoint := range entryPoints {
		key += entryPoint.Name + " "
		if entryPoint.Auxiliary {
			key += "? "
		}
	}
	group := g.byKey[key]
	if group == nil {
		group = &Group{key: key, entryPoints: entryPoints}
		group.Plan = makePlan(g.options, g.view, group)
		g.byKey[key] = group
		g.Changed = true
	}
	return group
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
	differs := false
	for key, group := range g.byKey {
		if group.Users == 0 && group != g.Usual {
			delete(g.byKey, key)
			continue
		}
		made := makePlan(g.options, g.view, group)
		// What a plan lacks can change while all that it says stays the same.
		if made.Loading || made.signature() != group.Plan.signature() {
			differs = differs || made.signature() != group.Plan.signature()
			group.Plan = made
		}
	}
	return differs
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
