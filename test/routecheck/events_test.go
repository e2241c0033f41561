package routecheck_test

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

// getsEvent moves the clock on until the Ingress has an Event with that reason and text.
func (f *fixture) getsEvent(ingress *h.Ingress, reason, fragment string) corev1.Event {
	f.t.Helper()
	var found corev1.Event
	f.Clock.AdvanceUntil(step, func() error {
		events := ingress.Events()
		for _, found = range events {
			if found.Reason == reason && strings.Contains(found.Message, fragment) {
				return nil
			}
		}
		return fmt.Errorf("%s has no Event %s with %q among %v", ingress.Name, reason, fragment, events)
	})
	return found
}

// eventsSent returns the plugin's attempts to make one.
func (f *fixture) eventsSent() h.Requests {
	return f.PluginRequests().Where(func(r h.Request) bool { return r.Resource == "events" })
}

// sendsEvents fails unless the plugin has tried exactly so many, and soon tries no more.
func (f *fixture) sendsEvents(want int) {
	f.t.Helper()
	f.Eventually(func() error { return f.eventsSent().Count(want) })
	f.Holds(func() error { return f.eventsSent().Count(want) })
}

func TestADeveloperSeesAMistypedClassInKubectlDescribe(t *testing.T) {
	f := install(t)
	f.Grant("events")
	f.IngressClass("nginx", h.NginxController)
	f.Ingress("foreign", h.Class("nginx"))
	traefik := f.Run(with("events=true"))
	f.shop.Gets(publicIP)

	t.Log("nothing is sent in the first ten seconds")
	typo := f.Ingress("typo", h.In("team"), h.Class("treafik"))
	reason := traefik.Reports(typo, "skipped").Reason
	f.sendsEvents(0)

	warning := f.getsEvent(typo, "Misconfigured", "treafik")
	require.Equal(t, corev1.EventTypeWarning, warning.Type)
	require.Equal(t, reason, warning.Message)
	require.Regexp(t, `treafik.*; .*traefik`, reason, "the cause, then the fix")
	require.Contains(t, strings.ReplaceAll(traefik.Logs(h.Warn, "team/typo"), `\"`, `"`), reason)
	require.Regexp(t, `Warning +Misconfigured .*traefik-status-publisher +`+regexp.QuoteMeta(reason), typo.Describe())

	t.Log("the Warning is renewed within the hour for which the API server keeps it, and no sooner than it needs")
	f.Clock.Advance(10 * time.Minute)
	f.sendsEvents(1)
	f.Clock.Advance(48 * time.Minute)
	f.sendsEvents(2)

	t.Log("its end is told once; a sound Ingress and another controller's get no Event")
	typo.Edit(h.Class("traefik"))
	typo.Gets(publicIP)
	require.Equal(t, corev1.EventTypeNormal, f.getsEvent(typo, "Resolved", publicIP).Type)
	f.Clock.Advance(2 * time.Hour)
	f.sendsEvents(3)
}

func TestEachStateThatNeedsAttentionHasItsWarning(t *testing.T) {
	f := install(t)
	f.Grant("events")
	f.Service("traefik-admin", h.LoadBalancer(), h.Expose(8443, "admin"))
	waiting, contested := f.Ingress("waiting", h.EntryPoints("admin")), f.Ingress("contested", h.NoClass)
	contested.SetStatus("cloud-controller", movedIP)
	f.Run(with("events=true"))
	f.shop.Gets(publicIP)
	f.getsEvent(waiting, "Waiting", "traefik-admin")
	f.getsEvent(contested, "Contested", "cloud-controller")

	f.Revoke("ingresses/status")
	f.getsEvent(f.Ingress("forbidden"), "Failed", "ingresses/status")
}

func TestWithoutTheRuleEventsAreOneErrorAndPublishingGoesOn(t *testing.T) {
	f := install(t)
	typos := []*h.Ingress{f.Ingress("typo", h.Class("treafik")), f.Ingress("typo", h.In("team"), h.Class("treafik"))}
	traefik := f.Run(with("events=true"))
	f.shop.Gets(publicIP)
	f.Clock.AdvanceUntil(10*time.Second, func() error {
		if refused := f.eventsSent().WithCode(http.StatusForbidden); len(refused) < 3 {
			return fmt.Errorf("only %d Events were tried", len(refused))
		}
		return nil
	})
	traefik.Logs(h.Error, "events", "create")
	f.Ingress("later").Gets(publicIP)
	require.Len(t, traefik.Lines(h.Error), 1)

	t.Log("the example's rule mends it, with no restart")
	f.Apply(f.Manifests(h.Example(t, "events/rbac.yaml")))
	f.Clock.AdvanceUntil(10*time.Second, func() error { return f.eventsSent().WithCode(http.StatusCreated).Count(len(typos)) })
	for _, typo := range typos {
		f.getsEvent(typo, "Misconfigured", "treafik")
	}
	require.NotContains(t, strings.Join(traefik.Problems(), "\n"), "events")
}

func TestThreeReplicasSendOneEvent(t *testing.T) {
	f := install(t)
	f.Grant("events")
	replicas := []*h.Replica{f.Run(with("events=true")), f.Run(with("events=true")), f.Run(with("events=true"))}
	typo := f.Ingress("typo", h.Class("treafik"))
	for _, replica := range replicas {
		replica.Reports(typo, "skipped")
	}
	f.getsEvent(typo, "Misconfigured", "treafik")
	f.Clock.Advance(time.Minute)
	f.sendsEvents(1)

	t.Log("when the sender is gone, another renews the Warning, and tells its end")
	for _, replica := range replicas {
		if replica.Pod.Name == f.eventsSent()[0].Pod {
			replica.Kill()
			replica.Pod.Delete()
		}
	}
	f.Clock.AdvanceUntil(time.Minute, func() error { return f.eventsSent().Count(2) })
	typo.Edit(h.Class("traefik"))
	f.getsEvent(typo, "Resolved", "")
	f.sendsEvents(3)
}

func TestASharedCauseIsSentAtABoundedRateAndDelaysNoStatus(t *testing.T) {
	const (
		count     = 300
		perSecond = 5
	)
	f := install(t)
	f.Grant("events")
	typos := f.Ingresses("typo", count, h.Class("treafik"))
	traefik := f.Run(with("events=true"))
	traefik.Reports(typos[count-1], "skipped")
	f.shop.Gets(publicIP)
	f.Clock.Advance(11 * time.Second)
	sentAtLeast := func(want int) {
		f.Eventually(func() error {
			if got := len(f.eventsSent()); got < want {
				return fmt.Errorf("%d Events were sent, want %d", got, want)
			}
			return nil
		})
	}

	sentAtLeast(1)
	for _, ingress := range f.Ingresses("new", 20) {
		ingress.Gets(publicIP)
	}
	sentAtLeast(3 * perSecond)
	sent := f.eventsSent()
	require.Less(t, len(sent), count, "the statuses must not wait for the Events")
	// The slack is for a first request that reached the API server late.
	require.LessOrEqual(t, float64(len(sent)), perSecond*(sent[len(sent)-1].Time.Sub(sent[0].Time).Seconds()+1))
}

func TestTextFromTheClusterStaysTextWithinTheLimit(t *testing.T) {
	// The limit of events.k8s.io on a note, which is the same field.
	const limit = 1024
	const markup = `"},"type":"Normal","x":{"<b>%s`
	f := install(t)
	f.Grant("events")
	odd := f.Ingress("odd", h.EntryPoints(markup+"\x1b[2J\r\n\u202e"))
	long := f.Ingress(strings.Repeat("n", 240), h.EntryPoints(strings.Repeat("界", 5000)), h.OnlyDefaultBackend(h.Backend))
	longest := f.Ingress(strings.Repeat("n.", 126)+"n", h.EntryPoints("x"+strings.Repeat("界", 5000)), h.OnlyDefaultBackend(h.Backend))
	traefik := f.Run(with("events=true"))

	for ingress, fragment := range map[*h.Ingress]string{odd: "<b>%s", long: "界", longest: "界"} {
		event := f.getsEvent(ingress, "Misconfigured", fragment)
		require.Equal(t, corev1.EventTypeWarning, event.Type)
		require.LessOrEqual(t, len(event.Message), limit)
		require.NotContains(t, event.Message, string(utf8.RuneError), "no character is cut in two")
		require.False(t, strings.ContainsFunc(event.Message, func(r rune) bool { return !unicode.IsPrint(r) }), "%q could steer a terminal", event.Message)
	}
	require.Empty(t, traefik.Lines(h.Error))
}

func TestNoEventIsSentInADryRunOrByDefault(t *testing.T) {
	f := install(t)
	f.Grant("events")
	typo := f.Ingress("typo", h.Class("treafik"))
	pod := f.Pod(h.Placement{})
	for _, settings := range []h.Traefik{with("events=true", "dryRun=true"), with()} {
		traefik := pod.Start(settings)
		traefik.Faults(typo, "skipped")
		f.Clock.Advance(time.Minute)
		f.sendsEvents(0)
		traefik.Kill()
	}
}
