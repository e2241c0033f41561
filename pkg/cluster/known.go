// Package cluster holds what is known of the cluster around Traefik (Known), and
// runs the watches and reads that keep it so (Runner).
package cluster

import (
	"net/http"
	"reflect"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/discover"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/logs"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/queue"
)

// batch is how long changes to pods and nodes are gathered. Each change of
// addresses rewrites every Ingress, and a rollout makes many.
const batch = time.Second

// withoutIt says what is lost when an optional resource is denied.
var withoutIt = map[kube.Resource]string{
	kube.EndpointSlices: "; until then, replicas do not take turns and node addresses are unknown",
	kube.Nodes:          "; until then, the pods' host IPs stand in for the nodes' addresses",
	kube.Ingresses:      "; until then, a cloud balancer that is an Ingress in front of Traefik cannot be seen",
	kube.IngressClasses: "; until then, only class annotations count",
}

// Watch is one list and watch, and its health.
type Watch struct {
	Source   kube.Source
	Selector string
	// Served marks one of the Ingresses that Traefik may serve. Any other fills a Store of the View.
	Served bool
	// Optional marks one that some roles do not grant.
	Optional bool
	Up       bool
	Failures int

	name string
	// answered means that its first list has ended, well or not, and listed that one has ended well.
	answered bool
	listed   bool
}

// Read is something that the Runner is to start: a watch, or else the read of a
// pod, which is Traefik's own if it has no UID.
type Read struct {
	Watch     *Watch
	Namespace string
	Pod       string
	UID       string
}

// Known is what has been read, and what is still to be. It has no lock, and starts nothing.
//
//bundle:single
type Known struct {
	View *kube.View
	// Watches are in the order in which they were asked for.
	Watches []*Watch
	// Wanted are the reads to start. Whoever starts them empties it.
	Wanted []*Read

	// These tell what a change has outdated. Whoever acts on one resets it.
	PlansAt        time.Duration
	PeersChanged   bool
	ClassesChanged bool
	// Gathering means that the plans are due for a change of their sources.
	Gathering bool
	// Listing counts the first lists of Ingresses that are still on their way.
	Listing int

	problems *logs.Problems
	asked    map[string]bool
	// followsPods means that some plan has needed EndpointSlices or other pods.
	followsPods bool
	// named has the Services that the options name, as namespace/name.
	named map[string]bool
}

// NewKnown starts with the reads that every replica needs.
func NewKnown(self kube.Identity, services []string, problems *logs.Problems) *Known {
	k := &Known{View: kube.NewView(self), problems: problems, asked: map[string]bool{}, named: map[string]bool{}}
	for _, reference := range services {
		namespace, name := discover.Split(reference, self.Namespace)
		k.named[namespace+"/"+name] = true
	}
	if self.Namespace == "" {
		k.View.PodAccess = kube.Denied
		k.View.In(kube.EndpointSlices, "").Access = kube.Denied
	} else {
		k.Wanted = append(k.Wanted, &Read{Namespace: self.Namespace, Pod: self.Pod})
		k.Watch(&Watch{Source: kube.Source{Resource: kube.EndpointSlices, Namespace: self.Namespace}, Optional: true})
	}
	return k
}

// Follow asks for the watch of a source that a plan needs.
func (k *Known) Follow(source kube.Source) {
	k.followsPods = k.followsPods || source.Resource == kube.EndpointSlices
	k.Watch(&Watch{Source: source, Optional: source.Resource != kube.Services})
}

// Watch asks for a watch, unless it has been asked for.
func (k *Known) Watch(w *Watch) {
	w.name = string(w.Source.Resource) + "/" + w.Source.Namespace
	if w.Served {
		w.name += "/served"
	}
	if !k.asked[w.name] {
		k.asked[w.name] = true
		k.Watches = append(k.Watches, w)
		if w.Served {
			k.Listing++
		}
		k.Wanted = append(k.Wanted, &Read{Watch: w})
	}
}

// ReadPod asks for another pod, unless it is being read.
func (k *Known) ReadPod(namespace string, endpoint kube.Endpoint, now time.Duration) {
	if k.View.PodAccess == kube.Denied || endpoint.Pod == "" || endpoint.UID == "" {
		var unreadable *kube.Pod
		k.View.Pods[endpoint.UID] = unreadable
		k.podsChanged(now)
	} else if !k.asked[endpoint.UID] {
		k.asked[endpoint.UID] = true
		k.Wanted = append(k.Wanted, &Read{Namespace: namespace, Pod: endpoint.Pod, UID: endpoint.UID})
	}
}

// SetPod takes in the answer to the read of a pod, and reports whether that is final.
func (k *Known) SetPod(read *Read, pod *kube.Pod, failure *kube.Failure, now time.Duration) bool {
	owner, own := "pod/"+read.UID, read.UID == ""
	k.podsChanged(now)
	switch {
	case failure != nil && !failure.Denied():
		if own && k.View.PodAccess == kube.Loading {
			k.View.PodAccess = kube.Failing
		}
		k.problems.Raise(owner, failure.Cause(), logs.Error, failure.Explain())
		return false
	case !own:
		delete(k.asked, read.UID)
		k.View.Pods[read.UID] = pod
	case failure != nil:
		k.View.PodAccess = kube.Denied
		cause := failure.Explain()
		if failure.Code == http.StatusNotFound {
			cause = "pod " + read.Namespace + "/" + read.Pod + " does not exist; set POD_NAME and POD_NAMESPACE to those of Traefik's pod"
		}
		k.problems.Raise(owner, "pod", logs.Warn, cause+"; until then, hostPort and hostNetwork cannot be seen, so set source=nodes if Traefik uses them")
		return false
	default:
		k.View.Pod = pod
		k.View.PodAccess = kube.Ready
		k.View.ForgetPods(true)
	}
	k.problems.Clear(owner)
	return true
}

// SetHealth takes in a watch's failure, or nil when it opens.
func (k *Known) SetHealth(w *Watch, failure *kube.Failure, now time.Duration) {
	w.Up = failure == nil
	k.answered(w, now)
	level, advice := logs.Error, ""
	if !w.Served {
		store := k.View.In(w.Source.Resource, w.Source.Namespace)
		access, stale := store.Access, store.Stale
		store.Stale = access == kube.Ready && failure != nil
		if access != kube.Ready && failure != nil {
			store.Access = kube.Failing
			if failure.Denied() {
				store.Access = kube.Denied
			}
		}
		if store.Access != access || store.Stale != stale {
			k.storeChanged(w.Source.Resource, now)
		}
		if w.Optional && store.Access == kube.Denied {
			level = logs.Warn
			advice = withoutIt[w.Source.Resource]
		}
	}
	if failure == nil {
		k.problems.Clear(w.name)
		return
	}
	w.Failures++
	k.problems.Raise(w.name, failure.Cause(), level, failure.Explain()+advice)
}

// Outages counts the failures of the watches of served Ingresses, and is negative while one is down.
func (k *Known) Outages() int {
	count := 0
	for _, w := range k.Watches {
		if w.Served && !w.Up && w.Failures > 0 {
			return -1
		} else if w.Served {
			count += w.Failures
		}
	}
	return count
}

// Listed takes in that the Ingresses of a namespace have been listed.
func (k *Known) Listed(namespace string, now time.Duration) {
	for _, w := range k.Watches {
		if w.Served && w.Source.Namespace == namespace && !w.listed {
			w.listed = true
			k.answered(w, now)
			k.PlansAt = now
		}
	}
}

func (k *Known) answered(w *Watch, now time.Duration) {
	if w.Served && !w.answered {
		w.answered = true
		k.Listing--
		k.PlansAt = now
	}
}

// Unlisted returns the namespaces whose Ingresses have never been read, with "" for all.
func (k *Known) Unlisted() []string {
	var namespaces []string
	for _, w := range k.Watches {
		if w.Served && !w.listed {
			namespaces = append(namespaces, w.Source.Namespace)
		}
	}
	return namespaces
}

// Recount has the plans made again once changes of Ingresses have been gathered.
func (k *Known) Recount(now time.Duration) {
	k.PlansAt = queue.Sooner(k.PlansAt, now+batch)
}

func (k *Known) outdate(at time.Duration) {
	k.PlansAt = queue.Sooner(k.PlansAt, at)
	k.Gathering = true
}

// IngressesDown reports whether the Ingresses of a namespace may have changed unseen.
func (k *Known) IngressesDown(namespace string) bool {
	for _, w := range k.Watches {
		if w.Served && !w.Up && (w.Source.Namespace == "" || w.Source.Namespace == namespace) {
			return true
		}
	}
	return false
}

// Replace takes in a complete list.
func (k *Known) Replace(w *Watch, store *kube.Store, now time.Duration) {
	store.Access = kube.Ready
	k.View.Set(w.Source.Namespace, store)
	k.storeChanged(w.Source.Resource, now)
}

// Update takes in a change. Most are to objects that have nothing to do with
// Traefik, or to fields that the plugin does not read, and outdate nothing.
func (k *Known) Update(w *Watch, object *kube.Object, deleted bool, now time.Duration) {
	source, name := w.Source, object.Name
	store := k.View.In(source.Resource, source.Namespace)
	concerned, node := k.concerns(source, name), store.Nodes[name]
	store.Put(object, deleted)
	switch {
	case source.Resource == kube.Nodes:
		if !reflect.DeepEqual(node, store.Nodes[name]) {
			k.outdate(now + batch)
		}
	case !concerned && !k.concerns(source, name):
	case source.Resource == kube.Ingresses:
		k.outdate(now + batch)
	case source.Resource == kube.EndpointSlices:
		k.podsChanged(now + batch)
	default:
		k.storeChanged(source.Resource, now)
	}
}

// concerns reports whether an object, as it is stored now, can bear on a decision.
func (k *Known) concerns(source kube.Source, name string) bool {
	switch source.Resource {
	case kube.Services:
		service := k.View.In(kube.Services, source.Namespace).Services[name]
		return k.named[source.Namespace+"/"+name] || (service != nil && discover.LeadsHere(k.View, service))
	case kube.Ingresses:
		return k.View.In(kube.Ingresses, source.Namespace).Ingresses[name] != nil
	case kube.EndpointSlices:
		slice := k.View.In(kube.EndpointSlices, source.Namespace).Slices[name]
		return slice != nil && (discover.Lists(slice, k.View.Self.Pod) || k.concerns(kube.Source{Resource: kube.Services, Namespace: source.Namespace}, slice.Service))
	}
	return true
}

func (k *Known) storeChanged(resource kube.Resource, now time.Duration) {
	k.ClassesChanged = k.ClassesChanged || resource == kube.IngressClasses
	k.PeersChanged = true
	k.outdate(now)
}

// podsChanged outdates the plans only if they follow pods, or must find Traefik's
// Services by their EndpointSlices because its own pod is not known.
func (k *Known) podsChanged(at time.Duration) {
	k.PeersChanged = true
	if k.followsPods || k.View.Pod == nil {
		k.outdate(at)
	}
}
