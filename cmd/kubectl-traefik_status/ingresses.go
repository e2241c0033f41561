package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/spell"
)

const (
	classAnnotation = "kubernetes.io/ingress.class"
	releaseLabel    = "app.kubernetes.io/instance"
)

// listIngresses lists all if it may, since what the others carry bears on the choice of a Service, and lays the manifests over them.
func (f *forecaster) listIngresses(ctx context.Context) error {
	stored := map[string]*networkingv1.Ingress{}
	var replaced []string
	take := func(object json.RawMessage) error {
		ingress, err := kube.DecodeIngress(object)
		if err != nil {
			return err
		}
		if f.manifests != nil && f.manifests.ingresses[ingress.Key()] != nil {
			stored[ingress.Key()] = &networkingv1.Ingress{}
			return json.Unmarshal(object, stored[ingress.Key()])
		}
		if f.manifests != nil && f.manifests.replace(ingress) {
			replaced = append(replaced, ingress.Key())
			return nil
		}
		return f.add(ingress, object)
	}
	err := f.server.list(ctx, ingresses, "", take)
	if own := f.namedNamespaces(); denied(err) && len(own) > 0 {
		f.lacks(err, "so this is a view of only part of the cluster, and Ingresses elsewhere may keep Traefik on another Service")
		for _, namespace := range own {
			if err = f.server.list(ctx, ingresses, namespace, take); denied(err) && f.manifests != nil {
				f.lacks(err, "so the manifests are checked without those that are there")
				err = nil
			} else if err != nil {
				break
			}
		}
	}
	if denied(err) {
		return fmt.Errorf("%w; name a namespace of yours with -n, or ask for that right", err)
	} else if err != nil || f.manifests == nil {
		return err
	}
	if len(replaced) > 0 {
		f.note("These are taken to go, since the manifests have other Ingresses of their release, and not them: " + few(replaced) + ".")
	}
	return f.apply(ctx, stored)
}

// replace reports whether the manifests have Ingresses of the same release as one that they lack, as after a renaming.
func (m *manifests) replace(ingress *kube.Ingress) bool {
	return len(m.releases) > 0 && m.releases[ingress.Namespace+"/"+ingress.Labels()[releaseLabel]]
}

// namedNamespaces returns those of the manifests, or else the one that is asked for, if any.
func (f *forecaster) namedNamespaces() []string {
	named := map[string]bool{}
	if f.manifests != nil {
		for _, key := range slices.Concat(slices.Collect(maps.Keys(f.manifests.ingresses)), slices.Collect(maps.Keys(f.manifests.services))) {
			named[namespaceOf(key)] = true
		}
	}
	if len(named) == 0 && f.namespace != "" {
		named[f.namespace] = true
	}
	return slices.Sorted(maps.Keys(named))
}

func namespaceOf(key string) string {
	namespace, _, _ := strings.Cut(key, "/")
	return namespace
}

func (f *forecaster) add(ingress *kube.Ingress, object json.RawMessage) error {
	f.all = append(f.all, ingress)
	if !bytes.Contains(object, []byte(`"tls":`)) {
		return nil
	}
	f.secured[ingress.Key()] = &secured{}
	return json.Unmarshal(object, f.secured[ingress.Key()])
}

// apply adds each Ingress of the manifests as the API server would store it.
func (f *forecaster) apply(ctx context.Context, stored map[string]*networkingv1.Ingress) error {
	var defaultClass *string
	err := each(ctx, f.server, kube.IngressClasses, "", func(class *networkingv1.IngressClass) {
		if class.Annotations[networkingv1.AnnotationIsDefaultIngressClass] == "true" {
			defaultClass = &class.Name
		}
	})
	if err != nil && !denied(err) {
		return err
	}
	for _, key := range slices.Sorted(maps.Keys(f.manifests.ingresses)) {
		next := f.manifests.ingresses[key]
		next.ResourceVersion, next.UID, next.Status, next.ManagedFields = "0", types.UID(key), networkingv1.IngressStatus{}, nil
		_, annotated := next.Annotations[classAnnotation]
		class := defaultClass
		if old := stored[key]; old != nil {
			next.Status, next.ManagedFields, class = old.Status, old.ManagedFields, old.Spec.IngressClassName
		}
		if next.Spec.IngressClassName == nil && !annotated {
			next.Spec.IngressClassName = class
		}
		object, _ := json.Marshal(next) // it has just been decoded
		ingress, err := kube.DecodeIngress(object)
		if err == nil {
			old := stored[key]
			f.reclassed[key] = old != nil && ingress.Class() != ptr.Deref(old.Spec.IngressClassName, old.Annotations[classAnnotation])
			err = f.add(ingress, object)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", f.manifests.places[key], err)
		}
	}
	return nil
}

// choose finds the Ingresses that are asked about.
func (f *forecaster) choose() error {
	inView := slices.DeleteFunc(slices.Clone(f.all), func(ingress *kube.Ingress) bool {
		if !f.selector.Empty() && !f.selector.Matches(labels.Set(ingress.Labels())) {
			return true
		} else if f.manifests != nil {
			return !f.manifests.bearOn(ingress)
		}
		return false
	})
	own := slices.DeleteFunc(slices.Clone(inView), func(ingress *kube.Ingress) bool {
		return f.manifests == nil && f.namespace != "" && ingress.Namespace != f.namespace
	})
	if len(f.names) == 0 {
		f.shown = own
	}
	for _, name := range f.names {
		found := slices.DeleteFunc(slices.Clone(own), func(ingress *kube.Ingress) bool { return ingress.Name != name || f.namespace == "" })
		if len(found) == 0 && f.namespaceGiven {
			found = serving(own, name)
		} else if len(found) == 0 {
			found = serving(inView, name)
		}
		if len(found) == 0 {
			return f.notFound(name, own)
		}
		for _, ingress := range found {
			if !slices.Contains(f.shown, ingress) {
				f.shown = append(f.shown, ingress)
			}
		}
	}
	return nil
}

// bearOn reports whether the manifests have an Ingress, or a Service or a Middleware that it names.
func (m *manifests) bearOn(ingress *kube.Ingress) bool {
	if m.ingresses[ingress.Key()] != nil {
		return true
	}
	if slices.ContainsFunc(references(ingress.Annotations["router.middlewares"]), func(name string) bool { return m.named[name] }) {
		return true
	}
	return len(m.services) > 0 && slices.ContainsFunc(ingress.Paths(), func(path *kube.Path) bool { return m.services[ingress.Namespace+"/"+path.Service] != nil })
}

// serving returns those with a rule for a host or a URL. Where some take its path, it returns those with the longest.
func serving(all []*kube.Ingress, address string) []*kube.Ingress {
	if !strings.Contains(address, "://") {
		address = "//" + address
	}
	parsed, err := url.Parse(address)
	if err != nil {
		return nil
	}
	host := strings.TrimSuffix(strings.ToLower(parsed.Hostname()), ".")
	for _, rule := range []string{host, wildcardOf(host)} {
		var found []*kube.Ingress
		longest := 0
		for _, ingress := range all {
			if !slices.Contains(ingress.Hosts(), rule) {
				continue
			}
			length := 0
			for _, path := range ingress.Paths() {
				if path.Host == rule && parsed.Path != "" && (parsed.Path == path.Path || (path.Type != "Exact" && strings.HasPrefix(parsed.Path, path.Path))) {
					length = max(length, 1+len(path.Path))
				}
			}
			if length > longest {
				found, longest = nil, length
			}
			if length == longest {
				found = append(found, ingress)
			}
		}
		if len(found) > 0 {
			return found
		}
	}
	return nil
}

func wildcardOf(host string) string {
	_, parent, _ := strings.Cut(host, ".")
	return "*." + parent
}

func (f *forecaster) notFound(name string, own []*kube.Ingress) error {
	var known []string
	isHost := strings.ContainsAny(name, "./")
	for _, ingress := range own {
		if known = append(known, ingress.Name); isHost {
			known = append(known, ingress.Hosts()...)
		}
	}
	what := fmt.Sprintf("there is no Ingress %s in namespace %s", name, f.namespace)
	if isHost {
		what = "no Ingress in view has the name or the host " + name
	} else if f.namespace == "" {
		return fmt.Errorf("an Ingress cannot be named across all namespaces, and none has the host %s; give its namespace with -n in place of -A", name)
	}
	if nearest := spell.Nearest(name, known); nearest != "" {
		return fmt.Errorf("%s; the nearest is %s", what, nearest)
	}
	return fmt.Errorf("%s; name its namespace with -n, or list all with -A", what)
}
