package engine

import (
	"fmt"
	"os"
	"path/filepath"
	"sort"
	"strings"
	"testing"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/cluster"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/decide"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/logs"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/plan"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/served"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/static"
)

const (
	us       = kube.ManagerPrefix + "ns/traefik"
	public   = "192.0.2.1"
	internal = "10.96.0.2"
	theirs   = "198.51.100.1"

	fiveMinutes = 5 * time.Minute
	turn        = 1500 * time.Millisecond
)

// fixture drives one Engine by hand on a fake clock. It stands in for the API
// server, the watches and the workers, and wakes the Engine only when it asks.
type fixture struct {
	t        *testing.T
	e        *Engine
	now      time.Duration
	logPath  string
	problems *logs.Problems
	// configure changes the stock Config at each start.
	configure func(*Config)

	// stores has the objects other than Ingresses as JSON, by resource and name.
	stores    map[kube.Resource]map[string]string
	pods      map[string]*kube.Pod
	ingresses map[string]*ingress
	version   int
	// unnamed means that Ingresses have no managedFields.
	unnamed bool

	// writes counts the attempts. With a code they fail: all, or those to the Ingress only.
	writes     int
	code       int
	message    string
	only       string
	retryAfter time.Duration
}

type ingress struct {
	namespace, class, ip, writer string
	// metadata is further fields, each with its comma.
	metadata            string
	generation, version int
	// hosts has spaces between them.
	hosts   string
	flagged bool
}

// newFixture has one replica behind the LoadBalancer "public" and the ClusterIP Service "internal".
func newFixture(t *testing.T) *fixture {
	f := &fixture{t: t, now: time.Second, logPath: filepath.Join(t.TempDir(), "log"), ingresses: map[string]*ingress{}, pods: map[string]*kube.Pod{}}
	f.stores = map[kube.Resource]map[string]string{kube.Services: {}, kube.EndpointSlices: {}, kube.Nodes: {}, kube.IngressClasses: {}}
	f.must(os.WriteFile(f.logPath, nil, 0o600))
	f.put(kube.IngressClasses, "traefik", `{"metadata":{"name":"traefik"},"spec":{"controller":"traefik.io/ingress-controller"}}`)
	f.put(kube.IngressClasses, "nginx", `{"metadata":{"name":"nginx"},"spec":{"controller":"k8s.io/ingress-nginx"}}`)
	f.service("internal", "2", "ClusterIP", "")
	f.service("public", "1", "LoadBalancer", public)
	f.replicas("self")
	f.restart()
	return f
}

// published returns a fixture whose Ingress "shop" has the public address.
func published(t *testing.T) *fixture {
	f := newFixture(t)
	f.setClass("shop", "traefik")
	f.pass(time.Minute)
	f.want("shop", public, decide.Published)
	return f
}

func (f *fixture) must(err error) {
	if err != nil {
		f.t.Fatal(err)
	}
}

func backoff(failures int) time.Duration {
	if failures > 5 {
		return 25 * time.Second
	}
	return 400 * time.Millisecond << uint(failures)
}

// restart replaces the Engine by one that has just read the cluster.
func (f *fixture) restart() {
	log := logs.New(static.Log{Level: "INFO", FilePath: f.logPath})
	f.problems = logs.NewProblems(log)
	traefik := static.Config{Ingress: &static.IngressProvider{}, EntryPoints: []static.EntryPoint{{Name: "web", Port: 8000}}}
	config := &Config{
		Self: kube.Identity{Namespace: "ns", Pod: "self", Manager: us, Program: "traefik"}, Log: log, Problems: f.problems, Backoff: backoff,
		Options: &plan.Options{Rules: &served.Rules{Traefik: traefik}, Target: &plan.Target{}},
	}
	if f.configure != nil {
		f.configure(config)
	}
	f.e = New(config, f.now)
	f.answerReads()
}

func (f *fixture) restartWith(configure func(*Config)) {
	f.configure = configure
	f.restart()
}

func (f *fixture) answerReads() {
	known := f.e.Known
	for len(known.Wanted) > 0 {
		read := known.Wanted[0]
		known.Wanted = known.Wanted[1:]
		if read.Watch == nil {
			known.SetPod(read, f.pod(read.Pod), nil, f.now)
		} else {
			f.list(read.Watch)
		}
	}
}

// pod is by default from the same template as this replica's.
func (f *fixture) pod(name string) *kube.Pod {
	if f.pods[name] == nil {
		f.pods[name] = &kube.Pod{Labels: map[string]string{"app": "traefik", "pod-template-hash": "1"}, Created: "2026-01-02T00:00:00Z"}
	}
	return f.pods[name]
}

// oldPod describes a replica from an earlier template.
func (f *fixture) oldPod(name string, args ...string) {
	f.pods[name] = &kube.Pod{Created: "2026-01-01T00:00:00Z", Containers: []kube.Container{{Args: args}}}
}

func (f *fixture) list(w *cluster.Watch) {
	if w.Served {
		keys := map[string]bool{}
		for _, name := range f.names() {
			keys[f.key(name)] = true
			f.e.Observe(f.decode(name), false, f.now)
		}
		f.e.Listed(w.Source.Namespace, keys, f.now)
	} else {
		store := kube.NewStore(w.Source.Resource)
		for _, text := range f.stores[w.Source.Resource] {
			store.Put(f.object(text), false)
		}
		f.e.Known.Replace(w, store, f.now)
	}
	f.e.Known.SetHealth(w, nil, f.now)
}

func (f *fixture) names() []string {
	var names []string
	for name := range f.ingresses {
		names = append(names, name)
	}
	sort.Strings(names)
	return names
}

func (f *fixture) object(text string) *kube.Object {
	object, err := kube.DecodeObject([]byte(text))
	f.must(err)
	return object
}

func (f *fixture) watch(resource kube.Resource) *cluster.Watch {
	if f.e != nil {
		for _, w := range f.e.Known.Watches {
			if w.Source.Resource == resource {
				return w
			}
		}
	}
	return nil
}

func (f *fixture) put(resource kube.Resource, name, text string) {
	f.stores[resource][name] = text
	if w := f.watch(resource); w != nil {
		f.e.Known.Update(w, f.object(text), false, f.now)
	}
}

func (f *fixture) remove(resource kube.Resource, name string) {
	f.e.Known.Update(f.watch(resource), f.object(f.stores[resource][name]), true, f.now)
	delete(f.stores[resource], name)
}

func entries(ips string) string {
	if ips == "" {
		return "[]"
	}
	return `[{"ip":"` + strings.ReplaceAll(ips, ",", `"},{"ip":"`) + `"}]`
}

// service has the cluster IP 10.96.0.<uid>.
func (f *fixture) service(name, uid, kind, balancerIP string) {
	f.put(kube.Services, name, fmt.Sprintf(`{"metadata":{"namespace":"ns","name":%q,"uid":%q},"status":{"loadBalancer":{"ingress":%s}},
		"spec":{"type":%q,"selector":{"app":"traefik"},"clusterIPs":["10.96.0.%s"],"ports":[{"protocol":"TCP","port":80,"targetPort":8000}]}}`, name, uid, entries(balancerIP), kind, uid))
}

func (f *fixture) node(name, internalIP, externalIP string) {
	addresses := `{"type":"InternalIP","address":"` + internalIP + `"}`
	if externalIP != "" {
		addresses += `,{"type":"ExternalIP","address":"` + externalIP + `"}`
	}
	f.put(kube.Nodes, name, `{"metadata":{"name":"`+name+`"},"status":{"addresses":[`+addresses+`]}}`)
}

// replicas lists pods, each on a node of its name. They are ready unless they end in :unready or :terminating.
func (f *fixture) replicas(names ...string) {
	var endpoints []string
	for _, name := range names {
		pod, state, _ := strings.Cut(name, ":")
		endpoints = append(endpoints, fmt.Sprintf(`{"targetRef":{"name":%q,"uid":%q},"nodeName":%q,"conditions":{"ready":%t,"terminating":%t}}`, pod, pod, pod, state == "", state == "terminating"))
	}
	f.put(kube.EndpointSlices, "s", `{"metadata":{"name":"s","labels":{"kubernetes.io/service-name":"internal"}},"endpoints":[`+strings.Join(endpoints, ",")+"]}")
}

func (f *fixture) key(name string) string {
	return f.ingresses[name].namespace + "/" + name
}

func (f *fixture) encode(name string) []byte {
	i, managed, rules := f.ingresses[name], "", ""
	if i.ip != "" && !f.unnamed {
		managed = fmt.Sprintf(`{"manager":%q,"fieldsV1":{"f:status":{"f:loadBalancer":{"f:ingress":{}}}}}`, i.writer)
	}
	if i.hosts != "" {
		rules = `"rules":[{"host":"` + strings.ReplaceAll(i.hosts, " ", `"},{"host":"`) + `"}],`
	}
	status := entries(i.ip)
	if i.flagged {
		status = strings.ReplaceAll(status, "}", `,"ports":[{"port":80,"protocol":"TCP","error":"`+kube.NotRouted+`"}]}`)
	}
	return []byte(fmt.Sprintf(`{"metadata":{"resourceVersion":"%d",%s"namespace":%q,"name":%q,"uid":%q,"generation":%d,"managedFields":[%s]},
		"spec":{%s"ingressClassName":%q,"defaultBackend":{"service":{"name":"app","port":{"number":80}}}},"status":{"loadBalancer":{"ingress":%s}}}`,
		i.version, i.metadata, i.namespace, name, name, i.generation, managed, rules, i.class, status))
}

func (f *fixture) decode(name string) *kube.Ingress {
	decoded, err := kube.DecodeIngress(f.encode(name))
	f.must(err)
	return decoded
}

func (f *fixture) deliver(name string) {
	f.version++
	f.ingresses[name].version = f.version
	f.e.Observe(f.decode(name), true, f.now)
}

// setClass makes an Ingress, or edits its spec.
func (f *fixture) setClass(name, class string) {
	if f.ingresses[name] == nil {
		f.ingresses[name] = &ingress{namespace: "apps"}
	}
	f.ingresses[name].class = class
	f.ingresses[name].generation++
	f.deliver(name)
}

func (f *fixture) setStatus(name, ip, writer string) {
	f.ingresses[name].ip = ip
	f.ingresses[name].writer = writer
	f.ingresses[name].flagged = false
	f.deliver(name)
}

func (f *fixture) annotate(name, key, value string) {
	f.ingresses[name].metadata = fmt.Sprintf(`"annotations":{%q:%q},`, key, value)
	f.deliver(name)
}

func (f *fixture) deleteIngress(name string) {
	f.e.Gone(f.key(name), f.now)
	delete(f.ingresses, name)
}

// many makes or edits Ingresses named 0, 1 and so on.
func (f *fixture) many(count int) {
	for i := 0; i < count; i++ {
		f.setClass(fmt.Sprint(i), "traefik")
	}
}

// pass lets time go by, with all the work that falls due in it.
func (f *fixture) pass(d time.Duration) {
	end := f.now + d
	for steps := 0; steps < 5000; steps++ {
		f.answerReads()
		if job := f.e.Take(f.now); job != nil {
			f.work(job)
			continue
		}
		next := f.e.Next()
		if len(f.e.Known.Wanted) > 0 {
			continue
		}
		if next == 0 || next > end {
			f.now = end
			return
		}
		if next > f.now {
			f.now = next
		}
		f.e.Advance(f.now)
	}
	f.t.Fatal("the Engine never comes to rest")
}

func (f *fixture) work(job *Job) {
	name := job.Ingress.Name
	if len(job.Addresses) == 0 && (f.ingresses[name] == nil || !f.e.MayWithdraw(job, f.decode(name))) {
		f.e.Finish(job, f.now)
		return
	}
	f.writes++
	if f.code != 0 && (f.only == "" || f.only == name) {
		job.Failure = kube.NewFailure("update", kube.Source{Resource: kube.Ingresses, Namespace: job.Ingress.Namespace}, f.code, f.message)
		job.Failure.RetryAfter = f.retryAfter
	}
	if job.Failure == nil {
		f.store(job)
	}
	f.e.Finish(job, f.now)
	if job.Failure == nil && !f.e.Echo(fmt.Sprint(f.version)) {
		f.e.Observe(f.decode(name), true, f.now)
	}
}

// store is the API server's side of a write that it takes.
func (f *fixture) store(job *Job) {
	i := f.ingresses[job.Ingress.Name]
	f.version++
	i.version = f.version
	i.ip = strings.Join(kube.Hosts(kube.Fingerprint(job.Addresses)), ",")
	i.flagged = kube.Flagged(kube.Fingerprint(job.Addresses))
	i.writer = us
	job.Reply = f.encode(job.Ingress.Name)
}

// fight has a writer put its value back on "shop" at each step.
func (f *fixture) fight(ip, writer string, span, step time.Duration) {
	for passed := time.Duration(0); passed < span; passed += step {
		f.pass(step)
		if f.ingresses["shop"].ip != ip {
			f.setStatus("shop", ip, writer)
		}
	}
}

func (f *fixture) want(name, ip string, state decide.State) {
	f.t.Helper()
	out := f.e.entries[f.key(name)].outcome
	if got := f.ingresses[name].ip; got != ip || out.State != state {
		f.t.Fatalf("at %v, %s has %q and is %s (%s); want %q and %s", f.now, name, got, string(out.State), out.Reason, ip, string(state))
	}
}

func (f *fixture) wantAll(ip string, state decide.State) {
	f.t.Helper()
	for _, name := range f.names() {
		f.want(name, ip, state)
	}
}

func (f *fixture) wantWrites(want int) {
	f.t.Helper()
	f.wantWritesBetween(want, want)
}

func (f *fixture) wantWritesBetween(least, most int) {
	f.t.Helper()
	if f.writes < least || f.writes > most {
		f.t.Fatalf("at %v there are %d writes, want %d to %d", f.now, f.writes, least, most)
	}
}

// wantLogged first lets the open lines end.
func (f *fixture) wantLogged(want int, fragment string) {
	f.t.Helper()
	f.pass(time.Second)
	content, err := os.ReadFile(f.logPath)
	f.must(err)
	if got := strings.Count(string(content), fragment); got != want {
		f.t.Fatalf("%q is logged %d times, want %d:\n%s", fragment, got, want, string(content))
	}
}

// wantProblems is given a fragment of each.
func (f *fixture) wantProblems(fragments ...string) {
	f.t.Helper()
	got := f.problems.List()
	for i, problem := range got {
		if i >= len(fragments) || !strings.Contains(problem, fragments[i]) {
			f.t.Fatalf("problems are %q, want %q", got, fragments)
		}
	}
	if len(got) < len(fragments) {
		f.t.Fatalf("problems are %q, want %q", got, fragments)
	}
}

func fixedAddress(config *Config) {
	config.Options.Target.Addresses = []kube.Address{{IP: "192.0.2.50"}}
}
