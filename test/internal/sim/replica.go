package sim

import (
	"strings"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/address"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/cluster"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/engine"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/logs"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/plan"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/served"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/static"
)

// replica is the plugin in one pod. The simulator stands in for its goroutines.
type replica struct {
	sim  *sim
	name string
	// id differs after a restart in the same pod.
	id       int
	config   *config
	started  time.Duration
	engine   *engine.Engine
	problems *logs.Problems
	// frozen means that it does nothing, while the cluster takes it for alive.
	frozen bool

	watches []*watch
	reads   []*cluster.Read
	writes  []*write
	// slowRoutes means that its Traefik learns nothing new, and blind that it has been told that the check cannot work.
	slowRoutes bool
	blind      bool
	// asked and told are the counts of its Subjects and of the world's changes of routes at its last check.
	asked int
	told  int
	// looked means that its check has begun, and refused that a finding was not taken.
	looked, refused bool

	// view is all that it has been told, and the rest is what the checks remember of that.
	view    *world
	witness *witness
}

func (s *driver) start(p *pod) {
	if p.config.builtin {
		return
	}
	log := logs.New(static.Log{Level: "panic"})
	r := &replica{sim: s.sim, name: p.name, id: s.store.next(), told: -1, config: p.config, started: s.now, problems: logs.NewProblems(log), view: newWorld()}
	r.witness = newWitness(r)
	c := &engine.Config{
		Self: kube.Identity{Namespace: ownNamespace, Pod: p.name, Manager: manager}, Options: s.options(p.config),
		RouteCheck: p.config.check, Events: s.setup.events, Log: log, Problems: r.problems, Backoff: s.backoff,
	}
	if p.config.waves {
		c.MoveSelector = "exposed=true"
	}
	r.engine = engine.New(c, s.now)
	s.replicas = append(s.replicas, r)
}

func (s *driver) stop(name string) {
	var rest []*replica
	for _, r := range s.replicas {
		if r.name != name {
			rest = append(rest, r)
		}
	}
	s.replicas = rest
}

func (s *sim) options(c *config) *plan.Options {
	provider := &static.IngressProvider{}
	if s.setup.selector {
		provider.LabelSelector = "exposed=true"
	}
	rules := &served.Rules{DryRun: c.dryRun, NGINX: s.setup.nginx}
	if s.setup.nginx {
		rules.Traefik.NGINX = &static.NGINXProvider{IngressClass: "nginx", ControllerClass: "k8s.io/ingress-nginx", HTTPEntryPoint: "web", HTTPSEntryPoint: "web"}
	}
	rules.Traefik.Ingress = provider
	rules.Traefik.EntryPoints = []static.EntryPoint{{Name: "lan", Port: 9000}, {Name: "web", Port: 8000, AsDefault: true}}
	o := &plan.Options{Rules: rules, Target: &plan.Target{Services: strings.Fields(c.service), Addresses: address.From(strings.Fields(c.addresses), "")}, Classes: map[string]*plan.Target{}}
	if c.clusterIP {
		o.Target.Source = address.ClusterIP
	}
	if c.classService != "" {
		o.Classes["internal"] = &plan.Target{Services: []string{c.classService}}
	}
	return o
}

// backoff is the manual's: 0.8 s, doubling up to 25 s, less a random part.
func (s *sim) backoff(failures int) time.Duration {
	pause := 25 * time.Second
	if failures <= 5 {
		pause = 400 * time.Millisecond * time.Duration(int64(1)<<uint(failures))
	}
	return pause - time.Duration(s.random.Int63n(int64(pause)/4))
}

// step does one thing that this replica has to do, and reports whether there was any.
func (r *replica) step() bool {
	if r.frozen {
		return false
	}
	if known := r.engine.Known; len(known.Wanted) > 0 {
		for _, read := range known.Wanted {
			if read.Watch != nil {
				w := newWatch(read.Watch)
				w.lagging = r.sim.slowLists && w.resource == kube.Nodes
				r.watches = append(r.watches, w)
			} else {
				r.reads = append(r.reads, read)
			}
		}
		known.Wanted = []*cluster.Read{}
	}
	kinds := len(r.watches) + 6
	first := r.sim.random.Intn(kinds)
	for i := 0; i < kinds; i++ {
		if r.try((first + i) % kinds) {
			return true
		}
	}
	return false
}

func (r *replica) try(kind int) bool {
	switch kind {
	case 0:
		return r.advance()
	case 1:
		return r.take()
	case 2:
		return r.moveWrite()
	case 3:
		return r.readPod()
	case 4:
		return r.judgeRoutes()
	case 5:
		return r.sendEvent()
	}
	return r.follow(r.watches[kind-6])
}

func (r *replica) advance() bool {
	now := r.sim.now
	if next := r.engine.Next(); next == 0 || next > now {
		return false
	}
	r.engine.Advance(now)
	r.checkOutcomes()
	return true
}

func (r *replica) readPod() bool {
	if len(r.reads) == 0 {
		return false
	}
	read, s := r.reads[0], r.sim
	r.reads = r.reads[1:]
	var object *kube.Pod
	var failure *kube.Failure
	if p := s.store.pod(read.Pod); p != nil && s.setup.podsReadable {
		object = podObject(p)
		r.witness.read[p.name] = true
	} else {
		failure = kube.NewFailure("get", kube.Source{Resource: "pods", Namespace: ownNamespace}, 403, "no rule for pods")
	}
	if read.UID == "" {
		r.sawSource(ownPod)
	}
	r.engine.Known.SetPod(read, object, failure, s.now)
	return true
}

func (r *replica) sendEvent() bool {
	if r.engine.Events == nil || !r.engine.HasEvent() {
		return false
	}
	var none *kube.Failure
	event := r.engine.Events.Take(r.sim.now)
	r.witness.lastEvent[event.Ingress.UID] = event.Type
	r.engine.Events.Sent(event, none, r.sim.now)
	return true
}
