package engine

import (
	"reflect"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/logs"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/routers"
)

// askRoute gives an Ingress a new Subject if the one that it has is outdated.
func (e *Engine) askRoute(found *entry) {
	f := found.facts
	if f.Plan == nil || f.Ingress.Unchecked {
		found.subject = nil
		f.Route = routers.Unquestioned
		f.Judged = f.Plan != nil
	} else if s := routers.Follow(found.subject, found.key, f.Ingress, f.Verdict, f.Plan.Exposed, found.urgent && found.outcome.State != ""); s != found.subject {
		found.subject = s
		f.Judged = false
		e.Edits++
	}
}

// Subjects returns what the route check is to judge, in no order, and lends each its Ingress.
func (e *Engine) Subjects() []*routers.Subject {
	var subjects []*routers.Subject
	for _, found := range e.entries {
		if found.subject != nil {
			found.subject.Ingress = found.facts.Ingress
			subjects = append(subjects, found.subject)
		}
	}
	return subjects
}

// Found takes in the verdict on a Subject, unless that is outdated.
func (e *Engine) Found(s *routers.Subject, finding *routers.Finding) {
	found := e.entries[s.Key]
	if found != nil && found.subject == s && (!found.facts.Judged || !reflect.DeepEqual(found.facts.Route, finding)) {
		found.facts.Route = finding
		found.facts.Judged = true
		e.stale.Add(found.key)
	}
}

// CheckFails takes in why Traefik's routers cannot be known, or nil when they can again.
// Until then only require holds addresses back.
func (e *Engine) CheckFails(err error) {
	why, mode := "", e.config.RouteCheck
	if err != nil {
		why = "the route check cannot work: " + err.Error()
	}
	if why == e.install.Unchecked {
		return
	}
	switch {
	case err == nil:
		e.config.Problems.Clear("routeCheck")
	case mode == routers.Require:
		e.config.Problems.Raise("routeCheck", "routeCheck", logs.Error, why+", or set routeCheck=off; until then, no Ingress gets a first address")
	case e.config.CheckUnset:
		mode = ""
		e.journal.Notice("Ingresses are published unchecked, since " + why)
	default:
		mode = ""
		e.config.Problems.Raise("routeCheck", "routeCheck", logs.Error, why+", or set routeCheck=off; until then, Ingresses are published unchecked")
	}
	e.install.Unchecked = why
	e.install.Check = mode
	for _, found := range e.entries {
		found.facts.Route = nil
		found.facts.Judged = false
	}
	e.markStale(true)
}
