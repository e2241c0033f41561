package decide

import (
	"testing"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/logs"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/plan"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/routers"
)

func TestOnlyThreeChangesWithinTenMinutesAreAContest(t *testing.T) {
	s := afterPublishing(t)
	for i := 0; i < 4; i++ {
		s.becomes(theirs, "rival")
		s.write()
		if s.out.Level != logs.Info {
			t.Error("the repair is not news")
		}
		s.after(5*time.Minute+time.Second, "published")
	}
	s.overwritten(2, theirs, "rival")
	s.after(0, "contested WARN problem 1h0m0s")
	s.after(59*time.Minute, "contested problem 1m0s")
	s.now += time.Minute
	s.write()
	s.after(29*time.Second, "published 1s")
	s.after(time.Second, "published INFO")
}

func TestOnlyChangesToOurAddressCount(t *testing.T) {
	s := afterPublishing(t)
	for _, ip := range []string{"198.51.100.1", "198.51.100.2", "198.51.100.3", "198.51.100.4"} {
		s.becomes(ip, "rival")
		s.after(0, "pending write")
	}
}

func TestADryRunCountsNoChanges(t *testing.T) {
	s := afterPublishing(t)
	s.rules.DryRun = true
	for i := 0; i < 4; i++ {
		s.becomes(theirs, "cloud")
		s.becomes(public, "traefik")
	}
	if len(s.m.changes) > 0 {
		t.Error("with no write of its own, it saw one undone")
	}
}

func TestWhenAContestIsTriedAgain(t *testing.T) {
	const minute, hour = "contested WARN problem 1m0s", "contested WARN problem 1h0m0s"
	contest := func(s *story, ip, writer string) { s.write(); s.overwritten(3, ip, writer) }
	peerGoes := func(s *story) { s.now += time.Second; s.standing.LastGone = s.now }
	check(t, []rule{
		{"emptied", func(s *story) { contest(s, "", "") }, minute, "keeps emptying"},
		{"unnamed", func(s *story) { contest(s, theirs, "") }, minute, "an unnamed writer keeps replacing"},
		{"Traefik's own publisher, with no replica in sight", func(s *story) { contest(s, theirs, "traefik") }, minute, ""},
		{"Traefik's own publisher, beside other replicas", func(s *story) { s.standing.Others = 1; contest(s, theirs, "traefik") }, hour, ""},
		{"Traefik's own publisher, and a replica goes", func(s *story) { contest(s, theirs, "traefik"); peerGoes(s) }, "pending write", ""},
		{"another install", func(s *story) { contest(s, theirs, kube.ManagerPrefix+"a/b") }, hour, "a/b keeps replacing"},
		{"a stranger, and a replica goes", func(s *story) { contest(s, theirs, "rival"); peerGoes(s) }, "contested WARN problem 59m59s", ""},
		{"its spec is edited", func(s *story) {
			contest(s, theirs, "rival")
			before := s.next()
			s.f.Ingress.Generation++
			s.changed(before)
		}, "pending write", ""},
		{"our address changes", func(s *story) { contest(s, theirs, "rival"); s.service("LoadBalancer", "192.0.2.9") }, "pending write", ""},
		{"it breaks, and is mended", func(s *story) {
			contest(s, theirs, "rival")
			s.unrouted(routers.Report)
			s.after(0, "waiting 8s")
			s.after(8*time.Second, "waiting WARN "+blame)
			s.routed()
		}, "contested WARN problem 59m52s", ""},
		{"our address goes and comes back", func(s *story) {
			contest(s, theirs, "rival")
			s.service("LoadBalancer", "")
			s.after(0, "waiting INFO")
			s.service("LoadBalancer", public)
		}, hour, ""},
	})
}

// disagree has a replica overwrite the status so many times, each time as soon as it is repaired.
func (s *story) disagree(times int, writer string) {
	s.standing.Others = 1
	for i := 0; i < times; i++ {
		s.now += 2 * time.Second
		s.write()
		s.becomes(theirs, writer)
	}
}

func TestReplicasThatDisagree(t *testing.T) {
	check(t, []rule{
		{"the other may only be quicker", func(s *story) { s.disagree(2, us) }, "pending 2s", ""},
		{"the other's pod is being read", func(s *story) { s.disagree(1, us); s.standing.NotBefore = s.now + 3*time.Second }, "pending 3s", ""},
		{"the other is newer", func(s *story) { s.disagree(1, us); s.standing.Newer = "z" }, "pending 1h0m0s", "the newer replica z"},
		{"it lasts", func(s *story) { s.disagree(3, us) }, "pending 1m0s", "another replica"},
		{"it lasts, with no writer named", func(s *story) { s.disagree(3, "") }, "contested WARN problem 1m0s", "an unnamed writer"},
		{"it lasts, and then the plan changes", func(s *story) { s.disagree(3, us); s.service("LoadBalancer", "192.0.2.9") }, "pending 2s", ""},
		{"once, with no writer named", func(s *story) { s.disagree(1, "") }, "pending 2s", ""},
		{"it lasts, and then a replica goes", func(s *story) { s.disagree(3, us); s.now += time.Second; s.standing.LastGone = s.now }, "pending 1s", ""},
	})
}

func TestWhatANewStatusShowsOfTheOtherReplicas(t *testing.T) {
	for _, c := range []struct {
		name, sending, ip, writer string
		want                      bool
	}{
		{"a sibling's write", "", public, us, true},
		{"a sibling's other address", "", theirs, us, true},
		{"our write, before its reply", public, public, us, false},
		{"our write of an earlier plan", theirs, theirs, us, false},
		{"a stranger's", "", theirs, "cloud", false},
	} {
		s := newStory(t)
		s.after(0, "pending write")
		s.sending = status(c.sending)
		if s.becomes(c.ip, c.writer) != c.want {
			t.Errorf("%s: want %t", c.name, c.want)
		}
	}
}

func TestAFightCountsBeforeANewReplicaHasAPlan(t *testing.T) {
	s := newStory(t)
	usual := s.f.Plan
	s.holds(public, us)
	s.plans(&plan.Plan{Loading: true})
	s.becomes(theirs, "rival")
	s.plans(usual)
	s.write()
	s.overwritten(2, theirs, "rival")
	s.after(0, "contested WARN problem 1h0m0s")
}

func TestAnAddressThatAnotherReplicaHasTriedRenewsNoContest(t *testing.T) {
	s := afterPublishing(t)
	s.overwritten(3, theirs, "rival")
	s.after(0, "contested WARN problem 1h0m0s")
	s.becomes("192.0.2.9", us)
	s.becomes(theirs, "rival")
	s.service("LoadBalancer", "192.0.2.9")
	s.after(0, "contested problem 1h0m0s")
	s.service("LoadBalancer", "192.0.2.10")
	s.write()
}

func TestAFightCountsWhileThereIsNoAddressToGive(t *testing.T) {
	s := afterPublishing(t)
	s.overwritten(3, theirs, "rival")
	s.after(0, "contested WARN problem 1h0m0s")
	// Another replica has its try, and the plan loads what that address needs.
	s.becomes(private, us)
	usual := s.f.Plan
	s.plans(&plan.Plan{Loading: true})
	s.after(0, "waiting")
	s.becomes(theirs, "rival")
	s.plans(usual)
	s.after(time.Second, "contested problem 59m59s")
}
