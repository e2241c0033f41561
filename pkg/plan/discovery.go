package plan

import (
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/address"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/discover"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/logs"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/static"
)

// onlyNode stands for a Service's UID where the addresses are those of the cluster's one node.
const onlyNode = "node"

// find is one way to Traefik: a Service, or the only node. It has no result if there is none.
type find struct {
	choice *discover.Choice
	result *address.Result
	offer  discover.Offer
}

// addDiscovered adds the addresses of the Service that leads to some entry points,
// else of one that leads to a sidecar, else of the only node. The later two also
// stay for as long as the first would be worse for the Ingresses that carry them.
func (m *maker) addDiscovered(source address.Rule, entryPoints []static.EntryPoint) {
	m.read(kube.Services, m.view.Self.Namespace)
	sidecars, hostBound := m.sidecars(), discover.HostBound(m.view, entryPoints)
	m.plan.polled = m.plan.polled || len(sidecars) > 0 || hostBound
	// These are passed over, not gone, even where they are not looked at below.
	for _, service := range discover.Candidates(m.view, sidecars) {
		m.resolve(service, source, sidecars)
	}
	best := m.pick(source, entryPoints)
	if hostBound && !m.inDoubt(best) {
		m.plan.considered[onlyNode] = places[address.Nodes]
	}
	if len(sidecars) > 0 && m.inDoubt(best) {
		best = m.better(best, m.pick(source, sidecars))
	}
	if hostBound && m.inDoubt(best) {
		best = m.better(best, m.onlyNode(source))
	}
	switch {
	case best.result == nil:
		m.lack(best.choice.Reason, best.choice.Loading, logs.Error)
	case best.choice.Service == nil:
		m.add(best.result)
		m.plan.origins = append(m.plan.origins, onlyNode)
	default:
		m.addService(best.choice.Service, best.result)
	}
}

func (m *maker) inDoubt(best *find) bool {
	return !best.choice.Loading && (best.result == nil || (!best.offer.Public && best.offer.Carried < m.carriers()))
}

func (m *maker) better(first, later *find) *find {
	if later.result == nil || (first.result != nil && !discover.Stays(later.offer, first.offer)) {
		return first
	}
	if first.result != nil {
		m.passOver(first.choice.Service.Name, discover.KeptFrom(later.result.Reason, first.offer))
	}
	return later
}

func (m *maker) passOver(name, reason string) {
	m.plan.PassedOver = addNew(m.plan.PassedOver, name+" ("+m.narrowed(reason)+")")
}

// pick chooses among the Services that lead to some ports of the pod.
func (m *maker) pick(source address.Rule, entryPoints []static.EntryPoint) *find {
	results := map[string]*address.Result{}
	offers := map[string]discover.Offer{}
	for _, service := range discover.Candidates(m.view, entryPoints) {
		results[service.Name] = m.resolve(service, source, entryPoints)
		offers[service.Name] = m.offerOf(service.UID, results[service.Name])
	}
	found := &find{choice: discover.Pick(m.view, entryPoints, offers)}
	if found.choice.Service == nil {
		return found
	}
	found.result = results[found.choice.Service.Name]
	found.offer = offers[found.choice.Service.Name]
	if entryPoints[0].Name == "" && found.offer.HasAddress {
		found.result.Reason += ", which reaches Traefik through a sidecar"
	}
	for _, other := range found.choice.PassedOver {
		m.plan.polled = true
		m.passOver(other.Service.Name, other.Reason)
		// Its addresses matter only if they could change the choice.
		if theirs := results[other.Service.Name]; other.Preferred || found.offer.Carried < m.carriers() {
			m.readFor(other.Service.Namespace, theirs)
			if theirs.Loading {
				m.lack(theirs.Reason, true, logs.Warn)
			}
		}
	}
	return found
}

func (m *maker) offerOf(uid string, result *address.Result) discover.Offer {
	status := kube.Fingerprint(result.Addresses)
	offer := discover.Offer{HasAddress: status != "", Public: address.Public(status)}
	for _, group := range m.groups.byKey {
		if offer.HasAddress && m.group.shares(group) {
			offer.Carried += group.carrying(status, uid, m.plan.considered[uid])
		}
	}
	return offer
}

// carriers counts the Ingresses whose status bears on the choice.
func (m *maker) carriers() int {
	total := 0
	for _, group := range m.groups.byKey {
		for _, count := range group.carried {
			if m.group.shares(group) {
				total += count
			}
		}
	}
	return total
}

// sidecars counts only for Ingresses that name no entry point.
func (m *maker) sidecars() []static.EntryPoint {
	if m.group.named {
		return nil
	}
	return discover.Sidecars(m.view, m.groups.options.Rules.Traefik.EntryPoints)
}

// onlyNode is for a pod that takes traffic on its node. That node is the whole
// answer only if there is no other, on which another replica might run.
func (m *maker) onlyNode(source address.Rule) *find {
	q := m.query(source)
	found := &find{}
	if q.NoNodes || (source != address.Auto && source != address.Nodes && source != address.NodeInternalIPs) {
		return found
	}
	m.read(kube.Nodes, "")
	if m.view.In(kube.Nodes, "").Access < kube.Denied {
		m.lack("the nodes have not been read yet", true, logs.Error)
	} else if result := address.OnlyNode(q); result != nil && len(result.Addresses) > 0 {
		m.consider(onlyNode, result)
		return &find{choice: &discover.Choice{}, result: result, offer: m.offerOf(onlyNode, result)}
	}
	return found
}
