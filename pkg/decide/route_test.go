package decide

import (
	"fmt"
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
	Finished(s.m, s.f.Ingress.Version, s.flagged(), nil, s.now)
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

func TestWhatEachModeHoldsBack(t *testing.T) {
	const write, held = "pending write 8s", "waiting 8s"
	check(t, []rule{
		{"report, an empty status", func(s *story) { s.unrouted(routers.Report) }, write, ""},
		{"report, another controller's address", func(s *story) { s.unrouted(routers.Report); s.holds(theirs, "cloud") }, held, "no router"},
		{"report, routed", func(s *story) { s.unrouted(routers.Report); s.routed(); s.holds(theirs, "cloud") }, "pending write", ""},
		{"require, an empty status", func(s *story) { s.unrouted(routers.Require) }, held, "no router"},
		{"require, routed before an edit", func(s *story) { s.unrouted(routers.Require); s.routed(); s.f.Judged = false }, "waiting", "not been asked"},
		{"require, unrouted before an edit", func(s *story) { s.unrouted(routers.Require); s.f.Judged = false }, "waiting", "not been asked"},
		{"require, and the check cannot work", func(s *story) { s.f.Install.Check = routers.Require; s.f.Install.Unchecked = "no API" }, "waiting", "no API"},
		{"off, another controller's address", func(s *story) { s.holds(theirs, "cloud") }, "pending write", ""},
	})
}

func TestAnIngressIsBlamedAfterEightSecondsUntilItsNextVerdict(t *testing.T) {
	s := newStory(t)
	s.unrouted(routers.Require)
	s.after(0, "waiting 8s")
	s.f.Judged = false
	s.after(7*time.Second, "waiting")
	s.after(time.Minute, "waiting")
	s.f.Judged = true
	s.after(0, "waiting 8s")
	s.after(8*time.Second, "waiting WARN "+blame)
	s.f.Judged = false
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
	s.f.Route.Routed = true
	s.after(0, "pending write 8s")
	s.after(8*time.Second, "pending "+blame+" write")
	s.wants(status(public))
}

func TestTheErrorGoesOnlyOnceRoutedOrWithNoCheck(t *testing.T) {
	s := broken(t)
	s.f.Route = nil
	s.f.Judged = false
	s.after(time.Hour, "published INFO")
	s.unrouted(routers.Report)
	s.after(0, "published 8s")
	s.wants(s.flagged())
	s.routed()
	s.after(0, "pending write")
	s.wants(status(public))

	s = broken(t)
	s.f.Route = nil
	s.f.Judged = false
	s.f.Install.Check = ""
	s.after(0, "pending write")
	s.wants(status(public))
}

func TestAReplicaLeavesTheErrorAsAnotherHasWrittenIt(t *testing.T) {
	s := broken(t)
	s.gets(status(public))
	s.after(0, "published "+blame+" 1h0m0s")
	s.after(time.Hour, "pending "+blame+" write")

	s = broken(t)
	s.gets(status(public))
	s.after(time.Minute, "published "+blame+" 59m0s")
	s.standing.LastGone = s.now
	s.after(0, "pending "+blame+" write")

	s = afterPublishing(t)
	s.unrouted(routers.Report)
	s.routed()
	s.gets(s.flagged())
	s.after(0, "published 1h0m0s")
	s.unrouted(routers.Report)
	s.after(time.Second, "published 8s")
	s.routed()
	s.after(time.Second, "pending write")
}

func TestAReplicaDoesNotYieldToItsOwnWriteWhoseReplyWasLost(t *testing.T) {
	s := afterPublishing(t)
	s.unrouted(routers.Report)
	s.routed()
	for _, tried := range []string{s.flagged(), status(private), status(theirs)} {
		Finished(s.m, s.f.Ingress.Version, tried, failure(0), s.now)
	}
	s.gets(s.flagged())
	s.after(0, "pending write")
	s.wants(status(public))

	// What was tried on another version is not what shows.
	s = afterPublishing(t)
	s.unrouted(routers.Report)
	s.routed()
	Finished(s.m, "older", s.flagged(), failure(0), s.now)
	Finished(s.m, s.f.Ingress.Version, status(private), failure(0), s.now)
	s.gets(s.flagged())
	s.after(0, "published 1h0m0s")
}

func TestOnlyATryThatMayHaveLandedPassesForThisReplicasWrite(t *testing.T) {
	const own, others = "pending write", "published 1h0m0s"
	for _, c := range []struct {
		codes []int
		want  string
	}{
		{[]int{0}, own}, {[]int{500}, own}, {[]int{504}, own}, {[]int{0, 409}, own}, {[]int{429, 0, 429}, own},
		{[]int{401}, others}, {[]int{403}, others}, {[]int{409}, others}, {[]int{422}, others}, {[]int{503}, others}, {[]int{429, 429}, others},
	} {
		s := afterPublishing(t)
		s.name = fmt.Sprint(c.codes)
		s.unrouted(routers.Report)
		s.routed()
		for _, code := range c.codes {
			Finished(s.m, s.f.Ingress.Version, s.flagged(), failure(code), s.now)
		}
		s.gets(s.flagged())
		s.after(0, c.want)
	}

	// A write that lands shows that none before it has.
	s := afterPublishing(t)
	s.unrouted(routers.Report)
	s.routed()
	Finished(s.m, s.f.Ingress.Version, s.flagged(), failure(0), s.now)
	Finished(s.m, s.f.Ingress.Version, status(public), nil, s.now)
	s.gets(s.flagged())
	s.after(0, others)
}

func TestAWriteThatLeavesTheErrorAsItWasIsNoDispute(t *testing.T) {
	s := newStory(t)
	s.unrouted(routers.Report)
	s.after(0, "pending write 8s")
	s.after(8*time.Second, "pending "+blame+" write")
	s.gets(status(public))
	s.after(catchUp, "pending "+blame+" write")
	s.wants(s.flagged())
}

func TestAnAddressThatHadToWaitForARouteIsAnotherReplicasVerdict(t *testing.T) {
	s := newStory(t)
	s.unrouted(routers.Require)
	s.after(0, "waiting 8s")
	s.after(8*time.Second, "waiting WARN "+blame)
	s.gets(status(public))
	s.after(0, "published WARN "+blame+" 1h0m0s")
}
