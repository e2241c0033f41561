// Package plan works out the addresses for a group of Ingresses, and what must
// still be read for that. It is pure.
package plan

import (
	"strings"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/address"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/logs"
)

// lastPlace is that of a Service that gives no address.
const lastPlace = 9

// places orders the rules by which one Service can give addresses.
var places = map[address.Rule]int{
	address.LoadBalancer: 1, address.ExternalIPs: 2, address.ExternalName: 3, address.Ingress: 4,
	address.Nodes: 5, address.NodeInternalIPs: 6, address.ClusterIP: 7, address.PodIPs: 7,
}

// Plan is the addresses for a group, with their reasons. It is never changed once made.
type Plan struct {
	// Key is that of its group.
	Key string
	// AppliesTo names the class or the annotation that it is for, if any.
	AppliesTo string
	Addresses []kube.Address
	// Status is the Fingerprint of Addresses.
	Status string
	Public bool
	// Reason says where the addresses come from, or why there are none.
	Reason string
	// Trouble, of level Severity, says why a Service gave no address, or what is
	// wrong with those it gave. It is the Ingresses' own if they are Misconfigured.
	Trouble       string
	Severity      logs.Level
	Misconfigured bool
	// Unready means that the trouble is only that no pod is ready, as is normal for a moment.
	Unready bool

	// Sources and Pods are what it must have read. It is Loading until they
	// have been, and Stale while the watch of a source is down.
	Sources []kube.Source
	Pods    []Pod
	Loading bool
	Stale   bool

	EntryPoints []string
	// Exposed are those of EntryPoints where clients arrive: the ones that the Ingresses
	// name, else the ones that its Services lead to, else all.
	Exposed []string
	// Secure has any entry point to which a Service sends its port 443.
	Secure map[string]bool

	Services   []string
	Rules      []string
	PassedOver []string

	reasons []string
	// origins gave the addresses. considered holds, by UID, the place of the rule
	// of those Services and of the ones that were passed over.
	origins    []origin
	considered map[string]int
	// polled means that it depends on the statuses that its Ingresses carry.
	polled bool
	// asked means that the options chose the addresses, or a rule for private ones.
	asked bool
	// elsewhere has the addresses of Services that the options chose against.
	elsewhere string
}

// Pod is one to be read.
type Pod struct {
	Namespace string
	Endpoint  kube.Endpoint
}

// FallsBackFrom reports whether something that gave an earlier plan its addresses
// has gone, with nothing in its place but a later rule or a Service that was passed over.
func (p *Plan) FallsBackFrom(earlier *Plan) bool {
	for _, now := range p.origins {
		if earlier.considered[now.uid] == 0 {
			return false
		}
	}
	for _, was := range earlier.origins {
		if place := p.considered[was.uid]; place == 0 || place > was.place {
			return true
		}
	}
	return false
}

// AskedInPlaceOf reports whether the options ask for this plan in place of a
// status: they state addresses or a source, or a Service while another still has it.
func (p *Plan) AskedInPlaceOf(status string) bool {
	return p.asked || kube.Overlap(status, p.elsewhere)
}

// Describe is the plan as one log line has it.
func (p *Plan) Describe() string {
	text := "entry points [" + strings.Join(p.EntryPoints, " ") + "]"
	if p.AppliesTo != "" {
		text += " with " + p.AppliesTo
	}
	if p.Status != "" {
		text += " get " + p.Reason + " (rule " + strings.Join(p.Rules, ", ") + ")"
	} else {
		text += " have no address yet"
		if len(p.Services) > 0 {
			text += " from Service " + strings.Join(p.Services, ", ")
		}
	}
	if len(p.PassedOver) > 0 {
		text += ", passing over " + strings.Join(p.PassedOver, ", ")
	}
	return text
}
