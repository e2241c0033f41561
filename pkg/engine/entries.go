package engine

import (
	"sort"
	"strings"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/decide"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/logs"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/plan"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/queue"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/served"
)

var (
	// undecided is the outcome of an Ingress before its first decision.
	undecided = &decide.Outcome{}
	noPlan    *plan.Plan
)

// entry is one Ingress. One that is deleted and made again gets a new entry.
type entry struct {
	key     string
	memory  *decide.Memory
	facts   *decide.Facts
	outcome *decide.Outcome
	// selected tells whether it matches the label selector of Traefik's Ingress provider.
	selected bool
	// epoch is that of its verdict, and group is nil unless that is to publish.
	epoch int
	group *plan.Group
	// carried is the status that its group counts for it, and home the group in
	// which it got that status. One that an edit has moved to other candidates does
	// not count, so that no owner can draw the other Ingresses to a Service.
	carried string
	home    *plan.Group
	moved   bool
	// checked means that its facts show the route check of its spec. No routers
	// from before trustFrom count.
	checked   bool
	trustFrom time.Duration
	// settled means that it is published, and that time will not change that.
	settled bool
	// urgent puts it ahead of bulk work: someone has just changed it.
	urgent bool
	// busy means that a worker has it.
	busy bool
}

// question is all that a verdict depends on.
type question struct {
	epoch     int
	namespace string
	routing   kube.Routing
	ignored   bool
	selected  bool
}

type judgement struct {
	asked   question
	verdict *served.Verdict
	group   *plan.Group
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
	e.catchUp(now)
	if !urgent {
		// No write of another replica shows during a list, so a turn counts from its end.
		e.peers.Progress(now)
	}
	key := ingress.Namespace + "/" + ingress.Name
	// The watch has applied the selector, unless it is the ingress-nginx provider's too.
	selected := !e.rules.NGINX || e.rules.Selects(ingress)
	found := e.entries[key]
	if found != nil && found.facts.Ingress.UID == ingress.UID {
		found.urgent = found.urgent || urgent
		e.change(found, ingress, selected, false, now)
		return
	}
	if found != nil {
		e.remove(found, now)
	}
	e.add(&entry{key: key, memory: &decide.Memory{}, facts: &decide.Facts{Install: e.install, Ingress: ingress}, outcome: undecided, selected: selected, urgent: urgent}, now)
}

func (e *Engine) add(made *entry, now time.Duration) {
	e.judge(made, now)
	e.entries[made.key] = made
	e.install.Ingresses++
	if made.urgent && made.group != nil {
		e.Edits++
	}
	e.review(made, now)
}

// Gone takes in that an Ingress was deleted, or has left the label selector.
func (e *Engine) Gone(key string, now time.Duration) {
	e.catchUp(now)
	if found := e.entries[key]; found != nil && !found.facts.Unwatched {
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

func (e *Engine) change(found *entry, ingress *kube.Ingress, selected, unwatched bool, now time.Duration) {
	f := found.facts
	// What came before this change must be decided first, or it would pass for its effect.
	if found.epoch != e.epoch || (found.group != nil && found.group.Plan != f.Plan) {
		e.decide(found, now)
	}
	before, wasPublished := f.Ingress, f.Plan != nil
	f.Ingress = ingress
	// Most changes are of the status, and leave the verdict as it is.
	if ingress.Routing != before.Routing || ingress.Ignored != before.Ignored || selected != found.selected || unwatched != f.Unwatched {
		found.selected = selected
		f.Unwatched = unwatched
		e.judge(found, now)
	}
	if ingress.Status != before.Status {
		found.home = found.group
		found.moved = false
	}
	// Any change but that of the status may be to an annotation that Traefik reads.
	if ingress.Generation != before.Generation || (ingress.Status == before.Status && ingress.Version != before.Version && e.unrouted[found.key]) {
		found.checked = false
		e.Edits++
	}
	if f.Retry != nil && ingress.Version != before.Version {
		e.retries.Edited(found.key)
	}
	switch decide.NewVersion(found.memory, f, before, wasPublished, now) {
	case decide.Progress:
		e.peers.Progress(now)
	case decide.Overwritten:
		e.peers.Overwritten(now)
		e.updatePeers(now)
	}
	e.review(found, now)
}

// judge gives an Ingress its verdict and its group.
func (e *Engine) judge(found *entry, now time.Duration) {
	f := found.facts
	asked := question{epoch: e.epoch, namespace: f.Ingress.Namespace, routing: f.Ingress.Routing, ignored: f.Ingress.Ignored, selected: found.selected}
	// Lists come sorted by namespace, so neighbours mostly share one verdict.
	last := e.lastJudged
	if last == nil || last.asked != asked || (last.group != nil && last.group.Users == 0) {
		last = &judgement{asked: asked, verdict: e.rules.Judge(f.Ingress, found.selected, e.Known.View.In(kube.IngressClasses, ""))}
		if last.verdict.Publish {
			last.group = e.Groups.For(f.Ingress, last.verdict)
		}
		e.lastJudged = last
	}
	f.Verdict = last.verdict
	found.epoch = e.epoch
	found.checked = false
	var group *plan.Group
	if !f.Unwatched {
		group = last.group
	}
	if group != found.group {
		if found.home == nil {
			found.home = group
		} else if group != nil {
			found.moved = !e.Groups.Alike(found.home, group)
		}
		e.move(found, group, now)
	}
}

func (e *Engine) move(found *entry, group *plan.Group, now time.Duration) {
	e.carry(found, "", now)
	e.Groups.Move(found.group, group)
	found.group = group
	delete(e.unrouted, found.key)
}

// count has an Ingress's group count the status that it carries.
func (e *Engine) count(found *entry, now time.Duration) {
	status := found.facts.Ingress.Status
	if found.moved && status == found.group.Plan.Status {
		found.home = found.group
		found.moved = false
	}
	if found.moved || !decide.Traefiks(found.facts) {
		status = ""
	}
	e.carry(found, status, now)
	if e.Groups.Changed {
		e.replan(now)
	}
}

func (e *Engine) carry(found *entry, status string, now time.Duration) {
	if status != found.carried && e.Groups.Carry(found.group, found.carried, status) {
		e.Known.Soon(now)
	}
	found.carried = status
}

// review decides on an Ingress, and queues it if it is to be written.
func (e *Engine) review(found *entry, now time.Duration) {
	// Every write is seen twice, in its reply and in the watch.
	if f := found.facts; found.settled && found.checked && found.epoch == e.epoch && f.Ingress.Status == found.outcome.Want {
		found.urgent = false
		if found.carried != found.outcome.Want {
			e.count(found, now)
		}
		if f.Plan == found.group.Plan {
			return
		}
	}
	if e.decide(found, now) {
		e.Work.Add(found.key, found.urgent)
	}
}

// decide decides on an Ingress, acts on the outcome, and reports whether to write.
func (e *Engine) decide(found *entry, now time.Duration) bool {
	e.gather(found, now)
	before, out := found.outcome, decide.Decide(found.memory, found.facts, now)
	found.outcome = out
	found.settled = out.State == decide.Published && out.Again == 0
	found.urgent = found.urgent && out.Due != 0
	if out.Again != 0 || before.Again != 0 || out.Forget || found.facts.Retry != nil || e.Events != nil {
		e.schedule(found, now)
	}
	if (out.Level != logs.Debug || out.Notice != "" || e.journal.Debug) && !found.facts.Unwatched {
		e.journal.Record(found.key, before, out, now)
	}
	return out.Write && !found.busy
}

// gather brings the facts of an Ingress up to date.
func (e *Engine) gather(found *entry, now time.Duration) {
	if found.epoch != e.epoch {
		e.judge(found, now)
	}
	f := found.facts
	if found.group == nil {
		f.Plan = noPlan
		if !f.Verdict.Unknown {
			f.Ingress = f.Ingress.Slim()
		}
		return
	}
	if found.carried != f.Ingress.Status {
		e.count(found, now)
	}
	if !found.checked && e.config.RouteCheck != "" {
		e.check(found, now)
	}
	found.checked = true
	f.Plan = found.group.Plan
}

// schedule does what an outcome means for later: its timer, its retry and its Event.
func (e *Engine) schedule(found *entry, now time.Duration) {
	f, out := found.facts, found.outcome
	if out.Forget {
		e.remove(found, now)
		return
	}
	e.timers.Set(found.key, out.Again)
	if out.Due == 0 && f.Retry != nil {
		e.endRetry(found, out.State == decide.Published, now)
	}
	if e.Events != nil && f.Unwatched {
		e.Events.Forget(found.key)
	} else if e.Events != nil {
		e.Events.Record(found.key, f.Ingress, out, now)
	}
}

func (e *Engine) endRetry(found *entry, through bool, now time.Duration) {
	var none *queue.Retry
	found.facts.Retry = none
	e.retries.End(found.key, through, now)
	e.config.Problems.Clear("write " + found.key)
}

func (e *Engine) remove(found *entry, now time.Duration) {
	if found.facts.Retry != nil {
		e.endRetry(found, false, now)
	}
	var none *plan.Group
	e.move(found, none, now)
	e.timers.Set(found.key, 0)
	if e.Events != nil {
		e.Events.Forget(found.key)
	}
	delete(e.entries, found.key)
	e.install.Ingresses--
}
