package decide

import (
	"strings"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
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
func (f *Facts) Foreign(inWave bool) bool {
	if f.Ingress.Status == "" || f.Unwatched || f.traefiks() || strings.HasPrefix(f.Ingress.Writer, kube.ManagerPrefix) {
		return false
	}
	if !inWave || f.Plan == nil {
		f.Past.ours = ""
	}
	return f.Plan == nil || (f.Past.ours == "" && kube.HostList(f.Ingress.Status) != kube.HostList(f.Plan.Status))
}

// stage notes in an outcome how far its move is.
func (f *Facts) stage(out *Outcome) {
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
		if out.HeldBy = "other"; out.Held && f.fault != nil {
			out.HeldBy = f.fault.Code
		} else if out.Held || f.unknown() {
			out.HeldBy = "unchecked"
		}
	}
}
