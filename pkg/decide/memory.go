package decide

import (
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/plan"
)

// Memory is what is remembered of an Ingress. One that is deleted and made again
// gets a new, zero Memory.
type Memory struct {
	// status is the one that it holds: by the watch, or by a write of this
	// replica that the watch has yet to show. Its version is then spent.
	status string
	spent  bool
	// want is the status planned at the last decision.
	want string
	// ours is the last status that it held and that this replica agreed with.
	// rightAt is when it was last seen to change to such a status.
	ours    string
	rightAt time.Duration
	// due is since when a write has been needed.
	due time.Duration
	// sentVersion was last sent with sentStatus, and landed tells that this worked.
	sentVersion string
	sentStatus  string
	landed      bool

	// basis is the plan that a fallback would replace, and group the key of the last plan.
	basis     *plan.Plan
	group     string
	waitUntil time.Duration
	// pinned means that an edit has changed its group during the wait.
	pinned bool

	// rivalAt is set while it holds what another replica wrote against this
	// one's plan, and rivals counts such writes.
	rivalAt     time.Duration
	rivals      int
	lastRivalAt time.Duration
	// changes has the times of the last outside changes.
	changes     []time.Duration
	contestedAt time.Duration
	// withdrawAt is set once an edit has taken it away from Traefik.
	withdrawAt time.Duration
	// unroutedAt is since when Traefik has been known not to route it.
	unroutedAt time.Duration

	// toldState and toldReason are the last outcome that was news.
	toldState  State
	toldReason string
}

// Sighting is what a new version shows of the other replicas.
type Sighting int

// The sightings.
const (
	nothing Sighting = iota
	// Progress is a write by another replica.
	Progress
	// Overwritten is the sign of a replica that runs Traefik's own publisher.
	Overwritten
)

// NewVersion records a change of the Ingress from before, when the verdict on it
// was to publish or not, to what the facts now show.
func NewVersion(m *Memory, f *Facts, before *kube.Ingress, wasPublished bool, now time.Duration) Sighting {
	ingress := f.Ingress
	if ingress.Version == m.sentVersion && ingress.Version != before.Version {
		m.landed = false // etcd was restored
	}
	if ingress.Generation != before.Generation {
		m.contestedAt = 0
	}
	sighting := nothing
	if ingress.Status != before.Status {
		sighting = statusChanged(m, f, before, now)
	}
	if wasPublished && !f.Verdict.Served {
		left(m, f, now)
	}
	return sighting
}

func statusChanged(m *Memory, f *Facts, before *kube.Ingress, now time.Duration) Sighting {
	status := f.Ingress.Status
	m.rivalAt = 0
	own := status == f.Sending || (status == m.sentStatus && before.Version == m.sentVersion)
	if status == "" || (!own && status != m.want) {
		return othersWrite(m, f, before, now)
	}
	m.ours = status
	m.rightAt = now
	m.contestedAt = 0
	if own {
		return nothing
	}
	return Progress
}

// Finished records that a write of a status to a version of the Ingress has
// ended. The status is empty for a withdrawal.
func Finished(m *Memory, version, status string, landed bool, now time.Duration) {
	if status == "" {
		if landed {
			m.withdrawAt = 0
		}
		return
	}
	m.sentVersion = version
	m.sentStatus = status
	m.landed = landed
	if landed {
		m.ours = status
		m.rightAt = now
	}
}

func noteStatus(m *Memory, f *Facts) {
	m.spent = m.landed && m.sentVersion == f.Ingress.Version
	m.status = f.Ingress.Status
	if m.spent {
		m.status = m.sentStatus
	}
}

// follow brings the Memory up to date with the status and the plan.
func follow(m *Memory, f *Facts, now time.Duration) {
	noteStatus(m, f)
	m.withdrawAt = 0
	if m.want != f.Plan.Status {
		m.want = f.Plan.Status
		m.due = 0
		m.rivals = 0
		// A plan may swing with the status itself, and each swing must not renew the fight.
		if m.want != m.sentStatus {
			m.contestedAt = 0
		}
	}
	if (m.basis != f.Plan || m.waitUntil != 0) && !f.Plan.Loading {
		followPlan(m, f, now)
	}
}
