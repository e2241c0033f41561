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
	// replica that the watch has yet to show.
	status string
	// want is the status planned at the last decision, and due is since when it has had to be written.
	want string
	due  time.Duration
	// ours is the last status that it held and that this replica agreed with.
	// rightAt is when it was last seen to change to such a status.
	ours    string
	rightAt time.Duration
	// home is the group in which it got its status.
	home *plan.Group

	sent    sent
	wait    wait
	contest contest
	rival   rival
	route   route
	told    told
	// withdrawAt is set once an edit has taken it away from Traefik.
	withdrawAt time.Duration
}

// sent is the last write of addresses. The next one replaces it.
type sent struct {
	version string
	status  string
	// unsure tells by status whether a failed try on that version may have landed all the same.
	unsure map[string]bool
	landed bool
}

// told is the last outcome that was news.
type told struct {
	state  State
	reason string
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

// Vote returns what the plans are to know of an Ingress in a group, or in none.
func Vote(m *Memory, f *Facts, group *plan.Group) plan.Vote {
	vote := plan.Vote{Group: group, Home: m.home, Source: m.wait.group}
	if group != nil && traefiks(f) {
		vote.Status = f.Ingress.Status
	}
	return vote
}

// NewVersion records a change of the Ingress from before. The facts have its new
// version and verdict, and still the plan of the last decision.
func NewVersion(m *Memory, f *Facts, before *kube.Ingress, now time.Duration) Sighting {
	ingress := f.Ingress
	if ingress.Version == m.sent.version && ingress.Version != before.Version {
		m.sent.landed = false // etcd was restored
	}
	if ingress.Generation != before.Generation {
		m.contest.at = 0
	}
	sighting := nothing
	if ingress.Status != before.Status {
		sighting = statusChanged(m, f, before, now)
	}
	if f.Plan != nil && !f.Verdict.Served {
		left(m, f, now)
	}
	return sighting
}

func statusChanged(m *Memory, f *Facts, before *kube.Ingress, now time.Duration) Sighting {
	status := f.Ingress.Status
	m.home = nil
	m.rival.at = 0
	own := status == f.Sending || (((m.sent.landed && status == m.sent.status) || m.sent.unsure[status]) && before.Version == m.sent.version)
	// A write shows its writer's verdict only if it changes the error, or had to wait for a route.
	if !own && byReplica(f, f.Ingress) && kube.Flagged(status) != kube.Flagged(m.want) && (m.route.held || kube.Flagged(status) != kube.Flagged(m.status)) {
		m.route.yielded = now
	}
	if status == "" || (!own && status != m.want) {
		return othersWrite(m, f, before, now)
	}
	m.ours = status
	m.rightAt = now
	m.contest.at = 0
	if own {
		return nothing
	}
	return Progress
}

// Finished records that a write of a status to a version of the Ingress has
// ended, in a failure or not. The status is empty for a withdrawal.
func Finished(m *Memory, version, status string, failure *kube.Failure, now time.Duration) {
	landed := failure == nil
	if status == "" {
		if landed {
			m.withdrawAt = 0
		}
		return
	}
	last := m.sent
	m.sent = sent{version: version, status: status, landed: landed}
	if landed {
		m.ours = status
		m.rightAt = now
		return
	}
	m.sent.unsure = map[string]bool{status: failure.MayHaveLanded()}
	for tried, unsure := range last.unsure {
		if unsure && last.version == version {
			m.sent.unsure[tried] = true
		}
	}
}

// spent reports whether a write has used up the version that is known.
func spent(m *Memory, f *Facts) bool {
	return m.sent.landed && m.sent.version == f.Ingress.Version
}

// follow brings the Memory up to date with the plan.
func follow(m *Memory, f *Facts, now time.Duration) {
	m.withdrawAt = 0
	want := f.Plan.Status
	if flags(m, f, now) {
		want = kube.Fingerprint(f.Ingress.Flag(f.Plan.Addresses))
	}
	if m.want != want {
		// A plan may swing with the status itself, and neither that nor the error must renew a fight.
		if m.contest.at != 0 && want != "" && kube.HostList(want) != kube.HostList(m.want) && kube.HostList(want) != kube.HostList(m.sent.status) {
			m.contest.at = 0
		}
		m.want = want
		m.due = 0
		m.rival.count = 0
	}
	if m.home == nil || f.Ingress.Status == m.want {
		m.home = f.Group
	}
}
