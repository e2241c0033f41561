package decide

import (
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/plan"
)

// Memory is what is remembered of an Ingress. One that is deleted and made again
// gets a new, zero Memory.
type Memory struct {
	// want is the status planned at the last decision, and due is since when it has had to be written.
	want string
	due  time.Duration
	// ours is the last status that it held and that this replica agreed with.
	ours string
	// home is the group in which it got its status.
	home *plan.Group
	// told is the reason of the last outcome that was news.
	told string

	wait wait
	// changes has the times at which the last writes from outside the install have undone one of ours. contestedAt is set by the third.
	changes     []time.Duration
	contestedAt time.Duration
	// undone has the addresses that the third took away. Another replica may have written them.
	undone string
	// calmAt is when the end of a contest is news, if the status stays right until then.
	calmAt time.Duration
	// rivalAt is set while it holds what another replica has written against this one's plan.
	// rivals counts those since the plan last changed.
	rivalAt time.Duration
	rivals  int
	// faultyAt is when it was first found unrouted, or with doubted doubtful. blamed means that this has lasted.
	faultyAt time.Duration
	// withdrawAt is set once an edit has taken it away from Traefik.
	withdrawAt      time.Duration
	doubted, blamed bool
	// wrote means that this replica has written its status.
	wrote bool
	// moved means that it is or has been a move, away that it has gone to another controller since
	// it was last published, and fought that a contest was the last news.
	moved, away, fought bool
}

// Vote returns what the plans are to know of an Ingress.
func Vote(m *Memory, f *Facts) plan.Vote {
	vote := plan.Vote{Group: f.Group, Home: m.home, Source: m.wait.group}
	if f.Group != nil && traefiks(f) {
		vote.Status = f.Ingress.Status
	}
	return vote
}

// NewVersion records a change of the Ingress, and reports whether another replica has written it.
func NewVersion(m *Memory, f, before *Facts, now time.Duration) bool {
	status, sibling := f.Ingress.Status, false
	if f.Ingress.Generation != before.Ingress.Generation {
		m.contestedAt = 0
	}
	if status != before.Ingress.Status {
		m.home = nil
		m.rivalAt = 0
		m.wrote = status == f.Sending
		// It may have had no sync since its plan changed.
		if status != "" && (m.wrote || status == m.want || (f.Plan != nil && status == f.Plan.Status && kube.HostList(status) != kube.HostList(m.want))) {
			m.ours = status
			m.contestedAt = 0
			sibling = !m.wrote
			if m.told == "" {
				m.told = "written" // so that it is news
			}
		} else {
			sibling = othersWrite(m, f, before, now)
		}
	}
	if f.Verdict.Served {
		m.withdrawAt = 0
	} else if before.Plan != nil {
		left(m, f, now)
	}
	return sibling
}

// follow brings the Memory up to date with the plan.
func follow(m *Memory, f *Facts, now time.Duration) {
	m.withdrawAt = 0
	want := f.Plan.Status
	if m.faultyAt != 0 || (f.Finding != nil && f.Finding.Cause != nil) {
		followFinding(m, f, now)
	}
	if (m.blamed || f.Ingress.Status != want) && flags(m, f) {
		want = kube.Fingerprint(f.Ingress.Flag(f.Plan.Addresses))
	}
	if m.want != want {
		// A plan may swing with the status itself, and neither that nor the error must renew a fight.
		if m.contestedAt != 0 && want != "" && kube.HostList(want) != kube.HostList(m.want) && kube.HostList(want) != kube.HostList(m.ours) && kube.HostList(want) != m.undone {
			m.contestedAt = 0
		}
		m.want = want
		m.due = 0
		m.rivals = 0
	}
	if m.home == nil || f.Ingress.Status == m.want {
		m.home = f.Group
	}
}
