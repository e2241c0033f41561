// Package address decides which addresses a Service stands for, and why.
// It is pure.
package address

import (
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
)

// Rule is a way to get addresses.
type Rule string

// The rules. Auto and the six after it are the values of the source option.
const (
	Auto            Rule = "auto"
	LoadBalancer    Rule = "loadBalancer"
	ExternalIPs     Rule = "externalIPs"
	Nodes           Rule = "nodes"
	NodeInternalIPs Rule = "nodeInternalIPs"
	ClusterIP       Rule = "clusterIP"
	Ingress         Rule = "ingress"
	ExternalName    Rule = "externalName"
	PodIPs          Rule = "podIPs"
	Fixed           Rule = "addresses"
)

// Query asks for the addresses of one Service.
//
//bundle:serial
type Query struct {
	View    *kube.View
	Service *kube.Service
	Source  Rule
	Family  Family
	// OnHost means that the pod takes the traffic by hostPort or hostNetwork.
	OnHost bool
	// NoNodes means that Traefik was told not to read nodes.
	NoNodes bool
}

// Result is the answer to a Query.
type Result struct {
	Addresses []kube.Address
	Rule      Rule
	// Reason names the origin of the addresses, or says why there are none.
	Reason string
	// Unready means that there are none only because no pod is ready.
	Unready bool
	// Loading means that something needed has not been read yet. The Ingresses in
	// front, nodes and other pods are read only on demand, so the rest ask for them.
	Loading       bool
	NeedIngresses bool
	NeedNodes     bool
	NeedPods      []kube.Endpoint
}

// All applies the first rule that yields any address. An Ingress in front is
// not among its rules, since that depends on which Ingresses Traefik serves.
func All(q *Query) *Result {
	service := q.Service
	name := "Service " + service.Namespace + "/" + service.Name
	auto := q.Source == Auto

	if auto || q.Source == LoadBalancer {
		if found := Clean(service.LoadBalancer, q.Family); len(found) > 0 {
			return &Result{Addresses: found, Rule: LoadBalancer, Reason: "the load balancer of " + name}
		}
	}
	if auto || q.Source == ExternalIPs {
		if found := Clean(withPorts(service.ExternalIPs, service.AllPorts), q.Family); len(found) > 0 {
			return &Result{Addresses: found, Rule: ExternalIPs, Reason: "the externalIPs of " + name}
		}
	}

	// A rule that applies but yields nothing ends the search: the next one
	// would put a cluster IP in place of an address that only went missing.
	switch {
	case auto && service.Type == "ExternalName":
		return q.result(ExternalName, []string{service.ExternalName}, "the externalName of "+name)
	case q.Source == Nodes || q.Source == NodeInternalIPs || (auto && (service.Type == "NodePort" || q.OnHost)):
		return q.fromPods(Nodes, name)
	case q.Source == ClusterIP || (auto && service.Type == "ClusterIP"):
		if len(service.ClusterIPs) == 1 && service.ClusterIPs[0] == "None" {
			return q.fromPods(PodIPs, name)
		}
		return q.result(ClusterIP, service.ClusterIPs, "the cluster IP of "+name)
	case service.Type == "LoadBalancer" && len(service.LoadBalancer) == 0 && q.Source != ExternalIPs:
		return &Result{Rule: LoadBalancer, Reason: name + " is a LoadBalancer with no address yet; set source=clusterIP to publish its cluster IP instead"}
	case q.Source == ExternalIPs:
		return q.result(ExternalIPs, nil, "the externalIPs of "+name)
	}
	return q.result(LoadBalancer, nil, "the load balancer of "+name)
}

func (q *Query) result(rule Rule, texts []string, origin string) *Result {
	var ports []kube.Port
	if (rule == Nodes || rule == NodeInternalIPs) && q.Service != nil && q.Service.Type == "NodePort" {
		ports = q.Service.NodePorts
	}
	result := &Result{Addresses: Clean(withPorts(texts, ports), q.Family), Rule: rule, Reason: origin}
	if len(result.Addresses) == 0 {
		result.Reason = "there is no address in " + origin + "; set another source, or set addresses"
		if q.Family != "" {
			result.Reason = "there is no " + string(q.Family) + " address in " + origin + "; change ipFamily or source, or set addresses"
		}
	}
	return result
}
