package routing_test

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

// provider is one of Traefik's two Ingress providers, by its name in routers.
type provider string

const (
	ingressProvider provider = "kubernetes"
	nginxProvider   provider = "kubernetesingressnginx"
)

const (
	ingressFlag = "--providers.kubernetesingress"
	nginxFlag   = "--providers.kubernetesingressnginx"

	otherController = "example.org/other"
)

// settings is a cluster's IngressClasses and how Traefik is run in it.
type settings struct {
	// Controllers has the controller of each IngressClass that exists.
	Controllers map[string]string
	Flags       []string
	// Classes has each provider that is on, with the class annotation that it takes on.
	Classes map[provider]string
	// PublishNGINX is the plugin's ingressNGINX option.
	PublishNGINX bool
	// Unforeseen names Ingresses that get a status although Traefik refuses them.
	Unforeseen []string
}

// set adds a flag with one of the values, unless that is empty, and returns the value.
func (s *settings) set(d *dealer, flag string, values ...string) string {
	value := deal(d, flag, values...)
	if value != "" {
		s.Flags = append(s.Flags, flag+"="+value)
	}
	return value
}

func dealSettings(d *dealer) settings {
	s := settings{Classes: map[provider]string{}, Controllers: map[string]string{
		"traefik": deal(d, "class traefik", h.TraefikController, h.TraefikController, h.TraefikController, otherController, ""),
		"edge":    deal(d, "class edge", h.TraefikController, h.TraefikController, h.NginxController, ""),
		"nginx":   deal(d, "class nginx", h.NginxController, h.NginxController, otherController, ""),
		"legacy":  deal(d, "class legacy", h.NginxController, otherController, h.TraefikController, ""),
	}}
	for _, entryPoint := range deal(d, "asDefault", nil, nil, []string{"web"}, []string{"websecure", "internal"}, []string{udp}, []string{udp, "adminUI"}, []string{"traefik"}) {
		s.Flags = append(s.Flags, "--entryPoints."+entryPoint+".asDefault=true")
	}
	both := []provider{ingressProvider, nginxProvider}
	providers := deal(d, "providers", both[:1], both[:1], both[1:], both, both)
	if slices.Contains(providers, ingressProvider) {
		s.dealIngressProvider(d)
	}
	if slices.Contains(providers, nginxProvider) {
		s.PublishNGINX = len(providers) == 1 || deal(d, "ingressNGINX", true, true, true, false)
		s.dealNGINXProvider(d)
	}
	maps.DeleteFunc(s.Controllers, func(_, controller string) bool { return controller == "" })
	return s
}

// Every scope that is dealt includes an anchor: the namespace h.Apps, and the label tier=public.

func (s *settings) dealIngressProvider(d *dealer) {
	s.Classes[ingressProvider] = s.set(d, ingressFlag+".ingressClass", "", "", "", "traefik", "edge", "nginx")
	s.set(d, ingressFlag+".namespaces", "", "", "", "apps", "apps,team", "lab, apps,absent")
	s.set(d, ingressFlag+".labelSelector", "", "", "", "tier=public", "tier!=private", "tier in (public,private),!draft")
	s.set(d, ingressFlag+".disableClusterScopeResources", "", "", "", "", "false", "true")
	s.set(d, ingressFlag+".disableIngressClassLookup", "", "", "", "", "false", "true")
	// As the manual says, what an empty flag means is up to Traefik's version: no restriction, or later no namespace.
	if value := deal(d, "crossProviderNamespaces", "", "", "=", "=apps", "=team,lab"); value != "" && (value != "=" || !h.Since("", "3.7.2")) {
		s.Flags = append(s.Flags, ingressFlag+".crossProviderNamespaces"+value)
	}
}

func (s *settings) dealNGINXProvider(d *dealer) {
	s.Flags = append(s.Flags, nginxFlag+"=true")
	class := cmp.Or(s.set(d, nginxFlag+".ingressClass", "", "", "legacy", "edge"), "nginx")
	s.Classes[nginxProvider] = class
	controller := cmp.Or(s.set(d, nginxFlag+".controllerClass", "", "", otherController, "example.org/unused"), h.NginxController)
	s.set(d, nginxFlag+".watchIngressWithoutClass", "", "false", "true", "true")
	s.set(d, nginxFlag+".httpEntryPoint", "", "", "web", "internal", "unknown", udp)
	s.set(d, nginxFlag+".httpsEntryPoint", "", "", "websecure", "unknown", udp)
	if scope := deal(d, "nginx scope", "", "", "watchNamespace=apps", "watchNamespaceSelector=stage=live", "watchNamespaceSelector=stage"); scope != "" {
		s.Flags = append(s.Flags, nginxFlag+"."+scope)
	}
	if s.set(d, nginxFlag+".ingressClassByName", "", "false", "true", "true") == "true" && s.Controllers[class] != "" {
		// Traefik stops at the class of that name as it goes through a map, so whether it serves
		// the controller's other classes is chance. There is then nothing to agree with.
		maps.DeleteFunc(s.Controllers, func(name, its string) bool { return name != class && its == controller })
	}
}

// publishes reports whether what the provider routes is to get a status.
func (s *settings) publishes(p provider) bool {
	return p == ingressProvider || s.PublishNGINX
}

func (s *settings) String() string {
	var classes []string
	for _, name := range slices.Sorted(maps.Keys(s.Controllers)) {
		classes = append(classes, name+"="+s.Controllers[name])
	}
	return "IngressClasses: " + strings.Join(classes, " ") + "\nflags: " + strings.Join(s.Flags, " ")
}
