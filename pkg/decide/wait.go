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

// followSource starts the wait when the source of the address goes, and ends it when that is back, the plan's addresses
// are in place, or five minutes have passed. It asks the group in which the Ingress got the address, so no edit has a say.
func (f *Facts) followSource() {
	m := f.Past
	if m.source == nil {
		m.source = f.Group
	}
	if m.source.Plan == m.basis || !f.sourceGone() {
		m.until = 0
	} else if m.until == 0 {
		m.until = f.Now + patience
	}
	if f.want != "" && (f.Now >= m.until || f.sameHosts()) {
		m.basis = f.Plan
		m.source = f.Group
		m.until = 0
	}
}

func (f *Facts) sourceGone() bool {
	present := f.Past.source.Plan
	if f.Past.basis != nil {
		return present.FallsBackFrom(f.Past.basis)
	}
	// This replica did not see the cause. It waits only where haste would do most harm.
	return (f.Past.until != 0 || (f.want != "" && !f.Plan.Public)) && f.protected() && !present.Public && address.Public(f.Ingress.Status) && !present.AskedInPlaceOf(f.Ingress.Status)
}

// protected reports whether the status is one that the wait keeps.
func (f *Facts) protected() bool {
	return f.Ingress.Status != "" && (f.Ingress.Status == f.Past.ours || f.traefiks())
}

func (f *Facts) waiting() *Outcome {
	reason := "the source of " + kube.HostList(f.Ingress.Status) + " has gone; that address stays for five minutes in case it comes back, and then becomes " + f.Plan.Reason
	return &Outcome{State: Pending, Reason: reason, Level: logs.Warn, Again: f.Past.until}
}
