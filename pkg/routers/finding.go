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
	// Exposed names the entry points where clients arrive.
	Exposed []string
	// Secure has those to which the Service sends its port 443.
	Secure map[string]bool
	// Move means that its next write would take DNS from another controller.
	Move bool
	// Edited means that this replica has seen another version, whose routers Traefik may still have.
	Edited bool
	// WasNGINX means that an earlier version was for the ingress-nginx provider, which may load it yet.
	WasNGINX bool

	// sum and generation are those of the Ingress.
	sum        uint32
	generation int64
	// edit is shared by those that differ only in their entry points, or in being a move.
	edit *bool
}

// Follow returns the Subject of an Ingress, which is the last one if nothing that
// Traefik reads has changed.
func Follow(last *Subject, key string, ingress *kube.Ingress, verdict *served.Verdict, made *plan.Plan, move bool) *Subject {
	exposed, secure := made.Exposed, made.Secure
	same := last != nil && last.generation == ingress.Generation && last.sum == ingress.Sum && last.Verdict.NGINX == verdict.NGINX && last.Verdict.Both == verdict.Both
	if same && last.Move == move && (last.Verdict == verdict || reflect.DeepEqual(last.Verdict, verdict)) && reflect.DeepEqual(last.Exposed, exposed) && reflect.DeepEqual(last.Secure, secure) {
		return last
	}
	next := &Subject{Key: key, Verdict: verdict, Exposed: exposed, Secure: secure, Move: move, Edited: last != nil, sum: ingress.Sum, generation: ingress.Generation, edit: new(bool)}
	if same {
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
