package engine

import (
	"errors"
	"testing"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/address"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/decide"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/plan"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/routers"
)

func TestASettledClusterSeesNoWrite(t *testing.T) {
	f := published(t)
	f.pass(3 * time.Hour)
	f.restart()
	f.pass(time.Hour)
	f.wantWrites(1)
	f.wantLogged(1, "Ingress apps/shop: published: 192.0.2.1, from the load balancer of Service ns/public")
	if next := f.e.Next(); next != 0 {
		t.Errorf("it wants to wake at %v", next)
	}
}

func TestABulkChangeIsOneLine(t *testing.T) {
	f := newFixture(t)
	f.many(130)
	f.pass(0)
	f.service("public", "1", "LoadBalancer", "192.0.2.9")
	f.pass(0)
	f.wantWrites(260)
	f.wantLogged(1, "published: 192.0.2.9")
	f.wantLogged(2, "130 Ingresses (")
}

func TestAnIngressThatChangesOftenIsLoggedAsOne(t *testing.T) {
	f := newFixture(t)
	for i := 0; i < 7; i++ {
		f.setClass("shop", []string{"traefik", "nginx"}[i%2])
		f.pass(100 * time.Millisecond)
	}
	f.wantLogged(1, "Ingress apps/shop: published")
	f.wantLogged(0, " Ingresses (")
}

func TestANewIngressGoesAheadOfBulkWork(t *testing.T) {
	f := newFixture(t)
	f.many(20)
	f.pass(0)
	f.service("public", "1", "LoadBalancer", "192.0.2.9")
	f.e.Advance(f.now)
	f.setClass("new", "traefik")
	f.e.Advance(f.now)
	if first := f.e.Take(f.now).Ingress.Name; first != "new" {
		t.Errorf("%s came first", first)
	}
}

func TestAPassedOverServiceWaitsFiveMinutesExceptForAnEmptyStatus(t *testing.T) {
	f := published(t)
	f.remove(kube.Services, "public")
	f.setClass("new", "traefik")
	f.pass(fiveMinutes - time.Second)
	f.want("new", internal, decide.Published)
	f.want("shop", public, decide.Pending)
	f.pass(time.Second)
	f.want("shop", internal, decide.Published)
}

func TestALaterRuleWaitsFiveMinutesWhateverIsEdited(t *testing.T) {
	f := published(t)
	f.remove(kube.Services, "internal")
	f.service("public", "1", "ClusterIP", "")
	f.pass(time.Minute)
	f.setClass("shop", "traefik")
	f.annotate("shop", "traefik.ingress.kubernetes.io/router.entrypoints", "web")
	f.pass(4*time.Minute - time.Second)
	f.want("shop", public, decide.Pending)
	f.pass(time.Second)
	f.want("shop", "10.96.0.1", decide.Published)
}

func TestAServiceThatComesBackRestartsTheWait(t *testing.T) {
	f := published(t)
	for i := 0; i < 3; i++ {
		f.service("public", "1", "ClusterIP", "")
		f.pass(4 * time.Minute)
		f.service("public", "1", "LoadBalancer", public)
		f.pass(0)
	}
	f.wantWrites(1)
}

func TestANewServiceIsTakenAtOnce(t *testing.T) {
	f := published(t)
	f.remove(kube.Services, "public")
	f.pass(0)
	f.service("public", "3", "LoadBalancer", "")
	f.pass(time.Hour)
	f.want("shop", public, decide.Waiting)
	f.service("public", "3", "LoadBalancer", "192.0.2.9")
	f.pass(0)
	f.want("shop", "192.0.2.9", decide.Published)
}

func TestAPublicAddressStaysWhileTheOnlyPublicNodeIsBrieflyUnready(t *testing.T) {
	f := newFixture(t)
	f.remove(kube.Services, "public")
	f.node("self", "10.0.0.1", "")
	f.node("z", "10.0.0.2", "203.0.113.2")
	f.replicas("self", "z")
	f.restartWith(func(config *Config) { config.Options.Target.Source = address.Nodes })
	f.setClass("shop", "traefik")
	f.pass(time.Minute)
	f.want("shop", "203.0.113.2", decide.Published)
	f.replicas("self", "z:unready")
	f.pass(5 * time.Second)
	f.want("shop", "203.0.113.2", decide.Pending)
	f.replicas("self", "z")
	f.pass(time.Hour)
	f.wantWrites(1)
}

func TestARestartThatDropsTheAddressesOptionIsFollowedAtOnce(t *testing.T) {
	f := published(t)
	f.restartWith(fixedAddress)
	f.pass(0)
	f.want("shop", "192.0.2.50", decide.Published)
	f.restartWith(func(*Config) {})
	f.pass(0)
	f.want("shop", public, decide.Published)
}

func TestARestartDoesNotHastenTheStepFromPublicToPrivate(t *testing.T) {
	f := published(t)
	f.remove(kube.Services, "internal")
	f.service("public", "1", "ClusterIP", "")
	f.pass(time.Minute)
	f.restart()
	f.pass(fiveMinutes - time.Second)
	f.want("shop", public, decide.Pending)
	f.pass(time.Second)
	f.want("shop", "10.96.0.1", decide.Published)
}

func TestOptionsThatAskForAPrivateAddressAreFollowedAtOnce(t *testing.T) {
	f := published(t)
	f.restartWith(func(config *Config) { config.Options.Target.Services = []string{"internal"} })
	f.pass(0)
	f.want("shop", internal, decide.Published)
}

func TestAFirstWriteThatIsOvertakenIsReplacedSoon(t *testing.T) {
	for _, order := range []string{"the reply comes late", "the reply is lost", "a peer writes"} {
		f := newFixture(t)
		f.pass(0)
		f.setClass("shop", "traefik")
		var job *Job
		if order != "a peer writes" {
			f.e.Advance(f.now)
			job = f.e.Take(f.now)
		}
		f.service("public", "1", "LoadBalancer", "192.0.2.9")
		f.e.Advance(f.now)
		f.setStatus("shop", public, us)
		if order == "the reply is lost" {
			job.Failure = kube.NewFailure("update", kube.Source{Resource: kube.Ingresses}, 504, "")
		}
		if job != nil {
			f.e.Finish(job, f.now)
		}
		f.pass(2 * time.Second)
		f.want("shop", "192.0.2.9", decide.Published)
		f.wantLogged(0, "has gone")
	}
}

func TestOneOfSeveralServicesGoingKeepsItsAddressForFiveMinutes(t *testing.T) {
	f := published(t)
	f.restartWith(func(config *Config) { config.Options.Target.Services = []string{"public", "internal"} })
	f.pass(0)
	f.remove(kube.Services, "public")
	f.pass(fiveMinutes - time.Second)
	f.want("shop", internal+","+public, decide.Pending)
	f.wantLogged(1, "ERR Service ns/public does not exist")
	f.want("shop", internal, decide.Published)
}

func TestAFallbackAlsoSparesAnAddressThatWasAboutToBeRewritten(t *testing.T) {
	f := published(t)
	f.service("public", "1", "LoadBalancer", "192.0.2.9")
	f.e.Advance(f.now)
	f.remove(kube.Services, "public")
	f.pass(time.Minute)
	f.want("shop", public, decide.Pending)
}

func TestAnAnnotationMovesItsIngressAtOnceAndNoOther(t *testing.T) {
	f := published(t)
	f.setClass("other", "traefik")
	f.annotate("shop", kube.ServiceAnnotation, "internal")
	f.pass(0)
	f.want("shop", internal, decide.Published)
	f.want("other", public, decide.Published)
}

func TestAVersionThatComesBackAfterARestoreIsWrittenAgain(t *testing.T) {
	f := newFixture(t)
	f.setClass("shop", "traefik")
	saved := f.decode("shop")
	f.pass(0)
	f.e.Observe(saved, false, f.now)
	f.pass(0)
	f.wantWrites(2)
}

func TestRequireGivesAFirstAddressOnlyAfterTheRoute(t *testing.T) {
	f := newFixture(t)
	f.restartWith(func(config *Config) { config.RouteCheck = routers.Require })
	f.setClass("shop", "traefik")
	f.pass(time.Minute)
	f.want("shop", "", decide.Waiting)

	f.e.Found(f.e.Subjects()[0], &routers.Finding{Routed: true}, f.now)
	f.pass(0)
	f.want("shop", public, decide.Published)

	f.e.CheckFails(errors.New("the API is off"))
	f.setClass("new", "traefik")
	f.service("public", "1", "LoadBalancer", "192.0.2.9")
	f.pass(time.Minute)
	f.want("shop", "192.0.2.9", decide.Published)
	f.want("new", "", decide.Waiting)
	f.wantProblems("no Ingress gets a first address")
}

func TestNoReadyPodIsAProblemOnlyAfterAMinute(t *testing.T) {
	f := newFixture(t)
	f.node("self", "10.0.0.1", "")
	f.replicas("self:unready")
	f.restartWith(func(config *Config) {
		config.Options.Target = &plan.Target{Services: []string{"internal"}, Source: address.Nodes}
	})
	for i := 0; i < 2; i++ {
		f.pass(59 * time.Second)
		f.wantProblems()
		f.pass(2 * time.Second)
		f.wantProblems("has no ready pod")
		f.replicas("self")
		f.pass(time.Second)
		f.wantProblems()
		f.replicas("self:unready")
	}
}
