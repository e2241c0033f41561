package engine

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/decide"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/routers"
)

func moving(t *testing.T) *fixture {
	f := newFixture(t)
	f.restartWith(func(config *Config) { config.RouteCheck = routers.Report })
	f.pass(time.Minute)
	return f
}

// site makes an Ingress. With an address, that is another controller's.
func (f *fixture) site(name, class, hosts, ip string) {
	f.ingresses[name] = &ingress{namespace: "apps", class: class, hosts: hosts, ip: ip, writer: "cloud"}
	f.deliver(name)
}

// risks has the route check find those at risk, and all others routed.
func (f *fixture) risks(names ...string) {
	f.pass(time.Second)
	for _, subject := range f.e.Subjects() {
		finding := routers.Unquestioned
		if strings.Contains(fmt.Sprint(names), subject.Ingress.Name) {
			finding = &routers.Finding{Routed: true, Risk: subject.Move, Cause: &routers.Cause{Code: "shadowed", Facts: []string{"a", "b"}}}
		}
		f.e.Found(subject, finding, f.now)
	}
	f.pass(time.Second)
}

func (f *fixture) wantHeld(name, by string) {
	f.t.Helper()
	if out := f.e.entries[f.key(name)].outcome; out.State != decide.Waiting || !strings.Contains(out.Reason, by) {
		f.t.Fatalf("%s is %s (%s), want it held by %s", name, string(out.State), out.Reason, by)
	}
}

func TestAHostMovesWhole(t *testing.T) {
	f := moving(t)
	f.site("risky", "traefik", "one", theirs)
	f.site("bridge", "traefik", "one two", theirs)
	f.site("far", "traefik", "two", theirs)
	f.site("first", "traefik", "two three", "")
	f.site("beyond", "traefik", "three", theirs)
	f.risks("risky")
	for _, name := range []string{"bridge", "far", "first"} {
		f.wantHeld(name, "apps/risky")
	}
	f.wantHeld("risky", "shadowed")
	f.want("beyond", public, decide.Published)
	f.wantLogged(1, "apps/beyond: moved from "+theirs+", which cloud wrote")

	f.ingresses["bridge"].hosts = "two"
	f.setClass("bridge", "traefik")
	f.risks("risky")
	f.want("far", public, decide.Published)
	f.want("risky", theirs, decide.Waiting)
	f.risks()
	f.wantAll(public, decide.Published)
	f.pass(time.Minute)
	f.expect("nothing of the move to be left", len(f.e.moves.members)+len(f.e.moves.foreign) == 0)
	f.wantLogged(1, "The move: 5 moved, 0 free to move, 0 held")
}

func TestAFirstAddressHoldsAHostOnlyBesideAnIngressThatIsNotServed(t *testing.T) {
	f := moving(t)
	f.site("move", "traefik", "one", theirs)
	f.site("squatter", "traefik", "one", "")
	f.risks("squatter")
	f.want("move", public, decide.Published)

	f.site("original", "nginx", "two", theirs)
	f.site("copy", "traefik", "two", "")
	f.site("other", "traefik", "two", "")
	f.risks("copy")
	f.wantHeld("other", "apps/copy")
	f.expect("one that is not served", f.e.entries["apps/original"].outcome.Move == decide.Unserved)
	f.deleteIngress("original")
	f.pass(time.Second)
	f.want("copy", public, decide.Published)
}

func TestAFirstAddressThatWaitsBecomesAMoveWhenItsHostIsAnothers(t *testing.T) {
	f := newFixture(t)
	f.restartWith(func(config *Config) { config.RouteCheck = routers.Require })
	f.site("copy", "traefik", "one", "")
	f.pass(time.Minute)
	f.site("original", "nginx", "one", theirs)
	f.risks("copy")
	f.wantHeld("copy", "shadowed")
}

func TestAHeldIngressThatIsDeletedFreesItsHostAfterANewCheck(t *testing.T) {
	f := moving(t)
	f.site("risky", "traefik", "one", theirs)
	f.site("sound", "traefik", "one", theirs)
	f.site("classless", "", "two", theirs)
	f.site("beside", "traefik", "two", theirs)
	f.risks("risky")
	f.wantHeld("beside", "apps/classless")
	f.deleteIngress("risky")
	f.pass(time.Minute)
	f.wantHeld("sound", "has not shown")
	f.risks()
	f.want("sound", public, decide.Published)
}

func TestAMoveThatIsHeldItselfIsCheckedAgainWhenAnotherOfItsHostGoes(t *testing.T) {
	f := moving(t)
	f.site("a-risky", "traefik", "one", theirs)
	f.site("sound", "traefik", "one", theirs)
	f.site("elsewhere", "traefik", "two", theirs)
	f.risks("a-risky", "elsewhere")
	before, other := f.e.entries["apps/a-risky"].subject, f.e.entries["apps/elsewhere"].subject
	f.setClass("sound", "nginx")
	f.pass(time.Second)
	f.expect("a new Subject on that host alone", f.e.entries["apps/a-risky"].subject != before && f.e.entries["apps/elsewhere"].subject == other)
}

// queuedMove has the move of "sound" wait for a worker.
func queuedMove(t *testing.T) *fixture {
	f := newFixture(t)
	f.site("sound", "traefik", "one", theirs)
	for i := 0; i < 10; i++ {
		f.now += time.Second
		f.answerReads()
		f.e.Advance(f.now)
	}
	f.expect("a write to be due", f.e.Jobs() > 0)
	return f
}

func TestAMoveThatIsQueuedWaitsForWhatHasComeSince(t *testing.T) {
	f := queuedMove(t)
	f.site("classless", "", "one", theirs)
	f.pass(time.Minute)
	f.wantHeld("sound", "apps/classless")
}

func TestOnlyAWaveMoves(t *testing.T) {
	f := newFixture(t)
	f.restartWith(func(config *Config) { config.MoveSelector = "wave=1" })
	label := func(name, wave string) {
		f.ingresses[name].metadata = `"labels":{"wave":"` + wave + `"},`
		f.deliver(name)
		f.pass(time.Minute)
	}
	f.site("early", "traefik", "one", theirs)
	f.site("late", "traefik", "one", theirs)
	f.site("new", "traefik", "two", "")
	label("early", "1")
	f.wantHeld("late", "moveSelector")
	f.wantHeld("early", "apps/late")
	label("late", "1")
	f.wantAll(public, decide.Published)
	label("late", "2")
	f.setStatus("late", theirs, "kubectl")
	f.pass(time.Hour)
	f.want("late", theirs, decide.Waiting)
}

func TestANameThatIsNoServiceMakesNoGroup(t *testing.T) {
	f := published(t)
	f.many(20)
	for i := 0; i < 20; i++ {
		f.annotate(fmt.Sprint(i), "traefik-status-publisher/service", fmt.Sprint("name-", i))
	}
	f.pass(time.Minute)
	f.expect("two groups", len(f.e.Groups.All) == 2)
	f.wantHeld("7", `"name-7"`)
	f.service("name-7", "7", "LoadBalancer", "192.0.2.7")
	f.pass(time.Minute)
	f.want("7", "192.0.2.7", decide.Published)
}

func TestAFirstAddressWaitsForTheLastIngressOfTheFirstList(t *testing.T) {
	f := moving(t)
	f.site("0-copy", "traefik", "one", "")
	f.many(2 * chunk)
	f.site("original", "nginx", "one", theirs)
	f.restart()
	f.risks("0-copy")
	f.wantHeld("0-copy", "shadowed")
}

func TestTheCheckLooksAgainWhenTheMovesAreWrittenOrAtOnceAfterAnEdit(t *testing.T) {
	f := moving(t)
	for _, name := range []string{"a", "b", "c", "d", "e", "f", "g"} {
		f.site(name, "traefik", name, theirs)
	}
	f.site("risky", "traefik", "other", theirs)
	f.pass(time.Second)
	f.restart()
	f.pass(time.Minute)
	for _, subject := range f.e.Subjects() {
		if subject.Ingress.Name != "risky" {
			f.e.Found(subject, routers.Unquestioned, f.now)
		}
	}
	f.e.Advance(f.now)
	f.now += time.Second
	edits, jobs := f.e.Edits, f.takeAll()
	f.work(jobs[0])
	jobs = append(jobs[1:], f.takeAll()...)
	f.expect("no look while moves are queued", f.e.Edits == edits)

	for _, name := range []string{"risky", "a"} {
		f.annotate(name, "traefik.ingress.kubernetes.io/router.priority", "1")
		f.e.Advance(f.now)
	}
	f.expect("a look after each edit", f.e.Edits == edits+2)
	for f.e.writes.Length > 0 {
		f.work(jobs[0])
		jobs = append(jobs[1:], f.takeAll()...)
	}
	f.expect("the engine to want a turn once none is queued", f.e.Next() == 1)
	for _, job := range jobs {
		f.work(job)
	}
	f.pass(time.Second)
	f.expect("a look after the last move", f.e.Edits == edits+2+7)
}

func TestAnIngressThatWentBackIsAMoveAgainAndOnlyOnce(t *testing.T) {
	f := moving(t)
	f.site("site", "traefik", "one", theirs)
	f.risks()
	f.setClass("site", "other")
	f.setStatus("site", theirs, "cloud")
	f.pass(time.Second)
	f.setClass("site", "traefik")
	f.risks("site")
	f.wantHeld("site", "shadowed")
	f.risks()
	f.risks("site")
	f.setStatus("site", theirs, "cloud")
	f.risks("site")
	f.want("site", public, decide.Published)
}

func TestTheOthersOfAHostAreCheckedAgainWhenOneLeaves(t *testing.T) {
	f := moving(t)
	for _, name := range []string{"risky", "waiter", "gone"} {
		f.site(name, "traefik", "one", theirs)
	}
	f.risks("risky")
	waiter := f.e.entries[f.key("waiter")]
	before := waiter.subject
	f.deleteIngress("gone")
	f.pass(time.Second)
	f.expect("a new Subject", waiter.subject != nil && waiter.subject != before && !waiter.current)
}

func TestAMoveThatIsQueuedTwiceWaitsForWhatHasComeSince(t *testing.T) {
	f := queuedMove(t)
	// Its sync queues it again, before that of the other holds its host.
	f.deliver("sound")
	f.site("classless", "", "one", theirs)
	f.pass(time.Minute)
	f.wantWrites(0)
}

func TestANewAddressAsksTheRouteCheckNothing(t *testing.T) {
	f := moving(t)
	f.site("site", "traefik", "one", "")
	f.risks()
	edits := f.e.Edits
	f.service("public", "1", "LoadBalancer", "192.0.2.9")
	f.pass(time.Second)
	f.want("site", "192.0.2.9", decide.Published)
	f.expect("its finding to stand", f.e.Edits == edits && f.e.entries["apps/site"].current)
}
