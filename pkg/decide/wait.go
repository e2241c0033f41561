package decide

import (
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/address"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/logs"
)

// patience is how long a published address outlives its cause. DNS follows the
// status, so a stale address is better than a wrong or a missing one.
const patience = 5 * time.Minute

// followPlan starts the wait when the plan becomes a fallback, and ends it when
// the plan no longer is one, is in place, or has been waited for.
func followPlan(m *Memory, f *Facts, now time.Duration) {
	current := f.Plan
	moved := m.group != "" && m.group != current.Key
	m.group = current.Key
	m.pinned = m.pinned || (moved && m.waitUntil != 0)

	switch {
	case current.Status != "" && (m.status == current.Status || (m.waitUntil != 0 && now >= m.waitUntil)):
	case m.pinned:
		return
	case moved:
		// An edit has asked for this plan, whatever it gives.
		m.basis = current
	case fallsBack(m, f):
		if m.waitUntil == 0 {
			m.waitUntil = now + patience
		}
		return
	}
	m.waitUntil = 0
	m.pinned = false
	if current.Status != "" {
		m.basis = current
	}
}

func fallsBack(m *Memory, f *Facts) bool {
	if m.basis != nil {
		return f.Plan.FallsBackFrom(m.basis)
	}
	// This replica did not see the cause. It waits only where haste would do most harm.
	return m.status != "" && f.Plan.Status != "" && !f.Plan.Public && address.Public(m.status) && !f.Plan.AskedInPlaceOf(m.status) && waits(m, f)
}

// waits reports whether the status is one that the wait protects.
func waits(m *Memory, f *Facts) bool {
	return m.status != "" && (m.status == m.ours || Traefiks(f))
}

// Traefiks reports whether this install or Traefik's own publisher wrote the
// status. With no writer named, it may be either.
func Traefiks(f *Facts) bool {
	return f.Ingress.Writer == f.Install.Self.Manager || f.Ingress.Writer == "" || byBuiltin(f)
}

func wait(m *Memory, f *Facts) *Outcome {
	reason := "the source of " + kube.HostList(m.status) + " has gone; that address stays for five minutes in case it comes back, and then becomes " + f.Plan.Reason
	return &Outcome{State: Pending, Reason: reason, Level: logs.Warn, Again: m.waitUntil}
}
