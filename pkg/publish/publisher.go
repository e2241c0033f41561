// Package publish runs the engine inside Traefik. It adds the lock, the clock and the goroutines.
package publish

import (
	"context"
	"encoding/json"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/cluster"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/engine"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/heap"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/routers"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/routine"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/snapshot"
)

const (
	// longestNap bounds a sleep while anything is due, in case the clock jumps.
	longestNap = 500 * time.Millisecond
	// breather is the least pause between two rounds of decisions. It lets changes gather, and the watches get the lock.
	breather = 8 * time.Millisecond
	never    = 24 * time.Hour
)

// Publisher is the plugin's controller.
//
//bundle:single
type Publisher struct {
	config *engine.Config
	client *kube.Client
	group  *routine.Group
	runner *cluster.Runner
	// These wake the goroutines for Events and for the route check. poller is nil if that is off or cannot work.
	sender, checker *routine.Alarm
	poller          *routers.Poller

	// lock guards the rest, and NGINXNamespaces in the rules. It is never held during a request.
	lock   *routine.Lock
	engine *engine.Engine
	counts *snapshot.Counts
	// edits is the engine's count when the route check was last woken, and worked that of the writes and findings when trimOnce last looked.
	edits, findings, worked int
	checking                bool
}

// New returns a Publisher that does nothing until Start.
func New(config *engine.Config) *Publisher {
	return &Publisher{config: config, lock: &routine.Lock{}, counts: snapshot.NewCounts()}
}

// Start publishes until ctx ends, and then leaves every status in place. It does not block. provide gives Traefik a configuration.
func (p *Publisher) Start(ctx context.Context, client *kube.Client, provide func(json.RawMessage), clock func() time.Duration) {
	p.client = client
	p.group = &routine.Group{Context: ctx, OnPanic: p.recoverFrom}
	p.sender = routine.NewAlarm(ctx)
	p.checker = routine.NewAlarm(ctx)
	p.lock.Now = clock
	p.lock.Changed = routine.NewAlarm(ctx)
	p.config.Problems.OnCalm(func() { p.lock.Changed.Set(0) })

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
	if p.config.RouteCheck != "" {
		p.prepareRouteCheck(provide)
	}
	p.group.Repeat(p.keepTime)
	p.group.Repeat(p.trimOnce)
	if rules.DryRun {
		p.logSummaries()
	}
	if e.Events != nil {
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

// keepTime sleeps until something has changed or is due, and has the engine do it.
func (p *Publisher) keepTime() bool {
	p.lock.Changed.Wait()
	p.lock.Changed.Set(longestNap) // in case of a panic
	p.advance()
	routine.Sleep(p.group.Context, breather)
	return true
}

// advance starts all that has work. Under Yaegi a goroutine keeps hold of the one that started it, so this one starts them all.
func (p *Publisher) advance() {
	now, e := p.lock.Enter(), p.engine
	defer p.lock.Mutex.Unlock()
	e.Advance(now)
	for jobs := e.Jobs(); jobs > 0; jobs-- {
		p.startWorker()
	}
	p.runner.StartWanted()
	p.wakeRouteCheck(now)
	if e.HasEvent() {
		p.sender.Set(0)
	}
	nap := never
	if next := e.Next(); next != 0 {
		nap = next - now
	}
	// In this order, so that a problem that ends meanwhile still rings the alarm.
	p.lock.Changed.Set(nap)
	if (p.config.Problems.Settle(now) || nap != never) && nap > longestNap {
		p.lock.Changed.Set(longestNap)
	}
}

// trimOnce waits until the first writes and the first check have left all their garbage.
func (p *Publisher) trimOnce() bool {
	routine.Sleep(p.group.Context, 5*time.Second)
	p.lock.Mutex.Lock()
	worked := p.counts.Writes[snapshot.Written] + p.findings
	busy := p.engine.Busy() || worked != p.worked
	p.worked = worked
	p.lock.Mutex.Unlock()
	if !busy {
		heap.Trim(p.config.Log)
	}
	return busy
}

// recoverFrom has everything worked out again, since the panic may have dropped an Ingress on its way to the queue.
func (p *Publisher) recoverFrom(value string) {
	p.config.Problems.NotePanic(value, p.config.Version)
	p.lock.Mutex.Lock()
	defer p.lock.Leave()
	p.engine.Known.PeersChanged = true
	p.engine.Known.ClassesChanged = true
}
