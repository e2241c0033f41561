package engine

import (
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/decide"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/logs"
)

// facts derives what is true of an Ingress now, but for its part in a move and its route.
func (e *Engine) facts(found *entry) *decide.Facts {
	if found.judged == nil {
		e.judge(found)
	}
	f := &decide.Facts{
		Install: e.install, Now: e.now, Past: found.memory, Last: found.outcome, Ingress: found.ingress,
		Verdict: found.judged.verdict, Group: found.judged.group, Unwatched: found.unwatched, Retry: found.retry,
	}
	if f.Group != nil {
		f.Plan = f.Group.Plan
	}
	return f
}

// review syncs some marked Ingresses, or without bulk only urgent ones. An interpreted call costs by the size of its function, whichever
// branch it takes, so all rules are reached from this one loop, and the bundle pays for them once.
func (e *Engine) review(bulk bool) {
	for i := 0; i < chunk && (e.marked.Urgent > 0 || (bulk && e.marked.Length > 0)); i++ {
		if found := e.entries[e.marked.Next()]; found != nil {
			e.sync(found)
		}
		if e.Known.PlansAt == e.now {
			e.catchUp()
		}
	}
}

// decideNow syncs an Ingress out of turn. The caller is to act on its outcome, so it is left out of the queue.
func (e *Engine) decideNow(key string) {
	for again := true; again; again = e.marked.Remove(key) {
		e.marked.Add(key, true)
		e.review(false)
	}
	e.writes.Remove(key)
}

// sync decides on an Ingress, and acts on the outcome.
func (e *Engine) sync(found *entry) {
	f := e.facts(found)
	if !e.planned(found, f) {
		e.Known.PlansAt = e.now
		e.mark(found)
		return
	}
	if found.mover != nil || len(e.moves.foreign) > 0 || (f.Ingress.Status != "" && f.Ingress.Writer != e.config.Self.Manager) {
		e.place(found, f)
	}
	if e.config.RouteCheck != "" {
		e.askRoute(found, f)
	}
	out := f.Decide()
	found.outcome = out
	found.urgent = found.urgent && out.Due != 0
	if found.mover != nil || out.Move != f.Last.Move || out.Again+f.Last.Again != 0 || out.Forget || f.Retry != nil || e.Events != nil {
		e.act(found, f.Last)
	}
	if (out.Level != logs.Debug || e.journal.Debug) && !f.Unwatched {
		e.journal.Record(found.key, f.Last, out, e.now)
	}
	if out.Write && found.job == nil {
		e.writes.Add(found.key, found.urgent)
	}
}

// planned reports whether the plans take an Ingress into account.
func (e *Engine) planned(found *entry, f *decide.Facts) bool {
	k, regrouped := e.Known, f.Group != found.group
	// A loss that is still being gathered came before the edit that has made or moved it. So did any change of what the others carry, for a group's first Ingress.
	if f.Group != nil && ((regrouped && k.Gathering) || (e.Groups.Polled && ((regrouped && k.PlansAt != 0 && !f.Group.Used) || e.Groups.Misses(f.Vote())))) {
		return false
	}
	if regrouped && (found.group != nil || f.Ingress.Status != "" || !f.Group.Used) {
		k.Recount(e.now)
	}
	found.group = f.Group
	return true
}

// act does what a new outcome means for a move, and for later: its timer, its retry and its Event.
func (e *Engine) act(found *entry, before *decide.Outcome) {
	out := found.outcome
	e.noteMove(found, before)
	if out.Forget {
		e.remove(found)
		return
	}
	e.timers.Set(found.key, out.Again)
	if out.Due == 0 {
		e.endRetry(found, out.State == decide.Published)
	}
	if e.Events != nil && found.unwatched {
		e.Events.Forget(found.key)
	} else if e.Events != nil {
		e.Events.Record(found.key, found.ingress, out, e.now)
	}
}
