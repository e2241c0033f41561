package publish

import (
	"encoding/json"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/routers"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/routine"
)

// startRouteCheck needs the lock. The check itself takes it only to fetch Subjects and to hand in Findings.
func (p *Publisher) startRouteCheck() {
	traefik := p.config.Options.Rules.Traefik
	access, err := routers.NewAccess(traefik)
	if err != nil {
		p.engine.CheckFails(err)
		return
	}
	traefik.Routes.Accept = p.config.Accept
	p.poller = routine.NewAlarm(p.group.Context)
	lookups := &routers.Lookups{Read: p.client.GetBackend, Problems: p.config.Problems, Options: traefik.Routes, Found: p.found}
	poller := &routers.Poller{
		Access: access, Checker: routers.NewChecker(traefik, p.subjects, lookups), Context: p.group.Context, Alarm: p.poller,
		NGINX: p.config.Options.Rules.NGINX, Eager: p.config.RouteCheck == routers.Require, Edits: p.countEdits, Outages: p.countOutages, Fails: p.checkFails,
	}
	p.group.Repeat(func() bool {
		if configuration := access.Configuration(); configuration != "" {
			p.provide(json.RawMessage(configuration))
		}
		for p.group.Context.Err() == nil && !p.mayCheck() {
			routine.Sleep(p.group.Context, 200*time.Millisecond)
		}
		p.group.Repeat(poller.Step)
		return false
	})
}

func (p *Publisher) mayCheck() bool {
	p.lock.Mutex.Lock()
	defer p.lock.Mutex.Unlock()
	return p.engine.MayCheck(p.elapsed())
}

func (p *Publisher) countEdits() int {
	p.lock.Mutex.Lock()
	defer p.lock.Mutex.Unlock()
	return p.engine.Edits
}

func (p *Publisher) countOutages() int {
	p.lock.Mutex.Lock()
	defer p.lock.Mutex.Unlock()
	return p.engine.Known.Outages()
}

func (p *Publisher) subjects() []*routers.Subject {
	p.lock.Mutex.Lock()
	defer p.lock.Mutex.Unlock()
	return p.engine.Subjects()
}

func (p *Publisher) found(subject *routers.Subject, finding *routers.Finding) bool {
	p.lock.Enter()
	defer p.lock.Leave()
	return p.engine.Found(subject, finding)
}

func (p *Publisher) checkFails(err error) {
	p.lock.Enter()
	defer p.lock.Leave()
	p.engine.CheckFails(err)
}
