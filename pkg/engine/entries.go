package engine

import (
	"sort"
	"strings"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/decide"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/plan"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/queue"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/routers"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/served"
)

// undecided is the outcome of an Ingress until its first sync.
var undecided = &decide.Outcome{State: decide.Pending, Reason: "it has only just been read"}

// entry is one Ingress. One that is deleted and made again gets a new entry.
// Here and in what it points to, the flags stand together, since padding would be paid for each Ingress.
type entry struct {
	key     string
	ingress *kube.Ingress
	memory  *decide.Memory
	outcome *decide.Outcome
	// judged is nil until it is needed again, after a change of the Ingress or of the classes. group is that of its last sync.
	judged *judgement
	group  *plan.Group
	// subject is what the route check is asked of it, and finding the last answer, which is for that Subject if it is current.
	subject *routers.Subject
	finding *routers.Finding
	retry   *queue.Retry
	// job is the write that a worker has.
	job   *Job
	mover *mover

	current bool
	// selected tells whether it matches the label selector of Traefik's Ingress provider, and inWave moveSelector.
	selected, inWave bool
	// unwatched means that it was deleted, or has left the label selector.
	unwatched bool
	// urgent puts it ahead of bulk work: someone has just changed it.
	urgent bool
	// Traefik may still have the routers of an earlier version (edited), even of its ingress-nginx provider.
	edited, wasNGINX bool
}

// Row is an Ingress and its outcome. Neither is ever changed.
type Row struct {
	Ingress *kube.Ingress
	Outcome *decide.Outcome
}

// Rows returns the watched Ingresses, in no order.
func (e *Engine) Rows() []Row {
	rows := make([]Row, 0, len(e.entries))
	for _, found := range e.entries {
		if !found.unwatched {
			rows = append(rows, Row{Ingress: found.ingress, Outcome: found.outcome})
		}
	}
	return rows
}

// Echo reports whether a version from the watch is one that this replica has written and taken in already.
func (e *Engine) Echo(version string) bool {
	echo := e.echoes[version]
	delete(e.echoes, version)
	return echo
}

// Observe takes in the latest version of an Ingress.
func (e *Engine) Observe(ingress *kube.Ingress, urgent bool, now time.Duration) {
	if !urgent {
		// No write of another replica shows during a list, so a turn counts from its end.
		e.peers.Progress(now)
	}
	key := ingress.Namespace + "/" + ingress.Name
	found := e.entries[key]
	if found == nil || found.ingress.UID != ingress.UID {
		if found != nil {
			e.remove(found, now)
		}
		found = &entry{key: key, ingress: ingress, memory: &decide.Memory{}, outcome: undecided}
		e.entries[key] = found
		e.install.Ingresses = len(e.entries)
		if len(e.entries) == 1 {
			e.Known.Recount(now) // the options match something after all
		}
		e.adopt(found, ingress, false, now)
	} else {
		found.edited = true
		e.change(found, ingress, false, now)
	}
	found.urgent = found.urgent || urgent
	e.mark(found)
}

// Gone takes in that an Ingress was deleted, or has left the label selector.
func (e *Engine) Gone(key string, now time.Duration) {
	if found := e.entries[key]; found != nil && !found.unwatched {
		e.change(found, found.ingress, true, now)
		e.mark(found)
	}
}

// Listed takes in the keys of all Ingresses in a namespace, or in all if that is "".
func (e *Engine) Listed(namespace string, keys map[string]bool, now time.Duration) {
	e.Known.Listed(namespace, now)
	e.echoes = map[string]bool{}
	var gone []string
	for key := range e.entries {
		if !keys[key] && (namespace == "" || strings.HasPrefix(key, namespace+"/")) {
			gone = append(gone, key)
		}
	}
	sort.Strings(gone)
	for _, key := range gone {
		e.Gone(key, now)
	}
}

// adopt makes a version that of an entry, and returns its facts.
func (e *Engine) adopt(found *entry, ingress *kube.Ingress, unwatched bool, now time.Duration) *decide.Facts {
	found.ingress = ingress
	found.unwatched = unwatched
	// The watch has applied the selector, unless it is the ingress-nginx provider's too.
	found.selected = !unwatched && (!e.rules.NGINX || e.rules.Selects(ingress))
	found.inWave = e.config.MoveSelector == "" || served.Matches(e.config.MoveSelector, ingress)
	found.judged = nil
	f := e.facts(found, now)
	found.wasNGINX = found.wasNGINX || f.Verdict.NGINX
	return f
}

// change records what only the step from one version to the next can tell.
func (e *Engine) change(found *entry, ingress *kube.Ingress, unwatched bool, now time.Duration) {
	// Else a change of a class would pass for the effect of this edit.
	e.takeIn(now)
	before := e.facts(found, now)
	f := e.adopt(found, ingress, unwatched, now)
	if e.Groups.Polled && ingress.Status != before.Ingress.Status {
		e.Known.Recount(now)
	}
	if found.retry != nil && ingress.Version != before.Ingress.Version {
		e.retries.Edited(found.key)
	}
	if decide.NewVersion(found.memory, f, before, now) {
		e.peers.Progress(now)
	}
}

func (e *Engine) remove(found *entry, now time.Duration) {
	e.endRetry(found, false, now)
	e.timers.Set(found.key, 0)
	e.dropMover(found, now)
	e.journal.CountMove(found.outcome, undecided, now)
	if e.Events != nil {
		e.Events.Forget(found.key)
	}
	delete(e.entries, found.key)
	if found.group != nil {
		e.Known.Recount(now)
	}
}
