package routers

import (
	"sync/atomic"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/logs"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/routine"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/static"
)

const (
	// batch is how many Services are read before the routers get another look.
	batch = 20
	// mostWatched bounds the Services that are watched. The others are read once.
	mostWatched = 100
	// slowStart is how long a provider may be late before that is a problem.
	slowStart = 8 * time.Second
)

// providerNames are those in Traefik's options.
var providerNames = map[string]string{ingressProvider: "kubernetesIngress", nginxProvider: "kubernetesIngressNGINX"}

// lookup is a Service that was read.
type lookup struct {
	backend *kube.Backend
	// outdated ends its watch, and has it read again if it is still needed.
	outdated *atomic.Bool
}

// Lookups explains missing routers. It reads the Service of each once, and then
// watches it, so that the cause stays true and a settled cluster sees no polling.
//
//bundle:single
type Lookups struct {
	Client   *kube.Client
	Group    *routine.Group
	Problems *logs.Problems
	Options  static.Routes
	// Found hands a Finding in, and reports whether it was taken.
	Found func(subject *Subject, finding *Finding) bool
	// Alarm is the Poller's, and is rung when there is work for explain.
	Alarm *routine.Alarm

	// known is by namespace and name.
	known   map[string]*lookup
	records []*record
	// loaded has the providers that have ever had a router.
	loaded  map[string]bool
	reads   int
	pending atomic.Bool
}

// begin takes in the records that a table has left without a router.
func (l *Lookups) begin(loaded map[string]bool, records []*record) {
	if l.known == nil {
		l.known = map[string]*lookup{}
	}
	for provider := range l.loaded {
		loaded[provider] = true
	}
	l.loaded = loaded
	l.records = records
	l.pending.Store(true)
}

// explain hands in the causes, or as many as it has time for. Traefik should have loaded what came before covered.
func (l *Lookups) explain(covered time.Time) {
	if !l.pending.Swap(false) {
		return
	}
	l.reads = 0
	needed := map[string]bool{}
	// A provider with no router at all has loaded only if each of its Ingresses has
	// a cause of its own. silent has one that has none.
	silent := map[string]*record{}
	var held []*record
	var causes []*Cause
	for _, r := range l.records {
		provider := r.fault.request.provider
		if l.reads >= batch {
			l.pending.Store(true)
			return
		}
		if silent[provider] == nil {
			cause := l.cause(r, needed)
			switch {
			case l.loaded[provider]:
				l.tell(r, &Finding{Cause: cause})
			case cause.Code == unexplained:
				silent[provider] = r
			default:
				held = append(held, r)
				causes = append(causes, cause)
			}
		}
	}
	for i, r := range held {
		if silent[r.fault.request.provider] == nil {
			l.tell(r, &Finding{Cause: causes[i]})
		}
	}
	l.tidy(needed, silent, covered)
}

func (l *Lookups) tidy(needed map[string]bool, silent map[string]*record, covered time.Time) {
	for key, found := range l.known {
		if !needed[key] {
			found.outdated.Store(true)
			delete(l.known, key)
		}
	}
	for provider, name := range providerNames {
		if r := silent[provider]; r == nil {
			l.Problems.Clear(name)
		} else if covered.Sub(r.since) > slowStart {
			l.Problems.Raise(name, name, logs.Warn, "Traefik's "+name+" provider has made no router, so it has probably not loaded, and no Ingress of it can be checked; Traefik's log says why, most often that its role may not list Secrets")
		}
	}
}

func (l *Lookups) cause(r *record, needed map[string]bool) *Cause {
	q := r.fault.request
	backends := map[string]*kube.Backend{}
	for _, path := range q.backends(r.fault.missing) {
		// A path that is repeated without end must not cost a request each time.
		if path.Service != "" && (!q.nginx || q.passthrough) && len(backends) < 3 {
			needed[q.ingress.Namespace+"/"+path.Service] = true
			backends[path.Service] = l.backend(q.ingress.Namespace, path.Service)
		}
	}
	if cause := q.foresee(l.Options, backends); cause != nil {
		return cause
	}
	return r.fault.cause
}

func (l *Lookups) backend(namespace, name string) *kube.Backend {
	found := l.known[namespace+"/"+name]
	if found == nil || found.outdated.Load() {
		found = &lookup{backend: l.Client.GetBackend(namespace, name), outdated: &atomic.Bool{}}
		l.known[namespace+"/"+name] = found
		l.reads++
		if found.backend == nil || len(l.known) <= mostWatched {
			l.watch(namespace, name, found)
		}
	}
	return found.backend
}

func (l *Lookups) watch(namespace, name string, found *lookup) {
	l.Group.Repeat(func() bool {
		if found.backend == nil {
			routine.Sleep(l.Group.Context, routine.MaxBackoff)
		} else if l.Client.BackendStays(namespace, name, found.backend) {
			return !found.outdated.Load()
		}
		if !found.outdated.Swap(true) {
			l.pending.Store(true)
			l.Alarm.Set(0)
		}
		return false
	})
}

// tell hands a Finding in, unless it is the last one again. One that is not taken comes again after the next list.
func (l *Lookups) tell(r *record, finding *Finding) {
	text := "routed"
	if finding.Cause != nil {
		text = finding.Cause.Text()
	}
	if text != r.told {
		r.told = ""
		if l.Found(r.subject, finding) {
			r.told = text
		}
	}
}
