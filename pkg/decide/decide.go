// Package decide holds the rules for one Ingress. It is pure: each function
// changes only the Memory that it is given.
//
// Decide, in this file, is the list of rules in their order. NewVersion and
// Finished (memory.go) record what the rules will need to know.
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
	// Check is the mode of the route check that is in force, and Unchecked says why it cannot work, if so.
	Check     routers.Mode
	Unchecked string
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
	// Route is the route check's last verdict, if any. With Judged it is on the Ingress as it is now.
	Route  *routers.Finding
	Judged bool
	// Unwatched means that it was deleted, or has left the label selector.
	// Ingress is then the last version seen, which must not be written.
	Unwatched bool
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
	// Notice is a line about the whole install, to be logged once.
	Notice string
	// Level is that of its log line: Debug unless it is news.
	Level logs.Level
	// Problem means that the page lists it among the problems.
	Problem bool
	// Misconfigured means that it seems meant for Traefik, and its owner must mend something.
	Misconfigured bool
	// Held means that it waits for its route, or for a verdict on that, and is not in trouble for that alone.
	Held bool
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
	m.status = f.Ingress.Status
	if spent(m, f) {
		m.status = m.sent.status
	}
	if f.Plan == nil {
		return record(m, unpublished(m, f, now))
	}
	follow(m, f, now)
	followSource(m, f, now)
	out := settled(m, f, now)
	if out == nil {
		out = unsettled(m, f, now)
	}
	if m.route.since|m.route.yielded != 0 {
		noteRoute(m, f, out, now)
	}
	return record(m, out)
}

// settled has the rules under which there is nothing to write.
func settled(m *Memory, f *Facts, now time.Duration) *Outcome {
	switch {
	case f.Ingress.Routing.Mistake != "":
		return misconfigured(Waiting, f.Ingress.Routing.Mistake)
	case m.want == "":
		return noAddress(f.Plan)
	case m.status == m.want:
		return published(m, f, now)
	case spent(m, f):
		return &Outcome{State: Pending, Reason: f.Plan.Reason}
	}
	return nil
}

// unsettled has the rules that keep a wrong status in place, and then the write.
func unsettled(m *Memory, f *Facts, now time.Duration) *Outcome {
	switch {
	case m.status != "" && strangersAddress(m, f):
		return classless(f)
	case heldBack(m, f):
		return held(m, f)
	case f.Install.Rules.DryRun:
		return dryRun(m, f)
	case now < m.wait.until && protected(m, f):
		return waiting(m, f)
	case m.contest.at != 0 && now < contestEnds(m, f):
		return contested(m, f)
	case m.rival.at != 0 && now < rivalryEnds(m, f):
		return rivalled(m, f)
	case f.Plan.Stale && m.status != m.sent.status && siblingsStatus(m, f):
		return &Outcome{State: Pending, Reason: "a watch of this replica is down, so the address that another replica wrote stays"}
	}
	return write(m, f, f.Plan.Reason, now)
}

// DryRunPrefix starts the reason of a write that a dry run leaves out.
const DryRunPrefix = "dry run: "

//bundle:apart
func dryRun(m *Memory, f *Facts) *Outcome {
	change := "would replace " + kube.HostList(m.status) + " with "
	if kube.HostList(m.status) == kube.HostList(m.want) {
		change = "would change only the ports of "
	}
	return &Outcome{State: Pending, Level: logs.Info, Reason: DryRunPrefix + change + f.Plan.Reason}
}

// write has the rules that every write must pass, a withdrawal too.
func write(m *Memory, f *Facts, reason string, now time.Duration) *Outcome {
	standing := f.Install.Peers.Standing
	switch {
	case standing.Leaving:
		return &Outcome{State: Pending, Reason: "this pod is terminating, and leaves the write to the other replicas"}
	case builtinPeer(f):
		return switching()
	case standing.Unready && m.status != "":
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
func noAddress(p *plan.Plan) *Outcome {
	if p.Loading {
		return &Outcome{State: Waiting, Reason: p.Reason}
	}
	if p.Misconfigured {
		return misconfigured(Waiting, p.Reason)
	}
	return &Outcome{State: Waiting, Reason: p.Reason, Level: logs.Info}
}

func misconfigured(state State, reason string) *Outcome {
	return &Outcome{State: state, Reason: reason, Level: logs.Warn, Problem: true, Misconfigured: true}
}

// published is news unless the status was right from the start. The retry of a
// contested Ingress is news only once it has held for a while.
func published(m *Memory, f *Facts, now time.Duration) *Outcome {
	m.ours = m.status
	m.rival.at = 0
	out := &Outcome{State: Published, Reason: f.Plan.Reason}
	if m.told.state == Contested && now < m.rightAt+quiet {
		out.Again = m.rightAt + quiet
	} else if m.rightAt != 0 || m.told.state != "" {
		out.Level = logs.Info
	}
	return out
}

// record completes an outcome, and keeps the same one from being news twice.
func record(m *Memory, out *Outcome) *Outcome {
	out.Want = m.want
	m.due = out.Due
	m.route.held = out.Held
	if out.State == m.told.state && out.Reason == m.told.reason {
		out.Level = logs.Debug
	} else if out.Level != logs.Debug {
		m.told = told{state: out.State, reason: out.Reason}
	}
	return out
}
