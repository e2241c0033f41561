// Package decide holds the rules for one Ingress, in their order. It is pure: it changes only the Memory that it is given.
package decide

import (
	"strconv"
	"strings"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/logs"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/plan"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/queue"
)

const (
	// DryRunPrefix starts the reason of a write that a dry run leaves out.
	DryRunPrefix = "dry run: "
	// OnlyPorts follows it where the addresses would stay.
	OnlyPorts = "would change only the ports of "
)

// Decide returns the outcome of the first rule that applies. The same one is never news twice.
func (f *Facts) Decide() *Outcome {
	var out *Outcome
	if f.Plan == nil {
		out = f.unpublished()
	} else {
		f.follow()
		out = f.firstRule()
		if f.fault != nil {
			f.noteFault(out)
		}
		if f.Move || f.Last.Move != "" || f.Verdict.NGINX {
			f.stage(out)
		}
	}
	out.Want = f.want
	if out.Reason == f.Past.told {
		out.Level = logs.Debug
	} else if out.Level != logs.Debug {
		f.Past.told = out.Reason
	}
	return out
}

func (f *Facts) firstRule() *Outcome {
	const stays = ". DNS stays with the other controller until "
	switch {
	case f.clears:
		return f.write("the error goes, since another replica runs without the plugin")
	case f.Ingress.Routing.Mistake != "":
		return misconfigured(Waiting, f.Ingress.Routing.Mistake)
	case f.want == "":
		return f.noAddress()
	case f.Ingress.Status == f.want:
		return f.published()
	// The rest keep a wrong status in place.
	case f.Ingress.Status != "" && f.strangersAddress():
		return inContest("it has no class, and its address was written by "+f.writer()+"; set spec.ingressClassName to say which controller it belongs to", 0)
	case f.Later:
		return &Outcome{State: Waiting, Move: Later, Held: true, Level: logs.Info, Reason: "it does not match the option moveSelector" + stays + "it does"}
	case f.needsRoute():
		return f.held()
	case f.Move && f.Current && f.Finding.Risk:
		return &Outcome{State: Waiting, Held: true, Reason: f.fault.Text() + (stays + "that is mended, or that code is in its annotation " + kube.AcceptAnnotation)}
	case f.WaitsFor != "":
		return &Outcome{State: Waiting, Move: Held, HeldBy: SharedHost, Level: logs.Info, Reason: "a host moves whole, and Ingress " + f.WaitsFor + (" is held" + stays + "that one can move too")}
	case f.Install.Rules.DryRun:
		return f.dryRun()
	case f.Move && f.Install.Entangled:
		return pending(f.Plan.Reason)
	case f.Now < f.Past.until && f.protected():
		return f.waiting()
	case f.Past.contestedAt != 0 && f.Now < f.contestEnds():
		return f.contested()
	case f.Past.rivalAt != 0 && f.Now < f.rivalled().Again:
		return f.rivalled()
	case f.Plan.Stale && !f.Past.wrote && f.byReplica(f.Ingress):
		return pending("a watch of this replica is down, so the address that another replica wrote stays")
	}
	return f.write(f.Plan.Reason)
}

func (f *Facts) dryRun() *Outcome {
	change := "would replace " + kube.HostList(f.Ingress.Status) + " with "
	switch {
	case !f.sameHosts():
		if f.Now < f.Past.until && f.protected() {
			change = "after a wait of five minutes, " + change
		}
	case kube.Flagged(f.Ingress.Status) == kube.Flagged(f.want):
		change = OnlyPorts
	case kube.Flagged(f.want):
		change = "would get the error " + kube.NotRouted + " beside "
	default:
		change = "would lose its error, and keep "
	}
	return &Outcome{State: Pending, Level: logs.Info, Reason: DryRunPrefix + change + f.Plan.Reason}
}

func (f *Facts) sameHosts() bool {
	return kube.HostList(f.Ingress.Status) == kube.HostList(f.want)
}

// write has the rules that every write must pass, a withdrawal too.
func (f *Facts) write(reason string) *Outcome {
	standing := f.Install.Peers.Standing
	switch {
	case f.clears:
	case standing.Leaving:
		return pending("this pod is terminating, and leaves the write to the other replicas")
	case f.builtinPeer():
		return &Outcome{State: Pending, Level: logs.Info, Reason: "another replica still runs Traefik's own publisher, as is normal during a switch; the plugin starts writing when that replica has gone"}
	case standing.Unready && f.Ingress.Status != "":
		return pending("this pod is not ready, so it leaves the address to the ready replicas")
	}
	out := &Outcome{State: Pending, Reason: reason, Due: f.Last.Due, Clear: f.clears}
	if out.Due == 0 || f.Last.Want != f.want {
		out.Due = f.Now
	}
	at := queue.Later(f.Install.Peers.TurnAt(out.Due, f.Install.Ingresses, f.Now), f.Install.PausedUntil)
	if failed := f.Retry; failed != nil {
		if failed.Reason != "" {
			out.State = Failed
			out.Reason = failed.Reason
		}
		// Any other cause is one problem for all, and is logged as that.
		if out.Problem = failed.Own; out.Problem {
			out.Level = logs.Error
		}
		if failed.Held {
			return out
		}
		at = queue.Later(at, failed.At)
	}
	if out.Write = f.Now >= at; !out.Write {
		out.Again = at
	}
	return out
}

func (f *Facts) noAddress() *Outcome {
	switch {
	case f.Plan.Loading:
		return &Outcome{State: Waiting, Reason: f.Plan.Reason}
	case f.Plan.Misconfigured:
		return misconfigured(Waiting, strings.Replace(f.Plan.Reason, `"`+plan.NoService+`"`, strconv.Quote(f.Ingress.Routing.Service), 1))
	}
	return &Outcome{State: Waiting, Reason: f.Plan.Reason, Level: logs.Info}
}

// published is news unless the status was right from the start, or a contest may go on.
func (f *Facts) published() *Outcome {
	m := f.Past
	m.ours = f.Ingress.Status
	m.rivalAt = 0
	out := &Outcome{State: Published, Reason: f.Plan.Reason}
	calmAt := f.Now + calm
	if f.Last.State == Published {
		calmAt = f.Last.Again
	}
	if m.fought = m.fought && f.Now < calmAt; m.fought {
		out.Again = calmAt
	} else if m.told != "" {
		out.Level = logs.Info
	}
	return out
}

func pending(reason string) *Outcome {
	return &Outcome{State: Pending, Reason: reason}
}

func misconfigured(state State, reason string) *Outcome {
	return &Outcome{State: state, Reason: reason, Level: logs.Warn, Problem: true, Misconfigured: true}
}
