package sim

import (
	"fmt"
	"strings"
)

// Moves. Whether one is at risk is a fact of the world, such as a certificate that is missing.

// sharedHosts chains the first three Ingresses, and joins the other two.
var sharedHosts = map[string]string{"a/1": "one", "a/2": "one two", "a/3": "two", "b/4": "three", "b/5": "three"}

func (i *ingress) hostNames() []string {
	if i.sharing {
		return strings.Fields(sharedHosts[i.key])
	}
	return []string{strings.ReplaceAll(i.key, "/", ".")}
}

func (s *driver) changeRisk(key string) {
	s.risky[key] = !s.risky[key]
	s.routeChanges++
	s.note(fmt.Sprint(key, " is at risk: ", s.risky[key]))
}

// migrate makes the Ingresses anew with another controller's address, as a replica finds them at the start of a move.
func (s *driver) migrate() {
	s.note("a move begins")
	for _, key := range ingressKeys {
		s.renew(key)
		if !s.oneIn(5) {
			s.setStatus(key, addressesOf(rivalAddress), rivalManager, 0, true)
		}
		if s.oneIn(5) {
			s.changeRisk(key)
		}
	}
}

func rivals(i *ingress) bool {
	return i.managed && i.hosts == rivalAddress
}

// neighbours returns the other Ingresses that share a host with one.
func (w *world) neighbours(i *ingress) []*ingress {
	var found []*ingress
	for _, key := range ingressKeys {
		if other := w.ingresses[key]; other != nil && key != i.key && overlap(strings.Join(other.hostNames(), " "), strings.Join(i.hostNames(), " ")) {
			found = append(found, other)
		}
	}
	return found
}

// chain returns an Ingress, and all that shared hosts lead to from there through those that count.
func (w *world) chain(first *ingress, counts func(*ingress) bool) []*ingress {
	all := []*ingress{first}
	seen := map[string]bool{}
	seen[first.key] = true
	for n := 0; n < len(all); n++ {
		for _, other := range w.neighbours(all[n]) {
			if !seen[other.key] && counts(other) {
				seen[other.key] = true
				all = append(all, other)
			}
		}
	}
	return all
}

// mayMove reports whether a replica may take the write of an Ingress for a move.
func (s *driver) mayMove(i *ingress) bool {
	beside := false
	for _, other := range s.store.truth.neighbours(i) {
		beside = beside || rivals(other)
	}
	return s.store.truth.published(i, s.setup) && (rivals(i) || (i.hosts == "" && beside))
}

// heldMove reports whether the manual lets a move wait, in the world as it is.
func (s *driver) heldMove(first *ingress) bool {
	if !s.mayMove(first) {
		return false
	}
	c := s.template
	for _, i := range s.store.truth.chain(first, func(other *ingress) bool { return s.mayMove(other) }) {
		unsafe := c.check != "" && (c.noAPI || s.broken[i.key] || s.risky[i.key])
		if unsafe || i.mistyped || (i.class == "" && i.hosts != "") || (c.waves && !i.labelled) || giving(s.allowed(i, s.replicas[0].witness.chooser.gave), "") != nil {
			return true
		}
	}
	return false
}

// besideContestedMove reports whether an Ingress may wait with a move of its hosts whose contest has not ended.
func (s *driver) besideContestedMove(r *replica, first *ingress) bool {
	if !s.mayMove(first) {
		return false
	}
	for _, i := range s.store.truth.chain(first, func(other *ingress) bool { return s.mayMove(other) }) {
		if rivals(i) && r.excused(i) {
			return true
		}
	}
	return false
}

// surelyMoves reports whether a replica must take the write of an Ingress for a move. One that has had this install's address is only repaired.
func (r *replica) surelyMoves(i *ingress) bool {
	f := r.witness.files[i.key]
	return rivals(i) && r.view.published(i, r.sim.setup) && !f.route.wasOurs && f.sent == "" && !f.route.tried
}

// safe reports whether all that a replica has been told of an Ingress lets it move.
func (r *replica) safe(i *ingress) bool {
	known := r.witness.files[i.key].route
	return r.config.check == "" || (known.judged && known.subject.Move && !known.broken && !known.risky)
}

// checkMove judges a write by the rules of a move.
func (r *replica) checkMove(i *ingress, subject string) {
	s := r.sim
	if rivals(i) && r.config.waves {
		s.must(movesFollowWaves, i.labelled, subject)
	}
	if !r.surelyMoves(i) {
		return
	}
	if r.config.check != "" {
		s.must(riskHoldsMove, r.safe(i), subject)
	}
	for _, other := range r.view.chain(i, func(next *ingress) bool { return r.surelyMoves(next) })[1:] {
		s.must(hostMovesWhole, r.safe(other) && !other.mistyped && other.class != "" && (other.labelled || !r.config.waves), subject+" beside "+other.describe())
	}
}
