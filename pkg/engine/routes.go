package engine

import (
	"reflect"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/decide"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/logs"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/routers"
)

// askRoute gives an Ingress a new Subject if the one that it has is outdated, and adds its finding to the facts.
func (e *Engine) askRoute(found *entry, f *decide.Facts) {
	if f.Plan == nil || f.Ingress.Unchecked {
		found.subject = nil
		found.finding = routers.Unquestioned
		found.current = f.Plan != nil
	} else if last := found.subject; last == nil || last.Plan != f.Plan || last.Verdict != f.Verdict || last.Sum != f.Ingress.Sum || last.Generation != f.Ingress.Generation || last.Move != (f.Move && !f.Later) {
		e.renewSubject(found, f)
	}
	f.Finding = found.finding
	f.Current = found.current
}

func (e *Engine) renewSubject(found *entry, f *decide.Facts) {
	last := found.subject
	s := routers.Follow(last, &routers.Subject{Key: found.key, Sum: f.Ingress.Sum, Generation: f.Ingress.Generation, Verdict: f.Verdict, Plan: f.Plan, Move: f.Move && !f.Later, Edited: found.edited, WasNGINX: found.wasNGINX})
	if s == last {
		return
	}
	if last != nil && last.Move && f.Ingress.Writer == e.config.Self.Manager {
		e.moved++
	} else {
		e.Edits++
	}
	found.subject = s
	found.current = false
}

// MayCheck reports whether the route check may take its first look. It would compete
// with the first writes, which only require makes wait for it.
func (e *Engine) MayCheck(now time.Duration) bool {
	return e.config.RouteCheck == routers.Require || !e.Busy() || now > e.started+time.Minute
}

// Subjects returns what the route check is to judge, in no order, and lends each its Ingress.
func (e *Engine) Subjects() []*routers.Subject {
	var subjects []*routers.Subject
	for _, found := range e.entries {
		if found.subject != nil {
			found.subject.Ingress = found.ingress
			subjects = append(subjects, found.subject)
		}
	}
	return subjects
}

// Found takes in the finding on a Subject, unless that is outdated. It refuses a cause
// while the Ingress's watch is down, since Traefik may be right to route it no more.
func (e *Engine) Found(s *routers.Subject, finding *routers.Finding, now time.Duration) bool {
	found := e.entries[s.Key]
	if found == nil || found.subject != s {
		return true
	}
	if finding.Cause != nil && e.Known.IngressesDown(found.ingress.Namespace) {
		return false
	}
	// One that is at rest, and is found routed as expected, stays as it is.
	expected := finding == routers.Unquestioned && found.finding == nil && found.outcome.State == decide.Published && !kube.Flagged(found.outcome.Want)
	if !expected && (!found.current || !reflect.DeepEqual(found.finding, finding)) {
		e.mark(found)
	}
	decide.NewFinding(found.memory, found.finding, finding, now)
	found.finding = finding
	found.current = true
	return true
}

// CheckFails takes in why Traefik's routers cannot be known, or nil when they can again.
func (e *Engine) CheckFails(err error) {
	why := ""
	if err != nil {
		why = "the route check cannot work: " + err.Error()
	}
	if why == e.install.Unchecked {
		return
	}
	switch {
	case err == nil:
		e.config.Problems.Clear("routeCheck")
	case e.config.RouteCheck == routers.Require:
		e.config.Problems.Raise("routeCheck", "routeCheck", logs.Error, why+", or set routeCheck=off; until then, no Ingress gets a first address, and none moves from another controller")
	default:
		e.config.Problems.Raise("routeCheck", "routeCheck", logs.Warn, why+", or set routeCheck=off; until then, no Ingress moves from another controller, and empty statuses are filled unchecked")
	}
	e.install.Unchecked = why
	for _, found := range e.entries {
		found.finding = nil
		found.current = false
	}
	e.markAll(true)
}
