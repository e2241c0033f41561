package kube

// Resource is a kind of object, by its name in URLs and RBAC rules.
type Resource string

// The resources that the plugin reads.
const (
	Ingresses      Resource = "ingresses"
	IngressClasses Resource = "ingressclasses"
	Services       Resource = "services"
	EndpointSlices Resource = "endpointslices"
	Nodes          Resource = "nodes"
	pods           Resource = "pods"
	events         Resource = "events"
	namespaces     Resource = "namespaces"
)

// Source is the objects of one resource in one namespace. The namespace is ""
// for all of them, and for a resource of the whole cluster.
type Source struct {
	Resource  Resource
	Namespace string
}

// groups has the API groups of the resources that are in one.
var groups = map[Resource]string{Ingresses: "networking.k8s.io", IngressClasses: "networking.k8s.io", EndpointSlices: "discovery.k8s.io"}
