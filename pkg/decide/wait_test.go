package decide

import (
	"testing"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/queue"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/routers"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/served"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/static"
)

// fallenBack starts just after the load balancer has become a ClusterIP Service.
func fallenBack(t *testing.T) *story {
	s := afterPublishing(t)
	s.service("ClusterIP", "")
	s.after(0, "pending WARN 5m0s")
	return s
}

func TestAFallbackWaitsFiveMinutes(t *testing.T) {
	s := fallenBack(t)
	s.after(4*time.Minute, "pending 1m0s")
	s.after(time.Minute, "pending write")
	s.after(time.Second, "pending write")
}

func TestAFallbackThatThisReplicaSawWaitsBetweenPrivateAddressesToo(t *testing.T) {
	s := newStory(t)
	s.service("LoadBalancer", "10.0.10.4")
	s.write()
	s.service("ClusterIP", "")
	s.after(0, "pending WARN 5m0s")
}

func TestTheErrorDoesNotWaitWhereTheAddressStays(t *testing.T) {
	s := afterPublishing(t)
	s.unrouted(routers.Report)
	s.after(0, "published 8s")
	s.after(8*time.Second, "pending "+blame+" write")
	s.externalIPs = []string{public}
	s.service("ClusterIP", "")
	s.after(0, "pending "+blame+" write")
}

func TestEachFallbackHasAWaitOfItsOwn(t *testing.T) {
	s := afterPublishing(t)
	s.externalIPs = []string{"203.0.113.9"}
	s.service("ClusterIP", "")
	s.after(0, "pending WARN 5m0s")
	s.now += 5 * time.Minute
	s.write()
	s.externalIPs = []string{}
	s.service("ClusterIP", "")
	s.after(0, "pending WARN 5m0s")
}

func TestTheWaitStartsWhenTheAddressGoes(t *testing.T) {
	s := afterPublishing(t)
	s.service("LoadBalancer", "")
	s.after(0, "waiting INFO")
	s.service("ClusterIP", "")
	s.after(time.Minute, "pending WARN 4m0s")
}

func TestTheWaitEndsWithItsCauseAndStartsAfresh(t *testing.T) {
	s := fallenBack(t)
	s.service("LoadBalancer", public)
	s.after(4*time.Minute, "published INFO")
	s.service("ClusterIP", "")
	s.after(0, "pending WARN 5m0s")
	s.service("LoadBalancer", "192.0.2.9")
	s.after(0, "pending write")
}

func TestTheWaitDoesNotProtectAnEmptyStatusOrAStrangers(t *testing.T) {
	for ip, writer := range map[string]string{"": "", theirs: "cloud"} {
		s := fallenBack(t)
		s.becomes(ip, writer)
		s.after(0, "pending write")
	}
}

func TestAnEditThatAsksForAnotherPlanIsFollowedUnlessTheSourceHasGone(t *testing.T) {
	const other = "10.0.0.9"
	check(t, []rule{
		{"the source is there", func(s *story) { s.write(); s.movesTo(other) }, "pending write", ""},
		{"it goes after the edit", func(s *story) { s.write(); s.movesTo(other); s.after(0, "pending write"); s.service("ClusterIP", "") }, "pending write", ""},
		{"it went before the edit", func(s *story) {
			s.write()
			s.service("ClusterIP", "")
			s.after(0, "pending WARN 5m0s")
			s.now += time.Minute
			s.movesTo(other)
		}, "pending WARN 4m0s", ""},
		{"it went, and the next rule is still being read", func(s *story) {
			s.write()
			s.service("NodePort", "")
			s.after(0, "waiting")
			s.now += time.Minute
			s.movesTo(other)
		}, "pending WARN 4m0s", ""},
		{"it went while an edit had left it with no address", func(s *story) {
			s.write()
			s.movesTo("")
			s.after(0, "waiting INFO")
			s.service("ClusterIP", "")
			s.movesTo(other)
		}, "pending WARN 5m0s", ""},
		{"it went, and has come back", func(s *story) {
			s.write()
			s.service("ClusterIP", "")
			s.movesTo(other)
			s.after(0, "pending WARN 5m0s")
			s.service("LoadBalancer", public)
		}, "pending write", ""},
		{"it went before this replica started", func(s *story) {
			s.holds(public, us)
			s.service("ClusterIP", "")
			s.after(0, "pending WARN 5m0s")
			s.movesTo(theirs)
		}, "pending WARN 5m0s", ""},
		{"this replica has never seen an address for it", func(s *story) {
			s.holds(public, us)
			s.service("LoadBalancer", "")
			s.after(0, "waiting INFO")
			s.movesTo(theirs)
		}, "pending write", ""},
	})
}

func TestTheWaitOfASkippedIngressStartsWhenItIsServedAgain(t *testing.T) {
	s := fallenBack(t)
	s.service("LoadBalancer", public)
	s.unserved()
	s.after(time.Minute, "skipped INFO")
	s.service("ClusterIP", "")
	s.unserved()
	s.after(time.Minute, "skipped")
	s.service("ClusterIP", "")
	s.after(time.Hour, "pending WARN 5m0s")
	s.unserved()
	s.after(time.Minute, "skipped INFO")
	s.service("ClusterIP", "")
	s.after(time.Minute, "pending WARN 3m0s")
}

func TestAnAddressIsWithdrawnFiveMinutesAfterAnEditTakesItsIngressAway(t *testing.T) {
	s := afterPublishing(t)
	s.leaves()
	s.after(0, "skipped INFO 5m0s")
	s.after(5*time.Minute, "pending write")
	s.after(0, "pending write")
	Withdrawn(s.m)
	s.after(0, "skipped INFO")
}

func TestAnIngressStaysMisconfiguredWhileItsAddressIsWithdrawn(t *testing.T) {
	const blamed = " problem misconfigured"
	s := afterPublishing(t)
	s.leaves()
	s.f.Verdict.Misconfigured = true
	s.after(0, "skipped WARN"+blamed+" 5m0s")
	// As skipped, and with no timer, it would not be decided again when the replicas change.
	s.standing.Unready = true
	s.after(5*time.Minute, "pending"+blamed)
	s.says("its class is another")
	s.standing.Unready = false
	s.after(time.Second, "pending"+blamed+" write")
	s.f.Retry = &queue.Retry{Reason: "the API server is failing"}
	s.after(0, "pending"+blamed+" write")
	s.says("its class is another")
	s.f.Retry = &queue.Retry{Reason: "a policy refuses it", Own: true}
	s.after(0, "failed ERROR"+blamed+" write")
	s.says("a policy refuses it")
}

// A withdrawal also ends well when its fresh read finds nothing to do.
func TestAWithdrawalThatHasEndedSaysNothingOfTheStatus(t *testing.T) {
	s := afterPublishing(t)
	s.leaves()
	s.after(5*time.Minute, "pending write")
	Withdrawn(s.m)
	s.service("LoadBalancer", public)
	s.after(0, "published")
}

func TestWhatIsWithdrawn(t *testing.T) {
	const kept, withdrawn = "skipped INFO", "skipped INFO 5m0s"
	left := func(s *story) { s.write(); s.leaves() }
	check(t, []rule{
		{"our address from before a restart", func(s *story) { s.holds(theirs, us); s.leaves() }, withdrawn, ""},
		{"it may have left the selector", func(s *story) { left(s); s.f.Unwatched = true; s.rules.Traefik.Ingress.LabelSelector = "a" }, withdrawn, ""},
		{"it was deleted", func(s *story) { left(s); s.f.Unwatched = true }, kept + " forget", ""},
		{"no edit took it away", func(s *story) { s.write(); s.unserved() }, kept, ""},
		{"a stranger's address", func(s *story) { s.holds(theirs, "cloud"); s.leaves() }, kept, ""},
		{"the next controller has written", func(s *story) { left(s); s.becomes(theirs, "cloud") }, kept, ""},
		{"it is served after all", func(s *story) { left(s); s.f.Verdict.Served = true }, kept, ""},
		{"it is ignored", func(s *story) { left(s); s.f.Ingress.Ignored = true }, kept, ""},
		{"it may be meant to be ignored", func(s *story) { left(s); s.f.Ingress.Routing.Mistake = "yes" }, kept, ""},
		{"a dry run", func(s *story) { left(s); s.rules.DryRun = true }, kept, ""},
		{"Traefik's configuration is unknown", func(s *story) { left(s); s.rules.Traefik.EntryPoints = []static.EntryPoint{} }, kept, ""},
	})
}

func TestAnEditThatBringsAnIngressBackEndsItsWithdrawalBeforeAnySync(t *testing.T) {
	s := afterPublishing(t)
	s.leaves()
	before := s.next()
	s.f.Verdict = &served.Verdict{Served: true}
	s.changed(before)
	s.unserved()
	s.after(time.Hour, "skipped INFO")
}
