package engine

import (
	"errors"
	"testing"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/decide"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/routers"
)

func checked(t *testing.T) *fixture {
	f := published(t)
	f.restartWith(func(config *Config) { config.RouteCheck = routers.Report })
	f.pass(0)
	return f
}

func (f *fixture) judge(routed bool) {
	finding := &routers.Finding{Routed: true}
	if !routed {
		finding = &routers.Finding{Cause: &routers.Cause{Code: "missing-service", Facts: []string{"apps/app"}}}
	}
	for _, subject := range f.e.Subjects() {
		f.e.Found(subject, finding, f.now)
	}
}

func TestAFindingIsOnlyOnTheVersionThatWasJudged(t *testing.T) {
	f := checked(t)
	f.setStatus("shop", theirs, "cloud")
	before := f.e.Subjects()[0]
	f.setClass("shop", "traefik")
	f.e.Found(before, &routers.Finding{Routed: true}, f.now)
	f.pass(time.Minute)
	f.want("shop", theirs, decide.Waiting)
	f.judge(true)
	f.pass(0)
	f.want("shop", public, decide.Published)

	f.setClass("shop", "nginx")
	f.pass(0)
	f.expect("nothing to judge", len(f.e.Subjects()) == 0)
}

func TestAnUnroutedIngressIsWrittenWithTheError(t *testing.T) {
	f := checked(t)
	f.judge(false)
	f.pass(7 * time.Second)
	f.now += time.Second
	f.e.Advance(f.now)
	got := kube.Fingerprint(f.e.Take(f.now).Addresses)
	f.expect("the error, not "+got, got == public+" \t80/TCP/"+kube.NotRouted)
}

func TestNothingMovesWhileTheCheckCannotWork(t *testing.T) {
	f := published(t)
	f.setStatus("shop", theirs, "cloud")
	f.restartWith(func(config *Config) { config.RouteCheck = routers.Report })
	f.e.CheckFails(errors.New("the API is off"))
	f.setClass("new", "traefik")
	f.pass(time.Minute)
	f.want("shop", theirs, decide.Waiting)
	f.want("new", public, decide.Published)
	f.wantProblems("the API is off")
	f.wantLogged(1, "WRN the route check cannot work: the API is off, or set routeCheck=off")

	f.e.CheckFails(nil)
	f.wantProblems()
	f.judge(true)
	f.e.CheckFails(nil)
	f.pass(time.Second)
	f.want("shop", public, decide.Published)
}

func TestOnlyWhatTraefikReadsMakesANewSubject(t *testing.T) {
	f := checked(t)
	first := f.e.Subjects()[0]
	f.annotate("shop", "owner", "shop-team")
	f.pass(0)
	f.expect("the same Subject, which is no edit", f.e.Subjects()[0] == first && !first.Edited)
	f.annotate("shop", "nginx.ingress.kubernetes.io/limit-rps", "5")
	f.pass(0)
	f.expect("an edit", f.e.Subjects()[0] != first && f.e.Subjects()[0].Edited)

	f.deleteIngress("shop")
	f.pass(time.Hour)
	f.setClass("new", "traefik")
	f.pass(0)
	f.expect("a new Ingress to be no edit", !f.e.Subjects()[0].Edited)
	f.setClass("new", "nginx")
	f.setClass("new", "traefik")
	f.pass(0)
	f.expect("a change of class to be one", f.e.Subjects()[0].Edited)
}

func TestAnIngressThatOptsOutIsRoutedEvenIfTheCheckCannotWork(t *testing.T) {
	f := published(t)
	f.setStatus("shop", theirs, "cloud")
	f.restartWith(func(config *Config) { config.RouteCheck = routers.Require })
	f.e.CheckFails(errors.New("the API is off"))
	f.pass(time.Minute)
	f.want("shop", theirs, decide.Waiting)
	f.annotate("shop", kube.RouteCheckAnnotation, "off")
	f.pass(time.Second)
	f.want("shop", public, decide.Published)
	f.expect("nothing to judge", len(f.e.Subjects()) == 0)
}

func TestOnlyAFindingThatChangesAnythingMarksAnIngress(t *testing.T) {
	f := checked(t)
	f.pass(time.Minute)
	f.e.Found(f.e.Subjects()[0], routers.Unquestioned, f.now)
	f.expect("no work for what was expected", !f.e.Busy())
	f.judge(false)
	f.expect("work for a cause", f.e.Busy())
	f.pass(time.Minute)
	f.judge(false)
	f.expect("none for the same again", !f.e.Busy())
}

func TestAnIngressThatIsEditedAllTheTimeGetsTheError(t *testing.T) {
	f := checked(t)
	for i := 0; i < 4; i++ {
		f.setClass("shop", "traefik")
		f.pass(time.Second)
		f.judge(false)
		f.pass(2 * time.Second)
	}
	f.expect("the error", f.ingresses["shop"].flagged)
}

func TestTheCheckLooksOnlyAfterTheFirstWritesUnlessThoseNeedIt(t *testing.T) {
	f := newFixture(t)
	f.setClass("shop", "traefik")
	f.expect("no look yet", !f.e.MayCheck(f.now))
	f.expect("one after a minute", f.e.MayCheck(f.now+2*time.Minute))
	f.restartWith(func(config *Config) { config.RouteCheck = routers.Require })
	f.expect("one under require", f.e.MayCheck(f.now))
	f.pass(time.Second)
	f.e.config.RouteCheck = routers.Report
	f.expect("one at rest", f.e.MayCheck(f.now))
}

func TestNoCauseIsTakenWhileTheWatchIsDown(t *testing.T) {
	f := checked(t)
	w := f.watch(kube.Ingresses)
	f.e.Known.SetHealth(w, kube.NewFailure("watch", w.Source, 503, ""), f.now)
	subject := f.e.Subjects()[0]
	f.expect("only a route", !f.e.Found(subject, &routers.Finding{Cause: &routers.Cause{Code: "no-router"}}, f.now) && f.e.Found(subject, routers.Unquestioned, f.now))
}

func TestAFindingOnAnOutdatedSubjectChangesNothing(t *testing.T) {
	f := checked(t)
	before := f.e.Subjects()[0]
	f.setClass("shop", "traefik")
	f.pass(0)
	f.e.Found(before, routers.Unquestioned, f.now)
	f.expect("no finding", f.e.entries["apps/shop"].finding == nil)
}

func TestARouteBetweenTwoDecisionsStartsTheGraceAnew(t *testing.T) {
	f := moving(t)
	f.site("site", "traefik", "one", "")
	f.pass(time.Second)
	f.judge(false)
	f.pass(5 * time.Second)
	subject := f.e.entries[f.key("site")].subject
	f.e.Found(subject, routers.Unquestioned, f.now)
	f.judge(false)
	f.pass(5 * time.Second)
	f.expect("no blame yet", !f.e.entries[f.key("site")].outcome.Misconfigured)
	f.pass(5 * time.Second)
	f.expect("blame after the grace", f.e.entries[f.key("site")].outcome.Misconfigured)
}
