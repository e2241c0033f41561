package decide

import "github.com/traefikstatuspublisher/traefik-status-publisher/pkg/logs"

// unpublished has the rules for an Ingress whose status is not the plugin's to publish.
func (f *Facts) unpublished() *Outcome {
	m, reason := f.Past, f.Verdict.Reason
	// A wait can end while it is skipped, but none starts.
	if m.until != 0 && !f.sourceGone() {
		m.until = 0
	}
	if f.Verdict.Unknown && !f.Unwatched {
		return &Outcome{State: Waiting, Reason: reason}
	}
	if !f.mayWithdraw() {
		m.withdrawAt = 0
	} else {
		reason += "; its address is withdrawn after five minutes, unless another controller writes one"
	}
	out := &Outcome{State: Skipped, Reason: reason, Level: logs.Info}
	// An unknown class is taken for a slip unless another controller has written a status.
	if f.Verdict.Misconfigured && (!f.Verdict.Unclaimed || f.Ingress.Status == "" || f.installs()) {
		out = misconfigured(Skipped, reason)
	}
	if m.withdrawAt == 0 || f.Now < m.withdrawAt {
		out.Again = m.withdrawAt
		out.Forget = f.Unwatched && m.withdrawAt == 0
		return out
	}
	// One that is misconfigured stays so while its address goes, and keeps its reason unless that write is refused.
	going := f.write(reason)
	if going.Misconfigured = out.Misconfigured; out.Misconfigured && !going.Problem {
		going.State = Pending
		going.Reason = reason
		going.Problem = true
	}
	return going
}

// mayWithdraw reports whether an edit has taken an Ingress away from Traefik
// while it holds this install's addresses. Nothing else leads to a withdrawal.
func (f *Facts) mayWithdraw() bool {
	rules := f.Install.Rules
	edited := f.Past.withdrawAt != 0 && !f.Verdict.Served && !f.Ingress.Ignored && f.Ingress.Routing.Mistake == ""
	// Options that stand in for Traefik's configuration may cover less than it serves.
	// Without a selector to leave, an Ingress that is gone was deleted.
	return edited && !rules.DryRun && len(rules.Traefik.EntryPoints) > 0 && (!f.Unwatched || rules.Selector() != "") && f.Ingress.Status != "" && f.Ingress.Status == f.Past.ours
}

// Withdrawn records that its address has gone, or need not.
func Withdrawn(m *Memory) {
	m.withdrawAt = 0
}
