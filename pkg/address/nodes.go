package address

import (
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
)

// fromPods applies a rule that follows the ready pods: Nodes or PodIPs.
func (q *Query) fromPods(rule Rule, name string) *Result {
	namespace := q.Service.Namespace
	switch q.View.In(kube.EndpointSlices, namespace).Access {
	case kube.Loading, kube.Failing:
		return &Result{Rule: rule, Loading: true, Reason: "the EndpointSlices of " + name + " have not been read yet"}
	case kube.Denied:
		return &Result{Rule: rule, Reason: "the pods behind " + name + " cannot be seen; grant list and watch on endpointslices, or set addresses or source=clusterIP"}
	}

	var ready []kube.Endpoint
	var podIPs []string
	for _, endpoint := range q.View.Endpoints(namespace, q.Service.Name) {
		if endpoint.Ready {
			ready = append(ready, endpoint)
			podIPs = append(podIPs, endpoint.IPs...)
		}
	}
	switch {
	case len(ready) == 0:
		return &Result{Rule: rule, Reason: name + " has no ready pod; addresses follow once one is ready, so check Traefik's readiness probe"}
	case rule == PodIPs:
		return q.result(rule, podIPs, "the ready pods of headless "+name)
	case q.NoNodes || q.View.In(kube.Nodes, "").Access == kube.Denied:
		return q.hostIPs(ready, name)
	}
	result := q.nodeIPs(ready, name)
	result.NeedNodes = true
	return result
}

func (q *Query) nodeIPs(ready []kube.Endpoint, name string) *Result {
	store := q.View.In(kube.Nodes, "")
	if store.Access != kube.Ready {
		return &Result{Rule: Nodes, Loading: true, Reason: "the nodes have not been read yet"}
	}
	var external, internal []string
	for _, endpoint := range ready {
		if node := store.Nodes[endpoint.Node]; node != nil {
			external = append(external, node.ExternalIPs...)
			internal = append(internal, node.InternalIPs...)
		}
	}
	origin := " of the nodes with a ready pod of " + name
	// Never a mix, and ipFamily must not turn public addresses into private ones.
	if len(external) > 0 && q.Source != NodeInternalIPs {
		return q.result(Nodes, external, "the ExternalIPs"+origin)
	}
	return q.result(NodeInternalIPs, internal, "the InternalIPs"+origin)
}

func (q *Query) hostIPs(ready []kube.Endpoint, name string) *Result {
	var ips []string
	var missing []kube.Endpoint
	for _, endpoint := range ready {
		pod, asked := q.View.Pods[endpoint.UID]
		if !asked {
			missing = append(missing, endpoint)
		} else if pod != nil {
			ips = append(ips, pod.HostIPs...)
		}
	}
	if len(missing) > 0 {
		return &Result{Rule: Nodes, Loading: true, NeedPods: missing, Reason: "the pods of " + name + " have not been read yet"}
	}
	if len(ips) == 0 {
		return &Result{Rule: Nodes, Reason: "neither the nodes nor the pods of " + name + " can be read; grant get on pods, or set addresses"}
	}
	return q.result(Nodes, ips, "the host IPs of the ready pods of "+name)
}
