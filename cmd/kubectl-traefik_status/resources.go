package main

import (
	"context"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
)

const crdSuffix = "@kubernetescrd"

var separators = regexp.MustCompile(`[^\pL\pN]+`)

// resource is a Middleware, a TLSOption or a TLSStore.
type resource struct {
	Metadata struct{ Namespace, Name string }
	Spec     map[string]json.RawMessage
}

// names returns how an annotation names it: the usual way, and with the provider's safeNaming.
func (r *resource) names() []string {
	namespace, name := r.Metadata.Namespace, r.Metadata.Name
	return []string{separators.ReplaceAllString(namespace+"-"+name, "-") + crdSuffix, namespace + "_" + name + crdSuffix}
}

func references(annotation string) []string {
	return strings.Fields(strings.ReplaceAll(annotation, ",", " "))
}

// resources is those of one kind, by the names that an annotation may have.
type resources struct {
	byName map[string]*resource
	// listed has the namespaces of which all are known, with "" for the whole cluster.
	listed map[string]bool
}

// readResources takes a kind that the cluster does not have for one with no objects.
func (f *forecaster) readResources(ctx context.Context, kind string, naming []int) (*resources, error) {
	found, plural := &resources{byName: map[string]*resource{}, listed: map[string]bool{}}, kube.Resource(strings.ToLower(kind)+"s")
	take := func(r *resource) {
		for _, style := range naming {
			found.byName[r.names()[style]] = r
		}
	}
	for _, namespace := range slices.Compact(append([]string{""}, f.namespaces()...)) {
		err := each(ctx, f.server, plural, namespace, take)
		if found.listed[namespace] = err == nil || apierrors.IsNotFound(err); found.listed[""] {
			break
		} else if denied(err) {
			f.note(sentence(err.Error() + ", so a " + kind + " that is missing there goes unseen"))
		} else if !found.listed[namespace] {
			return nil, err
		}
	}
	if f.manifests != nil {
		for _, r := range f.manifests.custom[kind] {
			take(r)
		}
	}
	return found, nil
}

// unseen reports whether a name is that of a resource, and of none that is known.
func (r *resources) unseen(name string) bool {
	return r.byName[name] == nil && strings.HasSuffix(name, crdSuffix) && name != "default"+crdSuffix
}

// lacks reports whether a name surely stands for nothing. With a dash after the Ingress's namespace,
// it may be of another namespace that starts so, unless the plugin has found the Ingress unrouted.
func (r *resources) lacks(name string, ingress *kube.Ingress) bool {
	if !r.unseen(name) {
		return false
	}
	rest, own := strings.CutPrefix(name, ingress.Namespace+"-")
	certain := !strings.ContainsAny(name, "-_") || strings.HasPrefix(name, ingress.Namespace+"_") || (own && (!strings.Contains(rest, "-") || kube.Flagged(ingress.Status)))
	return r.listed[""] || (r.listed[ingress.Namespace] && certain)
}

// types returns that of each Middleware in lower case.
func (r *resources) types() map[string]string {
	types := map[string]string{}
	for name, middleware := range r.byName {
		if kinds := slices.Collect(maps.Keys(middleware.Spec)); len(kinds) == 1 {
			types[name] = strings.ToLower(kinds[0])
		}
	}
	return types
}
