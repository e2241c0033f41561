package kube

import (
	"bytes"
	"encoding/json"
	"strconv"
)

// Path is one path of an Ingress, or its default backend.
type Path struct {
	Host string
	Path string
	Type string
	// Service is empty for a resource backend. Port is a name or a number.
	Service string
	Port    string
	// Default marks the default backend, and Alone one that has no rule beside it.
	Default bool
	Alone   bool
}

// Spec is what an Ingress asks to have routed.
type Spec struct {
	// Paths ends with the default backend, if there is one.
	Paths []*Path
	// Bare has the hosts of the rules that have no paths.
	Bare []string
	TLS  bool
	// TLSHosts has the empty one for an entry that names none.
	TLSHosts []string
}

type wireSpec struct {
	TLS            []struct{ Hosts []string }
	DefaultBackend *wireBackend
	Rules          []wireRule
}

type wireRule struct {
	Host string
	HTTP struct{ Paths []wirePath }
}

type wirePath struct {
	Path, PathType string
	Backend        wireBackend
}

type wireBackend struct {
	Service struct {
		Name string
		Port struct {
			Name   string
			Number int
		}
	}
}

// Spec decodes its spec, which few callers need.
func (i *Ingress) Spec() *Spec {
	var wire struct{ Spec wireSpec }
	_ = json.Unmarshal(i.object, &wire)
	spec := &Spec{TLS: len(wire.Spec.TLS) > 0}
	for _, entry := range wire.Spec.TLS {
		if spec.TLSHosts = append(spec.TLSHosts, entry.Hosts...); len(entry.Hosts) == 0 {
			spec.TLSHosts = append(spec.TLSHosts, "")
		}
	}
	for _, rule := range wire.Spec.Rules {
		if len(rule.HTTP.Paths) == 0 {
			spec.Bare = append(spec.Bare, rule.Host)
		}
		for _, path := range rule.HTTP.Paths {
			spec.Paths = append(spec.Paths, &Path{Host: rule.Host, Path: path.Path, Type: path.PathType, Service: path.Backend.Service.Name, Port: portOf(path.Backend)})
		}
	}
	if backend := wire.Spec.DefaultBackend; backend != nil {
		spec.Paths = append(spec.Paths, &Path{Service: backend.Service.Name, Port: portOf(*backend), Default: true, Alone: len(wire.Spec.Rules) == 0})
	}
	return spec
}

// Paths returns those of its Spec.
func (i *Ingress) Paths() []*Path {
	return i.Spec().Paths
}

// Backends tells quickly about how many paths it has.
func (i *Ingress) Backends() int {
	return bytes.Count(i.object, []byte(`"backend":`))
}

func portOf(backend wireBackend) string {
	return firstSet(backend.Service.Port.Name, strconv.Itoa(backend.Service.Port.Number))
}

// Addresses decodes its status, in the order in which it stands.
func (i *Ingress) Addresses() []Address {
	var wire struct{ Status wireStatus }
	_ = json.Unmarshal(i.object, &wire)
	return wire.Status.LoadBalancer.Ingress
}

// Hosts returns those of its rules, each once.
func (i *Ingress) Hosts() []string {
	var wire struct {
		Spec struct{ Rules []struct{ Host string } }
	}
	_ = json.Unmarshal(i.object, &wire)
	hosts := []string{}
	seen := map[string]bool{"": true}
	for _, rule := range wire.Spec.Rules {
		if !seen[rule.Host] {
			seen[rule.Host] = true
			hosts = append(hosts, rule.Host)
		}
	}
	return hosts
}
