// Package publish runs the controller inside Traefik. The rules are in package
// decide, and package engine joins them to the rest; this one adds the lock, the
// clock and the goroutines.
package publish

import (
	"context"
	"encoding/json"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/cluster"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/engine"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/routine"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/snapshot"
)

const (
	// longestNap bounds a sleep while anything is due, in case the clock jumps.
	longestNap = 500 * time.Millisecond
	// breather is the pause between the parts of a decision on all Ingresses.
	// Without it a watch gets the lock once per part, and falls behind.
	breather = 15 * time.Millisecond
)

// Publisher is the plugin's controller.
//
//bundle:single
type Publisher struct {
	config *engine.Config
	// provide gives Traefik a configuration.
	provide func(configuration json.RawMessage)
	now     func() time.Time

	// The rest is set by Start.
	started time.Time
	client  *kube.Client
	group   *routine.Group
	alarm   *routine.Alarm
	runner  *cluster.Runner

	// lock guards everything below, and NGINXNamespaces in the rules. It is never
	// held during a request.
	lock   *routine.Lock
	engine *engine.Engine
	// alarmFor is the engine's time that the alarm is set for.
	alarmFor time.Duration
	counts   *snapshot.Counts
	// written is the count of writes when returnMemory last looked.
	written int
	// sender and poller wake the goroutines for Events and the route check, if
	// those run. edits is the engine's count when poller last did.
	sender *routine.Alarm
	poller *routine.Alarm
	edits  int
}

// New returns a Publisher that does nothing until Start.
func New(config *engine.Config, provide func(json.RawMessage), now func() time.Time) *Publisher {
	p := &Publisher{config: config, provide: provide, now: now, counts: snapshot.NewCounts()}
	p.lock = &routine.Lock{Now: p.elapsed, Leaving: p.startDue}
	return p
}

// Start publishes until ctx ends. It does not block, and leaves every status
// in place when it stops.
func (p *Publisher) Start(ctx context.Context, client *kube.Client) {
	p.started = p.now()
	p.client = client
	p.group = &routine.Group{Context: ctx, OnPanic: p.recoverFrom}
	p.alarm = routine.NewAlarm(ctx)
	p.config.Problems.OnCalm(func() { p.alarm.Set(0) })

	now := p.lock.Enter()
	defer p.lock.Leave()
	rules := p.config.Options.Rules
	// Like Traefik, the plugin resolves this once: a namespace that is labelled later is served after a restart.
	selector := rules.NamespaceSelector()
	if selector != "" {
		rules.NGINXNamespaces = []string{}
	}
	p.config.Self = client.Self
	e := engine.New(p.config, now)
	p.engine = e
	p.runner = &cluster.Runner{Known: e.Known, Client: client, Group: p.group, Lock: p.lock, Observe: e.Observe, Echo: e.Echo, Gone: e.Gone, Listed: e.Listed}
	if selector != "" {
		p.runner.ReadNamespaces(selector, e.SetNGINXNamespaces)
	}
	p.group.Repeat(p.keepTime)
	p.group.Repeat(p.returnMemory)
	if p.config.RouteCheck != "" {
		p.startRouteCheck()
	}
	if rules.DryRun {
		p.logSummaries()
	}
	if e.Events != nil {
		p.sender = routine.NewAlarm(ctx)
		p.group.Repeat(p.sendEvent)
	}
}

// Snapshot returns a copy of the present state. It lists the Ingresses only if asked to, since they can be many.
func (p *Publisher) Snapshot(withIngresses bool) *snapshot.Snapshot {
	s := snapshot.New(p.config)
	snapshot.AddRows(s, p.copyInto(s), withIngresses)
	return s
}

func (p *Publisher) copyInto(s *snapshot.Snapshot) []engine.Row {
	p.lock.Mutex.Lock()
	defer p.lock.Mutex.Unlock()
	return snapshot.Copy(s, p.config, p.engine, p.counts)
}

// elapsed is the engine's time. It follows the monotonic clock, and starts far
// from zero, which stands for no time.
func (p *Publisher) elapsed() time.Duration {
	return p.now().Sub(p.started) + 24*time.Hour
}

// startDue runs before each release of the lock, and wakes those that have work.
func (p *Publisher) startDue() {
	e := p.engine
	next := e.Next()
	if len(e.Known.Wanted) > 0 || e.HasJob() {
		next = 1
	}
	if next != 0 && (p.alarmFor == 0 || next < p.alarmFor) {
		p.alarmFor = next
		p.alarm.Set(0)
	}
	if p.sender != nil && e.HasEvent() {
		p.sender.Set(0)
	}
	if p.poller != nil && p.edits != e.Edits {
		p.edits = e.Edits
		p.poller.Set(0)
	}
}

// keepTime sleeps until something is due, and has the engine do it.
func (p *Publisher) keepTime() bool {
	p.alarm.Wait()
	p.alarm.Set(longestNap) // in case of a panic
	p.config.Problems.Settle(p.now())
	if p.advance() {
		routine.Sleep(p.group.Context, breather)
	}
	return true
}

// advance sets the alarm for the next work, and reports whether that is due already.
func (p *Publisher) advance() bool {
	now := p.lock.Enter()
	defer p.lock.Leave()
	p.engine.Advance(now)
	// Under Yaegi a goroutine keeps hold of the one that started it, so one starts them all.
	p.runner.StartWanted()
	for job := p.engine.Take(now); job != nil; job = p.engine.Take(now) {
		p.startWorker(job)
	}
	p.alarmFor = p.engine.Next()
	// In this order, so that a problem that ends meanwhile still rings the alarm.
	p.alarm.Set(24 * time.Hour)
	if p.alarmFor != 0 && p.alarmFor < now+longestNap {
		p.alarm.Set(p.alarmFor - now)
	} else if p.alarmFor != 0 || p.config.Problems.Calming() {
		p.alarm.Set(longestNap)
	}
	return p.alarmFor != 0 && p.alarmFor <= now
}

// recoverFrom has everything worked out again, since the panic may have dropped
// an Ingress on its way to the queue.
func (p *Publisher) recoverFrom(value string) {
	p.config.Problems.NotePanic(value, p.config.Version)
	p.lock.Mutex.Lock()
	defer p.lock.Leave()
	p.engine.Redo()
}
