// Package discover decides which Service fronts a set of entry points, and
// why. It is pure.
package discover

import (
	"fmt"
	"sort"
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
	// Preferred means that it would be taken, if the Ingresses did not carry a better address.
	Preferred bool
}

// Offer is what a candidate would give a group of Ingresses.
type Offer struct {
	HasAddress bool
	Public     bool
	// Carried counts the Ingresses that have its addresses already.
	Carried int
}

// preferences explains each part of a rank, in their order.
var preferences = []string{
	"exposes port 80 or 443", "is of a preferred type", "is named like the container",
	"has the addresses that most of these Ingresses carry", "has a public address", "comes first by name",
}

// Pick takes one of the Services that send traffic to these entry points of
// Traefik's pod, given the Offer of each by name. Merging them would put internal
// addresses into public DNS.
func Pick(view *kube.View, entryPoints []static.EntryPoint, offers map[string]Offer) *Choice {
	if unknown := Unknown(view); unknown != nil {
		return unknown
	}
	var lines []string
	for _, service := range Candidates(view, entryPoints) {
		lines = append(lines, rankOf(view, service, entryPoints, offers[service.Name]))
	}
	if len(lines) == 0 {
		return &Choice{Reason: noService(view, entryPoints)}
	}
	sort.Strings(lines)
	var ranks [][]string
	for _, line := range lines {
		ranks = append(ranks, strings.Fields(line))
	}

	last, taken := len(preferences)-1, 0
	for i, rank := range ranks {
		if Stays(offers[rank[last]], offers[ranks[taken][last]]) {
			taken = i
		}
	}
	services := view.In(kube.Services, view.Self.Namespace).Services
	choice := &Choice{Service: services[ranks[taken][last]]}
	for i, rank := range ranks {
		if i < taken {
			choice.PassedOver = append(choice.PassedOver, Candidate{Service: services[rank[last]], Reason: KeptFrom(choice.Service.Name, offers[rank[last]]), Preferred: true})
		} else if i > taken {
			choice.PassedOver = append(choice.PassedOver, Candidate{Service: services[rank[last]], Reason: choice.Service.Name + " " + whyBefore(ranks[taken], rank)})
		}
	}
	return choice
}

// Stays reports whether an offer is kept in place of a preferred one. DNS follows
// the status, so a working address is never left for none, nor a public for a private one.
func Stays(offer, preferred Offer) bool {
	return offer.Carried > 0 && (!preferred.HasAddress || (offer.Public && !preferred.Public))
}

// Ballot is equal for two sets of entry points that have the same candidates in the same order.
func Ballot(view *kube.View, entryPoints []static.EntryPoint) string {
	ballot := ""
	for _, service := range Candidates(view, entryPoints) {
		ballot += rankOf(view, service, entryPoints, Offer{}) + "\n"
	}
	return ballot
}

// Unknown returns the Choice for when the candidates cannot be told, and otherwise nil.
func Unknown(view *kube.View) *Choice {
	self := view.Self
	switch {
	case self.Namespace == "":
		return &Choice{Reason: "the namespace of Traefik's pod is unknown; set POD_NAMESPACE and POD_NAME, or the option service=namespace/name, or addresses"}
	case Loading(view):
		return &Choice{Loading: true, Reason: "Traefik's pod and its Services have not been read yet"}
	case view.Pod == nil && view.In(kube.EndpointSlices, self.Namespace).Access == kube.Denied:
		return &Choice{Reason: fmt.Sprintf("Traefik's Service cannot be found, because neither pod %s/%s nor the EndpointSlices can be read; set the option service to its name, or set addresses", self.Namespace, self.Pod)}
	}
	return nil
}

// Candidates returns the Services that send traffic to these entry points of Traefik's pod, by name.
func Candidates(view *kube.View, entryPoints []static.EntryPoint) []*kube.Service {
	services := view.In(kube.Services, view.Self.Namespace).Services
	var names []string
	for name, service := range services {
		if len(PortsTo(view, service, entryPoints)) > 0 {
			names = append(names, name)
		}
	}
	sort.Strings(names)
	var candidates []*kube.Service
	for _, name := range names {
		candidates = append(candidates, services[name])
	}
	return candidates
}

// rankOf returns a line that sorts candidates best first, with a word for each preference.
func rankOf(view *kube.View, service *kube.Service, entryPoints []static.EntryPoint, offer Offer) string {
	web, kind := false, 2
	for _, port := range PortsTo(view, service, entryPoints) {
		web = web || isWeb(port)
	}
	if service.Type == "LoadBalancer" || len(service.ExternalIPs) > 0 {
		kind = 0
	} else if service.Type == "NodePort" {
		kind = 1
	}
	// "false" sorts before "true".
	return fmt.Sprintf("%t %d %t %09d %t %s", !web, kind, !namedLikeContainer(view, service.Name), 999999999-offer.Carried, !offer.Public, service.Name)
}

func whyBefore(better, worse []string) string {
	i := 0
	for better[i] == worse[i] {
		i++
	}
	return preferences[i]
}

// KeptFrom says why a preferred candidate is passed over.
func KeptFrom(taken string, offer Offer) string {
	lack := "no address"
	if offer.HasAddress {
		lack = "only private addresses"
	}
	return "it would otherwise be taken, but it has " + lack + ", and Ingresses carry those of " + taken + "; the option service chooses between them"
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
