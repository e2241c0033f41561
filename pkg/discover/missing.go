package discover

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/rx"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/static"
)

// passingLabel matches the labels that differ between the pods of one install, or between its versions.
const passingLabel rx.Pattern = `hash$|generation$|version$|chart$|managed-by$|pod-name$|pod-index$|^topology\.`

// Sidecars returns, in the form of entry points, the ports of the pod that are
// none of Traefik's own and that a Service exposes on 80 or 443.
func Sidecars(view *kube.View, traefik []static.EntryPoint) []static.EntryPoint {
	var sidecars []static.EntryPoint
	for _, service := range view.In(kube.Services, view.Self.Namespace).Services {
		for _, port := range portsTo(view, service) {
			if isWeb(port) && len(traefik) > 0 && !listensOn(traefik, port.Target) {
				sidecars = append(sidecars, static.EntryPoint{Port: port.Target})
			}
		}
	}
	return sidecars
}

// HostBound reports whether the pod takes traffic for any of these entry points by hostPort or hostNetwork.
func HostBound(view *kube.View, entryPoints []static.EntryPoint) bool {
	for _, entryPoint := range entryPoints {
		if view.Pod != nil && (view.Pod.HostNetwork || declared(view.Pod, "", entryPoint.Port).HostPort != 0) {
			return true
		}
	}
	return false
}

// NoService says that some entry points have no candidate, and what to do.
func NoService(view *kube.View, entryPoints []static.EntryPoint) string {
	var names, ports []string
	for _, entryPoint := range entryPoints {
		port := strconv.Itoa(entryPoint.Port)
		names = append(names, entryPoint.Name+":"+port)
		ports = append(ports, `{"name":"tcp-`+port+`","port":`+port+"}")
	}
	self := view.Self
	text := fmt.Sprintf("no Service in namespace %s sends traffic to pod %s on entry points [%s]; ", self.Namespace, self.Pod, strings.Join(names, " "))
	if view.Pod == nil {
		return text + "create one that selects the pod (headless is enough) and, if Traefik uses hostPort or hostNetwork, set source=nodes; or set the option service or addresses"
	}
	if !HostBound(view, entryPoints) {
		return text + "create one that selects the pod (headless is enough), or set the option service or addresses"
	}
	labels := map[string]string{}
	for key, value := range view.Pod.Labels {
		if !rx.Has(passingLabel, key) {
			labels[key] = value
		}
	}
	selector, _ := json.Marshal(labels)
	return text + "it takes its traffic by hostPort or hostNetwork, and the nodes of its replicas cannot be seen without one; set the option addresses, or create this headless Service: " +
		fmt.Sprintf(`{"apiVersion":"v1","kind":"Service","metadata":{"namespace":%q,"name":"%s-nodes"},"spec":{"clusterIP":"None","selector":%s,"ports":[%s]}}`,
			self.Namespace, view.Pod.Containers[0].Name, string(selector), strings.Join(ports, ","))
}
