package sim

import (
	"sort"
	"strings"
)

// The model: what the manual says, in the terms of this small world. It calls none of the plugin's code.

// The rules that give a Service's addresses, in the manual's order.
const (
	byOption = iota
	byBalancer
	byExternalIPs
	byFront
	byNodeExternalIPs
	byNodeInternalIPs
	byClusterIP
	noRule
)

// offer is the addresses of a Service, sorted and joined by spaces.
type offer struct {
	// service is nil for those of the option addresses, and for none.
	service *service
	rule    int
	hosts   string
	public  bool
	// others means that they are those of nodes that run no pod.
	others bool
}

var noOffer = &offer{rule: noRule}

// public knows the ranges that the steps use.
func public(hosts string) bool {
	for _, host := range strings.Fields(hosts) {
		if !strings.HasPrefix(host, "10.") && !strings.HasPrefix(host, "100.64.") && !strings.HasPrefix(host, "fd00:") {
			return true
		}
	}
	return false
}

func overlap(a, b string) bool {
	if !strings.Contains(a, " ") && !strings.Contains(b, " ") {
		return a == b && a != ""
	}
	for _, host := range strings.Fields(a) {
		if strings.Contains(" "+b+" ", " "+host+" ") {
			return true
		}
	}
	return false
}

// byNGINX reports whether an Ingress is for Traefik's ingress-nginx provider.
func byNGINX(i *ingress, set *setup) bool {
	return set.nginx && i.class == "nginx"
}

// served reports whether Traefik takes an Ingress on.
func (w *world) served(i *ingress, set *setup) bool {
	if byNGINX(i, set) {
		return w.classes[i.class]
	}
	return (i.class == "" || w.classes[i.class]) && (i.labelled || !set.selector) && i.entryPoints != "unknown"
}

// published reports whether its status is also the plugin's to write.
func (w *world) published(i *ingress, set *setup) bool {
	return w.served(i, set) && !i.ignored
}

// ask is all about an Ingress that decides its addresses.
type ask struct {
	// entryPoint is empty unless it names one. web is the default.
	entryPoint string
	service    string
	internal   bool
}

func askOf(i *ingress, set *setup) ask {
	// Names that no Service has differ only after a dash.
	name := strings.Split(i.service, "-")[0]
	if byNGINX(i, set) {
		return ask{service: name}
	}
	return ask{entryPoint: i.entryPoints, service: name, internal: i.class == "internal"}
}

// chosenBy returns the Service that the annotation or the options name, and
// whether they name addresses instead.
func chosenBy(a ask, c *config) (string, bool) {
	switch {
	case a.service != "":
		return a.service, false
	case a.internal && c.classService != "":
		return c.classService, false
	}
	return c.service, c.addresses != ""
}

func discovered(a ask, c *config) bool {
	name, fixed := chosenBy(a, c)
	return name == "" && !fixed
}

func (w *world) offerOf(v *service, c *config) *offer {
	o := &offer{service: v, rule: byClusterIP, hosts: v.clusterIP()}
	switch {
	case c.clusterIP:
	case v.balancer != "":
		o = &offer{service: v, rule: byBalancer, hosts: v.balancer}
	case v.external != "":
		o = &offer{service: v, rule: byExternalIPs, hosts: v.external}
	case v.kind == "NodePort":
		o = w.nodesOf(v)
	case v.kind == "LoadBalancer":
		o = &offer{service: v, rule: noRule}
	case v.name == "traefik" && w.front != "":
		o = &offer{service: v, rule: byFront, hosts: w.front}
	}
	o.public = public(o.hosts)
	return o
}

// offers returns that of each Service, by name.
func (w *world) offers(c *config) map[string]*offer {
	all := map[string]*offer{}
	for name, v := range w.services {
		all[name] = w.offerOf(v, c)
	}
	return all
}

func (w *world) nodesOf(v *service) *offer {
	var own, excluded, others []*node
	for name, n := range w.nodes {
		switch runs := runsOn(w.slices[v.name], name); {
		case runs && n.excluded:
			excluded = append(excluded, n)
		case runs:
			own = append(own, n)
		case n.ready && !n.excluded && !v.local:
			others = append(others, n)
		}
	}
	if len(own) == 0 {
		own = excluded
	}
	switch {
	case len(own) == 0:
		return &offer{service: v, rule: noRule}
	case answering(own, v, true) != "":
		return &offer{service: v, rule: byNodeExternalIPs, hosts: answering(own, v, true)}
	case answering(others, v, true) != "":
		return &offer{service: v, rule: byNodeExternalIPs, hosts: answering(others, v, true), others: true}
	}
	return &offer{service: v, rule: byNodeInternalIPs, hosts: answering(own, v, false)}
}

// answering returns the ExternalIPs or the InternalIPs on which a Service's node port answers.
func answering(nodes []*node, v *service, external bool) string {
	var hosts []string
	for _, n := range nodes {
		ips := n.internal
		if external {
			ips = n.external
		}
		for _, ip := range strings.Fields(ips) {
			if v.dualStack || !strings.Contains(ip, ":") {
				hosts = append(hosts, ip)
			}
		}
	}
	sort.Strings(hosts)
	return strings.Join(hosts, " ")
}

func runsOn(pods []*pod, node string) bool {
	for _, p := range pods {
		if p.node == node && p.ready && !p.terminating {
			return true
		}
	}
	return false
}

// builtinStatus is what Traefik's own publisher writes, if anything.
func (w *world) builtinStatus() (string, bool) {
	v := w.services["traefik"]
	switch {
	case v == nil:
		return "", false
	case v.kind == "LoadBalancer":
		return v.balancer, v.balancer != ""
	case v.kind == "ClusterIP":
		return v.external, true
	}
	var external []string
	for _, n := range w.nodes {
		external = append(external, strings.Fields(n.external)...)
	}
	sort.Strings(external)
	return strings.Join(external, " "), true
}
