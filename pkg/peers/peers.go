// Package peers follows Traefik's replicas: whose turn it is to write, who is
// newer, who is leaving, and who still runs Traefik's own publisher.
//
// The chart's RBAC allows no lease, so the EndpointSlices stand in for one. The
// first ready replica by name writes, and the others stand by. A wrong list of
// replicas costs time or extra writes, never the result.
package peers

import (
	"sort"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/discover"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/queue"
)

const (
	// patience is how long an unready pod still counts by what it runs.
	patience = 5 * time.Minute
	// listingTime is how long a pod may take to appear in the EndpointSlices.
	listingTime = 5 * time.Second
)

// Standing is this replica's place among the others.
type Standing struct {
	// Others counts the replicas besides this one, and Rank those that write before it.
	Others int
	Rank   int
	// Leaving means that this pod is terminating.
	Leaving bool
	// Unready means that it is not ready while another is, or may be.
	Unready bool
	// Newer names a ready replica that is newer than this one.
	Newer string
	// Builtin and BuiltinNGINX mean that another runs Traefik's own publisher for that provider.
	Builtin      bool
	BuiltinNGINX bool
	// Unplugged means that another runs without the plugin, as in a rolling update that removes it.
	Unplugged bool
	// LastGone is when another last left the list.
	LastGone time.Duration
	// NotBefore leaves time for the reads that all this rests on.
	NotBefore time.Duration
}

// Peers is what this replica knows of the others. It has no lock.
//
//bundle:single
type Peers struct {
	// Standing is replaced, never changed.
	Standing *Standing
	// Unread are the pods that Update wants read into the View.
	Unread []kube.Endpoint
	// Next is when Update is due even if the View does not change.
	Next time.Duration

	// ProgressAt is when another replica last wrote what this one would have.
	ProgressAt time.Duration

	started, slowUntil time.Duration
	members            map[string]*member
	round              int
}

type member struct {
	endpoint kube.Endpoint
	// joined is the round of Update in which it was first listed.
	joined       int
	unreadySince time.Duration
	askedAt      time.Duration
	// pod is nil until it has been read, and then publishers is what it shows.
	pod        *kube.Pod
	publishers *publishers
}

// New returns the Peers of a replica that starts now.
func New(now time.Duration) *Peers {
	return &Peers{Standing: &Standing{}, Next: now, started: now, members: map[string]*member{}}
}

// Update works out the Standing again, and reports whether it has changed.
func (p *Peers) Update(view *kube.View, now time.Duration) bool {
	was, self := p.Standing, view.Self
	s := &Standing{LastGone: was.LastGone, Leaving: was.Leaving || (view.Pod != nil && view.Pod.Terminating)}
	p.Next = 0
	others := p.list(discover.Replicas(view), self.Pod, s, now)
	own := p.members[self.Pod]
	if own == nil {
		own = &member{}
	}
	s.Others = len(others)
	s.Leaving = s.Leaving || own.endpoint.Terminating

	for _, name := range others {
		other := p.members[name].endpoint
		s.Unready = s.Unready || (other.Ready && !own.endpoint.Ready)
		if !other.Terminating && ((other.Ready && !own.endpoint.Ready) || (other.Ready == own.endpoint.Ready && name < self.Pod)) {
			s.Rank++
		}
	}
	access := view.In(kube.EndpointSlices, self.Namespace).Access
	if access == kube.Loading {
		s.NotBefore = p.started + turn
	}
	if own.joined == 0 && access != kube.Denied && p.until(p.started+listingTime, now) {
		s.Unready = true
	}
	p.readPods(view, others, s, now)
	p.compare(view.Pod, own, others, s, now)
	p.Standing = s
	return *s != *was
}

// list brings the members up to date, and returns the names of the others, sorted.
func (p *Peers) list(listed map[string]kube.Endpoint, self string, s *Standing, now time.Duration) []string {
	for name, m := range p.members {
		if endpoint := listed[name]; endpoint.Pod != "" && endpoint.UID == m.endpoint.UID {
			continue
		}
		delete(p.members, name)
		if name != self {
			s.LastGone = now
		}
	}
	p.round++
	var others []string
	for name, endpoint := range listed {
		m := p.members[name]
		if m == nil {
			m = &member{joined: p.round}
			p.members[name] = m
		}
		m.endpoint = endpoint
		if endpoint.Ready {
			m.unreadySince = 0
		} else if m.unreadySince == 0 {
			m.unreadySince = now
		}
		if name != self {
			others = append(others, name)
		}
	}
	sort.Strings(others)
	return others
}

// compare sets what the others' pods tell.
func (p *Peers) compare(pod *kube.Pod, own *member, others []string, s *Standing, now time.Duration) {
	for _, name := range others {
		m := p.members[name]
		if m.endpoint.Ready && newer(m, pod, own.joined) {
			s.Newer = name
		}
		if m.unreadySince != 0 && !p.until(m.unreadySince+patience, now) {
			continue
		}
		if m.publishers != nil {
			s.Builtin = s.Builtin || m.publishers.ingress
			s.BuiltinNGINX = s.BuiltinNGINX || m.publishers.nginx
			s.Unplugged = s.Unplugged || m.publishers.unplugged
		}
	}
}

// newer goes by the pods' ages, and where they do not tell, by the order of listing.
func newer(other *member, own *kube.Pod, ownRound int) bool {
	if other.pod != nil && own != nil && other.pod.Created != own.Created {
		return other.pod.Created > own.Created
	}
	return other.joined > ownRound
}

// until reports whether a time is still to come, and then has Update run at it.
func (p *Peers) until(at, now time.Duration) bool {
	if now < at {
		p.Next = queue.Sooner(p.Next, at)
	}
	return now < at
}
