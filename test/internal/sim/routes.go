package sim

import (
	"errors"
	"sort"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/engine"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/routers"
)

// The route check. Whether an Ingress is broken is a fact of the world, such as a Middleware
// that is missing, and each pod's Traefik learns of it in its own time.

// grace is how long an Ingress may be unrouted before it is blamed.
const grace = 8 * time.Second

// route is what a replica has been told of one Ingress's route.
type route struct {
	// judged means that broken is of the Ingress as the replica last saw it.
	judged bool
	broken bool
	risky  bool
	// brokenAt is the first of the verdicts in a row that it is broken.
	brokenAt time.Duration
	// calmAt is when its status was last known to be right, error and all.
	calmAt time.Duration
	// wasOurs means that it has been seen with an address that may be this install's.
	wasOurs bool
	// tried means that a write of the replica has landed, whether it knows or not.
	tried bool
	// subject is the last that was judged.
	subject *routers.Subject
}

// mode returns the route check that is in force in a replica.
func (r *replica) mode() routers.Mode {
	if r.blind && r.config.check != routers.Require {
		return ""
	}
	return r.config.check
}

// judgeRoutes stands in for the route check, and reports whether it had anything to say.
func (r *replica) judgeRoutes() bool {
	s := r.sim
	// A finding that was not taken comes again once the watch is back.
	again := r.refused && r.followsIngresses()
	if r.config.check == "" || r.slowRoutes || (r.asked == r.engine.Edits && r.told == s.routeChanges && !again) {
		return false
	}
	if r.looked = r.looked || r.engine.MayCheck(s.now); !r.looked {
		return false
	}
	r.refused = false
	r.asked = r.engine.Edits
	r.told = s.routeChanges
	if r.config.noAPI {
		if !r.blind {
			r.blind = true
			r.engine.CheckFails(errors.New("the API of Traefik is off"))
		}
		return true
	}
	subjects := r.engine.Subjects()
	sort.Slice(subjects, func(a, b int) bool { return subjects[a].Key < subjects[b].Key })
	for _, subject := range subjects {
		key := subject.Key
		known, broken := r.witness.files[key].route, s.broken[key]
		risky := subject.Move && s.risky[key] && !broken
		if known.subject == subject && known.judged && known.broken == broken && known.risky == risky {
			continue
		}
		finding := &routers.Finding{Routed: !broken, Risk: risky}
		if risky {
			finding.Cause = &routers.Cause{Code: "wrong-certificate", Facts: []string{key, "none"}}
		} else if broken {
			finding.Cause = &routers.Cause{Code: "missing-service", Facts: []string{key}}
		}
		if !r.found(subject, finding) {
			r.refused = true
		}
	}
	return true
}

// found hands a finding in, and reports whether it was taken.
func (r *replica) found(subject *routers.Subject, finding *routers.Finding) bool {
	if !r.engine.Found(subject, finding, r.sim.now) {
		return false
	}
	known := r.witness.files[subject.Key].route
	if !finding.Routed && !known.broken {
		known.brokenAt = r.sim.now
	}
	known.subject = subject
	known.judged = true
	known.broken = !finding.Routed
	known.risky = finding.Risk
	return true
}

// mayKnowUnplugged reports whether a replica lists, and has read, another pod in which the plugin does not write.
func (r *replica) mayKnowUnplugged() bool {
	for _, pods := range r.view.slices {
		for _, p := range pods {
			if p.name != r.name && (p.config.builtin || p.config.dryRun) && !p.config.hidden && r.witness.read[p.name] {
				return true
			}
		}
	}
	return false
}

// onlyClears reports whether a job just takes the error out, for the sake of such a pod.
func (r *replica) onlyClears(job *engine.Job) bool {
	return job != nil && kube.Flagged(job.Ingress.Status) && !flaggedIn(job.Addresses) && hostsOf(job.Addresses) == hostsIn(job.Ingress.Status) && r.mayKnowUnplugged()
}

// checkRoute judges a write by the route check's rules.
func (r *replica) checkRoute(i *ingress, flagged bool, subject string) {
	s, known, mode := r.sim, r.witness.files[i.key].route, r.mode()
	routed := known.judged && !known.broken
	if mode == routers.Require && i.hosts == "" {
		s.must(firstAddressFollowsRoute, routed, subject)
	}
	// Without a verdict, only an Ingress that has had this install's address gets it back.
	if i.hosts == rivalAddress && (mode != "" || (r.config.check != "" && i.managed && !known.wasOurs && r.witness.files[i.key].sent == "")) {
		s.must(replacementFollowsRoute, routed, subject)
	}
	for _, p := range r.readyOthers() {
		if p.name < r.name && !r.mayKnowUnplugged() {
			s.must(onlyFirstSetsError, flagged == i.flagged, subject)
		}
	}
	if flagged && !i.flagged {
		s.must(errorFollowsVerdict, mode != "" && known.judged && known.broken && s.now >= known.brokenAt+grace, subject)
	}
	if !flagged && i.flagged {
		s.must(errorStaysUntilRouted, mode == "" || r.blind || routed || r.mayKnowUnplugged(), subject)
	}
}
