package sim

import (
	"fmt"
	"strings"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/decide"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
)

// The manual's bounds, from the end of all faults.
const (
	afterFaults  = 35 * time.Second
	afterWaits   = fiveMinutes + afterFaults
	afterContest = time.Hour + afterFaults
)

// quieten ends every fault and rollout, and checks that all comes right in time and stays so.
func (s *driver) quieten() {
	if s.template.builtin {
		s.template = s.newConfig()
		s.roll(s.store.pods)
	}
	s.note("quiet")
	s.fault = noFault
	s.fighting = false
	for _, p := range s.store.pods {
		if !p.ready {
			s.setPod(p.name, true, false)
		}
	}
	for _, r := range s.replicas {
		r.mend()
	}
	began := s.now

	s.pass(afterFaults)
	s.checkStatuses("every status that need not wait is right within 35 s", began, afterFaults)
	s.pass(afterWaits - afterFaults)
	s.checkStatuses("every status is right once the waits are over", began, afterWaits)
	s.pass(afterContest - afterWaits)
	s.checkStatuses("every status is right within an hour of a contest", began, afterContest)

	writes := s.result.Writes
	s.pass(2 * time.Hour)
	s.must("writes stop", s.result.Writes == writes, "in the quiet")
	for _, r := range s.replicas {
		first := true
		for _, other := range s.replicas {
			first = first && other.name >= r.name
		}
		r.checkSettled(first)
	}
}

// stays reports whether the manual leaves the status of a served Ingress alone, whatever its addresses.
func (s *sim) stays(i *ingress) bool {
	hosts := i.hosts()
	strangers := hosts != "" && (!i.managed || i.writer == rivalManager)
	foreign := hosts == "" || !i.managed || i.writer != manager
	return i.mistyped || (i.class == "" && strangers) || (s.setup.requireRoute && i.broken && foreign)
}

// right reports whether an Ingress has the addresses that the model gives it. What
// its group carries is open in the manual where an edit has moved an Ingress, or
// one is left alone, so either way of counting those is accepted.
func (s *driver) right(i *ingress) (bool, string) {
	truth, c := s.store.truth, s.template
	var all, sure []string
	for _, key := range ingressKeys {
		other := truth.ingresses[key]
		if other == nil || !truth.published(other, s.setup) || group(other) != group(i) || !discovered(other, c) {
			continue
		}
		all = append(all, other.hosts())
		if !other.moved && !s.stays(other) {
			sure = append(sure, other.hosts())
		}
	}
	want, other := truth.expected(i, c, all), truth.expected(i, c, sure)
	return want == "" || other == "" || i.hosts() == want || i.hosts() == other, want
}

func (s *driver) checkStatuses(rule string, began, since time.Duration) {
	truth := s.store.truth
	for _, key := range ingressKeys {
		i := truth.ingresses[key]
		if i == nil || !truth.published(i, s.setup) || s.stays(i) {
			continue
		}
		// A contest lasts an hour. A wait, and the stand-off after a sign of
		// Traefik's own publisher, last five minutes.
		contested := since < afterContest && i.strangerAt != 0
		disturbed := s.disturbedAt > began-fiveMinutes || s.returnedAt[key] > began-fiveMinutes
		waits := since < afterWaits && ((i.hosts() != "" && disturbed) || (s.strangerAt > began-fiveMinutes && !s.setup.podsReadable))
		if !contested && !waits {
			right, want := s.right(i)
			s.must(rule, right, i.describe()+", want "+want+s.reasons(key))
		}
	}
}

func (s *driver) reasons(key string) string {
	text := ""
	for _, r := range s.replicas {
		for _, row := range r.engine.Rows() {
			if s.tracing && row.Ingress.Key() == key {
				text += "\n  " + r.name + " says " + string(row.Outcome.State) + ": " + row.Outcome.Reason
			}
		}
	}
	return text
}

// checkSettled runs long after the last change. The first replica by name sends the Events.
func (r *replica) checkSettled(first bool) {
	s, truth := r.sim, r.sim.store.truth
	for _, problem := range r.problems.List() {
		aboutServices := strings.Contains(problem, "Service") && !strings.Contains(problem, "Kubernetes API")
		s.must("no problem outlasts its cause", (aboutServices && r.lacksAddress()) || (strings.Contains(problem, "get pods") && !s.setup.podsReadable), r.name+": "+problem)
	}
	for key := range r.witness.withdraws {
		if i := truth.ingresses[key]; i.managed && !i.ignored && !i.mistyped {
			s.must("an Ingress that has left loses this install's address", i.writer != manager || len(i.status) == 0, r.name+" "+key)
		}
	}
	troubled := false
	for _, row := range r.engine.Rows() {
		out, i := row.Outcome, truth.ingresses[row.Ingress.Key()]
		subject := r.name + " " + i.describe() + " is " + string(out.State) + ": " + out.Reason
		s.must("no state outlasts its cause", out.State != decide.Pending && out.State != decide.Failed && (out.State != decide.Contested || s.stays(i)), subject)
		if truth.published(i, s.setup) && s.setup.requireRoute && i.broken {
			s.must("an Ingress that stays unrouted is misconfigured", out.Misconfigured, subject)
		}
		warned := out.Misconfigured || out.State == decide.Waiting || out.State == decide.Contested
		troubled = troubled || warned
		if s.setup.events && first {
			s.must("the last Event on an Ingress is true", warned == (r.witness.lastEvent[row.Ingress.UID] == "Warning"), subject)
		}
	}
	if !troubled || !s.setup.events {
		s.must("a settled replica has no timer", r.engine.Next() == 0, fmt.Sprint(r.name, " at ", r.engine.Next()-epoch))
	}
}

// lacksAddress reports whether the options or some Service that leads to Traefik give no address.
func (r *replica) lacksAddress() bool {
	truth, c := r.sim.store.truth, r.config
	lacks := len(truth.candidates(&ingress{}, c)) == 0 || (c.service != "" && truth.services[c.service] == nil) || (c.classService != "" && truth.services[c.classService] == nil)
	for _, e := range r.sim.store.list(kube.Services) {
		lacks = lacks || truth.offerOf(e.service, c).hosts == ""
	}
	return lacks
}
