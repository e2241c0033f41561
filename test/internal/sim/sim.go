// Package sim drives one to four replicas of the real controller against a small
// versioned store, on a fake clock. It has no goroutine and no network, and a seed
// fixes the whole run.
//
// A run is some rounds of random steps (steps.go, pods.go), each followed by quiet. rules.go lists
// what must hold: always (always.go), or once things are quiet (quiet.go). Both judge by a
// model that is written from the manual (model.go, choice.go), and by what each replica
// has been told (witness.go). No check depends on the engine's state to apply.
//
// The package also runs under Yaegi, and so is written in the plugin's dialect.
package sim

import (
	"fmt"
	"hash/crc32"
	"math/rand"
	"strings"
	"time"
)

const (
	rounds = 3
	// epoch is the time at which a run starts.
	epoch      = 24 * time.Hour
	traceLines = 120
	// crowdEvery is how many seeds go by for one with a crowd, which takes as long as all of those.
	crowdEvery = 50
	// freshEvery is how many go by for one with the real route check.
	freshEvery = 8
)

// Result is that of one run.
type Result struct {
	Steps  int
	Writes int
	// Digest sums up every write and its time, so that two runs can be compared.
	Digest uint32
	// Checked counts how often each rule has been at stake, and Excused how often the manual has excused it.
	Checked map[rule]int
	Excused map[rule]int
	// Failure has the broken rule, the seed and the last steps. It is empty if all held.
	Failure string
}

// driver runs the replicas. They know only the sim, since Yaegi mistypes structs that refer to each other.
type driver struct {
	*sim
	replicas []*replica
}

type sim struct {
	random *rand.Rand
	now    time.Duration
	result *Result
	// trace is kept only when a run that has failed is repeated.
	tracing bool
	trace   []string

	setup *setup
	store *store
	// template is the configuration of new pods.
	template *config

	// fault is what happens to writes, and fighting means that the outside writer undoes each.
	fault    fault
	fighting bool
	// slowLists means that a first list of the nodes takes until its replica is mended.
	slowLists bool
	// keys are those of all Ingresses that there can be.
	keys []string
	// broken has the Ingresses that Traefik cannot route, and risky those whose move is at risk. routeChanges counts the changes of both.
	broken       map[string]bool
	risky        map[string]bool
	routeChanges int
}

// setup is what stays the same throughout a run.
type setup struct {
	selector     bool
	events       bool
	podsReadable bool
	nginx        bool
	sidecar      bool
	dualStack    bool
	sharing      bool
	// crowd adds more Ingresses than the engine decides on at a time.
	crowd bool
}

// Run simulates one seed.
func Run(seed int64) *Result {
	result := run(seed, false)
	if result.Failure == "" {
		return result
	}
	return run(seed, true)
}

// Summary is the same for two runs that make the same writes at the same times.
func Summary(seed int64) string {
	r := Run(seed)
	return fmt.Sprint(r.Failure, r.Steps, r.Writes, r.Digest)
}

func run(seed int64, tracing bool) *Result {
	shared := &sim{random: rand.New(rand.NewSource(seed)), now: epoch, result: &Result{Checked: map[rule]int{}, Excused: map[rule]int{}}, broken: map[string]bool{}, risky: map[string]bool{}, tracing: tracing}
	s := &driver{sim: shared}
	s.setup = &setup{selector: s.oneIn(4), events: s.oneIn(4), podsReadable: !s.oneIn(5), nginx: s.oneIn(4), sidecar: s.oneIn(4), dualStack: s.oneIn(3), sharing: s.oneIn(2), crowd: seed%crowdEvery == 0}
	s.store = newStore(func(e *event) { s.tell(e) })
	fresh := seed%freshEvery == 1
	if fresh {
		s.editBesideTheCheck()
	} else {
		s.install()
	}
	for round := 0; round < rounds && s.ok() && !fresh; round++ {
		s.slowLists = s.oneIn(3)
		for left := 5 + s.random.Intn(40); left > 0 && s.ok(); left-- {
			s.disturb()
			s.proceed()
		}
		s.quieten()
	}
	if !s.ok() {
		if len(s.trace) > traceLines {
			s.trace = s.trace[len(s.trace)-traceLines:]
		}
		s.result.Failure = fmt.Sprintf("seed %d %+v: %s\n%s", seed, *s.setup, s.result.Failure, strings.Join(s.trace, "\n"))
	}
	return s.result
}

func (s *driver) tell(e *event) {
	for _, r := range s.replicas {
		r.tell(e)
	}
}

func (s *sim) ok() bool {
	return s.result.Failure == ""
}

func (s *sim) fail(text string) {
	if s.ok() {
		s.note("FAILED: " + text)
		s.result.Failure = text
	}
}

// must fails unless a rule that is at stake holds.
func (s *sim) must(promise rule, holds bool, subject string) {
	s.result.Checked[promise]++
	if !holds {
		s.fail("broken: " + string(promise) + ": " + subject)
	}
}

func (s *sim) note(text string) {
	if s.tracing && s.ok() {
		s.trace = append(s.trace, fmt.Sprintf("%9.2fs %s", (s.now-epoch).Seconds(), text))
	}
}

func (s *sim) digest(text string) {
	s.result.Digest = crc32.Update(s.result.Digest+uint32(s.now/time.Millisecond), crc32.IEEETable, []byte(text))
}

func (s *sim) oneIn(n int) bool {
	return s.random.Intn(n) == 0
}

func (s *sim) pick(choices ...string) string {
	return choices[s.random.Intn(len(choices))]
}

// proceed lets the replicas work: for a few steps in random order, so that the next
// disturbance finds them midway, or for a span of time.
func (s *driver) proceed() {
	spans := []time.Duration{300 * time.Millisecond, 2 * time.Second, 2 * time.Second, 7 * time.Second, 20 * time.Second, 70 * time.Second, 4 * time.Minute, 6 * time.Minute}
	if s.oneIn(2) {
		s.pass(spans[s.random.Intn(len(spans))])
		return
	}
	for left := s.random.Intn(30); left > 0 && s.ok(); left-- {
		if !s.step() || s.oneIn(8) {
			s.now += time.Duration(s.random.Intn(400)) * time.Millisecond
		}
	}
}

// step does one thing that is due, chosen at random, and reports whether there was any.
func (s *driver) step() bool {
	first := s.random.Intn(len(s.replicas) + 1)
	for i := 0; i <= len(s.replicas); i++ {
		at := (first + i) % (len(s.replicas) + 1)
		if (at == len(s.replicas) && s.otherWriters()) || (at < len(s.replicas) && s.replicas[at].step()) {
			s.result.Steps++
			return true
		}
	}
	return false
}

// pass moves the clock through a span, and does all that falls due on the way.
func (s *driver) pass(span time.Duration) {
	end, writes := s.now+span, s.result.Writes
	for s.ok() {
		for steps := 0; s.ok() && s.step(); steps++ {
			if steps > 100000 {
				s.fail("the replicas never come to rest")
			}
		}
		for _, r := range s.replicas {
			r.rest()
		}
		if s.now >= end {
			break
		}
		next := end
		for _, r := range s.replicas {
			if at := r.engine.Next(); at != 0 && at < next && !r.frozen {
				next = at
			}
		}
		s.now = next
	}
	s.checkWriteRate(s.result.Writes-writes, span)
}
