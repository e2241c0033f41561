package sim

import (
	"strconv"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
)

// A replica can act only on what it has been told, so the checks judge it by that. The
// witness works it out from the events that the replica is given, and never asks the replica.

const (
	fiveMinutes = 5 * time.Minute
	// gathering is how long a replica may gather changes before it acts on them.
	gathering = time.Second
	// ownPod stands for the read of the replica's own pod among its lists.
	ownPod kube.Resource = "pod"
)

// witness is what a replica has seen, as far as the rules need it.
type witness struct {
	chooser *chooser
	// listed has the resources that it has read, and read the pods.
	listed map[kube.Resource]bool
	read   map[string]bool
	// sourceAt is when it was last told of anything but an Ingress, and eventAt of anything.
	sourceAt time.Duration
	eventAt  time.Duration
	// lostAt has when each Service last went or fell back to a later rule, by name.
	lostAt map[string]time.Duration
	// metAt is when it first saw each Service lead to Traefik, by UID.
	metAt map[int]time.Duration
	// sawPublic means that some Service has had a public address in its view.
	sawPublic bool
	// thawedAt is when it last stopped being frozen.
	thawedAt time.Duration
	// replied has the versions that the replies to its writes have shown it since its last list.
	replied map[int]bool

	wants map[ask]*want
	files map[string]*file
	// lastEvent has the type of the last Event that it sent, by the Ingress's UID.
	lastEvent map[string]string
}

// want is what the manual allows for the Ingresses that ask alike.
type want struct {
	allowed []*offer
	// ended has when other addresses were last allowed.
	ended map[string]time.Duration
}

// file is what the replica has seen of one Ingress.
type file struct {
	uid int
	// servedAt is when it first saw it, or last saw it become the plugin's, and unservedAt the reverse.
	servedAt   time.Duration
	unservedAt time.Duration
	// queuedAt is when its wait for a turn began: servedAt, unless that wait ran on through an
	// absence within one gathering. owed means that it needed a write when it was last the plugin's.
	queuedAt  time.Duration
	owed      bool
	published bool
	edited    bool
	// touched means that the watch has shown a change since it last needed no write.
	touched bool
	// rightAt is when it was last known to need no write, and drawsOn has the
	// Services that it has been meant to have since.
	rightAt time.Duration
	drawsOn map[string]bool
	source  *source
	// leftAt is when an edit took it from Traefik, and withdraws tells that nothing has happened to it since.
	leftAt    time.Duration
	withdraws bool
	// sent is the addresses of the replica's last write.
	sent string
	// written is those of the last write that it has seen of any replica.
	written string
	// wrote means that the status is one that it has written, or cannot tell from that.
	wrote bool
	// These have the times of changes of the status: by what may be an outside writer,
	// by a named one that undid a write of this install, and by another replica.
	outside, undone, siblings []time.Duration
	contest                   *contest
	route                     *route
}

// source is the Service whose addresses an Ingress has.
type source struct {
	was *offer
	ask ask
	// known are the Services that were passed over for it, by UID.
	known  map[int]bool
	lostAt time.Duration
}

// contest is kept for as long as nothing allows a new try.
type contest struct {
	at time.Duration
	// wanted is the addresses that were allowed then, until others have been.
	wanted string
}

func newWitness(r *replica) *witness {
	c := &chooser{world: r.view, setup: r.sim.setup, config: r.config, offers: map[string]*offer{}, gave: map[string]map[string]bool{}}
	if !r.sim.setup.podsReadable {
		c.self = r.name
	}
	return &witness{
		chooser: c, listed: map[kube.Resource]bool{}, read: map[string]bool{}, lostAt: map[string]time.Duration{}, metAt: map[int]time.Duration{},
		wants: map[ask]*want{}, files: map[string]*file{}, lastEvent: map[string]string{}, replied: map[int]bool{},
	}
}

// sawSource follows a change of anything but an Ingress.
func (r *replica) sawSource(resource kube.Resource) {
	wit, now := r.witness, r.sim.now
	c := wit.chooser
	wit.listed[resource] = true
	wit.sourceAt = now
	before := c.offers
	c.offers = r.view.offers(r.config)
	for name, was := range before {
		if o := c.offers[name]; o == nil || o.service.uid != was.service.uid || o.rule > was.rule {
			wit.lostAt[name] = now
		}
	}
	for name, o := range c.offers {
		wit.sawPublic = wit.sawPublic || o.public
		if wit.metAt[o.service.uid] == 0 {
			wit.metAt[o.service.uid] = now
		}
		if c.self != "" && wit.listed[kube.EndpointSlices] && !lists(r.view.slices[name], c.self) {
			wit.lostAt[name] = now
		}
		if len(c.gave[o.hosts]) == 0 {
			c.gave[o.hosts] = map[string]bool{}
		}
		c.gave[o.hosts][name] = true
	}
	for _, f := range wit.files {
		f.withdraws = f.withdraws && resource != kube.IngressClasses
	}
	r.reconsider()
}

func (r *replica) sawIngress(i *ingress) {
	wit, view, set := r.witness, r.view, r.sim.setup
	before, f := view.ingresses[i.key], wit.files[i.key]
	if f == nil || f.uid != i.uid {
		f = &file{uid: i.uid, servedAt: r.sim.now, drawsOn: map[string]bool{}, route: &route{}}
		wit.files[i.key] = f
	}
	f.withdraws = false
	f.route.wasOurs = f.route.wasOurs || (i.hosts != "" && i.hosts != rivalAddress)
	if before != nil && before.uid == i.uid {
		r.sawChange(f, before, i)
	} else {
		f.servedAt = r.sim.now
		f.queuedAt = r.sim.now
		f.route.judged = false
	}
	if view.served(i, set) {
		f.leftAt = 0
	}
	view.ingresses[i.key] = i
	r.reconsider()
}

func (r *replica) sawChange(f *file, before, i *ingress) {
	now, set := r.sim.now, r.sim.setup
	f.edited = f.edited || i.version != before.version
	f.route.judged = f.route.judged && i.mark == before.mark
	if i.generation != before.generation {
		f.contest = nil
	}
	if r.view.published(before, set) && !r.view.served(i, set) {
		f.leftAt = now
		f.withdraws = true
	}
	if i.fingerprint == before.fingerprint && i.writer == before.writer {
		return
	}
	f.source = nil
	f.contest = nil
	if i.writer == manager {
		f.written = i.hosts
	}
	f.wrote = i.by == r.id
	for _, w := range r.writes {
		f.wrote = f.wrote || (w.job.Ingress.Key() == i.key && kube.Fingerprint(w.job.Addresses) == i.fingerprint)
	}
	if i.by != r.id && (i.writer == manager || !i.managed) {
		f.siblings = append(f.siblings, now)
	}
	if i.writer != manager || i.hosts == "" || (!i.managed && i.by != r.id) {
		f.outside = append(f.outside, now)
	}
	if before.writer == manager && before.hosts != "" && i.writer == rivalManager && i.hosts != "" && i.managed {
		r.sawUndone(f, before, i)
	}
}

// sawUndone starts a contest at the third change within ten minutes.
func (r *replica) sawUndone(f *file, before, i *ingress) {
	if !r.view.published(before, r.sim.setup) || r.steady(before) == nil {
		return
	}
	f.undone = append(f.undone, r.sim.now)
	if third(f.undone) == r.sim.now && i.generation == before.generation {
		f.contest = &contest{at: r.sim.now, wanted: r.steady(before).hosts}
	}
}

// third returns the last of some times that was the third within ten minutes, or zero.
func third(times []time.Duration) time.Duration {
	for n := len(times) - 1; n >= 2; n-- {
		if times[n]-times[n-2] <= 10*time.Minute {
			return times[n]
		}
	}
	return 0
}

func (r *replica) sawGone(key string) {
	f := r.witness.files[key]
	if r.view.published(r.view.ingresses[key], r.sim.setup) {
		f.leftAt = r.sim.now
	}
	f.source = nil
	f.contest = nil
	f.undone = nil
	f.withdraws = false
	f.rightAt = 0
	// Its Events are not followed up outside the watch.
	delete(r.witness.lastEvent, strconv.Itoa(f.uid))
	delete(r.view.ingresses, key)
	r.reconsider()
}

// unread reports whether the replica may still be waiting for a list that an Ingress's addresses depend on.
func (r *replica) unread(a ask) bool {
	listed := r.witness.listed
	unread := !listed[ownPod] || !listed[kube.Services] || !listed[kube.EndpointSlices] || !listed[kube.Ingresses]
	for _, o := range r.witness.chooser.drawnOn(a) {
		if o.service != nil && !r.config.clusterIP && o.rule > byExternalIPs {
			unread = unread || (o.service.kind == "NodePort" && !listed[kube.Nodes]) || (o.service.kind == "ClusterIP" && !listed[fronts])
		}
	}
	return unread
}

// reconsider works out again what is allowed, and what has become of each Ingress's source.
func (r *replica) reconsider() {
	wit, set, now := r.witness, r.sim.setup, r.sim.now
	wit.eventAt = now
	wit.follow(ask{})
	for _, i := range r.view.ingresses {
		wit.follow(askOf(i, set))
	}
	for a, w := range wit.wants {
		before := w.allowed
		w.allowed = wit.chooser.allowed(a)
		if r.unread(a) {
			w.allowed = with(w.allowed, noOffer)
		}
		for _, o := range before {
			if giving(w.allowed, o.hosts) == nil {
				w.ended[o.hosts] = now
			}
		}
	}
	for key, i := range r.view.ingresses {
		r.reconsiderFile(wit.files[key], i)
	}
}

// follow keeps from now on what is allowed for an ask, in both classes, since they may share a plan.
func (wit *witness) follow(a ask) {
	for n := 0; n < 2 && wit.wants[a] == nil; n++ {
		wit.wants[a] = &want{ended: map[string]time.Duration{}}
		a.internal = !a.internal
	}
}

func (r *replica) reconsiderFile(f *file, i *ingress) {
	var allowed []*offer
	published := r.view.published(i, r.sim.setup)
	if published {
		allowed = r.witness.wants[askOf(i, r.sim.setup)].allowed
	}
	if f.published && !published {
		f.unservedAt = r.sim.now
	}
	// What is undone in the same instant need not have been noticed.
	if published && !f.published && f.unservedAt != r.sim.now {
		f.servedAt = r.sim.now
		if !f.owed || r.sim.now-f.unservedAt > gathering {
			f.queuedAt = r.sim.now
		}
	}
	f.published = published
	if published {
		f.owed = giving(allowed, i.hosts) == nil
	}
	if f.source != nil && !r.followSource(f.source, i, allowed) {
		f.source = nil
	}
	// After an edit that leads to the same source, it is for the new ask that a Service is newly made.
	if src := f.source; src != nil && src.lostAt == 0 && src.ask != askOf(i, r.sim.setup) && giving(allowed, i.hosts) != nil {
		r.noteSource(f, i, giving(allowed, i.hosts))
	}
	if f.contest != nil && (len(allowed) != 1 || allowed[0].hosts != f.contest.wanted) {
		f.contest.wanted = ""
	}
	for _, o := range allowed {
		if o.service != nil {
			f.drawsOn[o.service.name] = true
		}
		if f.contest != nil && o.hosts != "" && (o.hosts != f.sent || o.hosts != f.written) && o.hosts != f.contest.wanted {
			f.contest = nil
		}
	}
}

// followSource notes when a source goes, and reports whether a wait would still be owed.
func (r *replica) followSource(src *source, i *ingress, allowed []*offer) bool {
	c := r.witness.chooser
	lost := true
	for _, o := range c.drawnOn(src.ask) {
		lost = lost && (o.service.uid != src.was.service.uid || o.rule > src.was.rule)
	}
	for _, o := range c.offers {
		// A Service with the same addresses takes the source's place.
		if o.hosts == i.hosts && o.service.uid != src.was.service.uid {
			return false
		}
	}
	if !lost {
		// A move that is due while the source is there follows at once, whatever happens next.
		for _, o := range allowed {
			if o.hosts != "" && o.hosts != i.hosts {
				return false
			}
		}
		return src.lostAt == 0
	}
	if src.lostAt == 0 {
		src.lostAt = r.sim.now
	}
	for _, o := range c.drawnOn(src.ask) {
		// So does a move to a newly made Service.
		if !src.known[o.service.uid] {
			return false
		}
	}
	return true
}

// steady returns the offer for an Ingress, if it has addresses and no other has been allowed of late.
func (r *replica) steady(i *ingress) *offer {
	w := r.witness.wants[askOf(i, r.sim.setup)]
	for _, at := range w.ended {
		if r.sim.now-at <= gathering {
			return nil
		}
	}
	if len(w.allowed) != 1 || w.allowed[0].hosts == "" {
		return nil
	}
	return w.allowed[0]
}

// rest is called when nothing is left to do at this time. After a second
// with no news, the replica must have taken in all that it was told.
func (r *replica) rest() {
	wit, s := r.witness, r.sim
	if r.frozen || s.now-wit.eventAt <= gathering {
		return
	}
	r.checkSilence(nil)
	for key, i := range r.view.ingresses {
		f := wit.files[key]
		if !f.published || i.writer != manager {
			continue
		}
		o := r.steady(i)
		if o == nil || o.hosts != i.hosts {
			continue
		}
		// The first rest after some news is enough for all but the time.
		if f.rightAt <= wit.eventAt {
			f.drawsOn = map[string]bool{}
			r.noteSource(f, i, o)
		}
		if !i.flagged && !f.route.broken {
			f.route.calmAt = s.now
			f.touched = false
		}
		f.rightAt = s.now
	}
}

func (r *replica) noteSource(f *file, i *ingress, o *offer) {
	if o.service == nil {
		return
	}
	f.drawsOn[o.service.name] = true
	src := &source{was: o, ask: askOf(i, r.sim.setup), known: map[int]bool{}}
	for _, other := range r.witness.chooser.drawnOn(src.ask) {
		src.known[other.service.uid] = r.sim.now-r.witness.metAt[other.service.uid] > gathering
	}
	f.source = nil
	if r.followSource(src, i, []*offer{o}) && !i.mistyped {
		f.source = src
	}
}
