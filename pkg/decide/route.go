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

// followFinding blames an Ingress that has been unrouted or doubtful for too long.
// After an edit it stays blamed until the next finding, and does not become so.
//
//bundle:apart
func followFinding(m *Memory, f *Facts, now time.Duration) {
	switch {
	case f.Finding == nil || f.Finding.Cause == nil:
		m.faultyAt = 0
		m.blamed = false
	case f.Current:
		if m.faultyAt == 0 || (m.doubted && !f.Finding.Routed) {
			m.faultyAt = now
		}
		m.doubted = f.Finding.Routed
		m.blamed = now >= m.faultyAt+routeGrace
	}
}

// NewFinding records that an Ingress is routed, since another finding may come before its next decision.
func NewFinding(m *Memory, finding *routers.Finding) {
	m.doubted = m.doubted || finding.Routed
}

// flags reports whether the status is to have the error. Each replica asks its own Traefik, so only
// the first decides. With no finding the error stays as it is, and it leaves with the plugin.
//
//bundle:apart
func flags(m *Memory, f *Facts) bool {
	standing := f.Install.Peers.Standing
	switch {
	case standing.Unplugged:
		return false
	case standing.Rank > 0:
	case f.Install.Check == "" || unknown(f) || (f.Current && f.Finding.Routed):
		return false
	case m.blamed && f.Current:
		return true
	}
	return kube.Flagged(f.Ingress.Status)
}

// clears reports whether the error must go whatever else holds a write back. Once the last pod with the plugin has gone, nothing would take it out.
func clears(m *Memory, f *Facts) bool {
	return f.Install.Peers.Standing.Unplugged && kube.Flagged(f.Ingress.Status) && installs(m, f) && !f.Install.Rules.DryRun
}

// onlyError reports whether a write would set or clear the error, and keep the addresses.
func onlyError(m *Memory, f *Facts) bool {
	return kube.Flagged(f.Ingress.Status) != kube.Flagged(m.want) && kube.HostList(f.Ingress.Status) == kube.HostList(m.want)
}

// HasError reports whether an outcome leaves the error in the status.
func HasError(out *Outcome) bool {
	return kube.Flagged(out.Want)
}

// heldBack reports whether an Ingress needs a route before its status is written.
// An address of this install is never left stale for want of one.
func heldBack(m *Memory, f *Facts) bool {
	if f.Install.Check == "" || (f.Current && f.Finding.Routed) {
		return false
	}
	strict := f.Move || f.Install.Check == routers.Require
	if f.Ingress.Status == "" {
		return strict
	}
	return !installs(m, f) && (strict || !unknown(f))
}

// unknown reports whether the route check has no way to tell.
func unknown(f *Facts) bool {
	return f.Install.Unchecked != "" || (f.Current && !f.Finding.Routed && f.Finding.Cause == nil)
}

//bundle:apart
func held(m *Memory, f *Facts) *Outcome {
	why := f.Install.Unchecked
	switch {
	case m.faultyAt != 0 && (f.Current || m.blamed):
		why = f.Finding.Cause.Text()
	case why != "":
	case unknown(f):
		why = "the route check does not understand Traefik's routers for it"
	default:
		why = "Traefik has not shown its routers for it yet"
	}
	return &Outcome{State: Waiting, Reason: why + ". It gets Traefik's address only once it is routed", Held: !unknown(f)}
}

// noteFault makes an Ingress that is blamed a problem, whatever its state.
//
//bundle:apart
func noteFault(m *Memory, f *Facts, out *Outcome) {
	switch {
	case !m.blamed:
		if f.Current {
			out.Again = queue.Sooner(out.Again, m.faultyAt+routeGrace)
		}
	case out.Move == Later:
		// One that is not in the wave yet may be mended at leisure.
		out.Reason += ". Also, " + f.Finding.Cause.Text()
	default:
		Blame(out, f.Finding.Cause)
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
