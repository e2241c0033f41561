package decide

import (
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/logs"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/queue"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/routers"
)

// routeGrace is how long an Ingress may be unrouted before that is its owner's
// fault: Traefik takes up to two seconds, and its backend may be applied after it.
const routeGrace = 8 * time.Second

// route follows what the route check says of an Ingress.
type route struct {
	// since is when it was first found unrouted or doubtful.
	since time.Duration
	// yielded is when another replica wrote the error, or took it out, against this one's verdict.
	yielded time.Duration
	// held means that its last outcome was to wait for its route.
	held bool
}

// blamed reports whether an Ingress has been unrouted or doubtful for too long.
// After an edit it stays blamed until the next verdict, and does not become so.
func blamed(m *Memory, f *Facts, now time.Duration) bool {
	if f.Route == nil || f.Route.Cause == nil || (!f.Judged && now < m.route.since+routeGrace) {
		m.route.since = 0
	} else if f.Judged && m.route.since == 0 {
		m.route.since = now
	}
	return m.route.since != 0 && now >= m.route.since+routeGrace
}

// flags reports whether the status is to have the error. With no verdict it stays as
// it is. Each replica asks its own Traefik, so where they differ the last write stands,
// until a replica has gone or for an hour.
func flags(m *Memory, f *Facts, now time.Duration) bool {
	has := kube.Flagged(m.status)
	wish := has
	if blamed(m, f, now) && f.Judged {
		wish = !f.Route.Routed
	} else if f.Install.Check == "" || (f.Judged && f.Route.Routed) {
		wish = false
	}
	if wish == has || now >= m.route.yielded+time.Hour || f.Install.Peers.Standing.LastGone+catchUp > m.route.yielded {
		m.route.yielded = 0
		return wish
	}
	return has
}

// heldBack reports whether an Ingress needs a route before its status is written.
// An address of this install is never left stale for want of one.
func heldBack(m *Memory, f *Facts) bool {
	if f.Install.Check == "" || (f.Judged && f.Route.Routed) {
		return false
	}
	if m.status == "" {
		return f.Install.Check == routers.Require
	}
	return !installs(m, f)
}

//bundle:apart
func held(m *Memory, f *Facts) *Outcome {
	why := f.Install.Unchecked
	if m.route.since != 0 {
		why = f.Route.Cause.Text()
	} else if why == "" {
		why = "Traefik has not been asked about its routes yet"
	}
	return &Outcome{State: Waiting, Reason: why + ". It gets Traefik's address only once it is routed", Held: f.Install.Unchecked == ""}
}

// noteRoute makes an Ingress that is blamed a problem, whatever its state.
//
//bundle:apart
func noteRoute(m *Memory, f *Facts, out *Outcome, now time.Duration) {
	if m.route.yielded != 0 {
		out.Again = queue.Sooner(out.Again, m.route.yielded+time.Hour)
	}
	if m.route.since == 0 {
		return
	}
	if now < m.route.since+routeGrace {
		out.Again = queue.Sooner(out.Again, m.route.since+routeGrace)
		return
	}
	Blame(out, f.Route.Cause)
	// A write that is on its way is not news, since its result will be.
	if out.Level < logs.Warn && out.Due == 0 {
		out.Level = logs.Warn
	}
}

// Blame makes an outcome a problem with that cause, which its reason then starts with.
func Blame(out *Outcome, cause *routers.Cause) {
	if !out.Held {
		out.Reason = cause.Text() + ". Its state is " + string(out.State) + ": " + out.Reason
	}
	out.Cause = cause
	out.Problem = true
	out.Misconfigured = true
}
