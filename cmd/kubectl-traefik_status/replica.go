package main

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/cluster"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/engine"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/routers"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/served"
)

// settling is how much of its own time the engine is given: longer than it takes to call anything a problem.
const settling = 2 * time.Minute

// replica is the plugin's own engine in a dry run. It is given one list of all that it would watch.
type replica struct {
	server *api
	rights *rights
	engine *engine.Engine
	now    time.Duration
	// ingresses are all that the user may list.
	ingresses []*kube.Ingress
	// missing has the reads that Traefik may make, and the user may not.
	missing []error
}

// settle answers the engine's reads and moves its clock, until it has decided on everything.
func (r *replica) settle(ctx context.Context) error {
	known, end := r.engine.Known, r.now+settling
	for {
		for len(known.Wanted) > 0 {
			read := known.Wanted[0]
			known.Wanted = known.Wanted[1:]
			if err := r.answer(ctx, read); denied(err) {
				r.missing = append(r.missing, err)
			} else if err != nil {
				return err
			}
		}
		next := r.engine.Next()
		if next == 0 || next > end {
			return nil
		}
		r.now = max(r.now, next)
		r.engine.Advance(r.now)
	}
}

// tell stands in for the route check. An Ingress with no finding counts as routed.
func (r *replica) tell(findings map[string]*routers.Finding) {
	for _, subject := range r.engine.Subjects() {
		r.engine.Found(subject, cmp.Or(findings[subject.Key], routers.Unquestioned), r.now)
	}
}

func (r *replica) answer(ctx context.Context, read *cluster.Read) error {
	if read.Watch == nil {
		return r.readPod(ctx, read)
	}
	w, known := read.Watch, r.engine.Known
	if allowed, err := r.rights.allow(ctx, "list", w.Source, ""); err != nil {
		return err
	} else if !allowed {
		known.SetHealth(w, kube.NewFailure("list", w.Source, http.StatusForbidden, ""), r.now)
		return nil
	}
	list := r.listStore
	if w.Served {
		list = r.listServed
	}
	err := list(ctx, w)
	if err == nil {
		known.SetHealth(w, nil, r.now)
	}
	return err
}

func (r *replica) listStore(ctx context.Context, w *cluster.Watch) error {
	store := kube.NewStore(w.Source.Resource)
	err := r.server.list(ctx, w.Source.Resource, w.Source.Namespace, func(object json.RawMessage) error {
		decoded, err := kube.DecodeObject(object)
		if err == nil {
			store.Put(decoded, false)
		}
		return err
	})
	if err == nil {
		r.engine.Known.Replace(w, store, r.now)
	}
	return err
}

func (r *replica) listServed(_ context.Context, w *cluster.Watch) error {
	keys := map[string]bool{}
	for _, ingress := range r.ingresses {
		if (w.Source.Namespace == "" || w.Source.Namespace == ingress.Namespace) && (w.Selector == "" || served.Matches(w.Selector, ingress)) {
			keys[ingress.Key()] = true
			r.engine.Observe(ingress, false, r.now)
		}
	}
	r.engine.Listed(w.Source.Namespace, keys, r.now)
	return nil
}

func (r *replica) readPod(ctx context.Context, read *cluster.Read) error {
	source := kube.Source{Resource: pods, Namespace: read.Namespace}
	allowed, err := r.rights.allow(ctx, "get", source, "")
	var object json.RawMessage
	if allowed {
		err = r.server.get(ctx, pods, read.Namespace, read.Pod, &object)
	}
	switch {
	case apierrors.IsNotFound(err):
		r.engine.Known.SetPod(read, nil, kube.NewFailure("get", source, http.StatusNotFound, ""), r.now)
	case err != nil:
		return err
	case !allowed:
		r.engine.Known.SetPod(read, nil, kube.NewFailure("get", source, http.StatusForbidden, ""), r.now)
	default:
		r.engine.Known.SetPod(read, kube.DecodePod(object, read.Pod), nil, r.now)
	}
	return nil
}
