package engine

import (
	"testing"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/decide"
)

func TestAnOutageCostsOneRetryASecondAndEndsWithinTheBackoff(t *testing.T) {
	f := newFixture(t)
	f.code = 503
	f.many(50)
	f.pass(2 * time.Minute)
	f.wantAll("", decide.Failed)
	f.wantWritesBetween(50+60, 50+121)
	f.code = 0
	f.pass(27 * time.Second)
	f.wantAll(public, decide.Published)
	f.wantLogged(1, " ERR ")
	f.wantProblems()
}

func TestEditsDuringAFaultDoNotDelayTheRecovery(t *testing.T) {
	for _, code := range []int{422, 503} {
		f := newFixture(t)
		f.code = code
		for i := 0; i < 4; i++ {
			f.many(100)
			f.pass(10 * time.Second)
		}
		f.code = 0
		f.pass(35 * time.Second)
		f.wantAll(public, decide.Published)
	}
}

func TestARefusedIngressHoldsUpNoOther(t *testing.T) {
	f := newFixture(t)
	f.code, f.message, f.only = 422, "denied by policy", "shop"
	f.setClass("shop", "traefik")
	f.pass(10 * time.Minute)
	f.wantWritesBetween(20, 40)
	f.setClass("other", "traefik")
	f.pass(0)
	f.want("other", public, decide.Published)
	f.want("shop", "", decide.Failed)
	f.wantLogged(1, "ERR Ingress apps/shop: failed: the API server refuses the status (422 denied by policy)")
}

func TestRetryAfterPausesEveryWrite(t *testing.T) {
	f := newFixture(t)
	f.code, f.retryAfter = 429, 40*time.Second
	f.many(10)
	f.pass(39 * time.Second)
	f.wantWrites(1)
	f.code = 0
	f.pass(3 * time.Second)
	f.wantAll(public, decide.Published)
}

func TestAConflictWaitsForTheNewerVersionInSilence(t *testing.T) {
	f := newFixture(t)
	f.code = 409
	f.setClass("shop", "traefik")
	f.pass(0)
	f.want("shop", "", decide.Pending)
	f.code = 0
	f.deliver("shop")
	f.pass(0)
	f.want("shop", public, decide.Published)
	f.wantLogged(0, " ERR ")
}

func TestAConflictAfterAnOutageIsNoRefusal(t *testing.T) {
	f := newFixture(t)
	f.code = 503
	f.setClass("shop", "traefik")
	f.pass(2 * time.Second)
	f.wantWrites(2)
	f.code = 409
	f.pass(time.Second)
	f.wantWrites(3)
	f.want("shop", "", decide.Pending)
	f.wantProblems()
	f.wantLogged(0, "admission")
}

func TestAProblemEndsWhenAPeerWritesTheStatus(t *testing.T) {
	f := newFixture(t)
	f.code = 503
	f.setClass("shop", "traefik")
	f.pass(0)
	f.wantProblems("is failing")
	f.setStatus("shop", public, us)
	f.pass(0)
	f.wantProblems()
}

func TestEachForbiddenNamespaceIsNamed(t *testing.T) {
	f := newFixture(t)
	f.code, f.message = 403, "User cannot update resource"
	for _, name := range []string{"one", "two"} {
		f.ingresses[name] = &ingress{namespace: name}
		f.deliver(name)
	}
	f.pass(time.Minute)
	f.wantProblems("in namespace one", "in namespace two")
	f.deleteIngress("one")
	f.pass(0)
	f.wantProblems("in namespace two")
}

func TestANewcomerIsRetriedAheadOfThoseThatKeepFailing(t *testing.T) {
	f := newFixture(t)
	f.code = 500
	f.many(30)
	f.pass(time.Minute)
	f.setClass("newcomer", "traefik")
	f.pass(0)
	f.only = "0"
	f.pass(time.Second)
	f.want("newcomer", public, decide.Published)
}

func TestDeletingAFailedIngressSetsOffNoBurst(t *testing.T) {
	f := newFixture(t)
	f.code = 500
	f.many(50)
	f.pass(0)
	f.deleteIngress("0")
	f.pass(3 * time.Second)
	f.wantWritesBetween(51, 54)
}

func TestARetryThatIsReleasedMayBeOfAnIngressThatHasGone(t *testing.T) {
	f := newFixture(t)
	f.code = 503
	f.many(20)
	f.pass(time.Second)
	f.setStatus("0", public, us)
	f.e.Advance(f.now)
	for _, name := range f.names() {
		f.deleteIngress(name)
	}
	f.e.review(true)
	f.pass(time.Minute)
	f.expect("nothing to be left", len(f.e.entries) == 0)
}
