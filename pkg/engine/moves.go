package engine

import (
	"sort"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/decide"
)

// Who has another controller's address for a host.
const (
	byMove = 1 + iota
	byUnserved
)

// mover is an Ingress that has another controller's address, or shares a host with one that does.
type mover struct {
	hosts      []string
	generation int64
	// carries is byMove or byUnserved if it has that address itself.
	carries int
	// waitsFor is a held Ingress whose hosts lead to its own.
	waitsFor string
	// With leads, the other moves of its hosts wait while it is held, which holds says.
	leads, holds bool
}

// moves keeps the Ingresses of a host together, since DNS is by host.
//
//bundle:single
type moves struct {
	members map[string]*entry
	// foreign has who carries another controller's address, by host.
	foreign map[string]int
	// left has the hosts of moves that have just left Traefik. It may drop their certificates with them, so the others are checked again.
	left map[string]bool
	// regroupAt is when to work out again who waits for whom, and widened means that foreign has grown since the last time.
	regroupAt time.Duration
	widened   bool
}

// place finds out whether an Ingress is a move.
func (e *Engine) place(found *entry, f *decide.Facts) {
	before := found.mover
	next := &mover{generation: f.Ingress.Generation}
	if f.Foreign(found.inWave) {
		if next.carries = byMove; f.Plan == nil {
			next.carries = byUnserved
		}
	}
	member := next.carries != 0 || (f.Plan != nil && f.Ingress.Status == "" && len(e.moves.foreign) > 0)
	if member && (before == nil || before.generation != next.generation) {
		next.hosts = f.Ingress.Hosts()
	} else if member {
		next.hosts = before.hosts
	}
	if before != nil && before.carries != byUnserved && f.Plan == nil {
		for _, host := range before.hosts {
			e.moves.left[host] = true
		}
		e.regroupSoon(true)
	}
	beside := 0
	for _, host := range next.hosts {
		if next.carries > e.moves.foreign[host] {
			e.moves.foreign[host] = next.carries
			e.moves.widened = true
		}
		beside |= e.moves.foreign[host]
	}
	f.Move = f.Plan != nil && (next.carries != 0 || beside != 0)
	f.Later = f.Move && !found.inWave
	// A first address beside a move only waits, so that nobody can block a host by making an Ingress.
	next.leads = f.Move && (next.carries == byMove || beside&byUnserved != 0)
	switch {
	case next.carries == 0 && !f.Move:
		e.dropMover(found)
	case before == nil || before.generation != next.generation || before.carries != next.carries || before.leads != next.leads:
		found.mover = next
		e.moves.members[found.key] = found
		e.regroupSoon(true)
	default:
		f.WaitsFor = before.waitsFor
	}
}

func (e *Engine) dropMover(found *entry) {
	if found.mover != nil {
		found.mover = nil
		delete(e.moves.members, found.key)
		e.regroupSoon(false)
	}
}

// regroupSoon has it worked out again who waits for whom. With entangled, all moves are kept back until then.
func (e *Engine) regroupSoon(entangled bool) {
	e.install.Entangled = e.install.Entangled || entangled
	if e.moves.regroupAt == 0 {
		e.moves.regroupAt = e.now + 50*time.Millisecond + time.Duration(len(e.moves.members))*250*time.Microsecond
	}
}

// noteMove takes in the new outcome of an Ingress that may be a part of a move.
func (e *Engine) noteMove(found *entry, before *decide.Outcome) {
	own, out := found.mover, found.outcome
	if own != nil && own.carries == byUnserved {
		out.Move = decide.Unserved
	}
	e.journal.CountMove(before, out, e.now)
	held := out.Move == decide.Later || out.State == decide.Contested || (out.Move == decide.Held && out.HeldBy != decide.SharedHost)
	if own != nil && own.holds != (own.leads && held) {
		own.holds = !own.holds
		e.regroupSoon(true)
	}
}

// regroup has each move wait for one that is held, if a chain of shared hosts leads there.
//
//bundle:apart
func (e *Engine) regroup() {
	foreign := map[string]int{}
	byHost := map[string][]*entry{}
	var held []string
	for key, found := range e.moves.members {
		for _, host := range found.mover.hosts {
			if found.mover.carries > foreign[host] {
				foreign[host] = found.mover.carries
			}
			if found.mover.carries != byUnserved {
				byHost[host] = append(byHost[host], found)
			}
		}
		if found.mover.holds {
			held = append(held, key)
		}
	}
	sort.Strings(held)
	waits := map[string]string{}
	for _, key := range held {
		spread(e.moves.members[key], byHost, waits)
	}
	var changed []string
	for key, found := range e.moves.members {
		for _, host := range found.mover.hosts {
			if e.moves.left[host] {
				found.subject = nil
			}
		}
		if (found.subject == nil && len(e.moves.left) > 0) || found.mover.waitsFor != waits[key] || (e.install.Entangled && found.outcome.Move == decide.Moving) || found.mover.carries == 0 {
			found.mover.waitsFor = waits[key]
			changed = append(changed, key)
		}
	}
	e.markKeys(changed)
	if e.moves.widened {
		e.markAll(false)
	}
	e.moves.foreign = foreign
	e.moves.left = map[string]bool{}
	e.moves.regroupAt = 0
	e.moves.widened = false
	e.install.Entangled = false
}

// spread visits each host once, and takes it out of byHost.
func spread(held *entry, byHost map[string][]*entry, waits map[string]string) {
	for line := []*entry{held}; len(line) > 0; line = line[1:] {
		for _, host := range line[0].mover.hosts {
			for _, other := range byHost[host] {
				if waits[other.key] == "" && other != held {
					waits[other.key] = held.key
					if other.mover.leads {
						line = append(line, other)
					}
				}
			}
			delete(byHost, host)
		}
	}
}
