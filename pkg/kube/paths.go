package kube

import (
	"encoding/json"
	"strconv"
)

// Path is one path of an Ingress, or its default backend.
type Path struct {
	Host string
	Path string
	// Service is empty for a resource backend. Port is a name or a number.
	Service string
	Port    string
	// Default marks the default backend, and Alone one that has no rule beside it.
	Default bool
	Alone   bool
}

type wireSpec struct {
	DefaultBackend *wireBackend
	Rules          []wireRule
}

type wireRule struct {
	Host string
	HTTP struct{ Paths []wirePath }
}

type wirePath struct {
	Path    string
	Backend wireBackend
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

// Paths decodes its paths, which few callers need.
func (i *Ingress) Paths() []*Path {
	var wire struct{ Spec wireSpec }
	_ = json.Unmarshal(i.object, &wire)
	var paths []*Path
	for _, rule := range wire.Spec.Rules {
		for _, path := range rule.HTTP.Paths {
			paths = append(paths, &Path{Host: rule.Host, Path: path.Path, Service: path.Backend.Service.Name, Port: portOf(path.Backend)})
		}
	}
	if backend := wire.Spec.DefaultBackend; backend != nil {
		paths = append(paths, &Path{Service: backend.Service.Name, Port: portOf(*backend), Default: true, Alone: len(wire.Spec.Rules) == 0})
	}
	return paths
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
