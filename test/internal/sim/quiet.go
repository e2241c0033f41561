package sim

import (
	"fmt"
	"strings"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/decide"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/routers"
)

// The manual's bounds, from the end of all faults.
const (
	afterFaults  = 35 * time.Second
	afterWaits   = fiveMinutes + afterFaults
	afterContest = time.Hour + afterFaults
)

// quieten ends every fault and rollout, and checks that all comes right in time and stays so.
func (s *driver) quieten() {
	s.fighting = false
	if s.template.dryRun && !s.template.builtin {
		s.mendAll()
		s.pass(afterFaults)
		s.checkForecast()
	}
	for s.template.builtin || s.template.dryRun {
		s.template = s.newConfig()
		s.roll(s.store.pods)
	}
	if s.oneIn(2) {
		s.leaveWork()
	}
	s.mendAll()
	s.pass(afterFaults)
	s.checkStatuses(rightAfterFaults)
	s.pass(afterWaits - afterFaults)
	s.checkStatuses(rightAfterWaits)
	s.pass(afterContest - afterWaits)
	s.checkStatuses(rightAfterContests)

	writes := s.result.Writes
	s.pass(2 * time.Hour)
	s.must(writesStop, s.result.Writes == writes, "in the quiet")
	if !s.ok() {
		return
	}
	for _, r := range s.replicas {
		first := true
		for _, other := range s.replicas {
			first = first && other.name >= r.name
		}
		s.checkSettled(r, first)
	}
	s.provoke()
}

// leaveWork lets the waits run out, and then has a fault hold up a change that needs none.
func (s *driver) leaveWork() {
	s.mendAll()
	s.pass(afterWaits)
	s.breakWrites()
	s.troubleReplica()
	for _, e := range s.store.list(kube.Services) {
		if e.service.balancer != "" {
			s.setBalancer(e.service, s.newAddress())
		}
	}
	s.changeIngress(s.pick(ingressKeys...))
	s.proceed()
}

func (s *driver) mendAll() {
	s.note("quiet")
	s.fault = noFault
	s.slowLists = false
	for _, p := range s.store.pods {
		if !p.ready {
			s.setPod(p.name, true, false)
		}
	}
	for _, r := range s.replicas {
		r.mend()
	}
}

// check returns the route check that is in force in all replicas, once they are alike.
func (s *driver) check() routers.Mode {
	return s.replicas[0].mode()
}

// stays reports whether the manual leaves the status of a served Ingress alone, whatever its addresses.
func (s *driver) stays(i *ingress) bool {
	strangers := i.hosts != "" && (!i.managed || i.writer == rivalManager)
	foreign := i.hosts != "" && (!i.managed || i.writer != manager)
	unrouted := s.check() != "" && (s.broken[i.key] || s.template.noAPI)
	return i.mistyped || s.heldMove(i) || (i.class == "" && strangers) || (unrouted && (foreign || (i.hosts == "" && s.check() == routers.Require)))
}

// allowed returns what the manual allows for an Ingress in the world as it is.
func (s *driver) allowed(i *ingress, gave map[string]map[string]bool) []*offer {
	truth := s.store.truth
	c := &chooser{world: truth, setup: s.setup, config: s.template, offers: truth.offers(s.template), gave: gave}
	return c.allowed(askOf(i, s.setup))
}

// excused reports whether the manual lets a replica leave an Ingress as it is for now.
func (r *replica) excused(i *ingress) bool {
	wit := r.witness
	f := wit.files[i.key]
	if f == nil {
		return false
	}
	// A contest with a named writer lasts an hour, and any other a minute. So does the pause of replicas that keep disagreeing.
	named := i.managed && i.hosts != ""
	if (named && i.writer != manager && r.within(third(f.outside), time.Hour)) || (!named && r.within(third(f.outside), time.Minute)) || r.within(third(f.siblings), time.Minute) {
		return true
	}
	if i.hosts == "" || (i.managed && i.writer == rivalManager) {
		return false
	}
	// A wait starts when a source goes, or when the Ingress is served again after that.
	for name := range f.drawsOn {
		if wit.lostAt[name] != 0 && r.within(later(wit.lostAt[name], f.servedAt), fiveMinutes) {
			return true
		}
	}
	// A replica that has never seen the status right did not see its source either.
	return f.rightAt == 0 && public(i.hosts) && r.within(wit.eventAt, fiveMinutes)
}

// within reports whether a span that began at some time, if any, may not be over by 35 s.
func (r *replica) within(began, span time.Duration) bool {
	return began != 0 && r.sim.now <= later(began, r.witness.thawedAt)+span+afterFaults
}

func later(a, b time.Duration) time.Duration {
	if a > b {
		return a
	}
	return b
}

func (s *driver) checkStatuses(bound rule) {
	truth := s.store.truth
	for n, key := range s.keys {
		i := truth.ingresses[key]
		if i == nil || !truth.published(i, s.setup) || s.stays(i) {
			continue
		}
		checked, excused := bound, false
		if bound == rightAfterFaults && n >= len(ingressKeys) {
			checked = crowdAfterFaults
		}
		for _, r := range s.replicas {
			excused = excused || (bound != rightAfterContests && (r.excused(i) || s.besideContestedMove(r, i)))
		}
		if excused {
			s.result.Excused[checked]++
			continue
		}
		allowed := s.allowed(i, s.replicas[0].witness.chooser.gave)
		subject := i.describe() + ", want " + describe(allowed) + s.reasons(key)
		s.must(checked, giving(allowed, "") != nil || giving(allowed, i.hosts) != nil, subject)
		if giving(allowed, "") == nil && (!s.template.noAPI || s.check() == "") {
			s.must(rightError, i.flagged == (s.check() != "" && s.broken[key]), subject)
		}
	}
}

func (s *driver) checkForecast() {
	truth := s.store.truth
	for _, r := range s.replicas {
		for _, row := range r.engine.Rows() {
			if i := truth.ingresses[row.Ingress.Key()]; s.ok() && truth.published(i, s.setup) {
				allowed, forecast := s.allowed(i, r.witness.chooser.gave), hostsIn(row.Outcome.Want)
				s.must(rightForecast, giving(allowed, forecast) != nil, r.name+" "+i.describe()+" would get ["+forecast+"], want "+describe(allowed))
			}
		}
	}
}

func (s *driver) reasons(key string) string {
	text := ""
	if !s.tracing {
		return text
	}
	for _, r := range s.replicas {
		for _, row := range r.engine.Rows() {
			if row.Ingress.Key() == key {
				text += "\n  " + r.name + " says " + string(row.Outcome.State) + ": " + row.Outcome.Reason
			}
		}
	}
	return text
}

// checkSettled runs long after the last change. The first replica by name sends the Events.
func (s *driver) checkSettled(r *replica, first bool) {
	truth := s.store.truth
	outlasting := ""
	for _, problem := range r.problems.List() {
		aboutServices := strings.Contains(problem, "Service") && !strings.Contains(problem, "Kubernetes API") && r.lacksAddress()
		aboutCheck := strings.Contains(problem, "route check") && r.config.noAPI
		if !aboutServices && !aboutCheck && (!strings.Contains(problem, "get pods") || s.setup.podsReadable) {
			outlasting = problem
		}
	}
	s.must(problemsEnd, outlasting == "", r.name+": "+outlasting)
	for key, f := range r.witness.files {
		if i := truth.ingresses[key]; f.withdraws && i.managed && !i.ignored && !i.mistyped {
			s.must(leaverIsEmptied, i.writer != manager || len(i.status) == 0, r.name+" "+key)
		}
	}
	renews := false
	for _, row := range r.engine.Rows() {
		out, i := row.Outcome, truth.ingresses[row.Ingress.Key()]
		subject := r.name + " " + i.describe() + " is " + string(out.State) + ": " + out.Reason
		later := r.config.waves && !i.labelled && s.mayMove(i) && !i.mistyped
		s.must(statesEnd, out.State != decide.Pending && out.State != decide.Failed && (out.State != decide.Contested || s.stays(i)), subject)
		if truth.published(i, s.setup) && r.mode() != "" && !r.config.noAPI && s.broken[i.key] && !later {
			s.must(unroutedIsBlamed, out.Misconfigured, subject)
		}
		warned := r.witness.lastEvent[row.Ingress.UID] == "Warning"
		renews = renews || warned
		if s.setup.events && first {
			s.must(lastEventIsTrue, warned == (out.Misconfigured || (out.State == decide.Waiting && out.Move != decide.Later) || out.State == decide.Contested), subject)
		}
	}
	// A Warning is renewed, and only the first replica shows which those are.
	if !s.setup.events || (first && !renews) {
		s.must(settledHasNoTimer, r.engine.Next() == 0, fmt.Sprint(r.name, " at ", r.engine.Next()-epoch))
	}
}

// lacksAddress reports whether the options or some Service that leads to Traefik give no address.
func (r *replica) lacksAddress() bool {
	c := r.witness.chooser
	lacks := len(c.drawnOn(ask{})) == 0 || len(c.drawnOn(ask{entryPoint: "web"})) == 0 || len(c.drawnOn(ask{internal: true})) == 0
	for _, o := range c.offers {
		lacks = lacks || o.hosts == ""
	}
	return lacks
}
