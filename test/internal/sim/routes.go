package sim

import (
	"errors"
	"sort"
	"time"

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
	// brokenAt is the first of the verdicts in a row that it is broken.
	brokenAt time.Duration
	// calmAt is when its status was last known to be right, error and all.
	calmAt time.Duration
	// disputedAt is when it last saw a write against its verdict, by a replica that it could not see go:
	// one that had gone by then, or was missing from its list.
	disputedAt time.Duration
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
	if r.config.check == "" || r.slowRoutes || (r.asked == r.engine.Edits && r.told == s.routeChanges) {
		return false
	}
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
		if known.subject == subject && known.judged && known.broken == broken {
			continue
		}
		if broken && !known.broken {
			known.brokenAt = s.now
		}
		known.subject = subject
		known.judged = true
		known.broken = broken
		finding := &routers.Finding{Routed: !broken}
		if broken {
			finding.Cause = &routers.Cause{Code: "missing-service", Facts: []string{key}}
		}
		r.engine.Found(subject, finding)
	}
	return true
}

// checkRoute judges a write by the route check's rules.
func (r *replica) checkRoute(i *ingress, flagged bool, subject string) {
	s, known, mode := r.sim, r.witness.files[i.key].route, r.mode()
	routed := known.judged && !known.broken
	if mode == routers.Require && i.hosts == "" {
		s.must(firstAddressFollowsRoute, routed, subject)
	}
	if mode != "" && i.hosts == rivalAddress {
		s.must(replacementFollowsRoute, routed, subject)
	}
	if flagged && !i.flagged && !r.witness.files[i.key].sentFlag {
		s.must(errorFollowsVerdict, mode != "" && known.judged && known.broken && s.now >= known.brokenAt+grace, subject)
	}
	if !flagged && i.flagged {
		s.must(errorStaysUntilRouted, mode == "" || routed, subject)
	}
}
