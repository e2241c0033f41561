package sim

import (
	"fmt"
	"strings"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/decide"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/engine"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
)

// The rules that always hold. Only the witness says whether one is at stake.

// turn is how long a replica waits for each one ahead of it.
const turn = 1500 * time.Millisecond

// checkOutcomes runs after each Advance.
func (r *replica) checkOutcomes() {
	for _, row := range r.engine.Rows() {
		// Without managedFields, another replica cannot be told from a stranger.
		if i := r.view.ingresses[row.Ingress.Key()]; i.managed && i.strangerAt == 0 {
			r.sim.must(contestNeedsWriter, row.Outcome.State != decide.Contested, i.key)
		}
	}
}

// listed returns how every EndpointSlice in a replica's view shows a pod, or nil if they differ.
func (r *replica) listed(name string) *pod {
	var found *pod
	for _, pods := range r.view.slices {
		var here *pod
		for _, p := range pods {
			if p.name == name {
				here = p
			}
		}
		if here == nil || (found != nil && found != here) {
			return nil
		}
		found = here
	}
	return found
}

// readyOthers returns the other pods that a replica sees as ready.
func (r *replica) readyOthers() []*pod {
	var ready []*pod
	for _, p := range r.view.slices["lan"] {
		if p.name != r.name && p.ready && !p.terminating && r.listed(p.name) != nil && r.listed(r.name) != nil {
			ready = append(ready, p)
		}
	}
	return ready
}

// knowsBuiltin reports whether a replica can see that a ready pod runs Traefik's own publisher.
func (r *replica) knowsBuiltin() bool {
	for _, p := range r.readyOthers() {
		if p.config.builtin && !p.config.hidden && r.witness.read[p.name] {
			return true
		}
	}
	return false
}

// checkSilence judges a replica that may not write at all: at each job, and with none when it rests.
func (r *replica) checkSilence(job *engine.Job) {
	s, own := r.sim, r.listed(r.name)
	if r.config.dryRun {
		s.must(dryRunWritesNothing, job == nil, r.name)
	}
	if own != nil && own.terminating {
		s.must(terminatingWritesNothing, job == nil || r.onlyClears(job), r.name)
	}
	if r.knowsBuiltin() {
		var i *ingress
		if job != nil {
			i = r.view.ingresses[job.Ingress.Key()]
		}
		// Traefik's own publisher is on only for the Ingress provider here.
		s.must(builtinIsLeftAlone, job == nil || r.onlyClears(job) || (s.setup.nginx && (i == nil || byNGINX(i, s.setup))), r.name)
	}
}

// checkGates judges a write by those that are on their way.
func (r *replica) checkGates(job *engine.Job) {
	s, key, replacing := r.sim, job.Ingress.Key(), 0
	touched := r.witness.files[key].touched
	for _, w := range r.writes {
		s.must(oneWriteAtATime, w.job.Ingress.UID != job.Ingress.UID, r.name+" "+key)
		if w.job.Ingress.Status != "" {
			replacing++
		}
	}
	if len(r.writes) >= 31 {
		s.must(writesInFlightBounded, len(r.writes) < 32, r.name)
	}
	if replacing >= 4 {
		s.must(fewWritesReplace, touched, r.name+" "+key)
	}
	for _, w := range r.watches {
		if w.asked.Served {
			s.must(listComesFirst, w.answered, r.name+" "+key)
		}
	}
}

// checkJob judges a write when the replica decides on it.
func (r *replica) checkJob(job *engine.Job) {
	s, key := r.sim, job.Ingress.Key()
	subject := r.name + " " + key
	own, i, f := r.listed(r.name), r.view.ingresses[key], r.witness.files[key]
	if own != nil && !own.ready && len(r.readyOthers()) > 0 {
		s.must(unreadyReplacesNothing, job.Ingress.Status == "" || r.onlyClears(job), subject)
	}
	if r.onlyClears(job) {
		return
	}
	if len(job.Addresses) == 0 {
		s.must(emptiedAfterEdit, f.leftAt != 0 && s.now >= f.leftAt+fiveMinutes, subject)
		return
	}
	s.must(onlyServed, i != nil && r.view.published(i, s.setup) && !i.mistyped, subject)
	if !s.ok() {
		return
	}
	to := hostsOf(job.Addresses)
	subject += " from [" + i.hosts + "] to [" + to + "]"
	r.checkAddresses(i, to, subject)
	r.checkRoute(i, flaggedIn(job.Addresses), subject)
	r.checkMove(i, subject)
	for _, p := range r.readyOthers() {
		if p.name < r.name {
			s.must(turnsAreTaken, s.now >= f.queuedAt+turn && s.now >= f.route.calmAt+turn, subject)
		}
	}
	if f.contest != nil {
		s.must(contestLasts, s.now >= f.contest.at+time.Hour, subject)
	}
	if i.class == "" {
		s.must(strangerStays, i.hosts != rivalAddress, subject)
	}
	if i.hosts != "" && i.hosts != rivalAddress && i.hosts != to {
		r.checkReplacement(i, to, subject)
	}
}

func (r *replica) checkAddresses(i *ingress, to, subject string) {
	s := r.sim
	w := r.witness.wants[askOf(i, s.setup)]
	right := giving(w.allowed, to) != nil || (w.ended[to] != 0 && s.now-w.ended[to] <= gathering)
	o := w.allowed[0]
	switch {
	case o.others:
		s.must(rightOtherNodes, right, subject+", want "+describe(w.allowed))
	case (o.rule == byNodeExternalIPs || o.rule == byNodeInternalIPs) && s.setup.dualStack:
		s.must(rightFamilies, right, subject+", want "+describe(w.allowed))
	case o.service != nil && o.service.name == sidecar:
		s.must(rightSidecar, right, subject+", want "+describe(w.allowed))
	case byNGINX(i, s.setup):
		s.must(rightNGINX, right, subject+", want "+describe(w.allowed))
	default:
		s.must(rightAddress, right, subject+", want "+describe(w.allowed))
	}
}

// lostWatch reports whether a watch is down that an offer depends on.
func (r *replica) lostWatch(o *offer) bool {
	onNodes := o.rule == byNodeExternalIPs || o.rule == byNodeInternalIPs
	for _, w := range r.watches {
		if w.broken && o.service != nil && (w.resource == kube.Services || (onNodes && (w.resource == kube.Nodes || w.resource == kube.EndpointSlices))) {
			return true
		}
	}
	return false
}

func (r *replica) checkReplacement(i *ingress, to, subject string) {
	s, wit := r.sim, r.witness
	f, a := wit.files[i.key], askOf(i, s.setup)
	if f.source != nil && f.source.lostAt != 0 {
		s.must(waitIsKept, s.now >= f.source.lostAt+fiveMinutes, subject)
	}
	if o := r.steady(i); o != nil && i.managed && i.writer == manager && !f.wrote {
		s.must(blindReplacesNothing, !r.lostWatch(o), subject)
	}
	if !public(i.hosts) || public(to) || i.moved || !discovered(a, r.config) || r.config.clusterIP {
		return
	}
	if !wit.sawPublic && !f.edited {
		s.must(newReplicaWaits, s.now >= r.started+fiveMinutes, subject)
	}
	for _, o := range wit.chooser.candidates(a) {
		if o.public && s.now-wit.sourceAt > gathering {
			s.must(publicIsKept, !overlap(o.hosts, i.hosts), subject)
		}
	}
}

// checkWrite judges a write when the API server accepts it.
func (r *replica) checkWrite(stored *ingress, w *write) {
	s, subject := r.sim, r.name+" "+stored.key
	// The server takes the metadata as it is sent, so it must be that of the stored version.
	sent := s.store.latest[kube.Ingresses][stored.key].read
	s.must(noEditLost, w.target.UID == fmt.Sprint(stored.uid) && w.target.Routing == sent.Routing && !stored.ignored, subject)
	if len(w.job.Addresses) == 0 {
		s.must(onlyOursWithdrawn, stored.hosts != rivalAddress && !r.view.served(stored, s.setup), subject)
	}
}

// checkWriteRate allows each Ingress a few writes for what came before a span, and then one a minute from each replica.
func (s *driver) checkWriteRate(writes int, span time.Duration) {
	limit := len(s.keys) * (6 + len(s.replicas)*(3+int(span/time.Minute)))
	s.must(writesBounded, writes <= limit, fmt.Sprint(writes, " in ", span))
}

func flaggedIn(addresses []kube.Address) bool {
	for _, address := range addresses {
		for _, port := range address.Ports {
			if strings.HasSuffix(port.Error, "/NotRouted") {
				return true
			}
		}
	}
	return false
}
