package decide

import (
	"strings"
	"testing"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/routers"
)

const blame = "problem misconfigured"

// broken starts with the error in its status.
func broken(t *testing.T) *story {
	s := afterPublishing(t)
	s.unrouted(routers.Report)
	s.after(0, "published 8s")
	s.after(8*time.Second, "pending "+blame+" write")
	s.wants(s.flagged())
	s.gets(s.flagged())
	s.after(0, "published WARN "+blame)
	s.says(". Its state is published: " + public)
	return s
}

func (s *story) wants(status string) {
	s.t.Helper()
	if s.out.Want != status {
		s.t.Errorf("%s: it wants %q, not %q", s.name, s.out.Want, status)
	}
}

func (s *story) moves() {
	s.holds(theirs, "cloud")
	s.f.Move = true
}

func (s *story) blind() {
	s.f.Install.Check = routers.Report
	s.f.Install.Unchecked = "no API"
}

func TestWhatEachModeHoldsBack(t *testing.T) {
	const write, held = "pending write 8s", "waiting 8s"
	check(t, []rule{
		{"report, an empty status", func(s *story) { s.unrouted(routers.Report) }, write, ""},
		{"report, another controller's address", func(s *story) { s.unrouted(routers.Report); s.holds(theirs, "cloud") }, held, "no router"},
		{"report, routed", func(s *story) { s.unrouted(routers.Report); s.routed(); s.holds(theirs, "cloud") }, "pending write", ""},
		{"require, an empty status", func(s *story) { s.unrouted(routers.Require) }, held, "no router"},
		{"require, routed before an edit", func(s *story) { s.unrouted(routers.Require); s.routed(); s.f.Current = false }, "waiting", "has not shown"},
		{"require, unrouted before an edit", func(s *story) { s.unrouted(routers.Require); s.f.Current = false }, "waiting", "has not shown"},
		{"require, and the check cannot work", func(s *story) { s.f.Install.Check = routers.Require; s.f.Install.Unchecked = "no API" }, "waiting", "no API"},
		{"report, the check cannot work", func(s *story) { s.blind() }, "pending write", ""},
		{"the same, another controller's address", func(s *story) { s.blind(); s.moves() }, "waiting", "no API"},
		{"the same, that of Traefik's own publisher", func(s *story) { s.blind(); s.holds(theirs, "traefik") }, "pending write", ""},
		{"report, routers that are not understood", func(s *story) { s.unrouted(routers.Report); s.f.Finding.Cause = nil; s.moves() }, "waiting", "does not understand"},
		{"off, another controller's address", func(s *story) { s.holds(theirs, "cloud") }, "pending write", ""},
	})
}

func TestAnIngressIsBlamedAfterEightSecondsUntilItsNextVerdict(t *testing.T) {
	s := newStory(t)
	s.unrouted(routers.Require)
	s.after(0, "waiting 8s")
	s.f.Current = false
	s.after(7*time.Second, "waiting")
	s.after(time.Minute, "waiting")
	s.f.Current = true
	s.after(0, "waiting WARN "+blame)
	s.f.Current = false
	s.after(time.Second, "waiting "+blame)
	if strings.Count(s.out.Reason, "(no-router)") != 1 || s.out.Cause.Code != "no-router" {
		t.Error(s.out.Cause.Code, s.out.Reason)
	}
	s.routed()
	s.after(0, "pending write")
}

func TestADoubtHoldsNothingBackAndSetsNoError(t *testing.T) {
	s := newStory(t)
	s.unrouted(routers.Require)
	s.f.Finding.Routed = true
	s.after(0, "pending write 8s")
	s.after(8*time.Second, "pending "+blame+" write")
	s.wants(status(public))
}

func TestTheErrorGoesOnlyOnceRoutedOrWithNoCheck(t *testing.T) {
	s := broken(t)
	s.f.Finding = nil
	s.f.Current = false
	s.after(time.Hour, "published INFO")
	s.unrouted(routers.Report)
	s.after(0, "published 8s")
	s.wants(s.flagged())
	s.routed()
	s.after(0, "pending write")
	s.wants(status(public))

	s = broken(t)
	s.f.Finding = nil
	s.f.Current = false
	s.f.Install.Check = ""
	s.after(0, "pending write")
	s.wants(status(public))
}

func TestADoubtThatBecomesACauseHasItsOwnEightSeconds(t *testing.T) {
	s := afterPublishing(t)
	s.unrouted(routers.Report)
	s.f.Finding.Routed = true
	s.after(0, "published 8s")
	s.after(time.Minute, "published WARN "+blame)
	s.unrouted(routers.Report)
	s.after(0, "published INFO 8s")
}

func TestOnlyTheFirstReadyReplicaSetsAndClearsTheError(t *testing.T) {
	s := afterPublishing(t)
	s.standing.Rank = 1
	s.unrouted(routers.Report)
	s.after(0, "published 8s")
	s.after(2*time.Hour, "published WARN "+blame)

	s = broken(t)
	s.standing.Rank = 1
	s.routed()
	s.after(2*time.Hour, "published INFO")
	s.service("LoadBalancer", "192.0.2.9")
	s.after(0, "pending 1.5s")
	if !strings.Contains(s.out.Want, "NotRouted") {
		t.Error("it does not carry the error over")
	}
	s.standing.Rank = 0
	s.after(0, "pending write")
	s.wants(status("192.0.2.9"))
}

func TestTheErrorIsNotTheNewestReplicasToDecide(t *testing.T) {
	s := broken(t)
	s.standing.Newer = "z"
	s.gets(status(public))
	s.after(0, "pending WARN "+blame+" 2s")
	s.says("another replica has written")
}

func TestTheErrorLeavesWithThePlugin(t *testing.T) {
	s := broken(t)
	s.standing.Unplugged = true
	s.standing.Leaving = true
	s.standing.Builtin = true
	s.after(0, "pending "+blame+" write")
	s.wants(status(public))
	s.service("ClusterIP", "")
	s.after(0, "pending "+blame+" write")
	s.gets(status(public))
	s.after(0, "pending WARN "+blame+" 5m0s")
}

func TestWhatHoldsAMove(t *testing.T) {
	risky := func(s *story) {
		s.moves()
		s.unrouted(routers.Report)
		s.f.Finding.Routed = true
		s.f.Finding.Risk = true
	}
	for _, c := range []struct {
		when         func(s *story)
		want, heldBy string
		move         Move
	}{
		{func(s *story) { s.moves() }, "pending write", "", Moving},
		{func(s *story) { s.moves(); s.f.Later = true }, "waiting INFO", "", Later},
		{func(s *story) { risky(s); s.f.Later = true; s.after(0, "waiting INFO 8s"); s.now += routeGrace }, "waiting INFO", "", Later},
		{func(s *story) { s.moves(); s.blind() }, "waiting", "unchecked", Held},
		{func(s *story) { s.moves(); s.unrouted(routers.Report); s.f.WaitsFor = "a/b" }, "waiting 8s", "no-router", Held},
		{risky, "waiting 8s", "no-router", Held},
		{func(s *story) { s.moves(); s.f.WaitsFor = "a/b" }, "waiting INFO", SharedHost, Held},
		{func(s *story) { s.moves(); s.f.Install.Entangled = true }, "pending", "", Moving},
		{func(s *story) { s.moves(); s.f.Install.Entangled = true; s.rules.DryRun = true }, "pending INFO", "", Moving},
		{func(s *story) { s.moves(); s.service("LoadBalancer", "") }, "waiting INFO", "other", Held},
		{func(s *story) { s.moves(); s.f.Ingress.Routing.ClassName = "" }, "contested WARN problem", "", Unserved},
		{func(s *story) { s.moves(); s.write(); s.f.Move = false }, "published INFO", "", Moved},
		{func(s *story) { s.f.Verdict.NGINX = true }, "pending write", "", ""},
		{func(s *story) { s.write() }, "published", "", ""},
	} {
		s := newStory(t)
		c.when(s)
		s.m.told = "earlier"
		if c.want == "published" {
			s.m.told = ""
		}
		s.after(0, c.want)
		if s.out.Move != c.move || s.out.HeldBy != c.heldBy {
			t.Errorf("%s: it is %q, held by %q; want %q and %q", s.out.Reason, string(s.out.Move), s.out.HeldBy, string(c.move), c.heldBy)
		}
	}
}
