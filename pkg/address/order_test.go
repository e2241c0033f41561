package address

import (
	"fmt"
	"strings"
	"testing"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
)

func TestPublic(t *testing.T) {
	for want, statuses := range map[bool][]string{
		false: {"", "10.0.0.1", "172.16.0.1", "172.31.255.255", "192.168.0.1", "100.64.0.0", "100.127.255.255", "169.254.0.1", "fd00::1", "fc00::1", "fe80::1", "10.0.0.1 fd00::1"},
		true:  {"192.0.2.1", "203.0.113.9", "2001:db8::1", "172.32.0.1", "100.63.255.255", "100.128.0.0", "lb.internal", "10.0.0.1 192.0.2.1"},
	} {
		for _, status := range statuses {
			if Public(kube.Fingerprint(From(strings.Fields(status), ""))) != want {
				t.Errorf("%q: want %t", status, want)
			}
		}
	}
}

func numbered(v4, v6 int) []kube.Address {
	var addresses []kube.Address
	for i := 1; i <= v4; i++ {
		addresses = append(addresses, kube.Address{IP: fmt.Sprint("10.0.0.", i)})
	}
	for i := 1; i <= v6; i++ {
		addresses = append(addresses, kube.Address{IP: fmt.Sprint("fd00::", i)})
	}
	return addresses
}

func TestTheCapSharesItsPlacesBetweenTheFamilies(t *testing.T) {
	for _, c := range [][]int{{110, 110, 50, 50}, {110, 10, 90, 10}, {0, 101, 0, 100}, {70, 30, 70, 30}} {
		if got := shown(Cap(numbered(c[0], c[1]), "")); got != shown(numbered(c[2], c[3])) {
			t.Errorf("%v: got %s", c, got)
		}
	}
}

func TestTheCapKeepsWhatIsPublished(t *testing.T) {
	all := numbered(110, 110)
	published := Cap(all[20:], "")
	if got := Cap(all, kube.Fingerprint(published)); shown(got) != shown(published) {
		t.Errorf("new nodes have changed it to %s", shown(got))
	}
}

func TestOnlyNodePortsAndExternalIPsCarryPorts(t *testing.T) {
	for kind, want := range map[string]string{"NodePort": "30080/TCP", "externalIPs": "80/TCP", "ClusterIP": "", "hostPort": ""} {
		q := &Query{View: cluster(), Source: Auto, Service: service("ClusterIP", nil, nil), OnHost: kind == "hostPort"}
		switch kind {
		case "NodePort":
			q.Service.Type = kind
		case "externalIPs":
			q.Service.ExternalIPs = []string{"192.0.2.2"}
		}
		q.Service.AllPorts = []kube.Port{{Port: 80, Protocol: "TCP"}}
		q.Service.NodePorts = []kube.Port{{Port: 30080, Protocol: "TCP"}}
		got := ""
		for _, port := range All(q).Addresses[0].Ports {
			got += fmt.Sprint(port.Port, "/", port.Protocol)
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", kind, got, want)
		}
	}
}

func TestNodesGoByNameAndExcludedOnesOnlyIfNoOtherIsLeft(t *testing.T) {
	q := &Query{View: cluster(), Source: Auto, Service: service("NodePort", nil, nil)}
	nodes, endpoints := q.View.In(kube.Nodes, "").Nodes, q.View.In(kube.EndpointSlices, "ns").Slices["traefik-x"].Endpoints
	nodes["a"].InternalIPs[0] = "10.0.0.9"
	endpoints[0].Node = "b"
	endpoints[1].Node = "a"
	for _, c := range [][]string{{"c", "10.0.0.9,10.0.0.2"}, {"a", "10.0.0.2"}, {"b", "10.0.0.9,10.0.0.2"}} {
		nodes[c[0]].Excluded = true
		if got := shown(All(q).Addresses); got != c[1] {
			t.Errorf("with %s excluded too: got %s, want %s", c[0], got, c[1])
		}
	}
}
