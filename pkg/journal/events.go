package journal

import (
	"strings"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/decide"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/logs"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/queue"
)

const (
	// An Event is sent once trouble has lasted for onset, or has been over for relief.
	onset  = 10 * time.Second
	relief = 2 * time.Second
	// renewal is sooner than the hour after which the API server drops an Event.
	renewal = 50 * time.Minute
	resend  = 30 * time.Second
)

// Events turns outcomes into the Events to put on Ingresses. It has no lock.
//
//bundle:single
type Events struct {
	// Timers and Due hold the Ingresses whose Event is to come, and is to be sent.
	Timers *queue.Timers
	Due    *queue.Line

	problems *logs.Problems
	troubles map[string]*trouble
}

// trouble is kept for an Ingress from its start until its end has been told.
type trouble struct {
	// event is the one that is true now.
	event *kube.Event
	// planned means that it is to be sent soon, and warned that a Warning has been.
	planned bool
	warned  bool
	// sending means that one is on its way, and may have to be taken back.
	sending bool
}

// NewEvents returns Events that keeps a failure to send in problems.
func NewEvents(problems *logs.Problems) *Events {
	return &Events{Timers: queue.NewTimers(), Due: &queue.Line{}, problems: problems, troubles: map[string]*trouble{}}
}

// Record notes the outcome of an Ingress.
func (v *Events) Record(key string, ingress *kube.Ingress, out *decide.Outcome, now time.Duration) {
	t := v.troubles[key]
	troubled := out.Misconfigured || (out.State == decide.Waiting && !out.Held) || out.State == decide.Contested || out.State == decide.Failed
	switch {
	case troubled && t == nil:
		t = &trouble{event: &kube.Event{}}
		v.troubles[key] = t
	case t == nil:
		return
	case !troubled && !t.warned && !t.sending:
		v.Forget(key)
		return
	}

	event, delay := eventOf(ingress, out, troubled), relief
	if troubled {
		delay = onset
	}
	before := t.event
	t.event = event
	if event.Type != before.Type || (!t.planned && (event.Reason != before.Reason || event.Message != before.Message)) {
		v.Due.Remove(key)
		v.Timers.Set(key, now+delay)
		t.planned = true
	}
}

func eventOf(ingress *kube.Ingress, out *decide.Outcome, troubled bool) *kube.Event {
	state := string(out.State)
	switch {
	case out.Misconfigured:
		state = "misconfigured"
	case !troubled:
		return &kube.Event{Ingress: ingress, Type: "Normal", Reason: "Resolved", Message: state + ": " + out.Reason}
	}
	return &kube.Event{Ingress: ingress, Type: "Warning", Reason: strings.ToUpper(state[:1]) + state[1:], Message: out.Reason}
}

// Forget drops all that is still to be told of an Ingress.
func (v *Events) Forget(key string) {
	delete(v.troubles, key)
	v.Timers.Set(key, 0)
	v.Due.Remove(key)
	v.problems.Clear("event " + key)
}

// Advance lines up the Events whose time has come.
func (v *Events) Advance(now time.Duration) {
	for _, key := range v.Timers.Expire(now) {
		v.Due.Add(key, false)
	}
}

// Take returns the next Event to send. Due must not be empty.
func (v *Events) Take(now time.Duration) *kube.Event {
	key := v.Due.Next()
	t := v.troubles[key]
	t.planned = false
	t.sending = true
	v.Timers.Set(key, now+renewal)
	return t.event
}

// Sent takes in how the sending of an Event has ended.
func (v *Events) Sent(event *kube.Event, failure *kube.Failure, now time.Duration) {
	key := event.Ingress.Key()
	t := v.troubles[key]
	if t == nil {
		return
	}
	t.sending = false
	switch {
	case failure != nil && !t.warned && t.event.Type == "Normal":
		v.Forget(key)
	case failure != nil && !failure.Refused():
		// One missing rule is one problem, in however many namespaces.
		cause := failure.Cause()
		if failure.Denied() {
			cause = "events"
		}
		v.problems.Raise("event "+key, cause, logs.Error, failure.Explain()+"; publishing goes on without Events")
		v.Timers.Set(key, now+resend)
		t.planned = true
	case event.Type == "Normal" && t.event.Type == "Normal":
		v.Forget(key)
	default:
		// One that is refused, as in a namespace that is being deleted, is not tried again.
		t.warned = event.Type == "Warning"
		v.problems.Clear("event " + key)
	}
}
