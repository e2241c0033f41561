package journal

import (
	"strings"
	"testing"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/decide"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/logs"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/static"
)

// eventRun is Events on a clock of its own, with a sender that never lags.
type eventRun struct {
	t        *testing.T
	events   *Events
	problems *logs.Problems
	now      time.Duration
	// failure is how each sending ends.
	failure *kube.Failure
}

func newEventRun(t *testing.T) *eventRun {
	problems := logs.NewProblems(logs.New(static.Log{Level: "FATAL"}))
	return &eventRun{t: t, events: NewEvents(problems), problems: problems, now: time.Hour}
}

func (r *eventRun) record(namespace string, out *decide.Outcome) {
	r.events.Record(namespace+"/shop", &kube.Ingress{Namespace: namespace, Name: "shop"}, out, r.now)
}

// after fails unless just these Events are sent once that much time has passed.
func (r *eventRun) after(passed time.Duration, want string) {
	r.now += passed
	r.events.Advance(r.now)
	var sent []string
	for r.events.Due.Length > 0 {
		event := r.events.Take(r.now)
		sent = append(sent, event.Type+" "+event.Reason+" "+event.Message)
		r.events.Sent(event, r.failure, r.now)
	}
	if got := strings.Join(sent, ", "); got != want {
		r.t.Errorf("at %s: sent %q, want %q", (r.now - time.Hour).String(), got, want)
	}
}

func waitingFor(reason string) *decide.Outcome {
	return &decide.Outcome{State: decide.Waiting, Reason: reason}
}

func published() *decide.Outcome {
	return &decide.Outcome{State: decide.Published, Reason: "192.0.2.1"}
}

func TestLastingTroubleIsToldRenewedAndResolved(t *testing.T) {
	r := newEventRun(t)
	r.record("apps", &decide.Outcome{State: decide.Skipped, Reason: "no class", Misconfigured: true})
	r.after(9*time.Second, "")
	r.after(time.Second, "Warning Misconfigured no class")
	r.after(45*time.Minute, "")
	r.after(10*time.Minute, "Warning Misconfigured no class")
	r.record("apps", published())
	r.after(relief, "Normal Resolved published: 192.0.2.1")
	r.after(2*time.Hour, "")
	if len(r.events.troubles) != 0 || r.events.Timers.Next != 0 {
		t.Error("something is kept of a trouble that is over")
	}
}

func TestBriefTroubleAndADeletedIngressAreNotTold(t *testing.T) {
	r := newEventRun(t)
	r.record("apps", waitingFor("a"))
	r.record("team", waitingFor("a"))
	r.after(9*time.Second, "")
	r.record("apps", published())
	r.events.Forget("team/shop")
	r.after(time.Hour, "")
}

func TestAChangingReasonNeitherPutsOffNorFloods(t *testing.T) {
	r := newEventRun(t)
	r.record("apps", waitingFor("a"))
	r.after(9*time.Second, "")
	r.record("apps", waitingFor("b"))
	r.after(time.Second, "Warning Waiting b")
	r.record("apps", waitingFor("b"))
	r.after(time.Minute, "")
	r.record("apps", &decide.Outcome{State: decide.Failed, Reason: "c"})
	r.after(time.Second, "")
	r.after(9*time.Second, "Warning Failed c")
}

func TestAMissingRuleIsOneProblemUntilAnEventGetsThrough(t *testing.T) {
	r := newEventRun(t)
	r.record("apps", waitingFor("a"))
	r.failure = kube.NewFailure("create", kube.Source{Resource: "events", Namespace: "apps"}, 403, "cannot create resource")
	r.after(onset, "Warning Waiting a")
	r.record("team", waitingFor("b"))
	r.failure = kube.NewFailure("create", kube.Source{Resource: "events", Namespace: "team"}, 403, "cannot create resource")
	r.after(onset, "Warning Waiting b")
	if problems := r.problems.List(); len(problems) != 1 || !strings.Contains(problems[0], "resources: [events], verbs: [create]") {
		t.Errorf("the problems are %q, want one with the rule", problems)
	}
	var none *kube.Failure
	r.failure = none
	r.after(resend-onset, "Warning Waiting a")
	r.after(onset, "Warning Waiting b")
	if problems := r.problems.List(); len(problems) != 0 {
		t.Errorf("the problems are still %q", problems)
	}
}

func TestTroubleThatEndsWhileItsWarningIsOnItsWayIsResolved(t *testing.T) {
	r := newEventRun(t)
	r.record("apps", waitingFor("a"))
	r.now += onset
	r.events.Advance(r.now)
	warning := r.events.Take(r.now)
	r.record("apps", published())
	r.events.Sent(warning, r.failure, r.now)
	r.after(relief, "Normal Resolved published: 192.0.2.1")
}

func TestAWarningThatNeverGotThroughIsNotResolved(t *testing.T) {
	r := newEventRun(t)
	r.record("apps", waitingFor("a"))
	r.failure = kube.NewFailure("create", kube.Source{Resource: "events"}, 503, "")
	r.after(onset, "Warning Waiting a")
	r.record("apps", published())
	r.after(time.Hour, "")

	r.record("apps", waitingFor("a"))
	r.now += onset
	r.events.Advance(r.now)
	warning := r.events.Take(r.now)
	r.record("apps", published())
	r.events.Sent(warning, r.failure, r.now)
	r.after(time.Hour, "")
}
