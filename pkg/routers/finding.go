package routers

import (
	"reflect"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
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
	// Edited means that this replica has seen another version, whose routers Traefik may still have.
	Edited bool
	// wasNGINX means that an earlier version was for the ingress-nginx provider, which may load it yet.
	wasNGINX bool

	// sum and generation are those of the Ingress.
	sum        uint32
	generation int64
	// edit is shared by those that differ only in their entry points.
	edit *bool
}

// Follow returns the Subject of an Ingress, which is the last one if nothing that
// Traefik reads has changed. With no last one, edited tells whether it is an edit.
func Follow(last *Subject, key string, ingress *kube.Ingress, verdict *served.Verdict, exposed []string, edited bool) *Subject {
	same := last != nil && last.generation == ingress.Generation && last.sum == ingress.Sum
	if same && (last.Verdict == verdict || reflect.DeepEqual(last.Verdict, verdict)) && reflect.DeepEqual(last.Exposed, exposed) {
		return last
	}
	next := &Subject{Key: key, Verdict: verdict, Exposed: exposed, Edited: edited || last != nil, sum: ingress.Sum, generation: ingress.Generation, edit: new(bool)}
	next.wasNGINX = last != nil && (last.wasNGINX || last.Verdict.NGINX)
	if same {
		next.Edited = last.Edited
		next.edit = last.edit
	}
	return next
}

// Finding is the verdict on a Subject. Routed with a Cause is a doubt.
type Finding struct {
	Routed bool
	Cause  *Cause
}

// Unquestioned is the Finding of an Ingress that is routed beyond doubt, or is not checked.
var Unquestioned = &Finding{Routed: true}

// Cause is why an Ingress is unrouted or doubtful. Ingresses that one fix mends have equal ones.
type Cause struct {
	Code  string
	Facts []string
}
