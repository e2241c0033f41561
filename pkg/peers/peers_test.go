package peers

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
)

const (
	earlier = "2026-01-01T00:00:00Z"
	present = "2026-01-02T00:00:00Z"
	later   = "2026-01-03T00:00:00Z"

	plainFlag   = "--providers.kubernetesingress"
	builtinFlag = "--providers.kubernetesingress.ingressendpoint.publishedservice=ns/traefik"
	nginxFlag   = "--providers.kubernetesingressnginx.publishservice=ns/traefik"
	pluginFlag  = "--providers.plugin.status=true"
	fileFlag    = "--configFile=traefik.yaml"
)

// replica is the pod "m", with what it sees of the others.
type replica struct {
	t    *testing.T
	p    *Peers
	view *kube.View
	now  time.Duration
	// pods answers the reads. Any other pod cannot be read.
	pods  map[string]*kube.Pod
	reads int
}

func newReplica(t *testing.T) *replica {
	view := kube.NewView(kube.Identity{Namespace: "ns", Pod: "m"})
	view.Pod = pod(present, "1", plainFlag)
	view.In(kube.Services, "ns").Services["traefik"] = &kube.Service{Selector: map[string]string{"app": "traefik"}}
	return &replica{t: t, p: New(time.Hour), view: view, now: time.Hour, pods: map[string]*kube.Pod{}}
}

func pod(created, template, flag string) *kube.Pod {
	return &kube.Pod{Created: created, Labels: map[string]string{"app": "traefik", "pod-template-hash": template}, Containers: []kube.Container{{Args: strings.Fields(flag)}}}
}

// list has the EndpointSlices name pods, which are ready unless they end in :unready or :terminating.
func (r *replica) list(names string) {
	slice := &kube.Slice{Service: "traefik"}
	for _, text := range strings.Fields(names) {
		name, state, _ := strings.Cut(text, ":")
		slice.Endpoints = append(slice.Endpoints, kube.Endpoint{Pod: name, UID: name, Ready: state == "", Terminating: state == "terminating"})
	}
	store := r.view.In(kube.EndpointSlices, "ns")
	store.Access = kube.Ready
	store.Slices["s"] = slice
	r.p.Update(r.view, r.now)
}

// see is list, and then the reads that it leads to.
func (r *replica) see(names string) *Standing {
	r.list(names)
	for _, endpoint := range r.p.Unread {
		r.reads++
		read := r.pods[endpoint.Pod]
		r.view.Pods[endpoint.UID] = read
	}
	r.p.Update(r.view, r.now)
	return r.p.Standing
}

// pass calls Update only when it is asked for.
func (r *replica) pass(d time.Duration) *Standing {
	end := r.now + d
	for r.p.Next != 0 && r.p.Next <= end {
		r.p.Update(r.view, r.p.Next)
	}
	r.now = end
	return r.p.Standing
}

func (r *replica) expect(what string, holds bool) {
	r.t.Helper()
	if !holds {
		r.t.Errorf("want %s; the standing is %+v", what, *r.p.Standing)
	}
}

func TestReadyReplicasWriteInTheOrderOfTheirNames(t *testing.T) {
	for names, want := range map[string]string{
		"m":                             "rank 0",
		"m z":                           "rank 0",
		"a b m z":                       "rank 2",
		"a:unready b:terminating m":     "rank 0",
		"m:unready z":                   "rank 1 unready",
		"a:unready m:unready z:unready": "rank 1",
		"a:terminating m:unready":       "rank 0",
		"y z":                           "rank 2 unready",
		"":                              "rank 0",
		"m:terminating":                 "rank 0 leaving",
	} {
		r := newReplica(t)
		r.see(names)
		s := r.pass(time.Minute)
		got := fmt.Sprint("rank ", s.Rank)
		if s.Unready {
			got += " unready"
		}
		if s.Leaving {
			got += " leaving"
		}
		if got != want {
			t.Errorf("%q: got %s, want %s", names, got, want)
		}
	}
}

func TestAPodThatIsNotListedYetMayBeUnready(t *testing.T) {
	r := newReplica(t)
	r.p.Update(r.view, r.now)
	r.expect("a turn for the list", r.p.TurnAt(r.now, 1, r.now) == r.now+1500*time.Millisecond)
	r.expect("unready at first", r.see("").Unready)
	r.expect("ready once none has appeared", !r.pass(5*time.Second).Unready)

	r = newReplica(t)
	r.view.In(kube.EndpointSlices, "ns").Access = kube.Denied
	r.expect("no change and no wait where no list can come", !r.p.Update(r.view, r.now) && r.p.TurnAt(r.now, 1, r.now) <= r.now)
}

func TestGoingIsNoted(t *testing.T) {
	r := newReplica(t)
	r.see("m:terminating z")
	r.expect("leaving for good, and not counted as another", r.see("z").Leaving && r.p.Standing.LastGone == 0)
	r.pass(time.Second)
	r.expect("z gone now", r.see("").LastGone == r.now)

	r = newReplica(t)
	r.see("m z")
	r.view.In(kube.EndpointSlices, "ns").Slices["s"].Endpoints[1].UID = "another"
	r.expect("a new pod of the same name to be a change", r.p.Update(r.view, r.now) && r.p.Standing.LastGone == r.now)
}

func TestTurns(t *testing.T) {
	const ms = time.Millisecond
	for _, c := range []struct {
		name, ahead string
		// progress and now count from when the write became due.
		progress, now, reply, want time.Duration
		ingresses                  int
	}{
		{name: "one ahead", ahead: "a", want: 1500 * ms},
		{name: "two ahead", ahead: "a b", want: 3000 * ms},
		{name: "three count at most", ahead: "a b c d e", want: 4500 * ms},
		{name: "progress", ahead: "a", progress: 30000 * ms, now: 30000 * ms, want: 31500 * ms},
		{name: "progress that never comes here", ahead: "a", progress: 61000 * ms, now: 61000 * ms, want: 1500 * ms},
		{name: "long progress in a large cluster", ahead: "a", progress: 61000 * ms, now: 61000 * ms, ingresses: 1000, want: 62500 * ms},
		{name: "a quick reply", ahead: "a", reply: 700 * ms, want: 1500 * ms},
		{name: "a slow reply", ahead: "a", reply: 800 * ms, want: 5000 * ms},
		{name: "a slow reply long ago", ahead: "a", reply: 800 * ms, now: 40000 * ms, want: 1500 * ms},
	} {
		r := newReplica(t)
		r.see(c.ahead + " m")
		r.p.ProgressAt = r.now + c.progress
		r.p.Answered(c.reply, r.now)
		if got := r.p.TurnAt(r.now, c.ingresses, r.now+c.now) - r.now; got != c.want {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}

func TestTheFirstReplicaWaitsOnlyForItsReads(t *testing.T) {
	r := newReplica(t)
	r.list("m z")
	r.expect("a turn for z's pod", r.p.TurnAt(r.now, 1, r.now) == r.now+1500*time.Millisecond)
	r.see("m z")
	r.p.ProgressAt = r.now + time.Second
	r.expect("no wait, whoever makes progress", r.p.TurnAt(r.now, 1, r.now) <= r.now)
}

func TestWhoIsNewer(t *testing.T) {
	for _, c := range []struct{ created, first, then, want string }{
		{later, "m z", "m z", "z"},
		{later, "z", "m z", "z"},
		{later, "m z", "m z:unready", ""},
		{earlier, "m z", "m z", ""},
		{earlier, "m", "m z", ""},
		{present, "m", "m z", "z"},
		{"", "m", "m z", "z"},
		{"", "z", "m z", ""},
		{"", "m z", "m z", ""},
	} {
		r := newReplica(t)
		if c.created != "" {
			r.pods["z"] = pod(c.created, "2", plainFlag)
		}
		r.see(c.first)
		if got := r.see(c.then).Newer; got != c.want {
			t.Errorf("z made at %q, listed as %q and then %q: got %q, want %q", c.created, c.first, c.then, got, c.want)
		}
	}
}

func TestAPodsArgumentsShowTraefiksOwnPublisher(t *testing.T) {
	command, sidecar := pod(earlier, "0", plainFlag), pod(earlier, "0", "--listen=:15000")
	command.Containers[0].Command = []string{"traefik", builtinFlag}
	sidecar.Containers = append(sidecar.Containers, kube.Container{Args: []string{builtinFlag}})
	for _, c := range []struct {
		pod  *kube.Pod
		want string
	}{
		{pod(earlier, "0", plainFlag+" "+pluginFlag), "false false false"},
		{pod(earlier, "0", plainFlag), "false false true"},
		{pod(earlier, "0", plainFlag+" "+pluginFlag+" --providers.plugin.status.dryRun=true"), "false false true"},
		{pod(earlier, "0", builtinFlag), "true false true"},
		{pod(earlier, "0", nginxFlag), "false true true"},
		{command, "true false true"},
		{sidecar, "true false true"},
		{pod(earlier, "0", fileFlag), "false false false"},
	} {
		r := newReplica(t)
		r.pods["z"] = c.pod
		s := r.see("m z")
		if got := fmt.Sprint(s.Builtin, s.BuiltinNGINX, s.Unplugged); got != c.want {
			t.Errorf("%+v: ingress, nginx and unplugged are %s, want %s", c.pod.Containers, got, c.want)
		}
	}
}

func TestAPublisherCountsUntilItHasBeenUnreadyForFiveMinutes(t *testing.T) {
	r := newReplica(t)
	r.pods["z"] = pod(earlier, "0", builtinFlag)
	r.see("m z:unready")
	r.pass(4 * time.Minute)
	r.see("m z")
	r.expect("a ready one to count for ever", r.pass(time.Hour).Builtin)
	r.see("m z:unready")
	r.expect("it to count still", r.pass(5*time.Minute-time.Second).Builtin)
	r.expect("it to count no more", !r.pass(time.Second).Builtin)
}

func TestFewOfManyPodsAreRead(t *testing.T) {
	many := ""
	for i := 0; i < 300; i++ {
		many += fmt.Sprintf(" a-new-%03d", i)
	}
	r := newReplica(t)
	r.pods["a-old-1"] = pod(earlier, "0", builtinFlag)
	r.expect("the one pod of an old ReplicaSet to be read", r.see(many+" a-old-1 m").Builtin)
	r.see(many + " a-new-300 a-old-1 m")
	if r.reads > 5 {
		t.Errorf("%d pods were read", r.reads)
	}
}

func TestTheWriterReadsEveryPodThatComesAfterIt(t *testing.T) {
	r := newReplica(t)
	r.see("m p q r s")
	r.pods["z"] = pod(later, "2", builtinFlag)
	r.expect("z's publisher", r.see("m p q r s z").Builtin)
}

func TestAPodIsReadOnce(t *testing.T) {
	r := newReplica(t)
	r.pods["z"] = pod(earlier, "0", plainFlag)
	r.see("m z")
	delete(r.view.Pods, "z")
	r.see("m z")
	r.expect("one read", r.reads == 1)
}
