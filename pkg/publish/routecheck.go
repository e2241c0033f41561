package publish

import (
	"encoding/json"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/routers"
)

// prepareRouteCheck needs the lock. The check itself takes it only to fetch Subjects and to hand in Findings.
func (p *Publisher) prepareRouteCheck(provide func(json.RawMessage)) {
	traefik := p.config.Options.Rules.Traefik
	access, err := routers.NewAccess(traefik)
	if err != nil {
		p.engine.CheckFails(err)
		return
	}
	traefik.Routes.Accept = p.config.Accept
	lookups := &routers.Lookups{Read: p.client.GetBackend, Problems: p.config.Problems, Options: traefik.Routes, Found: p.found}
	p.poller = &routers.Poller{
		Access: access, Checker: routers.NewChecker(traefik, p.subjects, lookups), Context: p.group.Context, Alarm: p.checker,
		NGINX: p.config.Options.Rules.NGINX, Eager: p.config.RouteCheck == routers.Require, Counts: p.countNews, Fails: p.checkFails,
	}
	p.group.Repeat(func() bool {
		if configuration := access.Configuration(); configuration != "" {
			provide(json.RawMessage(configuration))
		}
		return false
	})
}

func (p *Publisher) wakeRouteCheck(now time.Duration) {
	if p.poller != nil && !p.checking && p.engine.MayCheck(now) {
		p.checking = true
		p.group.Repeat(p.poller.Step)
	}
	if p.edits != p.engine.Edits {
		p.edits = p.engine.Edits
		p.checker.Set(0)
	}
}

func (p *Publisher) countNews() (int, int) {
	p.lock.Mutex.Lock()
	defer p.lock.Mutex.Unlock()
	return p.engine.Edits, p.engine.Known.Outages()
}

func (p *Publisher) subjects() []*routers.Subject {
	p.lock.Mutex.Lock()
	defer p.lock.Mutex.Unlock()
	return p.engine.Subjects()
}

func (p *Publisher) found(subject *routers.Subject, finding *routers.Finding) bool {
	now := p.lock.Enter()
	defer p.lock.Leave()
	p.findings++
	return p.engine.Found(subject, finding, now)
}

func (p *Publisher) checkFails(err error) {
	p.lock.Enter()
	defer p.lock.Leave()
	p.engine.CheckFails(err)
}
