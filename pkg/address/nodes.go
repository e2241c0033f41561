package address

import (
	"sort"
	"strings"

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

	ready := readyByNode(q.View.Endpoints(namespace, q.Service.Name))
	var podIPs []string
	for _, endpoint := range ready {
		podIPs = append(podIPs, endpoint.IPs...)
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

// readyByNode returns the ready endpoints in the order of their nodes' names.
func readyByNode(endpoints []kube.Endpoint) []kube.Endpoint {
	var keys []string
	byKey := map[string]kube.Endpoint{}
	for _, endpoint := range endpoints {
		if endpoint.Ready {
			key := endpoint.Node + " " + endpoint.Pod + " " + strings.Join(endpoint.IPs, " ")
			keys = append(keys, key)
			byKey[key] = endpoint
		}
	}
	sort.Strings(keys)
	var ready []kube.Endpoint
	for _, key := range keys {
		ready = append(ready, byKey[key])
	}
	return ready
}

func (q *Query) nodeIPs(ready []kube.Endpoint, name string) *Result {
	store := q.View.In(kube.Nodes, "")
	if store.Access != kube.Ready {
		return &Result{Rule: Nodes, Loading: true, Reason: "the nodes have not been read yet"}
	}
	var balanced, excluded []*kube.Node
	for _, endpoint := range ready {
		if node := store.Nodes[endpoint.Node]; node != nil && node.Excluded {
			excluded = append(excluded, node)
		} else if node != nil {
			balanced = append(balanced, node)
		}
	}
	origin := " of the nodes with a ready pod of " + name
	if len(balanced) == 0 {
		return q.ofNodes(excluded, origin)
	}
	if len(excluded) > 0 {
		origin += ", but for those labelled exclude-from-external-load-balancers"
	}
	return q.ofNodes(balanced, origin)
}

// OnlyNode gives the addresses of the node of a cluster that has only one, for
// a Query with no Service. It returns nil for any other cluster.
func OnlyNode(q *Query) *Result {
	nodes := q.View.In(kube.Nodes, "").Nodes
	for name, node := range nodes {
		if len(nodes) == 1 {
			return q.ofNodes([]*kube.Node{node}, " of "+name+", the only node, since Traefik takes its traffic by hostPort or hostNetwork and has no Service")
		}
	}
	return nil
}

func (q *Query) ofNodes(nodes []*kube.Node, origin string) *Result {
	var external, internal []string
	for _, node := range nodes {
		external = append(external, node.ExternalIPs...)
		internal = append(internal, node.InternalIPs...)
	}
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
