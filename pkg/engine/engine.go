// Package engine joins the parts of the controller into one state machine. It has
// no lock, no goroutine and no clock, so a simulator can drive it step by step.
//
// It is level-triggered. An event changes Known or an entry, and marks keys (entries.go).
// Advance brings the plans up to date (plans.go) and has sync decide on each marked key
// (sync.go), which may queue a write (jobs.go).
package engine

import (
	"sort"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/cluster"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/decide"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/journal"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/logs"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/peers"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/plan"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/queue"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/routers"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/served"
)

// chunk is how many Ingresses one Advance decides on, so that a new Ingress does not wait behind a decision on all.
const chunk = 200

// Config is all that an Engine is told.
//
//bundle:single
type Config struct {
	Version    string
	Self       kube.Identity
	Options    *plan.Options
	RouteCheck routers.Mode
	// Accept has the codes to dismiss, with spaces between them.
	Accept, MoveSelector string
	Events               bool
	// Workers fixes the number of writes in flight. With zero it adapts.
	Workers  int
	Log      *logs.Logger
	Problems *logs.Problems
	// Backoff gives the pause after a number of failures in a row.
	Backoff func(failures int) time.Duration
}

// Engine is the controller of one replica.
//
//bundle:single
type Engine struct {
	Known  *cluster.Known
	Groups *plan.Groups
	Limit  *queue.Limit
	// Events is nil unless they are to be sent.
	Events *journal.Events
	// Edits counts the Subjects that the route check has been given. Those that follow a move are in
	// moved until no write is queued, since a look at the routers would slow the other moves.
	Edits, moved int

	config *Config
	rules  *served.Rules
	// now is the time of the call that is being served.
	started, now time.Duration
	install      *decide.Install
	peers        *peers.Peers
	journal      *journal.Journal
	entries      map[string]*entry
	moves        *moves
	// marked has the Ingresses that need a decision, and writes those that need a worker.
	marked, writes *queue.Line
	timers         *queue.Timers
	retries        *queue.Retries
	verdicts       map[question]*judgement
	// echoes has the versions that this replica has written, and that the watch has yet to show.
	echoes map[string]bool
	// inFlight counts the jobs that workers have, and replacing those for an Ingress that has a status.
	inFlight, replacing int
	// opened means that each Ingress of the first lists has had a decision.
	opened bool
}

// New returns an Engine that starts now, with its first reads wanted.
func New(config *Config, now time.Duration) *Engine {
	rules := config.Options.Rules
	e := &Engine{
		Known: cluster.NewKnown(config.Self, config.Options.Services(), config.Problems), Limit: queue.NewLimit(config.Workers),
		config: config, rules: rules, started: now, now: now, peers: peers.New(now), journal: journal.New(config.Log, config.Problems), entries: map[string]*entry{},
		moves: &moves{members: map[string]*entry{}, foreign: map[string]int{}, left: map[string]bool{}}, echoes: map[string]bool{},
		marked: &queue.Line{}, writes: &queue.Line{}, timers: queue.NewTimers(), retries: queue.NewRetries(config.Backoff),
	}
	e.install = &decide.Install{Self: config.Self, Rules: rules, Peers: e.peers, Check: config.RouteCheck}
	if config.Events && !rules.DryRun {
		e.Events = journal.NewEvents(config.Problems)
	}
	e.Groups = plan.NewGroups(config.Options, e.Known.View)
	lookup := rules.Traefik.Ingress != nil && !rules.Traefik.Ingress.NoClassLookup
	if lookup || (rules.Traefik.NGINX != nil && rules.NGINX) {
		e.Known.Watch(&cluster.Watch{Source: kube.Source{Resource: kube.IngressClasses}, Optional: !lookup})
	}
	e.SetNGINXNamespaces(rules.NGINXNamespaces)
	e.catchUp()
	return e
}

// SetNGINXNamespaces takes in those that watchNamespaceSelector has matched.
func (e *Engine) SetNGINXNamespaces(names []string) {
	e.rules.NGINXNamespaces = names
	e.Known.ClassesChanged = true
	scope := e.rules.WatchScope()
	for _, namespace := range scope.Namespaces {
		e.Known.Watch(&cluster.Watch{Source: kube.Source{Resource: kube.Ingresses, Namespace: namespace}, Selector: scope.LabelSelector, Served: true})
	}
}

// Next returns when Advance has work, which may be in the past. It is zero if nothing will happen until the cluster changes.
func (e *Engine) Next() time.Duration {
	if e.marked.Urgent > 0 || (e.marked.Length > 0 && e.Known.Listing == 0) || e.Known.PeersChanged || e.Known.ClassesChanged || (e.moved > 0 && e.writes.Length == 0) {
		return 1
	}
	next := e.journal.Next
	if e.Events != nil {
		next = queue.Sooner(next, e.Events.Timers.Next)
	}
	for _, at := range []time.Duration{e.Known.PlansAt, e.moves.regroupAt, e.peers.Next, e.timers.Next, e.retries.Next} {
		next = queue.Sooner(next, at)
	}
	return next
}

// Advance does what is due by now, or a part of it if that is much.
func (e *Engine) Advance(now time.Duration) {
	e.now = now
	e.catchUp()
	if e.moves.regroupAt != 0 && now >= e.moves.regroupAt {
		e.regroup()
	}
	e.markKeys(append(e.timers.Expire(now), e.retries.Release(now)...))
	if e.marked.Length > 0 {
		// Those that a first list brings wait for its end, since that changes the plans.
		e.review(e.Known.Listing == 0)
	}
	if e.writes.Length == 0 {
		e.Edits += e.moved
		e.moved = 0
	}
	e.opened = e.opened || e.Known.Listing+e.marked.Length == 0
	e.journal.Flush(now)
	if e.Events != nil {
		e.Events.Advance(now)
	}
}

// Busy reports whether Ingresses are still to be read, decided on or written.
func (e *Engine) Busy() bool {
	return e.Known.Listing+e.marked.Length+e.writes.Length+e.inFlight > 0
}

// HasEvent reports whether this replica has an Event to send. Only the one that
// writes first sends any. The others keep theirs, in case they take its place.
func (e *Engine) HasEvent() bool {
	return e.Events != nil && e.Events.Due.Length > 0 && e.peers.Standing.Rank == 0 && !e.peers.Standing.Leaving
}

func (e *Engine) mark(found *entry) {
	e.marked.Add(found.key, found.urgent)
}

func (e *Engine) markKeys(keys []string) {
	sort.Strings(keys)
	for _, key := range keys {
		if found := e.entries[key]; found != nil {
			e.mark(found)
		}
	}
}

// markAll asks for a decision on all Ingresses, or only on those that are not at rest.
func (e *Engine) markAll(resting bool) {
	var keys []string
	for key, found := range e.entries {
		if resting || found.outcome.Again != 0 || (found.outcome.State != decide.Published && found.outcome.State != decide.Skipped) {
			keys = append(keys, key)
		}
	}
	e.markKeys(keys)
}
