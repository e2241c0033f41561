package e2e_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

// asWritten returns the addresses in a status in their own order.
func asWritten(ingress *h.Ingress) []string {
	var addresses []string
	for _, entry := range ingress.Get().Status.LoadBalancer.Ingress {
		addresses = append(addresses, cmp.Or(entry.IP, entry.Hostname))
	}
	return addresses
}

func TestAddressesAreWrittenInTheirSourcesOrder(t *testing.T) {
	f := install(t, h.Chart{EntryPoints: []string{"external", "fixed", "nodes"}})
	service := f.Service("traefik", h.LoadBalancer("203.0.113.9", "10.0.10.4"))
	external := f.Service("external", h.Expose(8443, "external"), h.ExternalIPs("2001:db8::2", "203.0.113.2", "192.0.2.2"))
	f.Service("nodes", h.Expose(8443, "nodes"), h.NodePort)
	f.Pod(h.Placement{Node: f.Node("c", "10.0.0.2")})
	f.Pod(h.Placement{Node: f.Node("a", "10.0.0.3")})
	f.Pod(h.Placement{Node: f.Node("b", "10.0.0.1")}).Start(options("entryPoints.fixed.addresses=z.example.org,203.0.113.1,a.example.org"))

	byExternalIPs := f.Ingress("external", h.EntryPoints("external"))
	for ingress, want := range map[*h.Ingress][]string{
		f.shop:        {"203.0.113.9", "10.0.10.4"},
		byExternalIPs: {"2001:db8::2", "203.0.113.2", "192.0.2.2"},
		f.Ingress("fixed", h.EntryPoints("fixed")): {"z.example.org", "203.0.113.1", "a.example.org"},
		f.Ingress("nodes", h.EntryPoints("nodes")): {"10.0.0.3", "10.0.0.1", "10.0.0.2"},
	} {
		ingress.Gets(want...)
		require.Equal(t, want, asWritten(ingress))
	}

	service.SetLoadBalancer("10.0.10.4", "203.0.113.9")
	external.Edit(h.ExternalIPs(movedIP))
	byExternalIPs.Gets(movedIP)
	f.Holds(func() error { return f.PluginRequests().Writes().Named("shop").Count(1) })
}

func TestNodeLabelledOutOfLoadBalancersIsLeftOutUnlessNoneIsLeft(t *testing.T) {
	exclude := func(value string) func(*corev1.Node) {
		return func(n *corev1.Node) { n.Labels = map[string]string{corev1.LabelNodeExcludeBalancers: value} }
	}
	f := install(t, h.Chart{})
	f.Service("traefik", h.NodePort)
	nodes := f.nodes(3)
	f.Pod(h.Placement{Node: nodes[1]})
	f.Pod(h.Placement{Node: nodes[2]})
	traefik := f.Pod(h.Placement{Node: nodes[0]}).Start(options())
	f.shop.Gets("10.0.0.1", "10.0.0.2", "10.0.0.3")

	nodes[2].Edit(func(n *corev1.Node) { n.Spec.Unschedulable = true })
	nodes[0].Edit(exclude(""))
	f.shop.Gets("10.0.0.2", "10.0.0.3")
	f.explains(traefik, f.shop, "published", "exclude-from-external-load-balancers")
	nodes[1].Edit(exclude("true"))
	f.shop.Gets("10.0.0.3")
	nodes[2].Edit(exclude("true"))
	f.shop.Gets("10.0.0.1", "10.0.0.2", "10.0.0.3")
}

func TestCapKeepsBothFamiliesEvenlyAndHoldsSteady(t *testing.T) {
	f := install(t, h.Chart{})
	pods := map[string]*h.Pod{}
	add := func(name string, number int) {
		v4, v6 := fmt.Sprint("203.0.113.", number), fmt.Sprint("2001:db8::", number)
		pods[v4] = f.Pod(h.Placement{Node: f.Node(name, fmt.Sprint("10.0.0.", number), v4, v6)})
	}
	for i := 1; i <= 110; i++ {
		add(fmt.Sprint("node-", i), i)
	}
	f.Service("traefik", h.NodePort, h.DualStack)
	traefik := pods["203.0.113.1"].Start(options())
	traefik.Reports(f.shop, "published")
	traefik.Logs(h.Warn, "only 100 addresses")
	evenly := func() []string {
		addresses := asWritten(f.shop)
		require.Len(t, addresses, 100)
		require.Len(t, slices.DeleteFunc(slices.Clone(addresses), func(a string) bool { return strings.Contains(a, ":") }), 50)
		return addresses
	}
	before := evenly()

	// A node that is not in the status goes, and one comes whose name and addresses sort first.
	for i := 110; ; i-- {
		if v4 := fmt.Sprint("203.0.113.", i); !slices.Contains(before, v4) && !slices.Contains(before, fmt.Sprint("2001:db8::", i)) {
			pods[v4].SetReady(false)
			break
		}
	}
	add("a-node", 0)
	f.shop.Keeps(before...)
	f.shop.Keeps(before...)

	gone := before[slices.IndexFunc(before, func(a string) bool { return pods[a] != nil && pods[a] != traefik.Pod })]
	pods[gone].SetReady(false)
	f.Eventually(func() error {
		if slices.Contains(asWritten(f.shop), gone) {
			return fmt.Errorf("%s is still in the status", gone)
		}
		return nil
	})
	added := slices.DeleteFunc(evenly(), func(a string) bool { return slices.Contains(before, a) })
	require.LessOrEqual(t, len(added), 2, "only the addresses of the node that went may be replaced")
}

func TestAddressesThatReachNobodyGetAWarning(t *testing.T) {
	f := install(t, h.Chart{EntryPoints: []string{"lan"}})
	f.Service("traefik", h.LoadBalancer(publicIP))
	f.Service("lan", h.LoadBalancer("0.0.0.0"), h.Expose(8443, "lan"))
	traefik := f.Run(options("addresses=", "entryPoints.websecure.addresses=192.0.2.1,0:0::0"))

	// A warning stops nothing.
	f.shop.Gets(publicIP)
	f.Ingress("lan", h.EntryPoints("lan")).Gets("0.0.0.0")
	f.Ingress("secure", h.EntryPoints("websecure")).Gets("192.0.2.1", "::")
	traefik.Logs(h.Warn, "option addresses is empty")
	traefik.Logs(h.Warn, "0.0.0.0", "Service ingress/lan")
	traefik.Logs(h.Warn, "::", "192.0.2.1", "addresses option")
	require.Empty(t, traefik.Lines(h.Error))
}
