package engine

import (
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/plan"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/served"
)

// question is all that a verdict depends on, besides the IngressClasses.
type question struct {
	namespace                    string
	routing                      kube.Routing
	ignored, selected, unwatched bool
}

// judgement is a verdict, with the group that it leads to if it is to publish.
type judgement struct {
	asked   question
	verdict *served.Verdict
	group   *plan.Group
}

// catchUp brings up to date all that follows from Known. It comes before every decision.
func (e *Engine) catchUp() {
	e.takeIn()
	if at := e.Known.PlansAt; at != 0 && e.now >= at {
		e.replan()
	}
}

// takeIn marks the Ingresses that a change of the classes or the replicas bears on.
func (e *Engine) takeIn() {
	k := e.Known
	if k.ClassesChanged {
		k.ClassesChanged = false
		k.PlansAt = e.now
		e.startOver()
	}
	if k.PeersChanged || (e.peers.Next != 0 && e.now >= e.peers.Next) {
		e.updatePeers()
	}
}

//bundle:apart
func (e *Engine) updatePeers() {
	k, was := e.Known, e.peers.Standing
	k.PeersChanged = false
	k.View.ForgetPods(false)
	if e.peers.Update(k.View, e.now) {
		// These two decide on the error, also of an Ingress that is at rest.
		e.markAll((was.Rank == 0) != (e.peers.Standing.Rank == 0) || was.Unplugged != e.peers.Standing.Unplugged)
	}
	for _, endpoint := range e.peers.Unread {
		k.ReadPod(k.View.Self.Namespace, endpoint, e.now)
	}
}

// replan counts afresh what the Ingresses carry, makes the plans, and asks for what they need.
//
//bundle:apart
func (e *Engine) replan() {
	k := e.Known
	if e.Groups.FindServices() {
		e.startOver()
	}
	votes := map[plan.Vote]int{}
	for _, found := range e.entries {
		f := e.facts(found)
		votes[f.Vote()]++
	}
	// Some may lead to groups that go now.
	e.verdicts = map[question]*judgement{}
	if e.Groups.Replan(votes, k.Listing > 0) {
		e.markAll(true)
	}
	e.journal.Options(e.config.Options, k.View.In(kube.IngressClasses, ""), len(votes) == 0 && len(k.Unlisted()) == 0)
	k.Gathering = false
	k.PlansAt = e.journal.Plans(e.Groups, e.config.Version, e.rules, e.now)
	for _, group := range e.Groups.All {
		e.readFor(group.Plan)
	}
}

func (e *Engine) readFor(made *plan.Plan) {
	for _, source := range made.Sources {
		e.Known.Follow(source)
	}
	for _, pod := range made.Pods {
		e.Known.ReadPod(pod.Namespace, pod.Endpoint, e.now)
	}
}

// startOver drops the verdicts, and asks for a decision on all Ingresses.
func (e *Engine) startOver() {
	e.verdicts = map[question]*judgement{}
	for _, found := range e.entries {
		found.judged = nil
	}
	e.markAll(true)
}

// Verdict tells whether Traefik serves an Ingress, and whether its status is the plugin's to write.
func (e *Engine) Verdict(ingress *kube.Ingress, selected bool) *served.Verdict {
	return e.rules.Judge(ingress, selected, e.Known.View.In(kube.IngressClasses, ""))
}

// judge finds the verdict on an entry's Ingress, and drops what that makes needless.
func (e *Engine) judge(found *entry) {
	ingress := found.ingress
	asked := question{namespace: ingress.Namespace, routing: ingress.Routing, ignored: ingress.Ignored, selected: found.selected, unwatched: found.unwatched}
	if found.judged == nil || found.judged.asked != asked {
		if e.verdicts[asked] == nil {
			e.answer(ingress, asked)
		}
		found.judged = e.verdicts[asked]
		found.wasNGINX = found.wasNGINX || found.judged.verdict.NGINX
	}
	if found.judged.group == nil && !found.judged.verdict.Unknown {
		found.ingress = ingress.Slim()
	}
}

//bundle:apart
func (e *Engine) answer(ingress *kube.Ingress, asked question) {
	made := &judgement{asked: asked, verdict: e.Verdict(ingress, asked.selected)}
	if made.verdict.Publish && !asked.unwatched {
		made.group = e.Groups.For(ingress, made.verdict)
		e.readFor(made.group.Plan)
	}
	if len(e.verdicts) > len(e.entries)+chunk {
		e.verdicts = map[question]*judgement{} // some are of Ingresses that have gone
	}
	e.verdicts[asked] = made
}
