package decide

import (
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/logs"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/peers"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/plan"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/queue"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/routers"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/served"
)

// Install is the facts that all Ingresses share.
//
//bundle:single
type Install struct {
	Self  kube.Identity
	Rules *served.Rules
	Peers *peers.Peers
	// Check is the mode of the route check, and Unchecked says why it cannot work, if so.
	Check     routers.Mode
	Unchecked string
	// Entangled means that it is not known which moves must wait for others.
	Entangled bool
	// Ingresses is how many are known.
	Ingresses int
	// PausedUntil is the end of a pause that the API server has asked for.
	PausedUntil time.Duration
}

// Facts is what is true of an Ingress now. They are derived for one use.
//
//bundle:serial
type Facts struct {
	Install *Install
	Now     time.Duration
	// Past and Last, its outcome so far, are all that is kept of earlier decisions.
	Past    *Memory
	Last    *Outcome
	Ingress *kube.Ingress
	Verdict *served.Verdict
	// Group and its Plan are nil unless the verdict is to publish.
	Group *plan.Group
	Plan  *plan.Plan
	// Finding is the route check's last, if any. With Current it is on the Ingress as it is now.
	Finding *routers.Finding
	Current bool
	// Unwatched means that it was deleted, or has left the label selector.
	// Ingress is then the last version seen, which must not be written.
	Unwatched bool
	// Move means that its write would take DNS from another controller. With Later it is outside moveSelector.
	Move, Later bool
	// WaitsFor is a held Ingress whose hosts lead to its own.
	WaitsFor string
	// Retry is nil unless the last write failed.
	Retry *queue.Retry

	// Decide derives the rest. want is the status that it is to have.
	want string
	// fault is the cause of a finding that counts, and blamed means that this has lasted.
	fault  *routers.Cause
	blamed bool
	// clears means that its error must go, whatever else holds a write back.
	clears bool
}

// State is where an Ingress stands.
type State string

// The states.
const (
	Published State = "published"
	Pending   State = "pending"
	Waiting   State = "waiting"
	Contested State = "contested"
	Failed    State = "failed"
	Skipped   State = "skipped"
)

// Outcome is where an Ingress stands, and what comes next. The log, the metrics
// and the page all show it. It is never changed once returned.
type Outcome struct {
	State  State
	Reason string
	// Want is the status planned for it.
	Want string
	// Cause is the route check's, if Reason starts with one.
	Cause *routers.Cause
	// Move is empty unless it is a part of one. HeldBy is the code of what holds that.
	Move   Move
	HeldBy string
	// Level is that of its log line: Debug unless it is news.
	Level logs.Level
	// Problem means that the page lists it among the problems, and Also that it would even without its Cause.
	Problem, Also bool
	// Misconfigured means that it seems meant for Traefik, and its owner must mend something.
	Misconfigured bool
	// Held means that it waits for its route, or for a finding on that, and is not in trouble for that alone.
	Held bool
	// Clear means that its write is only to take the error out.
	Clear bool
	// Forget means that nothing is left to do for an unwatched Ingress.
	Forget bool

	// Due is since when a write has been needed, if only time keeps it back.
	// Write means now. Otherwise the next decision is at Again, if that is set.
	Write      bool
	Due, Again time.Duration
}
