package routers

import (
	"reflect"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/plan"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/served"
)

// Mode is the value of the routeCheck option.
type Mode string

// The modes. The zero Mode is off.
const (
	Report  Mode = "report"
	Require Mode = "require"
)

// Subject is an Ingress that is to be published, for as long as it is the same to Traefik.
type Subject struct {
	Key string
	// Ingress is lent for one check. Kept for longer, it would outlast the next write of its status.
	Ingress *kube.Ingress
	Verdict *served.Verdict
	// Plan has the entry points where clients arrive.
	Plan *plan.Plan
	// Sum and Generation are those of the Ingress.
	Sum        uint32
	Generation int64
	// Move means that its next write would take DNS from another controller.
	Move bool
	// Edited means that this replica has seen another version, whose routers Traefik may still have.
	Edited bool
	// WasNGINX means that an earlier version was for the ingress-nginx provider, which may load it yet.
	WasNGINX bool

	// edit is shared by those that differ only in their entry points, or in being a move.
	edit *bool
}

// Follow returns the next Subject of an Ingress, or the last one if nothing that Traefik reads has changed.
func Follow(last, next *Subject) *Subject {
	next.edit = new(bool)
	if last == nil {
		return next
	}
	next.Edited = true
	if last.Generation == next.Generation && last.Sum == next.Sum && last.Verdict.NGINX == next.Verdict.NGINX && last.Verdict.Both == next.Verdict.Both {
		if last.Move == next.Move && reflect.DeepEqual(last.Verdict, next.Verdict) && reflect.DeepEqual(last.Plan.Exposed, next.Plan.Exposed) && reflect.DeepEqual(last.Plan.Secure, next.Plan.Secure) {
			return last
		}
		next.Edited = last.Edited
		next.edit = last.edit
	}
	return next
}

// Finding is what the check says of a Subject. Routed with a Cause is a doubt. With neither,
// a router that may take its requests is not understood.
type Finding struct {
	Routed bool
	Cause  *Cause
	// Risk means that the doubt holds a move.
	Risk bool
}

// Unquestioned is the Finding of an Ingress that is routed beyond doubt, or is not checked.
var Unquestioned = &Finding{Routed: true}

// Cause is why an Ingress is unrouted or doubtful. Ingresses that one fix mends have equal ones.
type Cause struct {
	Code  string
	Facts []string
}
