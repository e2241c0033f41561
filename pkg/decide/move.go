package decide

import (
	"strings"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/logs"
)

// Move is how far an Ingress is on its way from another controller.
type Move string

// The stages. Later is outside moveSelector, and Unserved is not the plugin's to move.
const (
	Moved    Move = "moved"
	Moving   Move = "moving"
	Held     Move = "held"
	Later    Move = "later"
	Unserved Move = "unserved"
)

// SharedHost is what holds a move that waits for another Ingress.
const SharedHost = "shared-host"

// Foreign reports whether an Ingress has the address of a named writer other than Traefik or this
// plugin. Where that has replaced ours it is only a change to repair, unless the Ingress has been left to that writer.
func Foreign(m *Memory, f *Facts, inWave bool) bool {
	status := f.Ingress.Status
	if status == "" || f.Unwatched || traefiks(f) || strings.HasPrefix(f.Ingress.Writer, kube.ManagerPrefix) {
		return false
	}
	if f.Plan == nil {
		m.away = true
		return true
	}
	if !inWave {
		m.ours = ""
	}
	return (m.ours == "" || m.away) && kube.HostList(status) != kube.HostList(f.Plan.Status)
}

// heldMove has the rules that keep a routed move back.
//
//bundle:apart
func heldMove(m *Memory, f *Facts) *Outcome {
	stays := ". DNS stays with the other controller until "
	switch {
	case f.Later:
		return &Outcome{State: Waiting, Move: Later, Held: true, Level: logs.Info, Reason: "it does not match the option moveSelector" + stays + "it does"}
	case heldBack(m, f):
		return held(m, f)
	case f.Current && f.Finding.Risk:
		return &Outcome{State: Waiting, Held: true, Reason: f.Finding.Cause.Text() + stays + "that is mended, or that code is in its annotation " + kube.AcceptAnnotation}
	case f.WaitsFor != "":
		return &Outcome{State: Waiting, Move: Held, HeldBy: SharedHost, Level: logs.Info, Reason: "a host moves whole, and Ingress " + f.WaitsFor + " is held" + stays + "that one can move too"}
	case f.Install.Entangled && !f.Install.Rules.DryRun:
		return &Outcome{State: Pending, Reason: f.Plan.Reason}
	}
	return nil
}

// stage notes in an outcome how far its move is.
//
//bundle:apart
func stage(m *Memory, f *Facts, out *Outcome) {
	m.moved = m.moved || f.Move
	switch {
	case out.Move != "":
	case !f.Move:
		if f.Ingress.Status != "" {
			out.Move = Moved
		}
	// With no class, it may be the other controller's for good.
	case out.State == Contested && f.Ingress.Routing.ClassName == "" && !f.Ingress.Routing.HasClassAnnotation:
		out.Move = Unserved
	case out.State != Waiting && out.State != Contested:
		out.Move = Moving
	default:
		out.Move = Held
		if out.HeldBy = "other"; out.Held && m.faultyAt != 0 && (f.Current || m.blamed) {
			out.HeldBy = f.Finding.Cause.Code
		} else if out.Held || unknown(f) {
			out.HeldBy = "unchecked"
		}
	}
}
