package decide

import (
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/logs"
)

// left records that an edit has taken an Ingress away from Traefik.
//
//bundle:apart
func left(m *Memory, f *Facts, now time.Duration) {
	m.withdrawAt = now + patience
	// The status may be from before a restart, or from a plan that is gone.
	if f.Ingress.Writer == f.Install.Self.Manager {
		m.ours = f.Ingress.Status
	}
}

// unpublished has the rules for an Ingress whose status is not the plugin's to publish.
//
//bundle:apart
func unpublished(m *Memory, f *Facts, now time.Duration) *Outcome {
	m.want = ""
	m.faultyAt = 0
	m.blamed = false
	// A wait can end while it is skipped, but none starts.
	if m.wait.until != 0 && !sourceGone(m, f) {
		m.wait.until = 0
	}
	if f.Verdict.Unknown && !f.Unwatched {
		return &Outcome{State: Waiting, Reason: f.Verdict.Reason}
	}
	if !mayWithdraw(m, f) {
		m.withdrawAt = 0
		out := skipped(m, f, f.Verdict.Reason)
		out.Forget = f.Unwatched
		return out
	}
	reason := f.Verdict.Reason + "; its address is withdrawn after five minutes, unless another controller writes one"
	out := skipped(m, f, reason)
	if now < m.withdrawAt {
		out.Again = m.withdrawAt
		return out
	}
	// One that is misconfigured stays so while its address goes, and keeps its reason unless that write is refused.
	going := write(m, f, reason, now)
	going.Misconfigured = out.Misconfigured
	if out.Misconfigured && !going.Problem {
		going.State = Pending
		going.Reason = reason
		going.Problem = true
	}
	return going
}

// skipped takes an unknown class for a slip unless another controller has written a status.
func skipped(m *Memory, f *Facts, reason string) *Outcome {
	if f.Verdict.Misconfigured && (!f.Verdict.Unclaimed || f.Ingress.Status == "" || installs(m, f)) {
		return misconfigured(Skipped, reason)
	}
	return &Outcome{State: Skipped, Reason: reason, Level: logs.Info}
}

// mayWithdraw reports whether an edit has taken an Ingress away from Traefik
// while it holds this install's addresses. Nothing else leads to a withdrawal.
func mayWithdraw(m *Memory, f *Facts) bool {
	rules := f.Install.Rules
	switch {
	case m.withdrawAt == 0 || f.Verdict.Served || f.Ingress.Ignored || f.Ingress.Routing.Mistake != "" || rules.DryRun:
		return false
	case len(rules.Traefik.EntryPoints) == 0:
		// Options that stand in for Traefik's configuration may cover less than it serves.
		return false
	case f.Unwatched && rules.Selector() == "":
		// Without a selector to leave, an Ingress that is gone was deleted.
		return false
	}
	return f.Ingress.Status != "" && f.Ingress.Status == m.ours
}

// Withdrawn records that its address has gone, or need not.
func Withdrawn(m *Memory) {
	m.withdrawAt = 0
}
