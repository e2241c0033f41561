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
type entry struct {
	key     string
	ingress *kube.Ingress
	memory  *decide.Memory
	outcome *decide.Outcome
	// judged is nil from a change of the classes until it is needed again. group is that of its last sync.
	judged *judgement
	group  *plan.Group
	// subject is what the route check is asked of it, and finding the last answer, which is for that Subject if it is current.
	subject *routers.Subject
	finding *routers.Finding
	current bool
	retry   *queue.Retry
	// job is the write that a worker has.
	job   *Job
	mover *mover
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
	var rows []Row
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
	e.now = now
	if !urgent {
		// No write of another replica shows during a list, so a turn counts from its end.
		e.peers.ProgressAt = now
	}
	key := ingress.Namespace + "/" + ingress.Name
	found := e.entries[key]
	if found != nil && found.ingress.UID == ingress.UID {
		found.edited = true
		e.change(found, ingress, false)
	} else {
		if found != nil {
			e.remove(found)
		}
		found = &entry{key: key, memory: &decide.Memory{}, outcome: undecided}
		e.entries[key] = found
		if e.install.Ingresses = len(e.entries); e.install.Ingresses == 1 {
			e.Known.Recount(now) // the options match something after all
		}
		e.adopt(found, ingress)
	}
	found.urgent = found.urgent || urgent
	e.mark(found)
}

// Gone takes in that an Ingress was deleted, or has left the label selector.
func (e *Engine) Gone(key string, now time.Duration) {
	e.now = now
	if found := e.entries[key]; found != nil && !found.unwatched {
		e.change(found, found.ingress, true)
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

// adopt makes a version that of an entry.
func (e *Engine) adopt(found *entry, ingress *kube.Ingress) {
	found.ingress = ingress
	// The watch has applied the selector, unless it is the ingress-nginx provider's too.
	found.selected = !found.unwatched && (!e.rules.NGINX || e.rules.Selects(ingress))
	found.inWave = e.config.MoveSelector == "" || served.Matches(e.config.MoveSelector, ingress)
	e.judge(found)
}

// change records what only the step from one version to the next can tell.
func (e *Engine) change(found *entry, ingress *kube.Ingress, unwatched bool) {
	// Else a change of a class would pass for the effect of this edit.
	e.takeIn()
	if found.judged == nil {
		e.judge(found)
	}
	before, planned, sending := found.ingress, found.judged.group != nil, ""
	found.unwatched = unwatched
	e.adopt(found, ingress)
	if e.Groups.Polled && ingress.Status != before.Status {
		e.Known.Recount(e.now)
	}
	if found.retry != nil && ingress.Version != before.Version {
		e.retries.Edited(found.key)
	}
	if found.job != nil {
		sending = found.job.status
	}
	f := e.facts(found)
	if f.NewVersion(before, planned, sending) {
		e.peers.ProgressAt = e.now
	}
}

func (e *Engine) remove(found *entry) {
	e.endRetry(found, false)
	e.timers.Set(found.key, 0)
	e.dropMover(found)
	e.journal.CountMove(found.outcome, undecided, e.now)
	if e.Events != nil {
		e.Events.Forget(found.key)
	}
	delete(e.entries, found.key)
	if found.group != nil {
		e.Known.Recount(e.now)
	}
}
