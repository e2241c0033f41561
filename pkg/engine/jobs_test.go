package engine

import (
	"fmt"
	"testing"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/decide"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
)

// inFlight has a write to "shop" on its way.
func inFlight(t *testing.T, replicas ...string) (*fixture, *Job) {
	f := queued(t, replicas...)
	return f, f.e.Take(f.now)
}

func (f *fixture) fails(job *Job, code int) {
	job.Failure = kube.NewFailure("update", kube.Source{Resource: kube.Ingresses}, code, "")
	f.e.Finish(job, f.now)
}

func TestAFailureIsNoProblemOnceNoWriteIsNeeded(t *testing.T) {
	for _, overtake := range []func(*fixture){
		func(f *fixture) { f.setStatus("shop", public, us) },
		func(f *fixture) {
			again := f.decode("shop")
			again.UID = "again"
			f.e.Observe(again, true, f.now)
		},
	} {
		f, job := inFlight(t, "self")
		overtake(f)
		f.fails(job, 503)
		f.wantLogged(0, "is failing")
	}
}

func TestAConflictWithAVersionThatIsKnownIsRetriedAtOnce(t *testing.T) {
	f, job := inFlight(t, "self")
	f.expect("a write of the plain address", kube.Fingerprint(job.Addresses) == public+" \t")
	f.annotate("shop", "any", "thing")
	f.fails(job, 409)
	f.pass(0)
	f.want("shop", public, decide.Published)
}

func TestATurnCountsFromAConflictAndFromTheEndOfAList(t *testing.T) {
	f, job := inFlight(t, "a", "self")
	f.fails(job, 409)
	f.pass(turn - time.Millisecond)
	f.wantWrites(0)

	f.setClass("later", "nginx")
	f.e.Observe(f.decode("later"), false, f.now)
	f.pass(turn - time.Millisecond)
	f.wantWrites(0)
	f.pass(time.Second)
	f.wantWrites(1)
}

func TestAReplicaThatIsNeverListedReplacesAStatusAfterFiveSeconds(t *testing.T) {
	f := published(t)
	f.replicas()
	f.restartWith(fixedAddress)
	f.pass(4 * time.Second)
	f.want("shop", public, decide.Pending)
	f.now += 2 * time.Second
	f.pass(0)
	f.want("shop", "192.0.2.50", decide.Published)
}

func (f *fixture) takeAll() []*Job {
	var jobs []*Job
	for f.e.Next() != 0 && f.e.Next() <= f.now {
		f.e.Advance(f.now)
		f.answerReads()
	}
	for job := f.e.Take(f.now); job != nil; job = f.e.Take(f.now) {
		jobs = append(jobs, job)
	}
	return jobs
}

func TestWhichWritesMayStart(t *testing.T) {
	f := newFixture(t)
	f.pass(time.Minute)
	f.many(40)
	jobs := f.takeAll()
	f.expect("32 first addresses at once", len(jobs) == 32)
	for _, job := range jobs {
		f.work(job)
	}
	f.pass(time.Minute)

	f.service("public", "1", "LoadBalancer", "192.0.2.9")
	f.now += time.Second
	f.expect("four replacing writes", len(f.takeAll()) == 4)
	f.setClass("new", "traefik")
	f.expect("a new Ingress beside them, and no more", len(f.takeAll()) == 1)

	f.restartWith(func(config *Config) { config.Workers = 7 })
	f.takeAll()
	f.now += time.Minute
	f.takeAll()
	f.expect("as many as the option says", f.e.inFlight == 7)
}

func TestOneWriteCostsOneDecodingWhoeverIsQuicker(t *testing.T) {
	f, job := inFlight(t, "self")
	f.store(job)
	f.e.Finish(job, f.now)
	f.expect("the echo to be dropped, once", f.e.Echo(fmt.Sprint(f.version)) && !f.e.Echo(fmt.Sprint(f.version)))
	f.pass(0)
	f.want("shop", public, decide.Published)

	f, job = inFlight(t, "self")
	f.store(job)
	shown := f.decode("shop")
	f.e.Observe(shown, true, f.now)
	f.e.Finish(job, f.now)
	f.expect("the watch's version to stay", f.e.entries["apps/shop"].ingress == shown && job.Failure == nil)
}

func TestAReplyNeverReplacesALaterVersion(t *testing.T) {
	f, job := inFlight(t, "self")
	f.store(job)
	f.setStatus("shop", theirs, "cloud")
	f.e.Finish(job, f.now)
	f.expect("the later status", kube.HostList(f.e.entries["apps/shop"].ingress.Status) == theirs && job.Failure == nil)
}

func TestAWriteThatAPolicyHasChangedHasFailed(t *testing.T) {
	for _, watchFirst := range []bool{false, true} {
		f, job := inFlight(t, "self")
		job.Addresses = []kube.Address{{IP: theirs}}
		f.store(job)
		if watchFirst {
			f.e.Observe(f.decode("shop"), true, f.now)
		}
		f.e.Finish(job, f.now)
		f.expect("a refusal", job.Failure != nil && job.Failure.Refused())
	}
}

// queued has the write of "shop" due, and not yet taken.
func queued(t *testing.T, replicas ...string) *fixture {
	f := newFixture(t)
	f.replicas(replicas...)
	f.pass(time.Minute)
	f.setClass("shop", "traefik")
	f.e.Advance(f.now)
	f.now += turn
	f.e.Advance(f.now)
	f.expect("a write to be queued", f.e.Jobs() > 0)
	return f
}

func TestAQueuedWriteIsDroppedIfItsIngressGoesOrAnotherReplicaMakesProgress(t *testing.T) {
	f := queued(t, "self")
	f.deleteIngress("shop")
	f.e.Advance(f.now)
	f.expect("no job for a deleted Ingress", f.e.Take(f.now) == nil)

	f = queued(t, "a", "self")
	f.e.peers.ProgressAt = f.now
	f.expect("no job before a new turn", f.e.Take(f.now) == nil)
}

func TestAWriteThatIsOutdatedWhileOnItsWayIsFollowedByAnother(t *testing.T) {
	f := published(t)
	f.setClass("new", "traefik")
	f.e.Advance(f.now)
	job := f.e.Take(f.now)
	f.store(job)
	f.e.Observe(f.decode("new"), true, f.now)
	f.service("public", "1", "LoadBalancer", "192.0.2.9")
	f.e.Advance(f.now)
	f.e.Finish(job, f.now)
	f.pass(0)
	f.wantAll("192.0.2.9", decide.Published)
}

func TestAChangeIsDecidedOnWhileAnotherListIsRead(t *testing.T) {
	f := published(t)
	f.e.Known.Listing++
	f.setClass("new", "traefik")
	f.pass(0)
	f.want("new", public, decide.Published)
}
