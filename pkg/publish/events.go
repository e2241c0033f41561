package publish

import (
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/routine"
)

// eventGap bounds the rate of Events, however many Ingresses share a cause. After
// a failure the gap is ten times as long.
const eventGap = 200 * time.Millisecond

// sendEvent waits for an Event and sends it. It has a goroutine to itself, so no status waits for it.
func (p *Publisher) sendEvent() bool {
	p.sender.Wait()
	event := p.takeEvent()
	if event == nil {
		return true
	}
	failure := p.client.CreateEvent(event)
	if p.group.Context.Err() == nil {
		p.noteSent(event, failure)
	}
	if failure != nil {
		routine.Sleep(p.group.Context, 9*eventGap+failure.RetryAfter)
	}
	routine.Sleep(p.group.Context, eventGap)
	return true
}

func (p *Publisher) takeEvent() *kube.Event {
	now := p.lock.Enter()
	defer p.lock.Leave()
	if !p.engine.HasEvent() {
		return nil
	}
	return p.engine.Events.Take(now)
}

func (p *Publisher) noteSent(event *kube.Event, failure *kube.Failure) {
	now := p.lock.Enter()
	defer p.lock.Leave()
	p.engine.Events.Sent(event, failure, now)
}
