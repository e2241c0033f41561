package sim

import (
	"fmt"
	"strings"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/engine"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
)

// fault is what the API server does to writes.
type fault string

const (
	noFault     fault = ""
	unavailable fault = "unavailable"
	throttled   fault = "throttled"
	forbidden   fault = "forbidden in all but one namespace"
	refused     fault = "refused for one Ingress"
	repliesLost fault = "replies lost"
)

// write is a job on its way. Each of its stages is a step of its own.
type write struct {
	job *engine.Job
	// target is the version to write to: nil until a withdrawal has read it.
	target   *kube.Ingress
	answered bool
	// stored is the version that it has made.
	stored *ingress
}

func (r *replica) take() bool {
	if r.engine.Jobs() <= 0 {
		return false
	}
	job := r.engine.Take(r.sim.now)
	if job == nil {
		return true
	}
	w := &write{job: job}
	if len(job.Addresses) > 0 {
		w.target = job.Ingress
	}
	if r.sim.tracing {
		r.sim.note(r.name + " sends [" + kube.HostList(kube.Fingerprint(job.Addresses)) + "] to " + job.Ingress.Key() + " v" + job.Ingress.Version)
	}
	r.checkSilence(job)
	r.checkGates(job)
	r.checkJob(job)
	r.writes = append(r.writes, w)
	return true
}

func (r *replica) moveWrite() bool {
	if len(r.writes) == 0 {
		return false
	}
	at := r.sim.random.Intn(len(r.writes))
	w := r.writes[at]
	switch {
	case w.answered:
		r.writes = append(append([]*write{}, r.writes[:at]...), r.writes[at+1:]...)
		if f := r.witness.files[w.job.Ingress.Key()]; len(w.job.Addresses) > 0 && fmt.Sprint(f.uid) == w.job.Ingress.UID {
			f.sent = hostsOf(w.job.Addresses)
			f.contest = nil
		}
		// The reply shows the new version, unless the replica has seen a later one.
		if seen := r.view.ingresses[w.job.Ingress.Key()]; w.job.Failure == nil && len(w.job.Addresses) > 0 && seen != nil && fmt.Sprint(seen.version) == w.target.Version {
			r.witness.replied[w.stored.version] = true
			r.sawIngress(w.stored)
		}
		r.engine.Finish(w.job, r.sim.now)
	case w.target == nil:
		fresh := r.sim.store.latest[kube.Ingresses][w.job.Ingress.Key()]
		if fresh != nil && r.engine.MayWithdraw(w.job, fresh.read) {
			w.target = fresh.read
		} else {
			w.answered = true
		}
	default:
		w.answered = true
		w.job.Failure = r.put(w)
	}
	return true
}

// put is the API server's side of a write.
func (r *replica) put(w *write) *kube.Failure {
	s, key := r.sim, w.target.Key()
	stored := s.store.truth.ingresses[key]
	switch {
	case s.fault == unavailable:
		return s.failure(w, 503, "unavailable")
	case s.fault == throttled:
		failure := s.failure(w, 429, "too many requests")
		failure.RetryAfter = 3e9
		return failure
	case s.fault == forbidden && !strings.HasPrefix(key, "b/"):
		return s.failure(w, 403, "cannot update resource")
	case stored == nil:
		return s.failure(w, 404, "not found")
	case w.target.Version != fmt.Sprint(stored.version):
		return s.failure(w, 409, "the object has been modified")
	case s.fault == refused && key == "a/1":
		return s.failure(w, 422, "denied by policy")
	}
	r.checkWrite(stored, w)
	if f := r.witness.files[key]; f != nil {
		f.route.tried = true
	}
	s.result.Writes++
	s.digest(r.name + key + kube.Fingerprint(w.job.Addresses))
	s.setStatus(key, w.job.Addresses, manager, r.id, false)
	if s.fault == repliesLost {
		return s.failure(w, 0, "connection reset")
	}
	w.stored = s.store.truth.ingresses[key]
	w.job.Reply = ingressText(w.stored)
	return nil
}

func (s *sim) failure(w *write, code int, message string) *kube.Failure {
	if s.tracing {
		s.note("  " + w.target.Key() + ": " + message)
	}
	return kube.NewFailure("update", kube.Source{Resource: kube.Ingresses, Namespace: w.target.Namespace}, code, message)
}

func addressesOf(hosts string) []kube.Address {
	var addresses []kube.Address
	for _, host := range strings.Fields(hosts) {
		addresses = append(addresses, kube.Address{IP: host})
	}
	return addresses
}

// otherWriters makes one write of the stranger or of Traefik's own publisher, and reports whether one was due.
func (s *driver) otherWriters() bool {
	truth := s.store.truth
	var builtin *pod
	for _, p := range s.store.pods {
		if p.config.builtin {
			builtin = p
		}
	}
	if i := truth.ingresses["b/4"]; s.fighting && builtin == nil && i != nil && i.writer == manager {
		s.setStatus(i.key, addressesOf(rivalAddress), rivalManager, 0, true)
		return true
	}
	if builtin == nil {
		return false
	}
	hosts, writes := truth.builtinStatus()
	for _, key := range s.keys {
		if i := truth.ingresses[key]; writes && i != nil && truth.served(i, s.setup) && !byNGINX(i, s.setup) && i.hosts != hosts {
			// To a replica that cannot know of it, it is a stranger.
			stranger := false
			for _, r := range s.replicas {
				stranger = stranger || !r.knowsBuiltin()
			}
			s.setStatus(key, addressesOf(hosts), builtinManager, 0, stranger)
			return true
		}
	}
	return false
}
