package discover

import (
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/static"
)

// Public leaves out the metrics and ping entry points that an Ingress got by
// default, unless a Service exposes them on 80 or 443.
func Public(view *kube.View, entryPoints []static.EntryPoint) []static.EntryPoint {
	exposed := map[int]bool{}
	for _, service := range view.In(kube.Services, view.Self.Namespace).Services {
		for _, port := range portsTo(view, service) {
			if isWeb(port) {
				exposed[port.Target] = true
			}
		}
	}
	var public []static.EntryPoint
	for _, entryPoint := range entryPoints {
		if !entryPoint.Auxiliary || exposed[entryPoint.Port] {
			public = append(public, entryPoint)
		}
	}
	return public
}

// OnHost reports whether the pod takes by hostPort or hostNetwork the traffic
// that a Service sends to these entry points.
func OnHost(view *kube.View, service *kube.Service, entryPoints []static.EntryPoint) bool {
	if view.Pod == nil {
		return false
	}
	// Without Traefik's configuration, the entry points' ports are unknown.
	unknown := len(entryPoints) == 0 || entryPoints[0].Port == 0
	for _, port := range portsTo(view, service) {
		if unknown || listensOn(entryPoints, port.Target) {
			if view.Pod.HostNetwork || declared(view.Pod, "", port.Target).HostPort != 0 {
				return true
			}
		}
	}
	return false
}

// LeadsHere reports whether a Service sends any traffic to Traefik's pod.
func LeadsHere(view *kube.View, service *kube.Service) bool {
	return len(portsTo(view, service)) > 0
}

// Replicas returns the pods, Traefik's own among them, that stand behind the
// same Services as it does, by name.
func Replicas(view *kube.View) map[string]kube.Endpoint {
	namespace := view.Self.Namespace
	ours := map[string]bool{}
	for name, service := range view.In(kube.Services, namespace).Services {
		if view.Pod != nil && selects(service, view.Pod) {
			ours[name] = true
		}
	}
	slices := view.In(kube.EndpointSlices, namespace).Slices
	for _, slice := range slices {
		if Lists(slice, view.Self.Pod) {
			ours[slice.Service] = true
		}
	}
	replicas := map[string]kube.Endpoint{}
	for _, slice := range slices {
		if !ours[slice.Service] {
			continue
		}
		for _, endpoint := range slice.Endpoints {
			// Slices change one after another. While they differ, the worse news counts.
			known := replicas[endpoint.Pod]
			if endpoint.Pod != "" && (known.Pod == "" || endpoint.Terminating || (known.Ready && !endpoint.Ready)) {
				replicas[endpoint.Pod] = endpoint
			}
		}
	}
	return replicas
}

// PortsTo returns the ports of a Service that lead to these entry points of Traefik's pod.
func PortsTo(view *kube.View, service *kube.Service, entryPoints []static.EntryPoint) []kube.ServicePort {
	var ports []kube.ServicePort
	for _, port := range portsTo(view, service) {
		if listensOn(entryPoints, port.Target) {
			ports = append(ports, port)
		}
	}
	return ports
}

// portsTo returns the ports of a Service that lead to Traefik's pod, each with
// its target as a number. If the pod cannot be read, the EndpointSlices tell.
func portsTo(view *kube.View, service *kube.Service) []kube.ServicePort {
	if service.Namespace != view.Self.Namespace || service.Type == "ExternalName" {
		return nil
	}
	var targets map[string]int
	if view.Pod == nil {
		targets = sliceTargets(view, service)
	} else if !selects(service, view.Pod) {
		return nil
	}
	var ports []kube.ServicePort
	for _, port := range service.Ports {
		resolved := port
		if view.Pod == nil {
			resolved.Target = targets[port.Name]
		} else if port.TargetName != "" {
			resolved.Target = declared(view.Pod, port.TargetName, 0).ContainerPort
		}
		if resolved.Target != 0 {
			ports = append(ports, resolved)
		}
	}
	return ports
}

func sliceTargets(view *kube.View, service *kube.Service) map[string]int {
	for _, slice := range view.In(kube.EndpointSlices, service.Namespace).Slices {
		if slice.Service == service.Name && Lists(slice, view.Self.Pod) {
			return slice.Ports
		}
	}
	return map[string]int{}
}

// declared returns the pod's TCP port of that name or that number, else zeros.
func declared(pod *kube.Pod, name string, number int) kube.ContainerPort {
	for _, container := range pod.Containers {
		for _, port := range container.Ports {
			if port.Protocol == "TCP" && (port.ContainerPort == number || (name != "" && port.Name == name)) {
				return port
			}
		}
	}
	return kube.ContainerPort{}
}

func selects(service *kube.Service, pod *kube.Pod) bool {
	for key, wanted := range service.Selector {
		if value, ok := pod.Labels[key]; !ok || value != wanted {
			return false
		}
	}
	return len(service.Selector) > 0
}

// Lists reports whether an EndpointSlice lists a pod.
func Lists(slice *kube.Slice, pod string) bool {
	for _, endpoint := range slice.Endpoints {
		if endpoint.Pod == pod {
			return true
		}
	}
	return false
}

func listensOn(entryPoints []static.EntryPoint, port int) bool {
	for _, entryPoint := range entryPoints {
		if entryPoint.Port == port {
			return true
		}
	}
	return false
}

func isWeb(port kube.ServicePort) bool {
	return port.Port == 80 || port.Port == 443
}
