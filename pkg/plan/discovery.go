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

// addDiscovered adds the addresses of the Service that discovery picks.
func (m *maker) addDiscovered(source address.Rule, own []static.EntryPoint) {
	p := m.plan
	m.read(kube.Services, m.view.Self.Namespace)
	entryPoints := m.reached(own)
	candidates := discover.Candidates(m.view, entryPoints)
	results := map[string]*address.Result{}
	offers := map[string]discover.Offer{}
	for _, service := range candidates {
		result := m.resolve(service, source, entryPoints)
		results[service.Name] = result
		if len(candidates) > 1 && len(result.Addresses) > 0 {
			status := kube.Fingerprint(result.Addresses)
			offers[service.Name] = discover.Offer{HasAddress: true, Public: address.Public(status), Carried: m.group.carrying(status, service.UID, p.considered[service.UID])}
		}
	}
	choice := discover.Pick(m.view, entryPoints, offers)
	if choice.Service == nil {
		m.addOnlyNode(choice, source, entryPoints)
		return
	}

	result := results[choice.Service.Name]
	if len(entryPoints) > 0 && entryPoints[0].Name == "" {
		result.Reason += ", which reaches Traefik through a sidecar"
	}
	p.polled = p.polled || len(candidates) > 1
	for _, other := range choice.PassedOver {
		p.PassedOver = addNew(p.PassedOver, other.Service.Name+" ("+m.narrowed(other.Reason)+")")
		// Its addresses matter only if they may be the ones that some Ingress carries.
		if theirs := results[other.Service.Name]; offers[choice.Service.Name].Carried < m.group.carriers() {
			m.readFor(other.Service.Namespace, theirs)
			if theirs.Loading {
				m.lack(theirs.Reason, true, logs.Warn)
			}
		}
	}
	m.addService(choice.Service, result)
}

// reached returns the ports through which Services reach some entry points:
// their own or, if no Service does and the Ingresses name none, a sidecar's.
func (m *maker) reached(own []static.EntryPoint) []static.EntryPoint {
	if m.group.named || len(discover.Candidates(m.view, own)) > 0 {
		return own
	}
	if sidecars := discover.Sidecars(m.view, m.groups.options.Rules.Traefik.EntryPoints); len(sidecars) > 0 {
		return sidecars
	}
	return own
}

// addOnlyNode is for a pod that no Service fronts. Its own node is the whole
// answer only if there is no other, on which another replica might run.
func (m *maker) addOnlyNode(choice *discover.Choice, source address.Rule, entryPoints []static.EntryPoint) {
	q := m.query(source)
	followsNodes := source == address.Auto || source == address.Nodes || source == address.NodeInternalIPs
	if followsNodes && !choice.Loading && !q.NoNodes && discover.HostBound(m.view, entryPoints) {
		m.read(kube.Nodes, "")
		if m.view.In(kube.Nodes, "").Access < kube.Denied {
			m.lack("the nodes have not been read yet", true, logs.Error)
			return
		}
		if result := address.OnlyNode(q); result != nil && len(result.Addresses) > 0 {
			m.consider(onlyNode, result)
			m.add(result)
			m.plan.origins = append(m.plan.origins, onlyNode)
			return
		}
	}
	m.lack(choice.Reason, choice.Loading, logs.Error)
}
