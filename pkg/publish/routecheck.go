package publish

import (
	"encoding/json"
	"path"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/routers"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/routine"
)

// startRouteCheck needs the lock. The check itself takes it only to fetch Subjects and to hand in Findings.
func (p *Publisher) startRouteCheck() {
	traefik := p.settings.Rules.Traefik
	access, err := routers.NewAccess(traefik)
	if err != nil {
		p.engine.CheckFails(err)
		return
	}
	p.poller = routine.NewAlarm(p.group.Context)
	lookups := &routers.Lookups{Client: p.client, Group: p.group, Problems: p.problems, Options: traefik.Routes, Found: p.found, Alarm: p.poller}
	poller := &routers.Poller{
		Access: access, Checker: routers.NewChecker(traefik, p.subjects, lookups), Context: p.group.Context, Alarm: p.poller,
		NGINX: p.settings.Rules.NGINX, Eager: p.settings.RouteCheck == routers.Require, Edits: p.countEdits, Fails: p.checkFails,
	}
	p.group.Repeat(func() bool {
		if configuration := access.Configuration(); configuration != "" {
			p.settings.Provide(json.RawMessage(configuration))
		}
		// The check would compete with the first writes, which only require makes wait for it.
		for i := 0; !poller.Eager && i < 300 && p.catchingUp(); i++ {
			routine.Sleep(p.group.Context, 200*time.Millisecond)
		}
		p.group.Repeat(poller.Step)
		return false
	})
}

func (p *Publisher) catchingUp() bool {
	p.lock.Mutex.Lock()
	defer p.lock.Mutex.Unlock()
	return p.engine.Known.Listing() || p.engine.Next() == 1 || p.engine.Work.Waiting(true)
}

func (p *Publisher) countEdits() int {
	p.lock.Mutex.Lock()
	defer p.lock.Mutex.Unlock()
	return p.engine.Edits
}

func (p *Publisher) subjects() []*routers.Subject {
	p.lock.Mutex.Lock()
	defer p.lock.Mutex.Unlock()
	return p.engine.Subjects()
}

// found takes no bad verdict on an Ingress whose watch is down: Traefik may be right to route it no more.
func (p *Publisher) found(subject *routers.Subject, finding *routers.Finding) bool {
	p.lock.Enter()
	defer p.lock.Leave()
	if finding.Cause != nil && p.engine.Known.IngressesDown(path.Dir(subject.Key)) {
		return false
	}
	p.engine.Found(subject, finding)
	return true
}

func (p *Publisher) checkFails(err error) {
	p.lock.Enter()
	defer p.lock.Leave()
	p.engine.CheckFails(err)
}
