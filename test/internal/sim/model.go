package sim

import (
	"sort"
	"strings"
)

// The model: what the manual says, in the terms of this small world. It calls none of the plugin's code.

// The rules that give a Service's addresses, in the manual's order.
const (
	byBalancer = iota + 1
	byExternalIPs
	byFront
	byNodeExternalIPs
	byNodeInternalIPs
	byClusterIP
	noRule
)

// offer is the addresses of a Service, sorted and joined by spaces.
type offer struct {
	service *service
	rule    int
	hosts   string
}

// public knows the ranges that the steps use.
func public(hosts string) bool {
	for _, host := range strings.Fields(hosts) {
		if !strings.HasPrefix(host, "10.") && !strings.HasPrefix(host, "100.64.") {
			return true
		}
	}
	return false
}

func overlap(a, b string) bool {
	for _, host := range strings.Fields(a) {
		if strings.Contains(" "+b+" ", " "+host+" ") {
			return true
		}
	}
	return false
}

// served reports whether Traefik takes an Ingress on.
func (w *world) served(i *ingress, set *setup) bool {
	return (i.class == "" || w.classes[i.class]) && (i.labelled || !set.selector) && i.entryPoints != "unknown"
}

// published reports whether its status is also the plugin's to write.
func (w *world) published(i *ingress, set *setup) bool {
	return w.served(i, set) && !i.ignored
}

// group is equal for the Ingresses that discovery treats alike. Naming web, which
// is the default entry point, changes no candidate.
func group(i *ingress) string {
	return strings.TrimPrefix(i.entryPoints, "web") + "/" + i.service
}

// chosenBy returns the Service that the annotation or the options name, and
// whether they name addresses instead.
func chosenBy(i *ingress, c *config) (string, bool) {
	switch {
	case i.service != "":
		return i.service, false
	case i.class == "internal" && c.classService != "":
		return c.classService, false
	}
	return c.service, c.addresses != ""
}

func discovered(i *ingress, c *config) bool {
	name, fixed := chosenBy(i, c)
	return name == "" && !fixed
}

func (w *world) offerOf(v *service, c *config) *offer {
	switch {
	case v == nil:
		return &offer{rule: noRule}
	case c.clusterIP:
		return &offer{service: v, rule: byClusterIP, hosts: v.clusterIP()}
	case v.balancer != "":
		return &offer{service: v, rule: byBalancer, hosts: v.balancer}
	case v.external != "":
		return &offer{service: v, rule: byExternalIPs, hosts: v.external}
	case v.kind == "NodePort":
		return w.nodesOf(v)
	case v.kind == "LoadBalancer":
		return &offer{service: v, rule: noRule}
	case v.name == "traefik" && w.front != "":
		return &offer{service: v, rule: byFront, hosts: w.front}
	}
	return &offer{service: v, rule: byClusterIP, hosts: v.clusterIP()}
}

func (w *world) nodesOf(v *service) *offer {
	for _, excluded := range []bool{false, true} {
		var external, internal []string
		for name, n := range w.nodes {
			if n.excluded == excluded && runsOn(w.slices[v.name], name) {
				internal = append(internal, n.internal)
				external = append(external, strings.Fields(n.external)...)
			}
		}
		sort.Strings(external)
		sort.Strings(internal)
		if len(external) > 0 {
			return &offer{service: v, rule: byNodeExternalIPs, hosts: strings.Join(external, " ")}
		} else if len(internal) > 0 {
			return &offer{service: v, rule: byNodeInternalIPs, hosts: strings.Join(internal, " ")}
		}
	}
	return &offer{service: v, rule: noRule}
}

func runsOn(pods []*pod, node string) bool {
	for _, p := range pods {
		if p.node == node && p.ready && !p.terminating {
			return true
		}
	}
	return false
}

// candidates returns the offers of the Services that lead to an Ingress's entry point, by name.
func (w *world) candidates(i *ingress, c *config) []*offer {
	names := []string{"edge", "traefik", "vpn"}
	if i.entryPoints == "lan" {
		names = []string{"lan"}
	}
	var offers []*offer
	for _, name := range names {
		if v := w.services[name]; v != nil {
			offers = append(offers, w.offerOf(v, c))
		}
	}
	return offers
}

// expected returns the addresses for an Ingress, given the statuses that its group carries.
// With none, its status stays as it is.
func (w *world) expected(i *ingress, c *config, carried []string) string {
	name, fixed := chosenBy(i, c)
	if i.mistyped {
		return ""
	}
	if fixed {
		return c.addresses
	}
	if name != "" && i.service == "" {
		return w.offerOf(w.services[name], c).hosts
	}
	var offers []*offer
	for _, o := range w.candidates(i, c) {
		if name == "" || o.service.name == name {
			offers = append(offers, o)
		}
	}
	best := bestOf(offers, carried, false, false)
	if best == nil {
		return ""
	}
	// Addresses that Ingresses carry are never left for none, nor public ones for private.
	if kept := bestOf(offers, carried, true, true); kept != nil && !public(best.hosts) {
		return kept.hosts
	}
	if kept := bestOf(offers, carried, true, false); kept != nil && best.hosts == "" {
		return kept.hosts
	}
	return best.hosts
}

// bestOf goes by the list of preferences. Every Service here exposes port 80.
func bestOf(offers []*offer, carried []string, onlyCarried, onlyPublic bool) *offer {
	var best *offer
	highest := -1
	for _, o := range offers {
		score := 0
		for _, hosts := range carried {
			if overlap(hosts, o.hosts) {
				score += 10
			}
		}
		if (onlyCarried && score == 0) || (onlyPublic && !public(o.hosts)) {
			continue
		}
		if o.service.kind == "LoadBalancer" || o.service.external != "" {
			score += 20000
		} else if o.service.kind == "NodePort" {
			score += 10000
		}
		if o.service.name == "traefik" {
			score += 1000
		}
		if public(o.hosts) {
			score++
		}
		if score > highest {
			best = o
			highest = score
		}
	}
	return best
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
