package engine

import (
	"sort"
	"strings"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/decide"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/routers"
)

// entry is one Ingress. One that is deleted and made again gets a new entry.
// Here and in what it points to, the flags stand together, since padding would be paid for each Ingress.
type entry struct {
	key     string
	memory  *decide.Memory
	facts   *decide.Facts
	outcome *decide.Outcome
	// judged is nil until it is needed again, after a change of the Ingress or of the verdicts.
	judged *judgement
	// subject is what the route check is asked of it.
	subject *routers.Subject
	// selected tells whether it matches the label selector of Traefik's Ingress provider.
	selected bool
	// urgent puts it ahead of bulk work: someone has just changed it.
	urgent bool
	// busy means that a worker has it.
	busy bool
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
		if !found.facts.Unwatched {
			rows = append(rows, Row{Ingress: found.facts.Ingress, Outcome: found.outcome})
		}
	}
	return rows
}

// Observe takes in the latest version of an Ingress.
func (e *Engine) Observe(ingress *kube.Ingress, urgent bool, now time.Duration) {
	if !urgent {
		// No write of another replica shows during a list, so a turn counts from its end.
		e.peers.Progress(now)
	}
	key := ingress.Namespace + "/" + ingress.Name
	found := e.settled(key, now)
	if found == nil || found.facts.Ingress.UID != ingress.UID {
		if found != nil {
			e.remove(found, now)
		}
		found = &entry{key: key, memory: &decide.Memory{}, facts: &decide.Facts{Install: e.install, Ingress: ingress}, outcome: &decide.Outcome{}}
		e.entries[key] = found
		e.install.Ingresses = len(e.entries)
		if len(e.entries) == 1 {
			e.recount(now) // the options match something after all
		}
	}
	found.urgent = found.urgent || urgent
	// The watch has applied the selector, unless it is the ingress-nginx provider's too.
	e.change(found, ingress, !e.rules.NGINX || e.rules.Selects(ingress), false, now)
}

// Gone takes in that an Ingress was deleted, or has left the label selector.
func (e *Engine) Gone(key string, now time.Duration) {
	if found := e.settled(key, now); found != nil && !found.facts.Unwatched {
		e.change(found, found.facts.Ingress, false, true, now)
	}
}

// Listed takes in the keys of all Ingresses in a namespace, or in all if that is "".
func (e *Engine) Listed(namespace string, keys map[string]bool, now time.Duration) {
	e.Known.Listed(namespace, now)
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

// settled returns an entry, if there is one, with all that has happened so far
// decided. Else that would pass for the effect of the change that is to come.
func (e *Engine) settled(key string, now time.Duration) *entry {
	e.catchUp(now)
	if e.stale.Remove(key) {
		e.review(key, now)
	}
	return e.entries[key]
}

// change records what only the step from one version to the next can tell.
func (e *Engine) change(found *entry, ingress *kube.Ingress, selected, unwatched bool, now time.Duration) {
	f := found.facts
	before := f.Ingress
	f.Ingress = ingress
	f.Unwatched = unwatched
	found.selected = selected
	found.judged = nil
	judged := e.judge(found)
	f.Verdict = judged.verdict
	if (f.Group != judged.group && (f.Group != nil || ingress.Status != "")) || (e.Groups.Polled && ingress.Status != before.Status) {
		e.recount(now)
	}
	if f.Retry != nil && ingress.Version != before.Version {
		e.retries.Edited(found.key)
	}
	switch decide.NewVersion(found.memory, f, before, now) {
	case decide.Progress:
		e.peers.Progress(now)
	case decide.Overwritten:
		e.peers.Overwritten(now)
		e.updatePeers(now)
	}
	e.review(found.key, now)
}

func (e *Engine) remove(found *entry, now time.Duration) {
	e.endRetry(found, false, now)
	e.timers.Set(found.key, 0)
	if e.Events != nil {
		e.Events.Forget(found.key)
	}
	delete(e.entries, found.key)
	if found.facts.Group != nil {
		e.recount(now)
	}
}
