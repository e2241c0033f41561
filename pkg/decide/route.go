package decide

import (
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/logs"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/queue"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/routers"
)

// routeGrace is how long an Ingress may be unrouted before that is its owner's
// fault: Traefik takes up to two seconds, and its backend may be applied after it.
const routeGrace = 8 * time.Second

// NewFinding starts the grace, unless the finding before was as bad.
func NewFinding(m *Memory, before, finding *routers.Finding, now time.Duration) {
	if before == nil || before.Cause == nil || (before.Routed && !finding.Routed) {
		m.faultyAt = now
	}
}

// followFinding blames an Ingress that has been unrouted or doubtful for too long. After an edit it stays blamed until the next
// finding, and does not become so. Each replica asks its own Traefik, so only the first decides on the error. With no finding that
// stays as it is. It leaves with the plugin, since nothing would take it out once the last pod with that has gone.
func (f *Facts) followFinding() {
	if f.Finding != nil && f.Finding.Cause != nil && (f.Current || f.Last.Cause != nil) {
		f.fault = f.Finding.Cause
		f.blamed = f.Now >= f.Past.faultyAt+routeGrace
	}
	flagged := kube.Flagged(f.Ingress.Status)
	switch standing := f.Install.Peers.Standing; {
	case standing.Unplugged:
		f.clears = flagged && f.installs() && !f.Install.Rules.DryRun
		return
	case standing.Rank > 0:
	case f.Install.Check == "" || f.unknown() || (f.Current && f.Finding.Routed):
		return
	case f.blamed && f.Current:
		flagged = true
	}
	if flagged {
		f.want = kube.Fingerprint(f.Ingress.Flag(f.Plan.Addresses))
	}
}

// needsRoute reports whether an Ingress lacks one that it must have before its status is written.
// An address of this install is never left stale for want of one.
func (f *Facts) needsRoute() bool {
	if f.Install.Check == "" || (f.Current && f.Finding.Routed) {
		return false
	}
	strict := f.Move || f.Install.Check == routers.Require
	if f.Ingress.Status == "" {
		return strict
	}
	return !f.installs() && (strict || !f.unknown())
}

// unknown reports whether the route check has no way to tell.
func (f *Facts) unknown() bool {
	return f.Install.Unchecked != "" || (f.Current && !f.Finding.Routed && f.Finding.Cause == nil)
}

func (f *Facts) held() *Outcome {
	why := f.Install.Unchecked
	switch {
	case f.fault != nil:
		why = f.fault.Text()
	case why != "":
	case f.unknown():
		why = "the route check does not understand Traefik's routers for it"
	default:
		why = "Traefik has not shown its routers for it yet"
	}
	return &Outcome{State: Waiting, Reason: why + ". It gets Traefik's address only once it is routed", Held: !f.unknown()}
}

// noteFault makes an Ingress that is blamed a problem, whatever its state.
func (f *Facts) noteFault(out *Outcome) {
	switch {
	case !f.blamed:
		out.Again = queue.Sooner(out.Again, f.Past.faultyAt+routeGrace)
	case out.Move == Later:
		// One that is not in the wave yet may be mended at leisure.
		out.Reason += ". Also, " + f.fault.Text()
	default:
		Blame(out, f.fault)
		// A write that is on its way is not news, since its result will be.
		if out.Level < logs.Warn && out.Due == 0 {
			out.Level = logs.Warn
		}
	}
}

// Blame makes an outcome a problem with that cause, which its reason then starts with.
func Blame(out *Outcome, cause *routers.Cause) {
	if !out.Held {
		out.Also = out.Problem
		out.Reason = cause.Text() + ". Its state is " + string(out.State) + ": " + out.Reason
	}
	out.Cause = cause
	out.Problem = true
	out.Misconfigured = true
}
