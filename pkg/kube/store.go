package kube

import (
	"encoding/json"
	"strconv"
	"strings"
)

// Store holds the objects of one resource by name, in the map for its kind.
type Store struct {
	Access Access
	// Stale means that its watch is down, so that objects may have changed unseen.
	Stale    bool
	Services map[string]*Service
	Slices   map[string]*Slice
	Nodes    map[string]*Node
	// Controllers holds the controller of each IngressClass.
	Controllers map[string]string
	// Ingresses holds those whose status is not the plugin's: any may stand in front of Traefik.
	Ingresses map[string]*Ingress

	resource Resource
}

// Service is a Service.
type Service struct {
	Namespace    string
	Name         string
	UID          string
	Type         string
	Selector     map[string]string
	Ports        []ServicePort
	ClusterIPs   []string
	ExternalIPs  []string
	ExternalName string
	LoadBalancer []Address
	// AllPorts and NodePorts are those of any protocol, as a status lists them.
	AllPorts  []Port
	NodePorts []Port
	// Families are those in which its node ports answer. With Local they do so only on its pods' nodes.
	Families []string
	Local    bool
}

// ServicePort is a TCP port of a Service. Its target is a number or a name.
type ServicePort struct {
	Name       string
	Port       int
	Target     int
	TargetName string
}

// Slice is an EndpointSlice.
type Slice struct {
	Service string
	// Ports holds the target of each of the Service's ports, by name.
	Ports     map[string]int
	Endpoints []Endpoint
}

// Endpoint is a pod in a Slice.
type Endpoint struct {
	Pod         string
	UID         string
	Node        string
	IPs         []string
	Ready       bool
	Terminating bool
}

// Node is the addresses of a Node.
type Node struct {
	ExternalIPs []string
	InternalIPs []string
	// Excluded means that it is labelled to be left out of load balancers.
	Excluded bool
	Ready    bool
}

// wireObject has the fields of every kind that a Store holds.
type wireObject struct {
	Metadata wireMetadata
	Spec     struct {
		Type, ExternalName, ExternalTrafficPolicy, Controller string
		Selector                                              map[string]string
		ClusterIPs, ExternalIPs, IPFamilies                   []string
		Ports                                                 []wirePort
	}
	Status struct {
		LoadBalancer          struct{ Ingress []Address }
		Addresses, Conditions []wireNodeFact
	}
	Ports     []wirePort
	Endpoints []wireEndpoint
}

type wirePort struct {
	Name, Protocol string
	Port, NodePort int
	TargetPort     json.RawMessage
}

type wireNodeFact struct{ Type, Address, Status string }

type wireEndpoint struct {
	Addresses  []string
	NodeName   string
	TargetRef  struct{ Name, UID string }
	Conditions map[string]bool
}

// NewStore returns an empty Store.
func NewStore(resource Resource) *Store {
	return &Store{resource: resource, Services: map[string]*Service{}, Slices: map[string]*Slice{}, Nodes: map[string]*Node{}, Controllers: map[string]string{}, Ingresses: map[string]*Ingress{}}
}

// Object is one version of an object that a Store can hold.
type Object struct {
	Name string

	wire *wireObject
	raw  json.RawMessage
}

// DecodeObject reads an object as the API server sends it.
func DecodeObject(object json.RawMessage) (*Object, error) {
	wire := &wireObject{}
	if json.Unmarshal(object, wire) != nil || wire.Metadata.Name == "" {
		return nil, errNotAPI
	}
	return &Object{Name: wire.Metadata.Name, wire: wire, raw: object}, nil
}

// Put puts an object into the Store, or takes it out.
func (s *Store) Put(object *Object, deleted bool) {
	name, wire := object.Name, object.wire
	switch {
	case deleted:
		delete(s.Services, name)
		delete(s.Slices, name)
		delete(s.Nodes, name)
		delete(s.Controllers, name)
		delete(s.Ingresses, name)
	case s.resource == Services:
		s.Services[name] = newService(wire)
	case s.resource == EndpointSlices:
		s.Slices[name] = newSlice(wire)
	case s.resource == Nodes:
		s.Nodes[name] = newNode(wire)
	case s.resource == IngressClasses:
		s.Controllers[name] = wire.Spec.Controller
	case s.resource == Ingresses:
		delete(s.Ingresses, name)
		if ingress, err := DecodeIngress(object.raw); err == nil && !strings.HasPrefix(ingress.Writer, ManagerPrefix) {
			s.Ingresses[name] = ingress
		}
	}
}

func newService(wire *wireObject) *Service {
	meta, spec := wire.Metadata, wire.Spec
	service := &Service{
		Namespace: meta.Namespace, Name: meta.Name, UID: meta.UID,
		Type: spec.Type, Selector: spec.Selector, ClusterIPs: spec.ClusterIPs, ExternalIPs: spec.ExternalIPs,
		ExternalName: spec.ExternalName, LoadBalancer: wire.Status.LoadBalancer.Ingress, Families: spec.IPFamilies, Local: spec.ExternalTrafficPolicy == "Local",
	}
	for _, port := range spec.Ports {
		service.AllPorts = append(service.AllPorts, Port{Port: port.Port, Protocol: port.Protocol})
		service.NodePorts = append(service.NodePorts, Port{Port: port.NodePort, Protocol: port.Protocol})
		if port.Protocol == "TCP" {
			number, _ := strconv.Atoi(string(port.TargetPort))
			name, _ := strconv.Unquote(string(port.TargetPort))
			service.Ports = append(service.Ports, ServicePort{Name: port.Name, Port: port.Port, Target: number, TargetName: name})
		}
	}
	return service
}

func newSlice(wire *wireObject) *Slice {
	slice := &Slice{Service: wire.Metadata.Labels["kubernetes.io/service-name"], Ports: map[string]int{}}
	for _, port := range wire.Ports {
		slice.Ports[port.Name] = port.Port
	}
	for _, endpoint := range wire.Endpoints {
		terminating := endpoint.Conditions["terminating"]
		slice.Endpoints = append(slice.Endpoints, Endpoint{
			Pod: endpoint.TargetRef.Name, UID: endpoint.TargetRef.UID, Node: endpoint.NodeName, IPs: endpoint.Addresses,
			Ready: serving(endpoint.Conditions) && !terminating, Terminating: terminating,
		})
	}
	return slice
}

// serving prefers that condition to "ready", which publishNotReadyAddresses
// forces to true. The API defines an absent condition as true.
func serving(conditions map[string]bool) bool {
	if value, ok := conditions["serving"]; ok {
		return value
	}
	value, ok := conditions["ready"]
	return value || !ok
}

func newNode(wire *wireObject) *Node {
	_, excluded := wire.Metadata.Labels["node.kubernetes.io/exclude-from-external-load-balancers"]
	node := &Node{Excluded: excluded}
	for _, address := range wire.Status.Addresses {
		switch address.Type {
		case "ExternalIP":
			node.ExternalIPs = append(node.ExternalIPs, address.Address)
		case "InternalIP":
			node.InternalIPs = append(node.InternalIPs, address.Address)
		}
	}
	for _, condition := range wire.Status.Conditions {
		node.Ready = node.Ready || (condition.Type == "Ready" && condition.Status == "True")
	}
	return node
}
