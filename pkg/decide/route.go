package decide

import (
	"strings"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/logs"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/queue"
)

// routeGrace is how long an Ingress may be unrouted before that is its owner's
// fault: Traefik takes up to two seconds, and its backend may be applied after it.
const routeGrace = 8 * time.Second

const firstAddress = "it gets Traefik's address only once it is routed, and "

// heldBack reports whether an Ingress needs a route before its status is written.
// An address of this install is never left stale for want of one.
func heldBack(m *Memory, f *Facts) bool {
	return f.Install.RequireRoute && (m.status == "" || !installs(m, f))
}

// noteRoute makes an Ingress that stays unrouted a problem, whatever its state.
func noteRoute(m *Memory, f *Facts, out *Outcome, now time.Duration) {
	if f.Unrouted == "" || f.Unchecked {
		m.unroutedAt = 0
		return
	}
	if m.unroutedAt == 0 {
		m.unroutedAt = now
	}
	if now < m.unroutedAt+routeGrace {
		out.Again = queue.Sooner(out.Again, m.unroutedAt+routeGrace)
		return
	}
	if !strings.HasPrefix(out.Reason, firstAddress) {
		out.Reason += "; but " + f.Unrouted
	}
	out.Problem = true
	out.Misconfigured = true
	// A write that is on its way is not news, since its result will be.
	if out.Level < logs.Warn && out.Due == 0 {
		out.Level = logs.Warn
	}
}
