package engine

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/cluster"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/decide"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/plan"
)

func (f *fixture) expect(what string, holds bool) {
	f.t.Helper()
	if !holds {
		f.t.Fatalf("at %v, want %s", f.now, what)
	}
}

// carrying has "shop" on the address of a Service that is passed over once nothing carries it.
func carrying(t *testing.T) *fixture {
	f := published(t)
	f.service("self", "4", "LoadBalancer", "")
	f.pod("self").Containers = []kube.Container{{Name: "self"}}
	f.pass(time.Minute)
	f.want("shop", public, decide.Published)
	return f
}

func TestAnIngressThatGoesTakesItsVoteWithIt(t *testing.T) {
	for name, leave := range map[string]func(*fixture){
		"deleted":       func(f *fixture) { f.deleteIngress("shop") },
		"another class": func(f *fixture) { f.setClass("shop", "nginx") },
		"emptied":       func(f *fixture) { f.code = 503; f.setStatus("shop", "", "") },
		"made again": func(f *fixture) {
			again := f.decode("shop")
			again.UID = "again"
			again.Status = ""
			f.code = 503
			f.e.Observe(again, true, f.now)
		},
		"made again for another controller": func(f *fixture) {
			f.ingresses["shop"] = &ingress{namespace: "apps", class: "nginx"}
			again := f.decode("shop")
			again.UID = "again"
			f.e.Observe(again, true, f.now)
		},
		"missing from a list": func(f *fixture) { f.e.Listed("", map[string]bool{}, f.now) },
	} {
		f := carrying(t)
		f.setClass("bystander", "nginx") // the first Ingress of all is counted anyway
		leave(f)
		f.e.Advance(f.now)
		f.e.Advance(f.now + 900*time.Millisecond)
		f.expect(name+": the change to be gathered for a second", f.e.Groups.Usual.Plan.Status != "")
		f.pass(time.Second)
		f.expect(name+": the preferred Service, which has no address", f.e.Groups.Usual.Plan.Status == "")
	}
}

func TestChangesOfNodesAreGatheredForASecond(t *testing.T) {
	f := newFixture(t)
	f.node("self", "10.0.0.1", "")
	f.restartWith(func(config *Config) {
		config.Options.Target.Services = []string{"internal"}
		config.Options.Target.Source = "nodes"
	})
	f.setClass("shop", "traefik")
	f.pass(time.Minute)
	f.node("self", "10.0.0.2", "")
	f.pass(999 * time.Millisecond)
	f.want("shop", "10.0.0.1", decide.Published)
	f.pass(time.Millisecond)
	f.want("shop", "10.0.0.2", decide.Published)

	// A new Ingress does not get the address that is known to have gone.
	f.node("self", "10.0.0.3", "")
	f.setClass("new", "traefik")
	f.pass(0)
	f.want("new", "10.0.0.3", decide.Published)
}

func TestAnEditDoesNotOvertakeALossThatIsBeingGathered(t *testing.T) {
	f := newFixture(t)
	f.node("self", "10.0.0.1", "192.0.2.9")
	f.restartWith(func(config *Config) {
		config.Options.Target.Services = []string{"public"}
		config.Options.Classes = map[string]*plan.Target{"traefik": {Services: []string{"internal"}, Source: "nodes"}}
	})
	f.setClass("shop", "traefik")
	f.setClass("other", "")
	f.pass(time.Hour)
	f.want("shop", "192.0.2.9", decide.Published)
	f.want("other", public, decide.Published)
	f.node("self", "10.0.0.1", "")
	f.setClass("shop", "")
	f.pass(4 * time.Minute)
	f.want("shop", "192.0.2.9", decide.Pending)
	f.pass(2 * time.Minute)
	f.want("shop", public, decide.Published)
}

func TestAnEditAfterItsClassHasGoneWithdrawsNothing(t *testing.T) {
	f := published(t)
	f.remove(kube.IngressClasses, "traefik")
	f.annotate("shop", "any", "thing")
	f.pass(time.Hour)
	f.want("shop", public, decide.Skipped)
}

func TestAnIngressOutsideTheWatchIsNotListed(t *testing.T) {
	f := published(t)
	f.expect("a row", len(f.e.Rows()) == 1)
	f.restartWith(func(config *Config) { config.Options.Rules.Traefik.Ingress.LabelSelector = "a" })
	f.pass(0)
	f.e.Gone("apps/shop", f.now)
	f.expect("no row, though it is still to be withdrawn", len(f.e.Rows()) == 0 && len(f.e.entries) == 1)
}

func TestWhatIsKeptDoesNotGrow(t *testing.T) {
	f := published(t)
	f.setClass("first", "traefik")
	verdict := f.e.entries["apps/first"].judged.verdict
	f.setClass("other", "nginx")
	f.setClass("second", "traefik")
	f.expect("one verdict for Ingresses that ask alike", f.e.entries["apps/second"].judged.verdict == verdict)
	for i := 0; i < 3*chunk; i++ {
		f.setClass("other", fmt.Sprint("class-", i))
	}
	f.expect("old verdicts to be dropped", len(f.e.verdicts) < 2*chunk)
	f.annotate("other", "any", "thing")
	f.ingresses["other"].metadata += `"labels":{"a":"b"},`
	f.deliver("other")
	f.expect("no metadata of a foreign Ingress", len(f.e.entries["apps/other"].ingress.Labels()) == 0)
}

func (f *fixture) events() string {
	var sent []string
	for f.e.HasEvent() {
		event := f.e.Events.Take(f.now)
		f.e.Events.Sent(event, nil, f.now)
		sent = append(sent, event.Ingress.Name+" "+event.Reason)
	}
	return strings.Join(sent, ", ")
}

func TestEventsAreOnlyForIngressesThatAreStillWatched(t *testing.T) {
	f := published(t)
	f.restartWith(func(config *Config) { config.Events = true; config.Options.Rules.Traefik.Ingress.LabelSelector = "a" })
	f.pass(0)
	f.setClass("typo", "treafik")
	f.setClass("deleted", "treafik")
	f.setClass("shop", "treafik")
	f.annotate("shop", kube.ServiceAnnotation, "absent")
	f.setClass("shop", "traefik")
	f.deleteIngress("deleted")
	f.pass(time.Minute)
	got := f.events()
	f.expect("two Events, not "+got, got == "shop Misconfigured, typo Misconfigured")
	f.e.Gone("apps/shop", f.now)
	f.pass(time.Minute)
	f.expect("none for one that has left the selector", f.events() == "")

	f.restartWith(func(config *Config) { config.Events = true; config.Options.Rules.DryRun = true })
	f.expect("none in a dry run", f.e.Events == nil)
}

func TestAnOptionThatMatchesNothingIsAProblem(t *testing.T) {
	f := newFixture(t)
	f.restartWith(func(config *Config) {
		config.Options.Rules.IngressClass = "treafik"
		config.Options.Rules.Namespaces = []string{"apps"}
		config.Options.Classes = map[string]*plan.Target{"traefik": {Source: "nodes"}, "nginx": {Source: "nodes"}}
	})
	f.pass(time.Minute)
	f.wantProblems("classes.nginx names no class that Traefik serves, so it matches no Ingress; use one of traefik", "the nearest is traefik", "namespaces or labelSelector matches no Ingress")
	f.put(kube.IngressClasses, "treafik", `{"metadata":{"name":"treafik"},"spec":{"controller":"traefik.io/ingress-controller"}}`)
	f.pass(time.Minute)
	f.setClass("shop", "nginx")
	f.pass(time.Second)
	f.wantProblems("classes.nginx")
}

func TestBeingSkippedDoesNotRenewAContest(t *testing.T) {
	f := published(t)
	f.fight("198.51.100.66", "rival", time.Minute, time.Second)
	f.want("shop", "198.51.100.66", decide.Contested)
	f.annotate("shop", kube.IgnoreAnnotation, "true")
	f.pass(time.Minute)
	f.annotate("shop", kube.IgnoreAnnotation, "false")
	f.pass(time.Minute)
	f.want("shop", "198.51.100.66", decide.Contested)
}

func TestAnIngressThatIsMadeAgainGetsNoEventOfTheOldOne(t *testing.T) {
	f := newFixture(t)
	f.restartWith(func(config *Config) { config.Events = true })
	f.setClass("shop", "treafik")
	f.pass(time.Minute)
	f.expect("a Warning", f.events() == "shop Misconfigured")
	f.ingresses["shop"].class = "nginx"
	again := f.decode("shop")
	again.UID = "again"
	f.e.Observe(again, true, f.now)
	f.pass(time.Minute)
	f.expect("nothing to resolve", f.events() == "")
}

func TestNoChoiceThatRestsOnStatusesIsMadeDuringTheFirstList(t *testing.T) {
	f := carrying(t)
	f.e = New(f.e.config, f.now)
	for i := 0; i < 5; i++ {
		var rest []*cluster.Read
		for _, read := range f.e.Known.Wanted {
			if read.Watch == nil || !read.Watch.Served {
				rest = append(rest, read)
			}
		}
		f.e.Known.Wanted = rest
		f.answerReads()
		f.now += time.Second
		f.e.Advance(f.now)
	}
	f.expect("the plan to be loading, and the engine busy", f.e.Groups.Usual.Plan.Loading && f.e.Busy())
}
