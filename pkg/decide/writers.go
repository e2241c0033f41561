package decide

import (
	"strings"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/logs"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/queue"
)

const (
	// An Ingress is contested after contestLimit outside changes within contestWindow.
	contestLimit  = 3
	contestWindow = 10 * time.Minute
	// catchUp is how much sooner than this one another replica may see a change.
	catchUp = 2 * time.Second
	// calm keeps each new try of a contest out of the log.
	calm = 30 * time.Second
)

// othersWrite records a change of the status to one that this replica does not want, and reports whether a replica has made it.
//
//bundle:apart
func (f *Facts) othersWrite(before *kube.Ingress) bool {
	m := f.Past
	if f.byReplica(f.Ingress) {
		m.rivals++
		m.rivalAt = f.Now
		m.contestedAt = 0
		return true
	}
	// It counts only if it undoes a write of this install, which a plan that has no address for a moment must not hide.
	undoes := f.byReplica(before) || (before.Status == m.ours && (m.ours != "" || (f.Plan != nil && f.Plan.Status != "")))
	if !undoes || f.Install.Rules.DryRun || ((f.Ingress.Writer == "" || f.byBuiltin()) && f.builtinPeer()) {
		return false
	}
	m.changes = append(m.changes, f.Now)
	for len(m.changes) > contestLimit || f.Now-m.changes[0] > contestWindow {
		m.changes = m.changes[1:]
	}
	if len(m.changes) == contestLimit {
		m.contestedAt = f.Now
		m.undone = kube.HostList(before.Status)
	} else if !m.fought {
		m.told = "overwritten" // so that the repair is news
	}
	return false
}

// byReplica reports whether a replica of this install wrote the status of a version.
// Without managedFields no writer is named, and it may be any of them.
func (f *Facts) byReplica(ingress *kube.Ingress) bool {
	return ingress.Writer == f.Install.Self.Manager || (ingress.Writer == "" && ingress.Status != "" && f.Install.Peers.Standing.Others > 0)
}

// traefiks reports whether this install or Traefik's own publisher wrote the status. With no writer named, it may be either.
func (f *Facts) traefiks() bool {
	return f.Ingress.Writer == f.Install.Self.Manager || f.Ingress.Writer == "" || f.byBuiltin()
}

// byBuiltin reports whether Traefik's own publisher wrote the status. Its field manager is the binary's name, such as traefik-hub.
func (f *Facts) byBuiltin() bool {
	writer := f.Ingress.Writer
	return writer != "" && (writer == f.Install.Self.Program || (strings.HasPrefix(writer, "traefik") && !strings.HasPrefix(writer, kube.ManagerPrefix)))
}

func (f *Facts) builtinPeer() bool {
	standing := f.Install.Peers.Standing
	return (standing.Builtin && !f.Verdict.NGINX) || (standing.BuiltinNGINX && f.Verdict.NGINX)
}

// installs reports whether the status is known to be this install's.
func (f *Facts) installs() bool {
	return f.Ingress.Status == f.Past.ours || f.Ingress.Writer == f.Install.Self.Manager
}

// strangersAddress reports whether an Ingress with no class has an address that
// may be another controller's. Every controller may take such an Ingress on.
func (f *Facts) strangersAddress() bool {
	if f.Ingress.Writer == "" {
		return f.Ingress.Class() == "" && f.Ingress.Status != f.Past.ours
	}
	return f.Ingress.Class() == "" && !f.byBuiltin() && !strings.HasPrefix(f.Ingress.Writer, kube.ManagerPrefix)
}

// contestEnds returns when to try a contested Ingress again. A writer that may be
// an old pod of this install is tried sooner than a stranger.
func (f *Facts) contestEnds() time.Duration {
	standing, unnamed := f.Install.Peers.Standing, f.Ingress.Writer == ""
	switch {
	case (unnamed || f.byBuiltin()) && standing.LastGone > f.Past.contestedAt:
		return standing.LastGone
	case unnamed || (f.byBuiltin() && standing.Others == 0 && standing.LastGone == 0):
		return f.Past.contestedAt + time.Minute
	}
	return f.Past.contestedAt + time.Hour
}

func (f *Facts) contested() *Outcome {
	f.Past.fought = true
	if f.Ingress.Status == "" {
		return inContest("something keeps emptying its status; look for a Traefik that serves it with publishedService on, and turn that off", f.contestEnds())
	}
	return inContest(f.writer()+keepsReplacing, f.contestEnds())
}

// rivalled waits before it replaces what another replica has written. The newest ready replica wins, though not on the error, and for an
// hour at most, since the list of replicas may be wrong. Where none is known to be newer, a lasting disagreement costs one write a minute.
func (f *Facts) rivalled() *Outcome {
	m, standing := f.Past, f.Install.Peers.Standing
	out := &Outcome{State: Pending, Reason: "another replica has written other addresses", Again: queue.Later(m.rivalAt+catchUp, standing.NotBefore)}
	if m.rivals >= contestLimit && standing.LastGone < m.rivalAt {
		out.Again = m.rivalAt + time.Minute
	}
	if standing.Newer != "" && (kube.Flagged(f.Ingress.Status) == kube.Flagged(f.want) || !f.sameHosts()) {
		out.Reason = "the newer replica " + standing.Newer + " publishes other addresses, and wins"
		out.Again = m.rivalAt + time.Hour
	} else if m.rivals >= contestLimit && f.Ingress.Writer == "" {
		return inContest(f.writer()+keepsReplacing, out.Again)
	}
	return out
}

const keepsReplacing = " keeps replacing its address; stop that writer, give each controller its own class, or annotate the Ingress " + kube.IgnoreAnnotation + `: "true"`

func (f *Facts) writer() string {
	if f.Ingress.Writer == "" {
		return "an unnamed writer"
	}
	return f.Ingress.Writer
}

func inContest(reason string, again time.Duration) *Outcome {
	return &Outcome{State: Contested, Reason: reason, Level: logs.Warn, Problem: true, Again: again}
}
