// Package engine joins the parts of the controller into one state machine. It has
// no lock, no goroutine and no clock, so a simulator can drive it step by step.
//
// Data flows one way. Watches change Known and the entries (entries.go). Plans and
// the replicas' standing follow from Known. Package decide turns all that into an
// outcome, which may queue a write, and the write's result comes back (jobs.go).
//
// An interpreted call costs by the size of its function, whichever branch it takes.
// So the functions that run for every write leave their rare cases to others.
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

// chunk is how many Ingresses one Advance decides on, so that a new Ingress does
// not wait behind a decision on all.
const chunk = 100

// Config is all that an Engine is told.
type Config struct {
	Version    string
	Self       kube.Identity
	Options    *plan.Options
	RouteCheck routers.Mode
	Events     bool
	Log        *logs.Logger
	Problems   *logs.Problems
	// Backoff gives the pause after a number of failures in a row.
	Backoff func(failures int) time.Duration
}

// Engine is the controller of one replica.
type Engine struct {
	Known  *cluster.Known
	Groups *plan.Groups
	Work   *queue.Work
	// Events is nil unless they are to be sent.
	Events *journal.Events
	// Edits counts the changes to Ingresses that may change Traefik's routers.
	Edits int

	config  *Config
	rules   *served.Rules
	install *decide.Install
	peers   *peers.Peers
	journal *journal.Journal
	entries map[string]*entry
	// stale has the Ingresses that need a new decision.
	stale   *queue.Line
	timers  *queue.Timers
	retries *queue.Retries
	// epoch counts the changes that outdate all verdicts.
	epoch      int
	lastJudged *judgement
	// table is nil while Traefik's routers are unknown, and unchecked then says why.
	table     *routers.Table
	unchecked string
	// unrouted has the Ingresses that were not routed at their last check.
	unrouted map[string]bool
}

// New returns an Engine that starts now, with its first reads wanted.
func New(config *Config, now time.Duration) *Engine {
	rules := config.Options.Rules
	e := &Engine{
		Known: cluster.NewKnown(config.Self, config.Options.Services(), config.Problems), Work: queue.NewWork(),
		config: config, rules: rules, peers: peers.New(now), journal: journal.New(config.Log, config.Problems), entries: map[string]*entry{},
		stale: &queue.Line{}, timers: queue.NewTimers(), retries: queue.NewRetries(config.Backoff),
		unchecked: notAsked, unrouted: map[string]bool{},
	}
	e.install = &decide.Install{Self: config.Self, Rules: rules, Peers: e.peers, RequireRoute: config.RouteCheck == routers.Require}
	if config.Events && !rules.DryRun {
		e.Events = journal.NewEvents(config.Problems)
	}
	e.Groups = plan.NewGroups(config.Options, e.Known.View)

	lookup := rules.Traefik.Ingress != nil && !rules.Traefik.Ingress.NoClassLookup
	if lookup || (rules.Traefik.NGINX != nil && rules.NGINX) {
		e.Known.Watch(&cluster.Watch{Source: kube.Source{Resource: kube.IngressClasses}, Optional: !lookup})
	}
	e.SetNGINXNamespaces(rules.NGINXNamespaces)
	e.catchUp(now)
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

// Next returns when Advance has work, which may be in the past. It is zero if
// nothing will happen until the cluster changes.
func (e *Engine) Next() time.Duration {
	k := e.Known
	if e.stale.Length > 0 || k.PeersChanged || k.ClassesChanged || e.Groups.Changed {
		return 1
	}
	if k.PlansAt|e.peers.Next|e.timers.Next|e.retries.Next == 0 && e.Events == nil {
		return e.journal.Next
	}
	return e.nextTimer()
}

func (e *Engine) nextTimer() time.Duration {
	next := queue.Sooner(queue.Sooner(e.Known.PlansAt, e.peers.Next), queue.Sooner(e.timers.Next, e.retries.Next))
	if e.Events != nil {
		next = queue.Sooner(next, e.Events.Timers.Next)
	}
	return queue.Sooner(next, e.journal.Next)
}

// Advance does what is due by now, or a part of it if that is much.
func (e *Engine) Advance(now time.Duration) {
	e.catchUp(now)
	for _, key := range append(e.timers.Expire(now), e.retries.Release(now)...) {
		e.stale.Add(key)
	}
	for i := 0; i < chunk && e.stale.Length > 0; i++ {
		if found := e.entries[e.stale.Next()]; found != nil {
			e.review(found, now)
		}
	}
	e.journal.Flush(now)
	if e.Events != nil {
		e.Events.Advance(now)
	}
}

// HasEvent reports whether this replica has an Event to send. Only the one that
// writes first sends any. The others keep theirs, in case they take its place.
func (e *Engine) HasEvent() bool {
	return e.Events.Due.Length > 0 && e.peers.Standing.Rank == 0 && !e.peers.Standing.Leaving
}

// catchUp brings up to date all that follows from Known. It comes before every decision.
func (e *Engine) catchUp(now time.Duration) {
	k := e.Known
	if k.ClassesChanged {
		k.ClassesChanged = false
		e.epoch++
		e.markStale(true)
	}
	if k.PeersChanged || (e.peers.Next != 0 && now >= e.peers.Next) {
		e.updatePeers(now)
	}
	if e.Groups.Changed || (k.PlansAt != 0 && now >= k.PlansAt) {
		e.replan(now)
	}
}

func (e *Engine) updatePeers(now time.Duration) {
	k := e.Known
	k.PeersChanged = false
	k.View.ForgetPods(false)
	if e.peers.Update(k.View, now) {
		e.markStale(false)
	}
	for _, endpoint := range e.peers.Unread {
		k.ReadPod(k.View.Self.Namespace, endpoint, now)
	}
}

func (e *Engine) replan(now time.Duration) {
	k := e.Known
	k.PlansAt = 0
	e.Groups.Listing = k.Listing()
	if e.Groups.Replan() {
		e.markStale(true)
	}
	for _, group := range e.Groups.List() {
		for _, source := range group.Plan.Sources {
			k.Follow(source)
		}
		for _, pod := range group.Plan.Pods {
			k.ReadPod(pod.Namespace, pod.Endpoint, now)
		}
	}
	e.journal.Plans(e.Groups, e.config.Version, e.rules)
}

// markStale asks for a new decision on all Ingresses, or only on the unsettled ones.
func (e *Engine) markStale(all bool) {
	var keys []string
	for key, found := range e.entries {
		if all || (found.outcome.State != decide.Published && found.outcome.State != decide.Skipped) {
			keys = append(keys, key)
		}
	}
	sort.Strings(keys)
	for _, key := range keys {
		e.stale.Add(key)
	}
}

// Redo has everything worked out again, as after a panic that may have lost a step.
func (e *Engine) Redo() {
	e.Known.PeersChanged = true
	e.Known.ClassesChanged = true
	e.Groups.Changed = true
}
