package engine

import (
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/decide"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/logs"
)

// facts derives what is true of an Ingress now, but for its part in a move and its route.
func (e *Engine) facts(found *entry, now time.Duration) *decide.Facts {
	if found.judged == nil {
		found.judged = e.judge(found, now)
	}
	f := &decide.Facts{Install: e.install, Ingress: found.ingress, Verdict: found.judged.verdict, Group: found.judged.group, Unwatched: found.unwatched, Retry: found.retry}
	if f.Group != nil {
		f.Plan = f.Group.Plan
	}
	if found.job != nil {
		f.Sending = found.job.status
	}
	return f
}

// review syncs an Ingress, and queues it if it is to be written.
func (e *Engine) review(key string, now time.Duration) {
	if found := e.entries[key]; found != nil && e.sync(found, now) {
		e.writes.Add(key, found.urgent)
	} else if e.Known.PlansAt == now {
		e.catchUp(now)
	}
}

// sync decides on an Ingress, acts on the outcome, and reports whether to write.
func (e *Engine) sync(found *entry, now time.Duration) bool {
	f := e.facts(found, now)
	if (f.Group != found.group || e.Groups.Polled) && !e.planned(found, f, now) {
		return false
	}
	if found.mover != nil || len(e.moves.foreign) > 0 || (f.Ingress.Status != "" && f.Ingress.Writer != e.config.Self.Manager) {
		e.place(found, f, now)
	}
	if e.config.RouteCheck != "" {
		e.askRoute(found, f)
	}

	before, out := found.outcome, decide.Decide(found.memory, f, now)
	found.outcome = out
	found.urgent = found.urgent && out.Due != 0
	if found.mover != nil || out.Move != before.Move {
		e.noteMove(found, before, out, now)
	}
	if out.Again != 0 || before.Again != 0 || out.Forget || f.Retry != nil || e.Events != nil {
		e.schedule(found, now)
	}
	if (out.Level != logs.Debug || out.Notice != "" || e.journal.Debug) && !f.Unwatched {
		e.journal.Record(found.key, before, out, now)
	}
	return out.Write && found.job == nil
}

// planned reports whether the plans take an Ingress into account. If not, they are made due, and it is marked again.
func (e *Engine) planned(found *entry, f *decide.Facts, now time.Duration) bool {
	k, regrouped := e.Known, f.Group != found.group
	// A loss that is still being gathered came before the edit that has made or moved it. So did any change of what the others carry, for a group's first Ingress.
	if f.Group != nil && ((regrouped && (k.Gathering || (k.PlansAt != 0 && e.Groups.Polled && !f.Group.Used))) || e.Groups.Misses(decide.Vote(found.memory, f))) {
		k.PlansAt = now
		e.mark(found)
		return false
	}
	if regrouped && (found.group != nil || f.Ingress.Status != "" || !f.Group.Used) {
		k.Recount(now)
	}
	found.group = f.Group
	return true
}

// schedule does what an outcome means for later: its timer, its retry and its Event.
//
//bundle:apart
func (e *Engine) schedule(found *entry, now time.Duration) {
	out := found.outcome
	if out.Forget {
		e.remove(found, now)
		return
	}
	e.timers.Set(found.key, out.Again)
	if out.Due == 0 {
		e.endRetry(found, out.State == decide.Published, now)
	}
	if e.Events != nil && found.unwatched {
		e.Events.Forget(found.key)
	} else if e.Events != nil {
		e.Events.Record(found.key, found.ingress, out, now)
	}
}
