// Package decide holds the rules for one Ingress. It is pure: each function
// changes only the Memory that it is given.
//
// Decide, in this file, is the list of rules in their order. NewVersion
// (memory.go) records what the rules will need to know.
package decide

import (
	"strconv"
	"strings"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/logs"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/peers"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/plan"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/queue"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/routers"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/served"
)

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

// Facts is what is true of an Ingress now.
type Facts struct {
	Install *Install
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
	// Move means that its write would take DNS from another controller. With Later it is outside
	// moveSelector.
	Move, Later bool
	// WaitsFor is a held Ingress whose hosts lead to its own.
	WaitsFor string
	// Sending is the status of a write that is on its way.
	Sending string
	// Retry is nil unless the last write failed.
	Retry *queue.Retry
}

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
	// Notice is a line about the whole install, to be logged once.
	Notice string
	// Level is that of its log line: Debug unless it is news.
	Level logs.Level
	// Problem means that the page lists it among the problems.
	Problem bool
	// Misconfigured means that it seems meant for Traefik, and its owner must mend something.
	Misconfigured bool
	// Also means that it is a problem even without its Cause.
	Also bool
	// Held means that it waits for its route, or for a finding on that, and is not in trouble for that alone.
	Held bool
	// Clear means that its write is only to take the error out.
	Clear bool
	// Forget means that nothing is left to do for an unwatched Ingress.
	Forget bool

	// Due is since when a write has been needed, if only time keeps it back.
	// Write means now. Otherwise the next decision is at Again, if that is set.
	Write bool
	Due   time.Duration
	Again time.Duration
}

// Decide returns the outcome of the first rule that applies.
func Decide(m *Memory, f *Facts, now time.Duration) *Outcome {
	if f.Plan == nil {
		return record(m, unpublished(m, f, now))
	}
	follow(m, f, now)
	followSource(m, f, now)
	out := nothingToWrite(m, f, now)
	if out == nil {
		out = writeUnlessHeld(m, f, now)
	}
	if m.faultyAt != 0 {
		noteFault(m, f, out)
	}
	if f.Move || m.moved || f.Verdict.NGINX {
		stage(m, f, out)
	}
	return record(m, out)
}

func nothingToWrite(m *Memory, f *Facts, now time.Duration) *Outcome {
	switch {
	case clears(m, f):
		out := write(m, f, "the error goes, since another replica runs without the plugin", now)
		out.Clear = true
		return out
	case f.Ingress.Routing.Mistake != "":
		return misconfigured(Waiting, f.Ingress.Routing.Mistake)
	case m.want == "":
		return noAddress(f)
	case f.Ingress.Status == m.want:
		return published(m, f, now)
	}
	return nil
}

// writeUnlessHeld has the rules that keep a wrong status in place, and then the write.
func writeUnlessHeld(m *Memory, f *Facts, now time.Duration) *Outcome {
	if f.Ingress.Status != "" && strangersAddress(m, f) {
		return classless(f)
	}
	if f.Move {
		if out := heldMove(m, f); out != nil {
			return out
		}
	}
	switch {
	case heldBack(m, f):
		return held(m, f)
	case f.Install.Rules.DryRun:
		return dryRun(m, f, now)
	case now < m.wait.until && protected(m, f):
		return waiting(m, f)
	case m.contestedAt != 0 && now < contestEnds(m, f):
		return contested(m, f)
	case m.rivalAt != 0 && now < rivalryEnds(m, f):
		return rivalled(m, f)
	case f.Plan.Stale && !m.wrote && byReplica(f):
		return &Outcome{State: Pending, Reason: "a watch of this replica is down, so the address that another replica wrote stays"}
	}
	return write(m, f, f.Plan.Reason, now)
}

const (
	// DryRunPrefix starts the reason of a write that a dry run leaves out.
	DryRunPrefix = "dry run: "
	// OnlyPorts follows it where the addresses would stay.
	OnlyPorts = "would change only the ports of "
)

//bundle:apart
func dryRun(m *Memory, f *Facts, now time.Duration) *Outcome {
	change := "would replace " + kube.HostList(f.Ingress.Status) + " with "
	switch {
	case kube.HostList(f.Ingress.Status) != kube.HostList(m.want):
		if now < m.wait.until && protected(m, f) {
			change = "after a wait of five minutes, " + change
		}
	case kube.Flagged(f.Ingress.Status) == kube.Flagged(m.want):
		change = OnlyPorts
	case kube.Flagged(m.want):
		change = "would get the error " + kube.NotRouted + " beside "
	default:
		change = "would lose its error, and keep "
	}
	return &Outcome{State: Pending, Level: logs.Info, Reason: DryRunPrefix + change + f.Plan.Reason}
}

// write has the rules that every write must pass, a withdrawal too.
func write(m *Memory, f *Facts, reason string, now time.Duration) *Outcome {
	standing := f.Install.Peers.Standing
	switch {
	case f.Plan != nil && clears(m, f):
	case standing.Leaving:
		return &Outcome{State: Pending, Reason: "this pod is terminating, and leaves the write to the other replicas"}
	case builtinPeer(f):
		return switching()
	case standing.Unready && f.Ingress.Status != "":
		return &Outcome{State: Pending, Reason: "this pod is not ready, so it leaves the address to the ready replicas"}
	}
	if m.due == 0 {
		m.due = now
	}
	out := &Outcome{State: Pending, Reason: reason, Due: m.due}
	at := queue.Later(f.Install.Peers.TurnAt(m.due, f.Install.Ingresses, now), f.Install.PausedUntil)
	if f.Retry != nil {
		return retry(out, f.Retry, at, now)
	}
	return writeAt(out, at, now)
}

//bundle:apart
func retry(out *Outcome, failed *queue.Retry, at, now time.Duration) *Outcome {
	if failed.Reason != "" {
		out.State = Failed
		out.Reason = failed.Reason
		// Any other cause is one problem for all, and is logged as that.
		if failed.Own {
			out.Level = logs.Error
			out.Problem = true
		}
	}
	if failed.Held {
		return out
	}
	return writeAt(out, queue.Later(at, failed.At), now)
}

func writeAt(out *Outcome, at, now time.Duration) *Outcome {
	out.Write = now >= at
	if !out.Write {
		out.Again = at
	}
	return out
}

//bundle:apart
func noAddress(f *Facts) *Outcome {
	p := f.Plan
	if p.Loading {
		return &Outcome{State: Waiting, Reason: p.Reason}
	}
	if p.Misconfigured {
		return misconfigured(Waiting, strings.Replace(p.Reason, strconv.Quote(plan.NoService), strconv.Quote(f.Ingress.Routing.Service), 1))
	}
	return &Outcome{State: Waiting, Reason: p.Reason, Level: logs.Info}
}

func misconfigured(state State, reason string) *Outcome {
	return &Outcome{State: state, Reason: reason, Level: logs.Warn, Problem: true, Misconfigured: true}
}

// published is news unless the status was right from the start.
func published(m *Memory, f *Facts, now time.Duration) *Outcome {
	m.ours = f.Ingress.Status
	m.away = false
	m.rivalAt = 0
	out := &Outcome{State: Published, Reason: f.Plan.Reason}
	if m.fought && m.calmAt == 0 {
		m.calmAt = now + calm
	}
	if m.fought = now < m.calmAt; m.fought {
		out.Again = m.calmAt
	} else if m.told != "" {
		out.Level = logs.Info
	}
	return out
}

// record completes an outcome, and keeps the same one from being news twice.
func record(m *Memory, out *Outcome) *Outcome {
	out.Want = m.want
	m.due = out.Due
	if out.Reason == m.told {
		out.Level = logs.Debug
	} else if out.Level != logs.Debug {
		m.told = out.Reason
	}
	return out
}
