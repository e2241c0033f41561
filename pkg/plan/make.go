package plan

import (
	"fmt"
	"strings"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/address"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/discover"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/logs"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/rx"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/served"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/static"
)

// generalOption matches the name of an option in a piece of advice.
const generalOption rx.Pattern = `\b(option|set|or|remove|another) (service|addresses|source)\b`

// maker makes one plan.
//
//bundle:serial
type maker struct {
	groups *Groups
	view   *kube.View
	group  *Group
	plan   *Plan
	// carried counts the group's Ingresses by their status.
	carried map[string]int
	// scopes are the sections of the options that choose for this group alone.
	scopes []string
}

func makePlan(groups *Groups, group *Group) *Plan {
	p := &Plan{Key: group.key, Secure: map[string]bool{}, considered: map[string]int{}}
	m := &maker{groups: groups, view: groups.view, group: group, plan: p, carried: groups.carried(group)}
	m.addTargets()
	if group.named || len(p.Exposed) == 0 {
		p.Exposed = p.EntryPoints
	}

	all := address.Clean(p.Addresses, groups.options.Family)
	if len(all) > address.Limit {
		p.polled = true
		m.lack(fmt.Sprintf("only %d addresses are published, of more in %s; to choose, label nodes with node.kubernetes.io/exclude-from-external-load-balancers, or set addresses or ipFamily", address.Limit, strings.Join(p.reasons, " and ")), false, logs.Warn)
	}
	if p.polled && groups.listing {
		m.lack("the Ingresses have not all been read yet", true, logs.Error)
	}
	most := ""
	for status, count := range m.carried {
		if count > m.carried[most] || (count == m.carried[most] && status < most) {
			most = status
		}
	}
	p.Addresses = address.Cap(all, most)
	if p.Loading {
		// A part alone would take the other parts' addresses away.
		p.Addresses = []kube.Address{}
	}
	p.Status = kube.Fingerprint(p.Addresses)
	p.Public = address.Public(p.Status)
	p.Reason = p.Trouble
	if p.Status != "" {
		p.Reason = kube.HostList(p.Status) + ", from " + strings.Join(p.reasons, " and ")
		if p.AppliesTo != "" {
			p.Reason += ", for its " + p.AppliesTo
		}
	}
	if kube.Overlap(p.Status, "0.0.0.0 ::") {
		m.lack("no client can connect to 0.0.0.0 or ::, and yet Ingresses get "+p.Reason+"; set addresses to where clients reach Traefik", false, logs.Warn)
	}
	return p
}

// addTargets finds the choice that applies: the annotation, else the options of
// the class, else those of the entry points, else the general ones.
func (m *maker) addTargets() {
	options, group := m.groups.options, m.group
	entryPoints := discover.Public(m.view, group.entryPoints)
	overridden := len(entryPoints) > 0
	for _, entryPoint := range entryPoints {
		m.plan.EntryPoints = append(m.plan.EntryPoints, entryPoint.Name)
		overridden = overridden && options.EntryPoints[strings.ToLower(entryPoint.Name)] != nil
		if group.named {
			m.scopes = append(m.scopes, "entryPoints."+entryPoint.Name)
		}
	}
	if len(options.EntryPoints) > 0 {
		m.read(kube.Services, m.view.Self.Namespace)
	}
	target, unknown := options.completed(options.Target), discover.Unknown(m.view)
	if group.class != "" {
		m.plan.AppliesTo = "class " + group.class
		m.scopes = []string{"classes." + group.class}
		target = options.completed(options.Classes[group.class])
	}

	switch {
	case group.service != "":
		m.addAnnotated(target.Source, entryPoints)
	case group.class != "":
		m.addTarget(target, entryPoints)
	case len(options.EntryPoints) > 0 && len(entryPoints) < len(group.entryPoints) && unknown != nil && unknown.Loading:
		// Which entry points count, and so which setting does, is still open.
		m.lack(unknown.Reason, true, logs.Error)
	case overridden:
		for i, entryPoint := range entryPoints {
			m.scopes = []string{"entryPoints." + entryPoint.Name}
			m.addTarget(options.completed(options.EntryPoints[strings.ToLower(entryPoint.Name)]), entryPoints[i:i+1])
		}
	default:
		m.addTarget(target, entryPoints)
	}
}

func (m *maker) addTarget(target *Target, entryPoints []static.EntryPoint) {
	if len(target.Addresses) > 0 {
		m.plan.asked = true
		m.add("", &address.Result{Addresses: target.Addresses, Rule: address.Fixed, Reason: "the addresses option"})
		return
	}
	// Nodes may have lost their ExternalIPs, which source=nodes does not ask for.
	m.plan.asked = m.plan.asked || (target.Source != address.Auto && target.Source != address.Nodes)
	if len(target.Services) == 0 {
		m.addDiscovered(target.Source, entryPoints)
	}
	for _, reference := range target.Services {
		namespace, name := discover.Split(reference, m.view.Self.Namespace)
		m.read(kube.Services, namespace)
		if absent := discover.Absent(m.view, namespace, name); absent != nil {
			m.lack(absent.Reason, absent.Loading, logs.Error)
		} else {
			m.addNamed(m.view.In(kube.Services, namespace).Services[name], target.Source, entryPoints)
		}
	}
}

// addAnnotated takes the Service that the Ingresses name, but only if it is a
// candidate: their owners must not be able to point DNS elsewhere.
func (m *maker) addAnnotated(source address.Rule, own []static.EntryPoint) {
	name := m.group.service
	m.plan.AppliesTo = fmt.Sprintf("annotation %s: %q", kube.ServiceAnnotation, name)
	if !m.knowsCandidates() {
		return
	}
	entryPoints := own
	if len(discover.Candidates(m.view, own, nil)) == 0 {
		entryPoints = m.sidecars()
	}
	var names []string
	for _, c := range discover.Candidates(m.view, entryPoints, nil) {
		if c.Service.Name == name {
			m.addNamed(c.Service, source, entryPoints)
			return
		}
		names = append(names, c.Service.Name)
	}
	m.plan.Misconfigured = true
	m.lack("its "+m.plan.AppliesTo+" names no Service that sends traffic to its entry points of Traefik; name one of ["+strings.Join(names, " ")+"] there, or remove the annotation", false, logs.Warn)
}

func (m *maker) addNamed(service *kube.Service, source address.Rule, entryPoints []static.EntryPoint) {
	m.plan.elsewhere += "\n" + discover.Outside(m.view, service.Namespace)
	m.addService(service, m.resolve(service, source, entryPoints))
}

func (m *maker) addService(service *kube.Service, result *address.Result) {
	p := m.plan
	p.Services = addNew(p.Services, service.Namespace+"/"+service.Name)
	for _, entryPoint := range discover.Public(m.view, m.group.entryPoints) {
		if len(discover.PortsTo(m.view, service, []static.EntryPoint{entryPoint})) > 0 {
			p.Exposed = addNew(p.Exposed, entryPoint.Name)
		}
	}
	for _, entryPoint := range m.groups.options.Rules.Traefik.EntryPoints {
		for _, port := range discover.PortsTo(m.view, service, []static.EntryPoint{entryPoint}) {
			if port.Port == 443 {
				p.Secure[entryPoint.Name] = true
			}
		}
	}
	m.readFor(service.Namespace, result)
	if len(result.Addresses) > 0 {
		m.add(service.UID, result)
	} else if !result.Loading {
		if m.group.service != "" {
			result.Reason = strings.Split(result.Reason, "; ")[0] + "; wait for its address, or name another Service in the annotation " + kube.ServiceAnnotation
		}
		p.Unready = p.Unready || (p.Trouble == "" && result.Unready)
		m.lack(result.Reason, false, logs.Warn)
	}
}

// resolve returns the addresses of a Service, and records that it was considered.
func (m *maker) resolve(service *kube.Service, source address.Rule, entryPoints []static.EntryPoint) *address.Result {
	q := m.query(source)
	q.Service = service
	q.OnHost = discover.OnHost(m.view, service, entryPoints)
	result := address.All(q)
	if source == address.Ingress || (source == address.Auto && result.Rule == address.ClusterIP) {
		result = m.inFront(service, entryPoints, source, result)
	}
	m.consider(service.UID, result)
	return result
}

func (m *maker) query(source address.Rule) *address.Query {
	provider := m.groups.options.Rules.Traefik.Ingress
	return &address.Query{View: m.view, Source: source, Family: m.groups.options.Family, NoNodes: provider != nil && provider.NoClusterScope}
}

func (m *maker) consider(uid string, result *address.Result) {
	m.plan.considered[uid] = lastPlace
	if len(result.Addresses) > 0 {
		m.plan.considered[uid] = places[result.Rule]
	}
}

// narrowed makes advice name the options of just this group, since the general
// ones would change the address of every other Ingress too.
func (m *maker) narrowed(advice string) string {
	if len(m.scopes) == 0 || !rx.Has(generalOption, advice) {
		return advice
	}
	advice = rx.Replace(generalOption, advice, "$1 "+m.scopes[0]+".$2")
	if len(m.scopes) > 1 {
		return advice + " (and the same under " + strings.Join(m.scopes[1:], ", ") + ")"
	}
	return advice
}

// readFor records what a rule reads besides the Service, and waits for that.
func (m *maker) readFor(namespace string, result *address.Result) {
	if result.Rule == address.Nodes || result.Rule == address.NodeInternalIPs || result.Rule == address.PodIPs {
		m.read(kube.EndpointSlices, namespace)
	}
	if result.NeedIngresses {
		m.read(kube.Ingresses, namespace)
	}
	if result.NeedNodes {
		m.read(kube.Nodes, "")
	}
	for _, endpoint := range result.NeedPods {
		m.plan.Pods = append(m.plan.Pods, Pod{Namespace: namespace, Endpoint: endpoint})
	}
	if result.Loading {
		m.lack(result.Reason, true, logs.Warn)
	}
}

func (m *maker) read(resource kube.Resource, namespace string) {
	if namespace != "" || resource == kube.Nodes {
		m.plan.Sources = append(m.plan.Sources, kube.Source{Resource: resource, Namespace: namespace})
		m.plan.Stale = m.plan.Stale || m.view.In(resource, namespace).Stale
	}
}

// add takes the addresses of the Service with that UID, or of none.
func (m *maker) add(uid string, result *address.Result) {
	p := m.plan
	if uid != "" {
		p.origins = append(p.origins, origin{uid: uid, place: p.considered[uid]})
	}
	p.Addresses = append(p.Addresses, result.Addresses...)
	p.Rules = addNew(p.Rules, string(result.Rule))
	p.reasons = addNew(p.reasons, result.Reason)
}

func (m *maker) lack(reason string, loading bool, severity logs.Level) {
	p := m.plan
	if p.Trouble == "" || loading {
		p.Trouble = m.narrowed(reason)
		p.Severity = severity
	}
	p.Loading = p.Loading || loading
}

func addNew(list []string, item string) []string {
	if served.Contains(list, item) {
		return list
	}
	return append(list, item)
}
