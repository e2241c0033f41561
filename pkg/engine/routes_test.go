package engine

import (
	"errors"
	"testing"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/decide"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/routers"
)

func checked(t *testing.T, unset bool) *fixture {
	f := published(t)
	f.restartWith(func(config *Config) { config.RouteCheck = routers.Report; config.CheckUnset = unset })
	f.pass(0)
	return f
}

func (f *fixture) judge(routed bool) {
	finding := &routers.Finding{Routed: true}
	if !routed {
		finding = &routers.Finding{Cause: &routers.Cause{Code: "missing-service", Facts: []string{"apps/app"}}}
	}
	for _, subject := range f.e.Subjects() {
		f.e.Found(subject, finding)
	}
}

func TestAFindingIsOnlyOnTheVersionThatWasJudged(t *testing.T) {
	f := checked(t, true)
	f.setStatus("shop", theirs, "cloud")
	before := f.e.Subjects()[0]
	f.setClass("shop", "traefik")
	f.e.Found(before, &routers.Finding{Routed: true})
	f.pass(time.Minute)
	f.want("shop", theirs, decide.Waiting)
	f.judge(true)
	f.pass(0)
	f.want("shop", public, decide.Published)

	f.setClass("shop", "nginx")
	f.expect("nothing to judge", len(f.e.Subjects()) == 0)
}

func TestAnUnroutedIngressIsWrittenWithTheError(t *testing.T) {
	f := checked(t, true)
	f.judge(false)
	f.pass(7 * time.Second)
	f.now += time.Second
	f.e.Advance(f.now)
	got := kube.Fingerprint(f.e.Take(f.now).Addresses)
	f.expect("the error, not "+got, got == public+" \t80/TCP/"+kube.NotRouted)
}

func TestACheckThatCannotWorkIsAProblemOnlyIfItWasAskedFor(t *testing.T) {
	for _, unset := range []bool{true, false} {
		f := checked(t, unset)
		f.setStatus("shop", theirs, "cloud")
		f.e.CheckFails(errors.New("the API is off"))
		f.pass(0)
		f.want("shop", public, decide.Published)
		if unset {
			f.wantProblems()
			f.wantLogged(1, "INF Ingresses are published unchecked, since the route check cannot work: the API is off")
		} else {
			f.wantProblems("the API is off")
		}

		f.e.CheckFails(nil)
		f.wantProblems()
		f.judge(true)
		f.e.CheckFails(nil)
		f.expect("a verdict to outlast the next good read", f.e.entries[f.key("shop")].facts.Judged)
		f.judge(false)
		f.setStatus("shop", theirs, "cloud")
		f.pass(0)
		f.want("shop", theirs, decide.Waiting)
	}
}

func TestOnlyWhatTraefikReadsMakesANewSubject(t *testing.T) {
	f := checked(t, true)
	first := f.e.Subjects()[0]
	f.annotate("shop", "owner", "shop-team")
	f.expect("the same Subject, which is no edit", f.e.Subjects()[0] == first && !first.Edited)
	f.annotate("shop", "nginx.ingress.kubernetes.io/limit-rps", "5")
	f.expect("an edit", f.e.Subjects()[0] != first && f.e.Subjects()[0].Edited)

	f.deleteIngress("shop")
	f.pass(time.Hour)
	f.setClass("new", "traefik")
	f.expect("a new Ingress to be no edit", !f.e.Subjects()[0].Edited)
	f.setClass("new", "nginx")
	f.setClass("new", "traefik")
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
	f.pass(0)
	f.want("shop", public, decide.Published)
	f.expect("nothing to judge", len(f.e.Subjects()) == 0)
}
