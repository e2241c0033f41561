package plan

import (
	"strings"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/address"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/discover"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/logs"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/served"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/static"
)

// Target says where addresses come from.
type Target struct {
	Services  []string
	Addresses []kube.Address
	// Source is empty when it is not set.
	Source address.Rule
}

// Options are those of the plugin that decide the addresses.
type Options struct {
	Rules  *served.Rules
	Target *Target
	// EntryPoints holds the targets of single entry points, by lower-case name.
	EntryPoints map[string]*Target
	Family      address.Family
}

// Services returns every Service that the options name.
func (o *Options) Services() []string {
	all := append([]string{}, o.Target.Services...)
	for _, target := range o.EntryPoints {
		all = append(all, target.Services...)
	}
	return all
}

// maker makes one plan.
type maker struct {
	options *Options
	view    *kube.View
	plan    *Plan
}

func makePlan(options *Options, view *kube.View, group *Group) *Plan {
	p := &Plan{Key: group.key, considered: map[string]int{}}
	m := &maker{options: options, view: view, plan: p}
	m.addTargets(group.entryPoints)

	p.Addresses = address.Canonical(p.Addresses, options.Family)
	if p.Loading {
		// A part alone would take the other parts' addresses away.
		p.Addresses = []kube.Address{}
	}
	p.Status = kube.Fingerprint(p.Addresses)
	p.Public = address.Public(p.Status)
	p.Reason = p.Trouble
	if p.Status != "" {
		p.Reason = kube.HostList(p.Status) + ", from " + strings.Join(p.reasons, " and ")
	}
	return p
}

// addTargets finds the options that apply: those of the entry points, else the general ones.
func (m *maker) addTargets(all []static.EntryPoint) {
	options := m.options
	entryPoints := discover.Public(m.view, all)
	overridden := len(entryPoints) > 0
	for _, entryPoint := range entryPoints {
		m.plan.EntryPoints = append(m.plan.EntryPoints, entryPoint.Name)
		overridden = overridden && options.EntryPoints[strings.ToLower(entryPoint.Name)] != nil
	}
	if len(options.EntryPoints) > 0 {
		m.read(kube.Services, m.view.Self.Namespace)
	}

	switch {
	case len(options.EntryPoints) > 0 && len(entryPoints) < len(all) && discover.Loading(m.view):
		// Which entry points count, and so which setting does, is still open.
		m.lack("Traefik's pod and its Services have not been read yet", true, logs.Error)
	case overridden:
		for i, entryPoint := range entryPoints {
			m.addTarget(m.completed(options.EntryPoints[strings.ToLower(entryPoint.Name)]), entryPoints[i:i+1])
		}
	default:
		m.addTarget(m.completed(options.Target), entryPoints)
	}
}

// completed takes what a target leaves out from the general options.
func (m *maker) completed(own *Target) *Target {
	target := &Target{Services: own.Services, Addresses: own.Addresses, Source: own.Source}
	if len(target.Services) == 0 {
		target.Services = m.options.Target.Services
	}
	if target.Source == "" {
		target.Source = m.options.Target.Source
	}
	if target.Source == "" {
		target.Source = address.Auto
	}
	return target
}

func (m *maker) addTarget(target *Target, entryPoints []static.EntryPoint) {
	own := m.view.Self.Namespace
	if len(target.Addresses) > 0 {
		m.plan.asked = true
		m.add(&address.Result{Addresses: target.Addresses, Rule: address.Fixed, Reason: "the addresses option"})
		return
	}
	// Nodes may have lost their ExternalIPs, which source=nodes does not ask for.
	m.plan.asked = m.plan.asked || (target.Source != address.Auto && target.Source != address.Nodes)
	if len(target.Services) == 0 {
		m.read(kube.Services, own)
		m.addChoice(discover.Choose(m.view, entryPoints), target.Source, entryPoints)
	}
	for _, reference := range target.Services {
		namespace, _ := discover.Split(reference, own)
		m.read(kube.Services, namespace)
		m.addChoice(discover.Named(m.view, reference), target.Source, entryPoints)
		m.plan.elsewhere += "\n" + discover.Outside(m.view, namespace)
	}
}

func (m *maker) addChoice(choice *discover.Choice, source address.Rule, entryPoints []static.EntryPoint) {
	p, service := m.plan, choice.Service
	if service == nil {
		m.lack(choice.Reason, choice.Loading, logs.Error)
		return
	}
	p.Services = addNew(p.Services, service.Namespace+"/"+service.Name)
	for _, other := range choice.PassedOver {
		m.resolve(other.Service, source, entryPoints)
		p.PassedOver = addNew(p.PassedOver, other.Service.Name+" ("+other.Reason+")")
	}
	result := m.resolve(service, source, entryPoints)
	m.readFor(service.Namespace, result)
	if len(result.Addresses) == 0 {
		m.lack(m.narrowAdvice(result.Reason, service, entryPoints), result.Loading, logs.Warn)
		return
	}
	m.add(result)
	p.origins = append(p.origins, service.UID)
}

// resolve returns the addresses of a Service, and records that it was considered.
func (m *maker) resolve(service *kube.Service, source address.Rule, entryPoints []static.EntryPoint) *address.Result {
	provider := m.options.Rules.Traefik.Ingress
	result := address.Resolve(&address.Query{
		View: m.view, Service: service, Source: source, Family: m.options.Family,
		OnHost: discover.OnHost(m.view, service, entryPoints), NoNodes: provider != nil && provider.NoClusterScope,
	})
	m.plan.considered[service.UID] = lastPlace
	if len(result.Addresses) > 0 {
		m.plan.considered[service.UID] = places[result.Rule]
	}
	return result
}

// narrowAdvice keeps the fix for a side Service from changing the address of
// every Ingress, as the general source option would.
func (m *maker) narrowAdvice(reason string, service *kube.Service, entryPoints []static.EntryPoint) string {
	usual := discover.Choose(m.view, discover.Public(m.view, m.options.Rules.DefaultEntryPoints())).Service
	if usual == nil || usual == service || len(entryPoints) == 0 || len(m.options.Target.Services) > 0 {
		return reason
	}
	var settings []string
	for _, entryPoint := range entryPoints {
		settings = append(settings, "entryPoints."+entryPoint.Name+".source=clusterIP")
	}
	return strings.Replace(reason, "source=clusterIP", strings.Join(settings, " and "), 1)
}

// readFor records what a rule that follows pods reads.
func (m *maker) readFor(namespace string, result *address.Result) {
	if result.Rule == address.Nodes || result.Rule == address.NodeInternalIPs || result.Rule == address.PodIPs {
		m.read(kube.EndpointSlices, namespace)
	}
	if result.NeedNodes {
		m.read(kube.Nodes, "")
	}
	for _, endpoint := range result.NeedPods {
		m.plan.Pods = append(m.plan.Pods, Pod{Namespace: namespace, Endpoint: endpoint})
	}
}

func (m *maker) read(resource kube.Resource, namespace string) {
	if namespace != "" || resource == kube.Nodes {
		m.plan.Sources = append(m.plan.Sources, kube.Source{Resource: resource, Namespace: namespace})
		m.plan.Stale = m.plan.Stale || m.view.In(resource, namespace).Stale
	}
}

func (m *maker) add(result *address.Result) {
	p := m.plan
	p.Addresses = append(p.Addresses, result.Addresses...)
	p.Rules = addNew(p.Rules, string(result.Rule))
	p.reasons = addNew(p.reasons, result.Reason)
}

func (m *maker) lack(reason string, loading bool, severity logs.Level) {
	p := m.plan
	if p.Trouble == "" || loading {
		p.Trouble = reason
		p.Severity = severity
	}
	p.Loading = p.Loading || loading
}

func addNew(list []string, item string) []string {
	for _, present := range list {
		if present == item {
			return list
		}
	}
	return append(list, item)
}
