package decide

import (
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/plan"
)

// Memory is what cannot be derived of an Ingress. One that is deleted and made again gets a new, zero Memory.
type Memory struct {
	// ours is the last status that it held and that this replica agreed with, and told the reason of the last outcome that was news.
	ours, told string
	// home is the group in which it got its status. basis is the last plan with an address that it was to have, and source is
	// that plan's group, or at first the one that it was seen in. until is set while that source is gone.
	home, source *plan.Group
	basis        *plan.Plan
	until        time.Duration
	// changes has the times at which the last writes from outside the install have undone one of ours. contestedAt is set by the third.
	changes     []time.Duration
	contestedAt time.Duration
	// undone has the addresses that the third took away. Another replica may have written them.
	undone string
	// rivalAt is set while it holds what another replica has written against this one's plan. rivals counts those since the plan last changed.
	rivalAt time.Duration
	rivals  int
	// faultyAt is when it was first found unrouted, or else doubtful. withdrawAt is set once an edit has taken it away from Traefik.
	faultyAt, withdrawAt time.Duration
	// wrote means that this replica has written its status, and fought that a contest was the last news.
	wrote, fought bool
}

// Vote returns what the plans are to know of an Ingress.
func (f *Facts) Vote() plan.Vote {
	vote := plan.Vote{Group: f.Group, Home: f.Past.home, Source: f.Past.source}
	if f.Group != nil && f.Ingress.Status != "" && f.traefiks() {
		vote.Status = f.Ingress.Status
	}
	return vote
}

// NewVersion records a change of the Ingress, which was planned for or not, while a write of that status
// may be on its way. It reports whether another replica has written it.
func (f *Facts) NewVersion(before *kube.Ingress, planned bool, sending string) bool {
	m, status := f.Past, f.Ingress.Status
	if f.Ingress.Generation != before.Generation {
		m.contestedAt = 0
	}
	if f.Verdict.Served {
		m.withdrawAt = 0
	} else if planned {
		m.withdrawAt = f.Now + patience
		// The status may be from before a restart, or from a plan that is gone.
		if f.Ingress.Writer == f.Install.Self.Manager {
			m.ours = status
		}
	}
	if status == before.Status {
		return false
	}
	m.home = nil
	m.rivalAt = 0
	m.wrote = status == sending
	if status == "" || (!m.wrote && !f.agrees()) {
		return f.othersWrite(before)
	}
	m.ours = status
	m.contestedAt = 0
	if m.told == "" {
		m.told = "written" // so that it is news
	}
	return !m.wrote
}

// agrees reports whether this replica wants the status, even if it has had no sync since its plan changed.
//
//bundle:apart
func (f *Facts) agrees() bool {
	status := f.Ingress.Status
	return status == f.Last.Want || (f.Plan != nil && status == f.Plan.Status && kube.HostList(status) != kube.HostList(f.Last.Want))
}

// untried reports whether the addresses that it is to have are new to its contest.
// A plan may swing with the status itself, and neither that nor the error must renew a fight.
func (f *Facts) untried() bool {
	hosts := kube.HostList(f.want)
	return hosts != kube.HostList(f.Last.Want) && hosts != kube.HostList(f.Past.ours) && hosts != f.Past.undone
}

// follow derives the rest of the Facts, and brings the Memory up to date with the plan.
func (f *Facts) follow() {
	m := f.Past
	m.withdrawAt = 0
	f.want = f.Plan.Status
	if (f.Finding != nil && f.Finding.Cause != nil) || (f.Ingress.Status != f.want && f.Ingress.Status != "") {
		f.followFinding()
	}
	if f.Last.Want != f.want {
		m.rivals = 0
		if m.contestedAt != 0 && f.want != "" && f.untried() {
			m.contestedAt = 0
		}
	}
	if m.home == nil || f.Ingress.Status == f.want {
		m.home = f.Group
	}
	f.followSource()
}
