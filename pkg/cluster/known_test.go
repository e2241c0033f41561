package cluster

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/logs"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/static"
)

const now = time.Hour

// newKnown has read its pod, and the options name the Service "named".
func newKnown() *Known {
	k := NewKnown(kube.Identity{Namespace: "ns", Pod: "self"}, []string{"named"}, logs.NewProblems(logs.New(static.Log{Level: "FATAL"})))
	k.SetPod(k.Wanted[0], &kube.Pod{Labels: map[string]string{"app": "traefik"}}, nil, now)
	outdated(k)
	return k
}

// outdated tells and resets what the changes have outdated.
func outdated(k *Known) string {
	var parts []string
	if k.PlansAt != 0 {
		parts = append(parts, "plans in "+(k.PlansAt-now).String())
	}
	if k.PeersChanged {
		parts = append(parts, "peers")
	}
	if k.ClassesChanged {
		parts = append(parts, "classes")
	}
	k.PlansAt = 0
	k.PeersChanged = false
	k.ClassesChanged = false
	return strings.Join(parts, ", ")
}

func expect(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func expectProblem(t *testing.T, k *Known, want string) {
	t.Helper()
	if got := k.problems.List(); len(got) > 1 || (len(got) == 0) != (want == "") || !strings.Contains(strings.Join(got, ""), want) {
		t.Errorf("problems are %q, want %q", got, want)
	}
}

func follow(k *Known, resource kube.Resource) *Watch {
	k.Follow(kube.Source{Resource: resource, Namespace: "ns"})
	return k.Watches[len(k.Watches)-1]
}

func failed(w *Watch, code int) *kube.Failure {
	return kube.NewFailure("list", w.Source, code, "")
}

func TestWhichChangesOutdateWhat(t *testing.T) {
	const (
		atOnce, gathered = "plans in 0s, peers", "plans in 1s"
		ports            = `,"ports":[{"protocol":"TCP","port":80,"targetPort":8000}]}`
		ours, foreign    = `},"spec":{"selector":{"app":"traefik"}` + ports, `},"spec":{"selector":{"app":"other"}` + ports
		node             = `},"status":{"addresses":[{"type":"InternalIP","address":"10.0.0.1"}]`
		written          = `,"managedFields":[{"manager":"` + kube.ManagerPrefix + `a/b","fieldsV1":{"f:status":{"f:loadBalancer":{"f:ingress":{}}}}}]}`
	)
	k := newKnown()
	follow(k, kube.EndpointSlices)
	// Each change is made on top of those before it. An empty rest is a deletion.
	for i, c := range []struct {
		resource         kube.Resource
		name, rest, want string
	}{
		{kube.Services, "a", foreign, ""},
		{kube.Services, "a", ours, atOnce},
		{kube.Services, "a", foreign, atOnce},
		{kube.Services, "a", "", ""},
		{kube.Services, "named", foreign, atOnce},
		{kube.Services, "traefik", ours, atOnce},
		{kube.EndpointSlices, "s", `,"labels":{"kubernetes.io/service-name":"a"}}`, ""},
		{kube.EndpointSlices, "s", `},"endpoints":[{"targetRef":{"name":"self"}}]`, gathered + ", peers"},
		{kube.EndpointSlices, "s", "", gathered + ", peers"},
		{kube.EndpointSlices, "s", `,"labels":{"kubernetes.io/service-name":"traefik"}}`, gathered + ", peers"},
		{kube.Services, "traefik", "", atOnce},
		{kube.Nodes, "n", node + "}", gathered},
		{kube.Nodes, "n", node + `,"conditions":[{"type":"Ready"}]},"spec":{"unschedulable":true}`, ""},
		{kube.Nodes, "n", `,"labels":{"node.kubernetes.io/exclude-from-external-load-balancers":""}` + node + "}", gathered},
		{kube.Nodes, "n", "", gathered},
		{kube.Ingresses, "front", "}", gathered},
		{kube.Ingresses, "published", written, ""},
		{kube.IngressClasses, "c", "}", atOnce + ", classes"},
	} {
		rest := c.rest
		if rest == "" {
			rest = "}"
		}
		object, err := kube.DecodeObject([]byte(`{"metadata":{"namespace":"ns","resourceVersion":"1","name":"` + c.name + `"` + rest + "}"))
		if err != nil {
			t.Fatalf("change %d: %v", i, err)
		}
		k.Update(&Watch{Source: kube.Source{Resource: c.resource, Namespace: "ns"}}, object, c.rest == "", now)
		if got := outdated(k); got != c.want {
			t.Errorf("change %d, to %s: got %q, want %q", i, c.name, got, c.want)
		}
	}
}

func TestPodsOutdateNoPlanThatDoesNotFollowThem(t *testing.T) {
	k := newKnown()
	k.SetPod(&Read{Pod: "peer", UID: "1"}, &kube.Pod{}, nil, now)
	expect(t, outdated(k), "peers")
}

func TestAWatchThatFailsKeepsItsObjectsAndIsAProblemUntilItOpens(t *testing.T) {
	k := newKnown()
	w := follow(k, kube.Services)
	k.Replace(w, kube.NewStore(kube.Services), now)
	outdated(k)
	store := k.View.In(kube.Services, "ns")
	for _, want := range []string{"plans in 0s, peers", ""} {
		k.SetHealth(w, failed(w, 403), now)
		expect(t, outdated(k), want)
	}
	expect(t, fmt.Sprint(store.Access == kube.Ready, store.Stale, w.Up, w.Failures), "true true false 2")
	expectProblem(t, k, "resources: [services], verbs: [list, watch]")
	k.SetHealth(w, nil, now)
	expect(t, fmt.Sprint(outdated(k), " ", store.Stale), "plans in 0s, peers false")
	expectProblem(t, k, "")
}

func TestAnOutageIsOneProblemAndADeniedOptionalWatchSaysWhatIsLost(t *testing.T) {
	k := newKnown()
	slices, services := k.Watches[0], follow(k, kube.Services)
	k.SetHealth(slices, failed(slices, 503), now)
	k.SetHealth(services, failed(services, 500), now)
	expectProblem(t, k, "is failing")
	k.SetHealth(services, nil, now)
	k.SetHealth(slices, failed(slices, 403), now)
	expectProblem(t, k, "replicas do not take turns")
	expect(t, fmt.Sprint(k.View.In(kube.EndpointSlices, "ns").Access == kube.Denied), "true")
}

func TestListingEndsWhenEachNamespaceHasAnsweredWellOrNot(t *testing.T) {
	k := newKnown()
	a, b := &Watch{Source: kube.Source{Resource: kube.Ingresses, Namespace: "a"}, Served: true}, &Watch{Source: kube.Source{Resource: kube.Ingresses, Namespace: "b"}, Served: true}
	k.Watch(a)
	k.Watch(b)
	k.Listed("a", now)
	k.SetHealth(a, nil, now)
	expect(t, fmt.Sprint(k.Listing > 0), "true")
	outdated(k)
	k.SetHealth(b, failed(b, 403), now)
	expect(t, fmt.Sprint(k.Listing > 0, k.IngressesDown("a"), k.IngressesDown("b"), " ", outdated(k)), "false false true plans in 0s")
}

func TestEachReadIsAskedForOnce(t *testing.T) {
	k := newKnown()
	for i := 0; i < 2; i++ {
		follow(k, kube.Services)
		k.ReadPod("ns", kube.Endpoint{Pod: "peer", UID: "1"}, now)
	}
	expect(t, fmt.Sprint(len(k.Wanted)), "4")
	peer := k.Wanted[3]
	source := kube.Source{Resource: "pods"}
	expect(t, fmt.Sprint(k.SetPod(peer, nil, kube.NewFailure("get", source, 503, ""), now)), "false")
	expectProblem(t, k, "is failing")
	expect(t, fmt.Sprint(k.SetPod(peer, nil, kube.NewFailure("get", source, 404, ""), now), len(k.View.Pods)), "true 1")
	expectProblem(t, k, "")
}

func TestWithoutItsOwnPodItReadsNoOther(t *testing.T) {
	k := newKnown()
	own := k.Wanted[0]
	k.SetPod(own, nil, kube.NewFailure("get", kube.Source{Resource: "pods"}, 404, ""), now)
	expectProblem(t, k, "set POD_NAME and POD_NAMESPACE")
	k.ReadPod("ns", kube.Endpoint{Pod: "peer", UID: "1"}, now)
	expect(t, fmt.Sprint(len(k.Wanted), len(k.View.Pods)), "2 1")
	k.SetPod(own, &kube.Pod{}, nil, now)
	expect(t, fmt.Sprint(len(k.View.Pods)), "0")
	expectProblem(t, k, "")
}
