package plan

import (
	"sort"
	"strconv"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/address"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/discover"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/static"
)

// inFront looks for a cloud balancer made from an Ingress: one in Traefik's
// namespace that Traefik does not serve, and whose backend is the Service. With
// source=auto it must take every host and have an address, or the cluster IP stands.
func (m *maker) inFront(service *kube.Service, entryPoints []static.EntryPoint, source address.Rule, clusterIP *address.Result) *address.Result {
	name := "Service " + service.Namespace + "/" + service.Name
	result := &address.Result{Rule: address.Ingress, NeedIngresses: service.Namespace == m.view.Self.Namespace}
	result.Reason = "no Ingress of another controller in Traefik's namespace has " + name + " as its backend, on a port that leads to these entry points; create one, or remove source=ingress"
	if result.NeedIngresses {
		m.findFront(result, service, entryPoints, source == address.Ingress)
	}
	if source == address.Ingress || result.Loading || len(result.Addresses) > 0 {
		return result
	}
	clusterIP.NeedIngresses = result.NeedIngresses
	return clusterIP
}

func (m *maker) findFront(result *address.Result, service *kube.Service, entryPoints []static.EntryPoint, anyHost bool) {
	rules, store := m.groups.options.Rules, m.view.In(kube.Ingresses, service.Namespace)
	if store.Access != kube.Ready {
		result.Loading = store.Access != kube.Denied
		result.Reason = "the Ingresses in Traefik's namespace have not been read yet"
		if !result.Loading {
			result.Reason = "the Ingresses in Traefik's namespace cannot be read; grant list and watch on them, or remove source=ingress"
		}
		return
	}
	var names []string
	for name, ingress := range store.Ingresses {
		if ingress.Status != "" || anyHost {
			names = append(names, name)
		}
	}
	sort.Strings(names)
	ports := discover.PortsTo(m.view, service, entryPoints)
	for _, name := range names {
		ingress := store.Ingresses[name]
		if !leadsTo(ingress, service, ports, anyHost) {
			continue
		}
		verdict := rules.Judge(ingress, rules.Selects(ingress), m.view.In(kube.IngressClasses, ""))
		if verdict.Served {
			continue
		}
		result.Loading = verdict.Unknown
		result.Reason = "Ingress " + ingress.Key() + " in front of Traefik has no address yet; check the controller that serves it"
		if verdict.Unknown {
			result.Reason = verdict.Reason
			return
		}
		result.Addresses = address.Clean(ingress.Addresses(), m.groups.options.Family)
		if len(result.Addresses) > 0 {
			result.Reason = "Ingress " + ingress.Key() + ", which stands in front of Service " + service.Namespace + "/" + service.Name
			return
		}
	}
}

// leadsTo reports whether an Ingress sends every host, or with anyHost some, to one of a Service's ports.
func leadsTo(ingress *kube.Ingress, service *kube.Service, ports []kube.ServicePort, anyHost bool) bool {
	for _, path := range ingress.Paths() {
		for _, port := range ports {
			if path.Service == service.Name && (path.Port == port.Name || path.Port == strconv.Itoa(port.Port)) && (anyHost || path.Host == "") {
				return true
			}
		}
	}
	return false
}
