package decide

import (
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/address"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/logs"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/plan"
)

// patience is how long a published address outlives its cause. DNS follows the
// status, so a stale address is better than a wrong or a missing one.
const patience = 5 * time.Minute

// wait follows the source of an Ingress's address. Whether that has gone is asked
// of the group in which it got the address, so no edit has a say in it.
type wait struct {
	// basis is the last plan with an address that it was to have, and group is that
	// plan's. Until there is a basis, group is the first that it was seen in.
	basis *plan.Plan
	group *plan.Group
	// until is set while the source is gone.
	until time.Duration
}

// followSource starts the wait when the source goes, and ends it when the source is
// back, the plan's addresses are in place, or five minutes have passed.
func followSource(m *Memory, f *Facts, now time.Duration) {
	if m.wait.group == nil {
		m.wait.group = f.Group
	}
	if !sourceGone(m, f) {
		m.wait.until = 0
	} else if m.wait.until == 0 {
		m.wait.until = now + patience
	}
	if m.want != "" && (now >= m.wait.until || kube.HostList(f.Ingress.Status) == kube.HostList(m.want)) {
		m.wait = wait{basis: f.Plan, group: f.Group}
	}
}

func sourceGone(m *Memory, f *Facts) bool {
	present := m.wait.group.Plan
	if m.wait.basis != nil {
		return present != m.wait.basis && present.FallsBackFrom(m.wait.basis)
	}
	// This replica did not see the cause. It waits only where haste would do most harm.
	harmful := m.wait.until != 0 || (m.want != "" && !f.Plan.Public)
	return harmful && !present.Public && address.Public(f.Ingress.Status) && !present.AskedInPlaceOf(f.Ingress.Status) && protected(m, f)
}

// protected reports whether the status is one that the wait keeps.
func protected(m *Memory, f *Facts) bool {
	return f.Ingress.Status != "" && (f.Ingress.Status == m.ours || traefiks(f))
}

//bundle:apart
func waiting(m *Memory, f *Facts) *Outcome {
	reason := "the source of " + kube.HostList(f.Ingress.Status) + " has gone; that address stays for five minutes in case it comes back, and then becomes " + f.Plan.Reason
	return &Outcome{State: Pending, Reason: reason, Level: logs.Warn, Again: m.wait.until}
}
