//go:build !yaegi
// +build !yaegi

package static

import (
	"errors"
	"fmt"
	"net"
	"sort"
	"strings"

	"github.com/traefik/paerser/env"
	"github.com/traefik/paerser/file"
	"github.com/traefik/paerser/flag"
)

// The judge is paerser, decoding into types that have the shape of Traefik's. This
// module may not depend on Traefik: test/traefiktypes checks against the real types.
type judged struct {
	Providers *struct {
		KubernetesIngress         *judgedIngress `label:"allowEmpty" file:"allowEmpty"`
		KubernetesIngressNGINX    *judgedNGINX   `label:"allowEmpty" file:"allowEmpty"`
		Rest                      *judgedAPI     `label:"allowEmpty" file:"allowEmpty"`
		ProvidersThrottleDuration string
		Plugin                    map[string]map[string]any
	}
	EntryPoints map[string]*struct {
		Address   string
		AsDefault bool
		HTTP      struct {
			TLS *struct {
				Options string
				Domains []struct{ Main string }
			} `label:"allowEmpty" file:"allowEmpty"`
		}
	}
	API     *judgedAPI    `label:"allowEmpty" file:"allowEmpty"`
	Ping    *judgedRouted `label:"allowEmpty" file:"allowEmpty"`
	Metrics *struct {
		Prometheus *judgedRouted `label:"allowEmpty" file:"allowEmpty"`
	}
	Log       *Log `label:"allowEmpty" file:"allowEmpty"`
	AccessLog *struct {
		FilePath     string
		AddInternals bool
	} `label:"allowEmpty" file:"allowEmpty"`
}

type judgedAPI struct {
	Insecure bool
	BasePath string
}

type judgedRouted struct {
	EntryPoint    string
	ManualRouting bool
}

func (r *judgedRouted) SetDefaults() { r.EntryPoint = "traefik" }

func (r *judgedRouted) servedOn(name string) bool {
	return r != nil && !r.ManualRouting && r.EntryPoint == name && name != ""
}

type judgedIngress struct {
	Connection
	Namespaces, CrossProviderNamespaces                                            []string
	LabelSelector, IngressClass                                                    string
	DisableIngressClassLookup, DisableClusterScopeResources, ReportNodeInternalIPs bool
	ThrottleDuration                                                               string
	AllowEmptyServices, AllowExternalNameServices, NativeLBByDefault               bool
	IngressEndpoint                                                                *struct{ IP, Hostname, PublishedService string }
}

func (p *judgedIngress) ours() *IngressProvider {
	if p == nil {
		return nil
	}
	ours := &IngressProvider{
		Connection: p.Connection, Namespaces: p.Namespaces, CrossProviderNamespaces: p.CrossProviderNamespaces,
		LabelSelector: p.LabelSelector, IngressClass: p.IngressClass,
		NoClassLookup:  p.DisableIngressClassLookup || p.DisableClusterScopeResources,
		NoClusterScope: p.DisableClusterScopeResources,
	}
	if p.ReportNodeInternalIPs {
		ours.Publisher = "providers.kubernetesIngress.reportNodeInternalIPs"
	}
	if p.IngressEndpoint != nil {
		ours.Publisher = "providers.kubernetesIngress.ingressEndpoint"
		ours.PublishedService, ours.PublishedIP, ours.PublishedHostname = p.IngressEndpoint.PublishedService, p.IngressEndpoint.IP, p.IngressEndpoint.Hostname
	}
	return ours
}

type judgedNGINX struct {
	Connection
	WatchNamespace, WatchNamespaceSelector, IngressClass, ControllerClass string
	HTTPEntryPoint, HTTPSEntryPoint, PublishService                       string
	WatchIngressWithoutClass, IngressClassByName                          bool
	ThrottleDuration                                                      string
	AllowSnippetAnnotations, StrictValidatePathType                       bool
	PublishStatusAddress                                                  []string
}

func (p *judgedNGINX) SetDefaults() {
	p.IngressClass, p.ControllerClass = "nginx", "k8s.io/ingress-nginx"
	p.StrictValidatePathType = true
}

func (p *judgedNGINX) ours() *NGINXProvider {
	if p == nil {
		return nil
	}
	ours := &NGINXProvider{
		Connection: p.Connection, WatchNamespace: p.WatchNamespace, WatchNamespaceSelector: p.WatchNamespaceSelector,
		IngressClass: p.IngressClass, ControllerClass: p.ControllerClass,
		WatchIngressWithoutClass: p.WatchIngressWithoutClass, IngressClassByName: p.IngressClassByName,
		HTTPEntryPoint: p.HTTPEntryPoint, HTTPSEntryPoint: p.HTTPSEntryPoint,
	}
	if len(p.PublishStatusAddress) > 0 {
		ours.Publisher = "providers.kubernetesIngressNGINX.publishStatusAddress"
	}
	if p.PublishService != "" {
		ours.Publisher = "providers.kubernetesIngressNGINX.publishService"
	}
	return ours
}

func (j *judged) entryPoints() []EntryPoint {
	var list []EntryPoint
	for name, e := range j.EntryPoints {
		address, protocol, _ := strings.Cut(e.Address, "/")
		host, service, _ := net.SplitHostPort(address)
		port, _ := net.LookupPort("", service)
		list = append(list, EntryPoint{Name: name, Host: host, Port: port, UDP: strings.ToLower(protocol) == "udp", AsDefault: e.AsDefault, TLS: e.HTTP.TLS != nil})
	}
	if len(list) == 0 {
		list = implicitHTTP()
	}
	routed := func(name string) bool { return j.Ping.servedOn(name) || j.Metrics.Prometheus.servedOn(name) }
	insecure := j.API != nil && j.API.Insecure || j.Providers.Rest != nil && j.Providers.Rest.Insecure
	if j.EntryPoints["traefik"] == nil && (insecure || routed("traefik")) {
		list = append(list, EntryPoint{Name: "traefik", Port: 8080})
	}
	for i, e := range list {
		list[i].Auxiliary = e.Name == "traefik" || routed(e.Name)
	}
	sort.Slice(list, func(a, b int) bool { return list[a].Name < list[b].Name })
	return list
}

func (j *judged) routes() Routes {
	routes := Routes{Throttle: j.Providers.ProvidersThrottleDuration}
	if p := j.Providers.KubernetesIngress; p != nil {
		routes.IngressThrottle, routes.EmptyServices, routes.ExternalNames, routes.NativeLB = p.ThrottleDuration, p.AllowEmptyServices, p.AllowExternalNameServices, p.NativeLBByDefault
	}
	if p := j.Providers.KubernetesIngressNGINX; p != nil {
		routes.NGINXThrottle, routes.Snippets, routes.LaxPaths = p.ThrottleDuration, p.AllowSnippetAnnotations, !p.StrictValidatePathType
	}
	return routes
}

func allocate[T any](section **T) {
	if *section == nil {
		*section = new(T)
	}
}

// judge returns what paerser makes of text, or its reason to reject it.
func judge(form, text string) (config Config, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("paerser panics: %v", cause)
		}
	}()
	var j judged
	switch form {
	case "flags":
		err = flag.Decode(strings.Split(text, "\n"), &j)
	case "env":
		err = env.Decode(env.FindPrefixedEnvVars(strings.Split(text, "\n"), env.DefaultNamePrefix, &j), env.DefaultNamePrefix, &j)
	case "yaml", "toml":
		err = file.DecodeContent(text, "."+form, &j)
	default:
		err = errors.New("no such form")
	}
	allocate(&j.Providers)
	allocate(&j.Metrics)
	config = Config{Ingress: j.Providers.KubernetesIngress.ours(), NGINX: j.Providers.KubernetesIngressNGINX.ours(), EntryPoints: j.entryPoints()}
	config.Routes = j.routes()
	if j.API != nil {
		config.API = &API{BasePath: j.API.BasePath, Insecure: j.API.Insecure}
	}
	if j.Log != nil {
		config.Log = *j.Log
	}
	return config, err
}

// read returns what we make of text. Flags and variables stand one to a line.
func read(form, text string) (config Config, err error) {
	switch form {
	case "flags":
		config, err = Load(strings.Split(text, "\n"), nil)
	case "env":
		config, err = Load(nil, strings.Split(text, "\n"))
	default:
		config, err = parseFile("traefik."+form, text)
	}
	config.Source = ""
	return config, err
}
