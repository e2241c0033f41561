package main

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
)

// backends is the Services of some namespaces.
type backends struct {
	// services is by namespace and name. listed has the namespaces in which a Service that is not there does not exist.
	services map[string]*kube.Backend
	listed   map[string]bool
}

type objectHead struct {
	Metadata struct {
		Namespace, Name string
		Labels          map[string]string
	}
}

// readBackends reads the endpoints too if asked. Where it does not know those, each port counts as served.
func (f *forecaster) readBackends(ctx context.Context, endpoints bool) (*backends, error) {
	b := &backends{services: map[string]*kube.Backend{}, listed: map[string]bool{}}
	for _, namespace := range f.namespaces() {
		slicesOf, known := map[string][]json.RawMessage{}, endpoints
		if endpoints {
			err := f.server.list(ctx, kube.EndpointSlices, namespace, func(object json.RawMessage) error {
				var head objectHead
				err := json.Unmarshal(object, &head)
				key := head.Metadata.Namespace + "/" + head.Metadata.Labels["kubernetes.io/service-name"]
				slicesOf[key] = append(slicesOf[key], object)
				return err
			})
			if known = err == nil; !known && !denied(err) {
				return nil, err
			} else if !known {
				f.note(sentence(err.Error() + ", so a backend with no ready pod goes unseen"))
			}
		}
		err := f.server.list(ctx, kube.Services, namespace, func(object json.RawMessage) error {
			var head objectHead
			err := json.Unmarshal(object, &head)
			key := head.Metadata.Namespace + "/" + head.Metadata.Name
			b.put(key, kube.DecodeBackend(object, slicesOf[key]), known)
			return err
		})
		if b.listed[namespace] = err == nil; denied(err) {
			f.lacks(err, "so a missing backend may go unseen")
		} else if err != nil {
			return nil, err
		}
	}
	if f.manifests != nil {
		for key, object := range f.manifests.services {
			b.put(key, kube.DecodeBackend(object, nil), false)
		}
	}
	return b, nil
}

func (b *backends) put(key string, backend *kube.Backend, endpointsKnown bool) {
	for i := range backend.Ports {
		backend.Ports[i].Serving = backend.Ports[i].Serving || !endpointsKnown
	}
	b.services[key] = backend
}

// of returns the Services that some paths name, as far as they are known.
func (b *backends) of(namespace string, paths []*kube.Path) map[string]*kube.Backend {
	own := map[string]*kube.Backend{}
	for _, path := range paths {
		own[path.Service] = b.services[namespace+"/"+path.Service]
		if own[path.Service] == nil && (b.listed[""] || b.listed[namespace]) {
			own[path.Service] = &kube.Backend{Missing: true}
		}
	}
	return own
}

// idle returns a backend of these paths that has no ready pod, or "".
func (b *backends) idle(namespace string, paths []*kube.Path) string {
	for _, path := range paths {
		key := namespace + "/" + path.Service
		if backend := b.services[key]; backend != nil && !backend.ExternalName && slices.ContainsFunc(backend.Ports, func(port kube.BackendPort) bool {
			return !port.Serving && (path.Port == port.Name || path.Port == strconv.Itoa(port.Port))
		}) {
			return key
		}
	}
	return ""
}
