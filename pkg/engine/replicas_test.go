package engine

import (
	"strings"
	"testing"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/decide"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
)

func TestEachSilentReplicaAheadCostsOneTurn(t *testing.T) {
	f := newFixture(t)
	f.replicas("a", "b", "self", "z")
	f.pass(time.Minute)
	f.many(5)
	f.pass(2*turn - time.Millisecond)
	f.wantWrites(0)
	f.pass(time.Millisecond)
	f.wantAll(public, decide.Published)
}

func TestNoListOfReplicasDelaysAWriteByFiveSeconds(t *testing.T) {
	for _, names := range []string{"", "a b", "a b c d e f self", "a:unready self:unready", "a self:unready"} {
		f := newFixture(t)
		f.replicas(strings.Fields(names)...)
		f.many(3)
		f.pass(4900 * time.Millisecond)
		f.wantAll(public, decide.Published)
	}
}

func TestAWriterThatMakesProgressIsLeftToIt(t *testing.T) {
	f := newFixture(t)
	f.replicas("a", "self")
	f.many(16)
	for _, name := range f.names() {
		f.pass(time.Second)
		f.setStatus(name, public, us)
	}
	f.pass(0)
	f.wantWrites(0)
	f.wantAll(public, decide.Published)
}

func TestATerminatingPodDoesNotWrite(t *testing.T) {
	f := newFixture(t)
	f.replicas("self:terminating")
	f.setClass("shop", "traefik")
	f.pass(0)
	f.replicas()
	f.pass(time.Hour)
	f.want("shop", "", decide.Pending)
}

func TestAQuickerReplicaIsNeitherUndoneNorCounted(t *testing.T) {
	f := published(t)
	for _, ip := range []string{"192.0.2.2", "192.0.2.3", "192.0.2.4", "192.0.2.5"} {
		f.setStatus("shop", ip, us)
		f.pass(time.Second)
		f.service("public", "1", "LoadBalancer", ip)
		f.pass(time.Second)
	}
	f.wantWrites(1)
	f.setStatus("shop", theirs, "someone")
	f.pass(0)
	f.want("shop", "192.0.2.5", decide.Published)
}

func TestAFlappingReplicaNeverMakesAnIngressContested(t *testing.T) {
	f := published(t)
	for i := 0; i < 10; i++ {
		// The flap is over before this replica plans for it, but a sibling has written it.
		f.replicas("self", "y", "z:unready")
		f.setStatus("shop", "192.0.2.7", us)
		f.pass(time.Second)
		f.replicas("self", "y", "z")
		f.setStatus("shop", public, us)
		f.pass(3 * time.Second)
	}
	f.setStatus("shop", theirs, "someone")
	f.pass(0)
	f.want("shop", public, decide.Published)
	f.wantLogged(0, "contested")
}

func TestTheNewestReadyReplicaWins(t *testing.T) {
	f := published(t)
	f.pod("z").Created = "2026-01-03T00:00:00Z"
	f.replicas("self", "z")
	f.setStatus("shop", theirs, us)
	f.pass(30 * time.Minute)
	f.service("public", "1", "LoadBalancer", "192.0.2.9")
	f.pass(time.Minute)
	f.want("shop", theirs, decide.Pending)
	f.replicas("self", "z:unready")
	f.pass(0)
	f.want("shop", "192.0.2.9", decide.Published)
}

func TestAnUnreadyReplicaFillsEmptyStatusesAndReplacesNothing(t *testing.T) {
	for _, unnamed := range []bool{false, true} {
		f := published(t)
		f.unnamed = unnamed
		f.oldPod("z")
		f.replicas("self:unready", "z")
		f.restartWith(fixedAddress)
		f.setClass("new", "traefik")
		f.pass(2 * time.Hour)
		f.want("shop", public, decide.Pending)
		f.want("new", "192.0.2.50", decide.Published)
		f.replicas("self", "z")
		f.pass(0)
		f.want("shop", "192.0.2.50", decide.Published)
	}
}

func TestAReplicaWithABrokenWatchLeavesItsSiblingsAddress(t *testing.T) {
	f := published(t)
	f.replicas("self", "z")
	w := f.watch(kube.Services)
	f.e.Known.SetHealth(w, kube.NewFailure("watch", w.Source, 503, ""), f.now)
	f.setStatus("shop", "192.0.2.9", us)
	f.pass(2 * time.Hour)
	f.want("shop", "192.0.2.9", decide.Pending)
	f.e.Known.SetHealth(w, nil, f.now)
	f.pass(0)
	f.want("shop", public, decide.Published)
	f.wantProblems()
}

func TestASwitchFromTraefiksOwnPublisherHasNoFight(t *testing.T) {
	f := newFixture(t)
	f.remove(kube.Services, "public")
	f.oldPod("z", "--providers.kubernetesingress.ingressendpoint.publishedservice=ns/internal")
	f.replicas("self", "z")
	f.restart()
	f.setClass("shop", "traefik")
	f.fight("", "", 15*time.Second, 500*time.Millisecond)
	f.replicas("self", "z:terminating")
	f.fight("", "", 5*time.Second, 500*time.Millisecond)
	f.wantWrites(0)
	f.replicas("self")
	f.pass(5 * time.Second)
	f.want("shop", internal, decide.Published)
	f.wantLogged(0, "contested")
	f.wantLogged(1, "pending: another replica still runs Traefik's own publisher")
}

func TestTheErrorFollowsTheFirstReadyReplicaAndLeavesWithThePlugin(t *testing.T) {
	f := checked(t)
	f.replicas("a", "self")
	f.judge(false)
	f.pass(2 * time.Hour)
	f.expect("no error from the second replica", !f.ingresses["shop"].flagged)
	f.replicas("a:unready", "self")
	f.pass(0)
	f.expect("the error, once it is the first", f.ingresses["shop"].flagged)
	f.remove(kube.Services, "public")
	f.oldPod("z", "--providers.kubernetesingress")
	f.replicas("self", "z")
	f.pass(time.Second)
	f.expect("no error beside a pod without the plugin", !f.ingresses["shop"].flagged)
	f.want("shop", public, decide.Pending)
}

func TestAWriteThatIsHeldWhileOnItsWayEndsAsPublished(t *testing.T) {
	f := published(t)
	f.setClass("new", "traefik")
	f.e.Advance(f.now)
	job := f.e.Take(f.now)
	f.replicas("self:terminating")
	f.e.Advance(f.now)
	f.want("new", "", decide.Pending)
	f.work(job)
	f.pass(time.Second)
	f.want("new", public, decide.Published)
}
