package kube

import (
	"encoding/json"
	"net/http"
	"strings"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/rx"
)

// serviceOption matches an annotation of a Service that Traefik accepts, as name=value in lower case.
const serviceOption rx.Pattern = `^service\.((serversscheme|serverstransport|middlewares|sticky\.cookie\.(name|samesite|path|domain))=|sticky\.cookie\.maxage=-?\d+$|(passhostheader|nativelb|nodeportlb|sticky(\.cookie(\.secure|\.httponly)?)?)=(true|false|[01tf])?$)`

// Backend is a Service as the backend of an Ingress.
type Backend struct {
	// Hidden means that it may not be read.
	Hidden       bool
	Missing      bool
	ExternalName bool
	// Direct means that an annotation has Traefik pass by its endpoints.
	Direct bool
	// Refused is an annotation for which Traefik drops it.
	Refused string
	Ports   []BackendPort
}

// BackendPort is a port of a Backend. Serving means that it has an endpoint.
type BackendPort struct {
	Name    string
	Port    int
	Serving bool
}

// DecodeBackend reads a Service and its EndpointSlices, as the API server sends them.
func DecodeBackend(service json.RawMessage, slices []json.RawMessage) *Backend {
	served := map[string]bool{}
	for _, slice := range slices {
		wire := &wireObject{}
		_ = json.Unmarshal(slice, wire)
		for _, endpoint := range wire.Endpoints {
			for _, port := range wire.Ports {
				served[port.Name] = served[port.Name] || serving(endpoint.Conditions)
			}
		}
	}
	wire := &wireObject{}
	_ = json.Unmarshal(service, wire)
	backend := &Backend{ExternalName: wire.Spec.Type == "ExternalName"}
	for key, value := range wire.Metadata.Annotations {
		name := strings.ToLower(strings.TrimPrefix(key, traefikAnnotation))
		if strings.HasPrefix(name, "service.") && len(name) < len(key) {
			backend.Direct = backend.Direct || strings.HasSuffix(name, "lb")
			if !rx.Has(serviceOption, name+"="+strings.ToLower(value)) && key > backend.Refused {
				backend.Refused = key
			}
		}
	}
	for _, port := range wire.Spec.Ports {
		backend.Ports = append(backend.Ports, BackendPort{Name: port.Name, Port: port.Port, Serving: served[port.Name]})
	}
	return backend
}

// GetBackend reads a Backend, with its endpoints if asked. It is nil if the API server does not answer.
func (c *Client) GetBackend(namespace, name string, endpoints bool) *Backend {
	var backend *Backend
	var slices []json.RawMessage
	service, failure := c.get(Services, namespace, name)
	if failure == nil && endpoints {
		slices, failure = c.items(&request{resource: EndpointSlices, namespace: namespace, selector: "kubernetes.io/service-name=" + name})
	}
	if failure == nil {
		backend = DecodeBackend(service, slices)
	} else if failure.Denied() {
		backend = &Backend{Missing: failure.Code == http.StatusNotFound, Hidden: failure.Code == http.StatusForbidden}
	}
	return backend
}
