package sim

import (
	"sort"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/cluster"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
)

// watch is one of a replica's.
type watch struct {
	asked    *cluster.Watch
	resource kube.Resource
	// A watch that is lagging delivers nothing, and its replica cannot tell. One
	// that is broken lists again once it is mended.
	lagging bool
	broken  bool
	open    bool
	// answered means that its first list has ended, or has failed.
	answered bool
	// pending are the events still to deliver. The first listed of them are a list.
	pending []*event
	listed  int
	keys    map[string]bool
}

func newWatch(asked *cluster.Watch) *watch {
	w := &watch{asked: asked, resource: asked.Source.Resource}
	if w.resource == kube.Ingresses && !asked.Served {
		w.resource = fronts
	}
	return w
}

// tell queues an event on the watch that is open for it.
func (r *replica) tell(e *event) {
	for _, w := range r.watches {
		if w.open && w.resource == e.resource {
			w.pending = append(w.pending, e)
		}
	}
}

func (r *replica) breakWatch(w *watch) {
	w.broken = true
	w.answered = true
	w.open = false
	w.pending = []*event{}
	r.witness.eventAt = r.sim.now
	r.engine.Known.SetHealth(w.asked, kube.NewFailure("watch", w.asked.Source, 503, "unavailable"), r.sim.now)
}

// follow delivers one thing on a watch, and reports whether there was any.
func (r *replica) follow(w *watch) bool {
	switch {
	case w.broken || w.lagging:
		return false
	case !w.open:
		r.list(w)
	case w.listed == 0 && w.keys != nil:
		r.endList(w)
	case len(w.pending) == 0:
		return false
	default:
		e := w.pending[0]
		w.pending = w.pending[1:]
		r.deliver(w, e)
	}
	return true
}

func (r *replica) list(w *watch) {
	s, events := r.sim, r.sim.store.list(w.resource)
	w.open = true
	if s.tracing {
		s.note(r.name + " lists " + string(w.resource))
	}
	if w.asked.Served {
		w.pending = events
		w.listed = len(events)
		w.keys = map[string]bool{}
		return
	}
	switch w.resource {
	case kube.Services:
		r.view.services = map[string]*service{}
	case kube.EndpointSlices:
		r.view.slices = map[string][]*pod{}
	case kube.IngressClasses:
		r.view.classes = map[string]bool{}
	case fronts:
		r.view.front = ""
	}
	store := kube.NewStore(w.asked.Source.Resource)
	for _, e := range events {
		store.Put(e.object, false)
		r.view.apply(e)
	}
	r.sawSource(w.resource)
	var none *kube.Failure
	r.engine.Known.Replace(w.asked, store, s.now)
	r.engine.Known.SetHealth(w.asked, none, s.now)
}

func (r *replica) endList(w *watch) {
	var gone []string
	for key := range r.view.ingresses {
		if !w.keys[key] {
			gone = append(gone, key)
		}
	}
	sort.Strings(gone)
	for _, key := range gone {
		r.sawGone(key)
	}
	w.answered = true
	r.witness.listed[kube.Ingresses] = true
	r.witness.replied = map[int]bool{}
	r.reconsider()
	var none *kube.Failure
	var ended map[string]bool
	r.engine.Listed("", w.keys, r.sim.now)
	r.engine.Known.SetHealth(w.asked, none, r.sim.now)
	w.keys = ended
}

func (r *replica) deliver(w *watch, e *event) {
	s := r.sim
	if !w.asked.Served {
		if s.tracing && e.resource != kube.EndpointSlices {
			s.note(r.name + " sees " + string(e.resource) + " " + e.name)
		}
		r.view.apply(e)
		r.sawSource(e.resource)
		r.engine.Known.Update(w.asked, e.object, e.deleted, s.now)
		return
	}
	listing := w.listed > 0
	if listing {
		w.listed--
	}
	if e.deleted || (s.setup.selector && !s.setup.nginx && !e.ingress.labelled) {
		if !listing && r.view.ingresses[e.name] != nil {
			r.sawGone(e.name)
			r.engine.Gone(e.name, s.now)
		}
		return
	}
	if listing {
		w.keys[e.name] = true
	}
	if s.tracing {
		s.note(r.name + " sees " + e.name + " v" + e.read.Version)
	}
	if !listing && r.engine.Echo(e.read.Version) {
		s.must(onlyEchoesDropped, r.witness.replied[e.ingress.version], r.name+" "+e.name)
		return
	}
	s.must(echoesAreDropped, listing || !r.witness.replied[e.ingress.version], r.name+" "+e.name)
	r.sawIngress(e.ingress)
	r.witness.files[e.name].touched = r.witness.files[e.name].touched || !listing
	r.engine.Observe(e.read, !listing, s.now)
}

// followsIngresses reports whether its list of Ingresses is complete, and its watch of those open.
func (r *replica) followsIngresses() bool {
	for _, w := range r.watches {
		if w.asked.Served && (!w.open || w.keys != nil) {
			return false
		}
	}
	return true
}
