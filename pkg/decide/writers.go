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
func othersWrite(m *Memory, f, before *Facts, now time.Duration) bool {
	sibling := byReplica(f)
	m.calmAt = 0
	// Once a replica has written, a plan that has no address for a moment must not hide a fight.
	idle := ((f.Plan == nil || f.Plan.Status == "") && m.ours == "" && !byReplica(before)) || f.Install.Rules.DryRun || ((f.Ingress.Writer == "" || byBuiltin(f)) && builtinPeer(f))
	if sibling {
		m.rivals++
		m.rivalAt = now
		m.contestedAt = 0
	}
	// It counts only if it undoes a write of this install.
	if sibling || idle || (before.Ingress.Status != m.ours && !byReplica(before)) {
		return sibling
	}
	m.changes = append(m.changes, now)
	for len(m.changes) > contestLimit || now-m.changes[0] > contestWindow {
		m.changes = m.changes[1:]
	}
	if len(m.changes) == contestLimit {
		m.contestedAt = now
		m.undone = kube.HostList(before.Ingress.Status)
	} else if !m.fought {
		m.told = "overwritten" // so that the repair is news
	}
	return false
}

// byReplica reports whether a replica of this install wrote the status.
// Without managedFields no writer is named, and it may be any of them.
func byReplica(f *Facts) bool {
	writer := f.Ingress.Writer
	return writer == f.Install.Self.Manager || (writer == "" && f.Ingress.Status != "" && f.Install.Peers.Standing.Others > 0)
}

// traefiks reports whether this install or Traefik's own publisher wrote the
// status. With no writer named, it may be either.
func traefiks(f *Facts) bool {
	return f.Ingress.Writer == f.Install.Self.Manager || f.Ingress.Writer == "" || byBuiltin(f)
}

// byBuiltin reports whether Traefik's own publisher wrote the status. Its field
// manager is the binary's name, such as traefik or traefik-hub.
func byBuiltin(f *Facts) bool {
	writer := f.Ingress.Writer
	return writer != "" && (writer == f.Install.Self.Program || (strings.HasPrefix(writer, "traefik") && !strings.HasPrefix(writer, kube.ManagerPrefix)))
}

func builtinPeer(f *Facts) bool {
	if f.Verdict.NGINX {
		return f.Install.Peers.Standing.BuiltinNGINX
	}
	return f.Install.Peers.Standing.Builtin
}

//bundle:apart
func switching() *Outcome {
	return &Outcome{
		State: Pending, Reason: "another replica still runs Traefik's own publisher, and the status is left to it until it has gone",
		Notice: "Another replica still runs Traefik's own publisher, as is normal during a switch; the plugin starts writing when that replica has gone",
	}
}

// installs reports whether the status is known to be this install's.
func installs(m *Memory, f *Facts) bool {
	return f.Ingress.Status == m.ours || f.Ingress.Writer == f.Install.Self.Manager
}

// strangersAddress reports whether an Ingress with no class has an address that
// may be another controller's. Every controller may take such an Ingress on.
func strangersAddress(m *Memory, f *Facts) bool {
	ingress := f.Ingress
	if ingress.Class() != "" {
		return false
	}
	if ingress.Writer == "" {
		return f.Ingress.Status != m.ours
	}
	return !byBuiltin(f) && !strings.HasPrefix(ingress.Writer, kube.ManagerPrefix)
}

//bundle:apart
func classless(f *Facts) *Outcome {
	return inContest("it has no class, and its address was written by "+writerOf(f)+"; set spec.ingressClassName to say which controller it belongs to", 0)
}

// contestEnds returns when to try a contested Ingress again. A writer that may be
// an old pod of this install is tried sooner than a stranger.
func contestEnds(m *Memory, f *Facts) time.Duration {
	standing := f.Install.Peers.Standing
	unnamed, builtin := f.Ingress.Writer == "", byBuiltin(f)
	switch {
	case (unnamed || builtin) && standing.LastGone > m.contestedAt:
		return standing.LastGone
	case unnamed || (builtin && standing.Others == 0 && standing.LastGone == 0):
		return m.contestedAt + time.Minute
	}
	return m.contestedAt + time.Hour
}

//bundle:apart
func contested(m *Memory, f *Facts) *Outcome {
	m.fought = true
	if f.Ingress.Status == "" {
		return inContest("something keeps emptying its status; look for a Traefik that serves it with publishedService on, and turn that off", contestEnds(m, f))
	}
	return inContest(keepsReplacing(f), contestEnds(m, f))
}

// rivalryEnds returns when to replace what another replica has written. The
// newest ready replica wins, though for an hour at most, since the list of
// replicas may be wrong. Where none is known to be newer, a lasting disagreement
// costs one write a minute.
func rivalryEnds(m *Memory, f *Facts) time.Duration {
	standing := f.Install.Peers.Standing
	switch {
	case standing.Newer != "" && !onlyError(m, f):
		return m.rivalAt + time.Hour
	case m.rivals >= contestLimit && standing.LastGone < m.rivalAt:
		return m.rivalAt + time.Minute
	}
	return queue.Later(m.rivalAt+catchUp, standing.NotBefore)
}

//bundle:apart
func rivalled(m *Memory, f *Facts) *Outcome {
	out := &Outcome{State: Pending, Reason: "another replica has written other addresses", Again: rivalryEnds(m, f)}
	if newer := f.Install.Peers.Standing.Newer; newer != "" && !onlyError(m, f) {
		out.Reason = "the newer replica " + newer + " publishes other addresses, and wins"
	} else if m.rivals >= contestLimit && f.Ingress.Writer == "" {
		return inContest(keepsReplacing(f), out.Again)
	}
	return out
}

func keepsReplacing(f *Facts) string {
	return writerOf(f) + " keeps replacing its address; stop that writer, give each controller its own class, or annotate the Ingress " + kube.IgnoreAnnotation + `: "true"`
}

func writerOf(f *Facts) string {
	if f.Ingress.Writer == "" {
		return "an unnamed writer"
	}
	return f.Ingress.Writer
}

func inContest(reason string, again time.Duration) *Outcome {
	return &Outcome{State: Contested, Reason: reason, Level: logs.Warn, Problem: true, Again: again}
}
