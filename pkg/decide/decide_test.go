package decide

import (
	"testing"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/plan"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/queue"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/routers"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/served"
)

// rule is one row of the rules: when it applies, and what it gives.
type rule struct {
	name       string
	when       func(s *story)
	want, says string
}

func check(t *testing.T, rules []rule) {
	t.Helper()
	for _, r := range rules {
		s := newStory(t)
		s.name = r.name
		r.when(s)
		s.after(0, r.want)
		s.says(r.says)
	}
}

func TestTheRulesInTheirOrder(t *testing.T) {
	check(t, []rule{
		{"no verdict yet", func(s *story) { s.unserved(); s.f.Verdict.Unknown = true }, "waiting", ""},
		{"not served", func(s *story) { s.unserved() }, "skipped INFO", "its class is another"},
		{"deleted", func(s *story) { s.unserved(); s.f.Verdict.Unknown = true; s.f.Unwatched = true }, "skipped INFO forget", ""},
		{"a broken annotation", func(s *story) { s.f.Ingress.Routing.Mistake = "mend it" }, "waiting WARN problem misconfigured", "mend it"},
		{"the plan is loading", func(s *story) { s.plans(&plan.Plan{Loading: true}) }, "waiting", ""},
		{"it names a wrong Service", func(s *story) {
			s.plans(&plan.Plan{Misconfigured: true, Reason: `not "?"`})
			s.f.Ingress.Routing.Service = "edge"
		}, "waiting WARN problem misconfigured", `not "edge"`},
		{"no address", func(s *story) { s.holds(public, us); s.service("LoadBalancer", "") }, "waiting INFO", "no address yet"},
		{"right from the start", func(s *story) { s.holds(public, "anyone") }, "published", public},
		{"written", func(s *story) { s.after(0, "pending write"); s.gets(status(public)) }, "published INFO", public},
		{"classless, with a stranger's address", func(s *story) { s.f.Ingress.Routing.ClassName = ""; s.holds(theirs, "cloud") }, "contested WARN problem", "written by cloud"},
		{"classless, with an unnamed writer", func(s *story) { s.f.Ingress.Routing.ClassName = ""; s.holds(theirs, "") }, "contested WARN problem", "an unnamed writer"},
		{"a route is required", func(s *story) { s.unrouted(routers.Require) }, "waiting 8s", ". It gets Traefik's address only once it is routed"},
		{"another controller's address, and no verdict", func(s *story) { s.f.Install.Check = routers.Report; s.holds(theirs, "cloud") }, "waiting", "has not shown"},
		{"a dry run", func(s *story) { s.rules.DryRun = true }, "pending INFO", "would replace nothing with " + public},
		{"a dry run, and only the ports differ", func(s *story) {
			s.rules.DryRun = true
			s.f.Ingress.Status = kube.Fingerprint([]kube.Address{{IP: public, Ports: []kube.Port{{Port: 81}}}})
		}, "pending INFO", "only the ports of " + public},
		{"a dry run, and the error would go", func(s *story) { s.rules.DryRun = true; s.f.Ingress.Status = s.flagged() }, "pending INFO", "would lose its error"},
		{"a dry run, and the error would come", func(s *story) {
			s.rules.DryRun = true
			s.holds(public, us)
			s.unrouted(routers.Report)
			s.after(0, "published 8s")
			s.now += routeGrace
		}, "pending WARN " + blame, "would get the error"},
		{"a dry run, and a wait", func(s *story) { s.rules.DryRun = true; s.holds(public, us); s.service("ClusterIP", "") }, "pending INFO", "after a wait of five minutes"},
		{"public would become private", func(s *story) { s.holds(public, us); s.service("ClusterIP", "") }, "pending WARN 5m0s", "stays for five minutes"},
		{"contested", func(s *story) { s.write(); s.overwritten(3, theirs, "rival") }, "contested WARN problem 1h0m0s", "rival keeps replacing"},
		{"a sibling has just disagreed", func(s *story) { s.write(); s.becomes(theirs, us) }, "pending 2s", "another replica"},
		{"a source's watch is down", func(s *story) { s.holds(theirs, us); s.f.Plan.Stale = true }, "pending", "a watch of this replica is down"},
		{"terminating", func(s *story) { s.standing.Leaving = true }, "pending", "terminating"},
		{"a peer runs Traefik's own publisher", func(s *story) { s.standing.Builtin = true }, "pending INFO", "Traefik's own publisher"},
		{"not ready", func(s *story) { s.holds(theirs, us); s.standing.Unready = true }, "pending", "not ready"},
		{"another replica's turn", func(s *story) { s.standing.Rank = 1 }, "pending 1.5s", public},
		{"the API server asks for a pause", func(s *story) { s.f.Install.PausedUntil = s.now + time.Minute }, "pending 1m0s", ""},
		{"held behind others that failed", func(s *story) { s.f.Retry = &queue.Retry{Held: true, Reason: "outage"} }, "failed", "outage"},
		{"refused", func(s *story) { s.f.Retry = &queue.Retry{At: s.now + time.Second, Own: true, Reason: "policy"} }, "failed ERROR problem 1s", "policy"},
		{"after a conflict", func(s *story) { s.f.Retry = &queue.Retry{At: s.now} }, "pending write", public},
		{"otherwise", func(*story) {}, "pending write", public},
	})
}

func TestWhatTheRulesLetThrough(t *testing.T) {
	const write = "pending write"
	check(t, []rule{
		{"a stranger's address, with a class", func(s *story) { s.holds(theirs, "cloud") }, write, ""},
		{"classless and empty", func(s *story) { s.f.Ingress.Routing.ClassName = "" }, write, ""},
		{"classless, from a binary of our name", func(s *story) { s.f.Ingress.Routing.ClassName = ""; s.holds(theirs, "proxy") }, write, ""},
		{"classless, unnamed and ours", func(s *story) {
			s.f.Ingress.Routing.ClassName = ""
			s.holds(public, "")
			s.after(0, "published")
			s.service("LoadBalancer", "192.0.2.9")
		}, write, ""},
		{"unrouted, under report", func(s *story) { s.unrouted(routers.Report) }, write + " 8s", ""},
		{"unrouted, with a stale address of ours", func(s *story) { s.unrouted(routers.Require); s.holds(theirs, us) }, write + " 8s", ""},
		{"a stranger's public address to a private one", func(s *story) { s.holds(theirs, "cloud"); s.service("ClusterIP", "") }, write, ""},
		{"private to private, after a start", func(s *story) { s.holds("10.0.0.1", us); s.service("ClusterIP", "") }, write, ""},
		{"public to public, after a start", func(s *story) { s.holds(theirs, us) }, write, ""},
		{"a watch is down, and a stranger wrote", func(s *story) { s.holds(theirs, "cloud"); s.f.Plan.Stale = true }, write, ""},
		{"the peer publishes for the other provider", func(s *story) { s.standing.Builtin = true; s.f.Verdict.NGINX = true }, write, ""},
		{"not ready, and an empty status", func(s *story) { s.standing.Unready = true }, write, ""},
	})
}

func TestAnUnknownClassIsASlipUnlessAnotherControllerHasWritten(t *testing.T) {
	for writer, want := range map[string]string{us: "skipped WARN problem misconfigured", "cloud": "skipped INFO"} {
		s := newStory(t)
		s.unserved()
		s.f.Verdict = &served.Verdict{Misconfigured: true, Unclaimed: true, Reason: "no such class"}
		s.holds(theirs, writer)
		s.after(0, want)
	}
}

func TestAnOutcomeIsNewsOnce(t *testing.T) {
	s := newStory(t)
	s.service("LoadBalancer", "")
	s.after(0, "waiting INFO")
	s.after(0, "waiting")
	s.holds(public, "anyone")
	s.service("LoadBalancer", public)
	s.after(0, "published INFO")
	s.after(0, "published")
}

func TestATurnCountsFromWhenThisWriteWasFirstNeeded(t *testing.T) {
	s := newStory(t)
	s.standing.Rank = 1
	s.after(0, "pending 1.5s")
	s.after(time.Second, "pending 500ms")
	s.service("LoadBalancer", "192.0.2.9")
	s.after(0, "pending 1.5s")
	s.after(1500*time.Millisecond, "pending write")
}

func TestAnIngressVotesWithTraefiksAddressInTheGroupWhereItGotThat(t *testing.T) {
	s := afterPublishing(t)
	s.movesTo(private)
	s.after(0, "pending write")
	if vote := s.facts().Vote(); vote.Status != status(public) || vote.Home != s.group {
		t.Error("an edit has moved its vote")
	}
	s.movesTo(public)
	s.after(0, "published INFO")
	if s.facts().Vote().Home != s.f.Group {
		t.Error("it does not count where its address is right")
	}
	s.becomes(theirs, "cloud")
	if s.facts().Vote().Status != "" {
		t.Error("a stranger's address counts")
	}
}
