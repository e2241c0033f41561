package plan

import (
	"fmt"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/static"
)

// Group is the Ingresses that share a plan: they have the same entry points,
// and the same class and annotation where those choose anything.
type Group struct {
	// Plan is replaced only by one that differs.
	Plan  *Plan
	Users int

	key         string
	entryPoints []static.EntryPoint
	// named means that the Ingresses name their entry points.
	named   bool
	class   string
	service string

	// ballot is equal for groups that discovery must treat alike, since they have
	// the same candidates. It is empty where anything else chooses.
	ballot string
	// carried counts the Ingresses by the status that they carry.
	carried map[string]int
	// former has the Service and rule of earlier plans, by their status, so that a
	// Service whose address changes still counts as the one that is carried.
	former map[string]string
}

// carrying counts the Ingresses that carry addresses of a Service, which now
// gives that status by the rule in that place.
func (g *Group) carrying(status, uid string, place int) int {
	total := 0
	for carried, count := range g.carried {
		if g.former[carried] == fmt.Sprint(uid, place) || kube.Overlap(carried, status) {
			total += count
		}
	}
	return total
}

// shares reports whether what another group's Ingresses carry counts for this one too.
func (g *Group) shares(other *Group) bool {
	return g.key == other.key || (g.ballot != "" && g.ballot == other.ballot)
}

func (g *Group) mostCarried() string {
	most := ""
	for status, count := range g.carried {
		if count > g.carried[most] || (count == g.carried[most] && status < most) {
			most = status
		}
	}
	return most
}

// remember keeps the origin of the present plan for as long as any Ingress carries its status.
func (g *Group) remember() {
	if p := g.Plan; len(p.origins) == 1 {
		g.former[p.Status] = fmt.Sprint(p.origins[0], p.considered[p.origins[0]])
	}
	for status := range g.former {
		if g.carried[status] == 0 {
			delete(g.former, status)
		}
	}
}
