package routers

import (
	"fmt"
	"reflect"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/logs"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/rx"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/static"
)

const (
	// batch is how many Services are read before the routers get another look.
	batch = 20
	// slowStart is how long a provider may be late before that is a problem.
	slowStart = 8 * time.Second
	// rarest is the longest pause between two reads of a Service, unless there are many.
	rarest = 2 * time.Minute
)

// providerNames are those in Traefik's options.
var providerNames = map[string]string{ingressProvider: "kubernetesIngress", nginxProvider: "kubernetesIngressNGINX"}

// lookup is a Service that was read.
type lookup struct {
	namespace, name string
	// backend is nil until the API server has answered.
	backend *kube.Backend
	// It is read again at due, and pause doubles while it stays the same.
	due   time.Duration
	pause time.Duration
}

// Lookups explains missing routers. It reads the Service of each, and again with a back-off.
//
//bundle:single
type Lookups struct {
	// Read returns a Service, or nil if the API server does not answer.
	Read     func(namespace, name string, endpoints bool) *kube.Backend
	Problems *logs.Problems
	Options  static.Routes
	// Found hands a Finding in, and reports whether it was taken.
	Found func(subject *Subject, finding *Finding) bool

	// version is Traefik's.
	version string
	// known is by namespace and name. readAt is when one was last read again.
	known   map[string]*lookup
	readAt  time.Duration
	records []*record
	// loaded has the providers that have ever had a router.
	loaded  map[string]bool
	reads   int
	pending bool
}

// begin takes in the records that a table has left without a router.
func (l *Lookups) begin(providers map[string]uint32, records []*record) {
	if l.known == nil {
		l.known = map[string]*lookup{}
		l.loaded = map[string]bool{}
	}
	for provider := range providers {
		l.loaded[provider] = true
	}
	l.records = records
	l.pending = true
}

// refresh reads the Service again that is most overdue, at most one a second. It returns the time until the next.
func (l *Lookups) refresh(now time.Duration) time.Duration {
	first := &lookup{due: now + rarest}
	for _, each := range l.known {
		if each.due < first.due {
			first = each
		}
	}
	if first.due > now {
		return first.due - now
	}
	if now-l.readAt >= time.Second {
		l.readAt = now
		l.read(first, now)
	}
	return time.Second
}

// read keeps what it knew if there is no answer.
func (l *Lookups) read(found *lookup, now time.Duration) {
	backend := l.Read(found.namespace, found.name, !l.Options.EmptyServices)
	found.pause = within(2*found.pause+time.Second, rarest)
	if backend == nil {
		l.reads = batch
	} else if !reflect.DeepEqual(backend, found.backend) {
		found.backend = backend
		found.pause = time.Second
		l.pending = true
	}
	found.due = now + found.pause
}

// explain hands in the causes, or as many as it has time for. Traefik should have loaded what came before covered.
func (l *Lookups) explain(covered, now time.Duration) {
	l.reads = 0
	needed := map[string]bool{}
	// silent has an Ingress with no cause of each provider that has made no router at all.
	silent := map[string]*record{}
	unknown := ""
	for _, r := range l.records {
		if l.reads >= batch {
			l.pending = true
			return
		}
		finding := l.find(r, needed, now)
		provider := r.fault.request.provider
		switch {
		case finding == nil:
		case finding.Cause != nil && finding.Cause.Code == unexplained && !l.loaded[provider]:
			silent[provider] = r
		default:
			l.tell(r, finding)
			if finding.Cause == nil && r.subject.Key > unknown {
				unknown = r.subject.Key
			}
		}
	}
	l.pending = false
	for key := range l.known {
		if !needed[key] {
			delete(l.known, key)
		}
	}
	l.warn(silent, unknown, covered)
}

func (l *Lookups) warn(silent map[string]*record, unknown string, covered time.Duration) {
	for provider, name := range providerNames {
		if r := silent[provider]; r == nil {
			l.Problems.Clear(name)
		} else if covered-r.since > slowStart {
			l.Problems.Raise(name, name, logs.Warn, "Traefik's "+name+" provider has made no router, not even for "+r.subject.Key+", so it has probably not loaded; Traefik's log says why, most often that its role may not list Secrets")
		}
	}
	if unknown == "" {
		l.Problems.Clear("unknown")
	} else {
		l.Problems.Raise("unknown", "unknown", logs.Warn, fmt.Sprintf("the route check does not understand the routers of Traefik %.40s for some Ingresses, such as %s, so it blames none of those and moves none; upgrade the plugin, or try each and annotate it %s: off", l.version, unknown, kube.RouteCheckAnnotation))
	}
}

// find returns nil if there is no telling until the API server answers, or Traefik has recovered.
func (l *Lookups) find(r *record, needed map[string]bool, now time.Duration) *Finding {
	q, answered := r.fault.request, true
	backends := map[string]*kube.Backend{}
	for _, missing := range r.fault.missing {
		for _, path := range q.backends(missing) {
			// A path that is repeated without end must not cost a request each time.
			if path.Service != "" && q.needsService(l.Options) && len(backends) < 3 {
				key := q.ingress.Namespace + "/" + path.Service
				if needed[key] = true; l.known[key] == nil {
					l.known[key] = &lookup{namespace: q.ingress.Namespace, name: path.Service}
					l.reads++
					l.read(l.known[key], now)
				}
				backends[path.Service] = l.known[key].backend
				answered = answered && backends[path.Service] != nil
			}
		}
	}
	cause := q.foresee(r.fault.missing, r.sum != 0, l.Options, backends)
	switch {
	// A Traefik that we have not seen may accept more.
	case cause != nil && (r.fault.vague < tight || rx.Has(certain, cause.Code)):
		return &Finding{Cause: cause}
	// Traefik watches Services apart, and may have yet to see this one.
	case !answered || r.wary:
		return nil
	case r.fault.vague > 0:
		return &Finding{}
	}
	return &Finding{Cause: r.fault.cause}
}

// tell hands a Finding in, unless it is the last one again. One that is not taken comes again after the next list.
func (l *Lookups) tell(r *record, finding *Finding) {
	text := "unknown"
	if finding.Cause != nil {
		text = finding.Cause.Text()
	} else if finding.Routed {
		text = "routed"
	}
	if text != r.told {
		r.told = ""
		if l.Found(r.subject, finding) {
			r.told = text
		}
	}
}
