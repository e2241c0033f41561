package cluster

import (
	"encoding/json"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/logs"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/routine"
)

// Runner makes the requests that Known wants, each in a goroutine of its own.
// It changes Known, and calls its callbacks, only under Lock.
//
//bundle:single
type Runner struct {
	Known  *Known
	Client *kube.Client
	Group  *routine.Group
	Lock   *routine.Lock

	// Observe is given each Ingress of a list, and with urgent each that has changed.
	Observe func(ingress *kube.Ingress, urgent bool, now time.Duration)
	// Echo reports whether a version needs no Observe.
	Echo func(version string) bool
	// Gone is given each that is deleted, or leaves the selector.
	Gone func(key string, now time.Duration)
	// Listed is given the keys of a complete list.
	Listed func(namespace string, keys map[string]bool, now time.Duration)
}

// StartWanted starts what Known wants. The caller holds Lock.
func (r *Runner) StartWanted() {
	for _, read := range r.Known.Wanted {
		r.start(read)
	}
	r.Known.Wanted = []*Read{}
}

func (r *Runner) start(read *Read) {
	if read.Watch == nil {
		r.repeatRead(read.UID == "", func() *kube.Failure { return r.readPod(read) })
		return
	}
	w := read.Watch
	f := &follower{runner: r, watch: w}
	f.stream = &kube.Stream{
		Client: r.Client, Source: w.Source, Selector: w.Selector, Optional: w.Optional,
		Begin: f.begin, Item: f.item, End: f.end, Event: f.event, Health: f.health,
	}
	r.Group.Repeat(f.step)
}

// repeatRead repeats a read that has no watch until it returns no failure.
func (r *Runner) repeatRead(optional bool, read func() *kube.Failure) {
	failures := 0
	r.Group.Repeat(func() bool {
		failure := read()
		if failure == nil {
			return false
		}
		failures++
		r.Client.Pause(failure, failures, optional)
		return true
	})
}

func (r *Runner) readPod(read *Read) *kube.Failure {
	pod, failure := r.Client.GetPod(read.Namespace, read.Pod)
	now := r.Lock.Enter()
	defer r.Lock.Leave()
	if r.Group.Context.Err() != nil || r.Known.SetPod(read, pod, failure, now) {
		return nil
	}
	return failure
}

// ReadNamespaces gives found the namespaces that match a label selector, once.
func (r *Runner) ReadNamespaces(selector string, found func(names []string)) {
	r.repeatRead(false, func() *kube.Failure { return r.readNamespaces(selector, found) })
}

func (r *Runner) readNamespaces(selector string, found func(names []string)) *kube.Failure {
	names, failure := r.Client.Namespaces(selector)
	r.Lock.Enter()
	defer r.Lock.Leave()
	if failure == nil {
		r.Known.problems.Clear("namespaces")
		found(names)
	} else if r.Group.Context.Err() == nil {
		r.Known.problems.Raise("namespaces", failure.Cause(), logs.Error, failure.Explain())
	}
	return failure
}

// follower joins one Stream to Known, or to the Runner's callbacks.
type follower struct {
	runner *Runner
	watch  *Watch
	stream *kube.Stream
	// keys or store gathers the list that is being read.
	keys  map[string]bool
	store *kube.Store
	ended bool
}

func (f *follower) step() bool {
	f.ended = false
	defer f.markDownAfterPanic()
	f.stream.Step()
	f.ended = true
	return true
}

func (f *follower) markDownAfterPanic() {
	if !f.ended {
		f.runner.Lock.Mutex.Lock()
		f.watch.Up = false
		f.runner.Lock.Mutex.Unlock()
	}
}

func (f *follower) begin() {
	f.keys = map[string]bool{}
	f.store = kube.NewStore(f.watch.Source.Resource)
}

func (f *follower) item(object json.RawMessage) error {
	if f.watch.Served {
		return f.observe(object, false, false)
	}
	decoded, err := kube.DecodeObject(object)
	if err == nil {
		f.store.Put(decoded, false)
	}
	return err
}

func (f *follower) end() {
	now := f.runner.Lock.Enter()
	defer f.runner.Lock.Leave()
	if f.watch.Served {
		f.runner.Listed(f.watch.Source.Namespace, f.keys, now)
	} else {
		f.runner.Known.Replace(f.watch, f.store, now)
	}
	f.begin()
}

func (f *follower) event(object json.RawMessage, version string, deleted bool) error {
	if !f.watch.Served {
		return f.update(object, deleted)
	}
	f.runner.Lock.Mutex.Lock()
	echo := f.runner.Echo(version)
	f.runner.Lock.Mutex.Unlock()
	if echo && !deleted {
		return nil
	}
	return f.observe(object, true, deleted)
}

func (f *follower) observe(object json.RawMessage, changed, deleted bool) error {
	ingress, err := kube.DecodeIngress(object)
	if err != nil {
		return err
	}
	now := f.runner.Lock.Enter()
	defer f.runner.Lock.Leave()
	if deleted {
		f.runner.Gone(ingress.Key(), now)
		return nil
	}
	if !changed {
		f.keys[ingress.Key()] = true
	}
	f.runner.Observe(ingress, changed, now)
	return nil
}

func (f *follower) update(object json.RawMessage, deleted bool) error {
	decoded, err := kube.DecodeObject(object)
	if err == nil {
		now := f.runner.Lock.Enter()
		defer f.runner.Lock.Leave()
		f.runner.Known.Update(f.watch, decoded, deleted, now)
	}
	return err
}

func (f *follower) health(failure *kube.Failure) {
	now := f.runner.Lock.Enter()
	defer f.runner.Lock.Leave()
	f.runner.Known.SetHealth(f.watch, failure, now)
}
