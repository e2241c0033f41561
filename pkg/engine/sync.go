package engine

import (
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/decide"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/logs"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/plan"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/served"
)

// question is all that a verdict depends on, besides the IngressClasses.
type question struct {
	namespace string
	routing   kube.Routing
	ignored   bool
	selected  bool
	unwatched bool
}

// judgement is a verdict, with the group that it leads to if it is to publish.
type judgement struct {
	verdict *served.Verdict
	group   *plan.Group
}

// review syncs an Ingress, and queues it if it is to be written.
func (e *Engine) review(key string, now time.Duration) {
	if found := e.entries[key]; found != nil && e.sync(found, now) {
		e.Work.Add(key, found.urgent)
	}
}

// sync derives all there is to know of an Ingress, acts on the outcome, and reports whether to write.
func (e *Engine) sync(found *entry, now time.Duration) bool {
	f, judged := found.facts, e.judge(found)
	moved := f.Group != judged.group
	f.Verdict = judged.verdict
	f.Group = judged.group

	f.Plan = nil
	if f.Group != nil {
		// A loss that is still being gathered came before the edit that has made or moved it.
		if (moved && e.Known.PlansAt != 0) || ((!f.Group.Used || e.Groups.Polled) && e.Groups.Misses(decide.Vote(found.memory, f, f.Group))) {
			e.replan(now)
		}
		f.Plan = f.Group.Plan
	} else if !f.Verdict.Unknown {
		f.Ingress = f.Ingress.Slim()
	}
	if e.config.RouteCheck != "" {
		e.askRoute(found)
	}

	before, out := found.outcome, decide.Decide(found.memory, f, now)
	found.outcome = out
	found.urgent = found.urgent && out.Due != 0
	if out.Again != 0 || before.Again != 0 || out.Forget || f.Retry != nil || e.Events != nil {
		e.schedule(found, now)
	}
	if (out.Level != logs.Debug || out.Notice != "" || e.journal.Debug) && !f.Unwatched {
		e.journal.Record(found.key, before, out, now)
	}
	return out.Write && !found.busy
}

func (e *Engine) judge(found *entry) *judgement {
	if found.judged == nil {
		found.judged = e.lookUp(found)
	}
	return found.judged
}

//bundle:apart
func (e *Engine) lookUp(found *entry) *judgement {
	ingress := found.facts.Ingress
	asked := question{namespace: ingress.Namespace, routing: ingress.Routing, ignored: ingress.Ignored, selected: found.selected, unwatched: found.facts.Unwatched}
	if known := e.verdicts[asked]; known != nil {
		return known
	}
	made := &judgement{verdict: e.rules.Judge(ingress, found.selected, e.Known.View.In(kube.IngressClasses, ""))}
	if made.verdict.Publish && !asked.unwatched {
		made.group = e.Groups.For(ingress, made.verdict)
	}
	if len(e.verdicts) > len(e.entries)+chunk {
		e.verdicts = map[question]*judgement{} // some are of Ingresses that have gone
	}
	e.verdicts[asked] = made
	return made
}

// schedule does what an outcome means for later: its timer, its retry and its Event.
//
//bundle:apart
func (e *Engine) schedule(found *entry, now time.Duration) {
	f, out := found.facts, found.outcome
	if out.Forget {
		e.remove(found, now)
		return
	}
	e.timers.Set(found.key, out.Again)
	if out.Due == 0 {
		e.endRetry(found, out.State == decide.Published, now)
	}
	if e.Events != nil && f.Unwatched {
		e.Events.Forget(found.key)
	} else if e.Events != nil {
		e.Events.Record(found.key, f.Ingress, out, now)
	}
}
