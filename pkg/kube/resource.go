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

func (r Resource) group() string {
	switch r {
	case Ingresses, IngressClasses:
		return "networking.k8s.io"
	case EndpointSlices:
		return "discovery.k8s.io"
	}
	return ""
}

func (r Resource) path(namespace, name string) string {
	path := "/api/v1"
	if group := r.group(); group != "" {
		path = "/apis/" + group + "/v1"
	}
	if namespace != "" {
		path += "/namespaces/" + namespace
	}
	path += "/" + string(r)
	if name != "" {
		path += "/" + name
	}
	return path
}
