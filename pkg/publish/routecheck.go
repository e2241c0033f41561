package publish

import (
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/routers"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/routine"
)

// startRouteCheck needs the lock.
func (p *Publisher) startRouteCheck() {
	access, err := routers.NewAccess(p.settings.Rules.Traefik)
	if err != nil {
		var none *routers.Table
		p.engine.SetRouters(none, err)
		return
	}
	p.poller = routine.NewAlarm(p.group.Context)
	poller := &routers.Poller{Access: access, Context: p.group.Context, Alarm: p.poller, NGINX: p.settings.Rules.NGINX, Demand: p.routeDemand, Deliver: p.setRouters}
	p.group.Repeat(func() bool {
		p.settings.Provide(access.Configuration())
		p.group.Repeat(poller.Step)
		return false
	})
}

func (p *Publisher) routeDemand() (time.Duration, int, bool) {
	now := p.lock.Enter()
	defer p.lock.Leave()
	return now, p.engine.Edits, p.settings.RouteCheck == routers.Require && p.engine.AwaitsRoutes()
}

func (p *Publisher) setRouters(table *routers.Table, err error) {
	p.lock.Enter()
	defer p.lock.Leave()
	p.engine.SetRouters(table, err)
}
