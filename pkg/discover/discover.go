// Package discover decides which Service fronts a set of entry points, and
// why. It is pure.
package discover

import (
	"fmt"
	"sort"
	"strconv"
	"strings"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/static"
)

// Choice is the Service for some entry points.
type Choice struct {
	// Service is nil when there is none, and Reason then says what to do.
	Service *kube.Service
	Reason  string
	// Loading means that something needed has not been read yet.
	Loading    bool
	PassedOver []Candidate
}

// Candidate is a Service that fronts the entry points but was not chosen.
type Candidate struct {
	Service *kube.Service
	Reason  string
}

var (
	typeRanks = map[string]string{"LoadBalancer": "0", "NodePort": "1", "ClusterIP": "2"}
	// preferences explains each of the first characters of a rank.
	preferences = []string{"exposes port 80 or 443", "is of a preferred type", "is named like the container"}
)

// Choose takes one of the Services that send traffic to these entry points of
// Traefik's pod. Merging them would put internal addresses into public DNS.
func Choose(view *kube.View, entryPoints []static.EntryPoint) *Choice {
	self := view.Self
	if self.Namespace == "" {
		return &Choice{Reason: "the namespace of Traefik's pod is unknown; set POD_NAMESPACE and POD_NAME, or the option service=namespace/name, or addresses"}
	}
	if Loading(view) {
		return &Choice{Loading: true, Reason: "Traefik's pod and its Services have not been read yet"}
	}
	if view.Pod == nil && view.In(kube.EndpointSlices, self.Namespace).Access == kube.Denied {
		return &Choice{Reason: fmt.Sprintf("Traefik's Service cannot be found, because neither pod %s/%s nor the EndpointSlices can be read; set the option service to its name, or set addresses", self.Namespace, self.Pod)}
	}

	services := view.In(kube.Services, self.Namespace).Services
	var ranks []string
	for _, service := range services {
		if rank := rankOf(view, service, entryPoints); rank != "" {
			ranks = append(ranks, rank)
		}
	}
	if len(ranks) == 0 {
		return &Choice{Reason: fmt.Sprintf("no Service in namespace %s sends traffic to pod %s on entry points [%s]; create one that selects the pod (headless is enough), or set the option service or addresses", self.Namespace, self.Pod, describe(entryPoints))}
	}

	sort.Strings(ranks)
	best := ranks[0]
	choice := &Choice{Service: services[best[len(preferences):]]}
	for _, rank := range ranks[1:] {
		why := "comes first by name"
		for i := len(preferences) - 1; i >= 0; i-- {
			if rank[i] != best[i] {
				why = preferences[i]
			}
		}
		choice.PassedOver = append(choice.PassedOver, Candidate{Service: services[rank[len(preferences):]], Reason: choice.Service.Name + " " + why})
	}
	return choice
}

// rankOf returns text that sorts candidates best first: a digit for each
// preference, then the name. It is empty for a Service that is no candidate.
func rankOf(view *kube.View, service *kube.Service, entryPoints []static.EntryPoint) string {
	web := ""
	for _, port := range portsTo(view, service) {
		if !listensOn(entryPoints, port.Target) {
			continue
		}
		if isWeb(port) {
			web = "0"
		} else if web == "" {
			web = "1"
		}
	}
	if web == "" {
		return ""
	}
	named := "1"
	if namedLikeContainer(view, service.Name) {
		named = "0"
	}
	return web + typeRanks[service.Type] + named + service.Name
}

// namedLikeContainer goes by the start of the pod's name if the pod cannot be
// read: the chart gives the container and the workload one name.
func namedLikeContainer(view *kube.View, name string) bool {
	if view.Pod == nil {
		return strings.HasPrefix(view.Self.Pod, name+"-")
	}
	for _, container := range view.Pod.Containers {
		if container.Name == name {
			return true
		}
	}
	return false
}

// Named looks up a Service given as name or namespace/name.
func Named(view *kube.View, reference string) *Choice {
	namespace, name := Split(reference, view.Self.Namespace)
	if namespace == "" {
		return &Choice{Reason: "the namespace of Service " + name + " is unknown; write the option as service=namespace/" + name}
	}
	store := view.In(kube.Services, namespace)
	// The pod tells whether traffic comes by hostPort, which changes the rule.
	if store.Access != kube.Ready || view.PodAccess < kube.Denied {
		return &Choice{Loading: true, Reason: "Traefik's pod and the Services of namespace " + namespace + " have not been read yet"}
	}
	if store.Services[name] == nil {
		return &Choice{Reason: "Service " + namespace + "/" + name + " does not exist; create it, or correct the option service"}
	}
	return &Choice{Service: store.Services[name]}
}

// Outside returns, as a Fingerprint, the load balancer addresses and the
// externalIPs of all Services in a namespace.
func Outside(view *kube.View, namespace string) string {
	var addresses []kube.Address
	for _, service := range view.In(kube.Services, namespace).Services {
		addresses = append(addresses, service.LoadBalancer...)
		for _, ip := range service.ExternalIPs {
			addresses = append(addresses, kube.Address{IP: ip})
		}
	}
	return kube.Fingerprint(addresses)
}

// Split returns the namespace and the name in a reference to a Service.
func Split(reference, ownNamespace string) (string, string) {
	if parts := strings.Split(reference, "/"); len(parts) == 2 {
		return parts[0], parts[1]
	}
	return ownNamespace, reference
}

// Loading reports whether it is too early to tell which Services are the pod's.
func Loading(view *kube.View) bool {
	namespace := view.Self.Namespace
	if namespace == "" {
		return false
	}
	return view.In(kube.Services, namespace).Access != kube.Ready || view.PodAccess < kube.Denied ||
		(view.Pod == nil && view.In(kube.EndpointSlices, namespace).Access < kube.Denied)
}

func describe(entryPoints []static.EntryPoint) string {
	var names []string
	for _, entryPoint := range entryPoints {
		names = append(names, entryPoint.Name+":"+strconv.Itoa(entryPoint.Port))
	}
	return strings.Join(names, " ")
}
