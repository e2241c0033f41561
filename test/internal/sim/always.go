package sim

import (
	"fmt"
	"strings"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/decide"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/engine"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
)

// The rules that always hold. A replica can act only on what it has been told, so
// each is judged by that replica's own view of the cluster.

const fiveMinutes = 5 * time.Minute

// witness is what a replica has seen, as far as the rules need it.
type witness struct {
	// rested means that it has taken in every change to a Service, node or pod that it was told.
	rested bool
	// sawPublic means that some Service has had a public address in its view.
	sawPublic bool
	// sawOther has the Ingresses that it has seen in more than one version.
	sawOther map[string]bool
	// sources has the Service behind each published status, by the Ingress's key.
	sources map[string]*source
	// leftAt has when an edit took each Ingress from Traefik, and withdraws tells
	// that nothing has happened to it since.
	leftAt    map[string]time.Duration
	withdraws map[string]bool
	// read has the pods that it has read, and routed the Ingresses that Traefik has said it routes.
	read   map[string]bool
	routed map[string]bool
	// lastEvent has the type of the last Event that it sent, by the Ingress's UID.
	lastEvent map[string]string
}

type source struct {
	was *offer
	// lostAt is when it went, and services are those that were there then.
	lostAt   time.Duration
	services map[int]bool
	// noticed means that the replica has rested since, with all that it asked for listed.
	noticed bool
}

func newWitness() *witness {
	return &witness{sawOther: map[string]bool{}, sources: map[string]*source{}, leftAt: map[string]time.Duration{}, withdraws: map[string]bool{}, read: map[string]bool{}, lastEvent: map[string]string{}}
}

// sawSource follows what has become of the source of each status.
func (r *replica) sawSource(resource kube.Resource) {
	wit, view := r.witness, r.view
	wit.rested = false
	r.sim.disturbedAt = r.sim.now
	if resource == kube.IngressClasses {
		wit.withdraws = map[string]bool{}
	}
	for _, v := range view.services {
		wit.sawPublic = wit.sawPublic || public(view.offerOf(v, r.config).hosts)
	}
	for key, src := range wit.sources {
		v := view.services[src.was.service.name]
		lost := v == nil || view.offerOf(v, r.config).rule > src.was.rule
		for _, other := range view.services {
			// A newly made Service is followed at once, and one with the same addresses takes the source's place.
			lost = lost && src.services[other.uid] && view.offerOf(other, r.config).hosts != src.was.hosts
		}
		// Without its pod, a replica knows its Services only by their EndpointSlices.
		if !lost || resource == kube.IngressClasses || (!r.sim.setup.podsReadable && resource == kube.EndpointSlices && len(view.slices) > len(view.services)) {
			delete(wit.sources, key)
		} else if src.lostAt == 0 {
			src.lostAt = r.sim.now
		}
	}
}

func (r *replica) sawIngress(i *ingress) {
	wit, view, set := r.witness, r.view, r.sim.setup
	before := view.ingresses[i.key]
	view.ingresses[i.key] = i
	delete(wit.withdraws, i.key)
	if before == nil || before.uid != i.uid {
		delete(wit.sources, i.key)
		if before != nil || view.served(i, set) {
			delete(wit.leftAt, i.key)
		}
		return
	}
	wit.sawOther[i.key] = wit.sawOther[i.key] || i.version != before.version
	// An edit that comes before the loss is noticed may ask for other addresses.
	asks := i.entryPoints != before.entryPoints || i.service != before.service || i.class != before.class || i.ignored != before.ignored
	if src := wit.sources[i.key]; src != nil && (i.hosts() != before.hosts() || i.writer != before.writer || (asks && !src.noticed)) {
		delete(wit.sources, i.key)
	}
	if view.published(i, set) && !view.published(before, set) {
		r.sim.returnedAt[i.key] = r.sim.now
	}
	if view.served(i, set) {
		delete(wit.leftAt, i.key)
	} else if view.published(before, set) {
		wit.leftAt[i.key] = r.sim.now
		wit.withdraws[i.key] = true
	}
}

func (r *replica) sawGone(key string) {
	wit := r.witness
	if r.view.published(r.view.ingresses[key], r.sim.setup) {
		wit.leftAt[key] = r.sim.now
	}
	delete(r.view.ingresses, key)
	delete(wit.sources, key)
	delete(wit.withdraws, key)
}

// checkOutcomes runs after each Advance.
func (r *replica) checkOutcomes() {
	s, wit := r.sim, r.witness
	next := r.engine.Next()
	atRest := (next == 0 || next > s.now) && r.engine.Known.PlansAt == 0
	wit.rested = wit.rested || atRest
	for _, row := range r.engine.Rows() {
		i := r.view.ingresses[row.Ingress.Key()]
		// Without managedFields, another replica cannot be told from a stranger.
		if row.Outcome.State == decide.Contested && i.managed {
			s.must("nothing is contested without an outside writer", i.strangerAt != 0, r.name+" "+i.key+": "+row.Outcome.Reason)
		}
		if src := wit.sources[i.key]; atRest && src != nil {
			src.noticed = src.noticed || (src.lostAt != 0 && !r.loading())
			// A move that is due while the source is there need not wait when it goes.
			if src.lostAt == 0 && row.Outcome.Want != row.Ingress.Status {
				delete(wit.sources, i.key)
			}
		} else if atRest && row.Outcome.State == decide.Published && row.Outcome.Want == row.Ingress.Status {
			r.noteSource(i)
		}
	}
}

func (r *replica) noteSource(i *ingress) {
	name, fixed := chosenBy(i, r.config)
	src := &source{services: map[int]bool{}}
	hosts, found := i.hosts(), 0
	for _, v := range r.view.services {
		src.services[v.uid] = r.sim.setup.podsReadable || len(r.view.slices[v.name]) > 0
		if o := r.view.offerOf(v, r.config); o.hosts == hosts && (name == "" || name == v.name) {
			src.was = o
			found++
		}
	}
	if found == 1 && !fixed {
		r.witness.sources[i.key] = src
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

// checkJob judges a write when the replica decides on it.
func (r *replica) checkJob(job *engine.Job) {
	s, key := r.sim, job.Ingress.Key()
	subject := r.name + " " + key
	own, i := r.listed(r.name), r.view.ingresses[key]
	if own != nil {
		s.must("a terminating pod does not write", !own.terminating, subject)
		if !own.ready && len(r.readyOthers()) > 0 {
			s.must("a replica that is not ready replaces nothing", job.Ingress.Status == "", subject)
		}
	}
	s.must("none writes beside Traefik's own publisher", !r.knowsBuiltin(), subject)
	if len(job.Addresses) == 0 {
		left := r.witness.leftAt[key]
		s.must("a status is emptied only five minutes after an edit took it away", left != 0 && s.now >= left+fiveMinutes, subject)
		return
	}
	s.must("only an Ingress that Traefik serves is written", i != nil && r.view.published(i, s.setup) && !i.mistyped, subject)
	if !s.ok() {
		return
	}
	from, to := i.hosts(), strings.Join(kube.Hosts(kube.Fingerprint(job.Addresses)), " ")
	if s.setup.requireRoute && (from == "" || from == rivalAddress) {
		s.must("with require, a first address follows the route", r.witness.routed[key], subject)
	}
	if i.class == "" {
		s.must("a stranger's address stays on an Ingress with no class", from != rivalAddress, subject)
	}
	if from != "" && from != rivalAddress && from != to {
		r.checkReplacement(i, from, to, subject+" from "+from+" to "+to)
	}
}

func (r *replica) checkReplacement(i *ingress, from, to, subject string) {
	s, wit := r.sim, r.witness
	if src := wit.sources[i.key]; src != nil && src.lostAt != 0 {
		s.must("no wait is cut short", s.now >= src.lostAt+fiveMinutes, subject)
	}
	if !public(from) || public(to) || i.moved || !discovered(i, r.config) || r.config.clusterIP {
		return
	}
	if !wit.sawPublic && !wit.sawOther[i.key] {
		s.must("a new replica waits before it makes a status private", s.now >= r.started+fiveMinutes, subject)
	}
	for _, o := range r.view.candidates(i, r.config) {
		if wit.rested && public(o.hosts) && (s.setup.podsReadable || r.listed(r.name) != nil && len(r.view.slices[o.service.name]) > 0) {
			s.must("a working public address is never left for a private one", !overlap(o.hosts, from), subject)
		}
	}
}

// checkWrite judges a write when the API server accepts it.
func (r *replica) checkWrite(stored *ingress, w *write) {
	s, subject := r.sim, r.name+" "+stored.key
	// The server takes the metadata as it is sent, so it must be that of the stored version.
	sent := s.store.latest[kube.Ingresses][stored.key].read
	s.must("no edit is lost", w.target.UID == fmt.Sprint(stored.uid) && w.target.Routing == sent.Routing && !stored.ignored, subject)
	if len(w.job.Addresses) == 0 {
		s.must("only this install's address is withdrawn, from an Ingress that has left", stored.hosts() != rivalAddress && !r.view.served(stored, s.setup), subject)
	}
}

// checkWriteRate allows each Ingress a few writes for what came before a span, and then one a minute from each replica.
func (s *driver) checkWriteRate(writes int, span time.Duration) {
	limit := len(ingressKeys) * (6 + len(s.replicas)*(3+int(span/time.Minute)))
	s.must("writes stay bounded", writes <= limit, fmt.Sprint(writes, " in ", span))
}
