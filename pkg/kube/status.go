package kube

import (
	"encoding/json"
	"net/http"
	"net/url"
	"sort"
	"strconv"
	"strings"
)

// NotRouted is the error on the ports of an Ingress that Traefik does not route.
const NotRouted = "traefik-status-publisher/NotRouted"

// Address is one entry of a load balancer status.
type Address struct {
	IP       string `json:"ip,omitempty"`
	Hostname string `json:"hostname,omitempty"`
	Ports    []Port `json:"ports,omitempty"`
}

// Port is the state of one port of an Address.
type Port struct {
	Port     int    `json:"port"`
	Protocol string `json:"protocol"`
	Error    string `json:"error,omitempty"`
}

type wireStatus struct {
	LoadBalancer struct {
		Ingress []Address `json:"ingress,omitempty"`
	} `json:"loadBalancer"`
}

// Fingerprint is equal for two statuses exactly when they are equal, order
// aside. That of an empty status is empty.
func Fingerprint(addresses []Address) string {
	// Most are one address, and every event and write needs one.
	if len(addresses) == 1 && len(addresses[0].Ports) == 0 {
		return addresses[0].IP + " " + addresses[0].Hostname + "\t"
	}
	return fingerprintOfAny(addresses)
}

//bundle:apart
func fingerprintOfAny(addresses []Address) string {
	var lines []string
	for _, address := range addresses {
		var ports []string
		for _, port := range address.Ports {
			ports = append(ports, strconv.Itoa(port.Port)+"/"+port.Protocol+"/"+port.Error)
		}
		sort.Strings(ports)
		lines = append(lines, address.IP+" "+address.Hostname+"\t"+strings.Join(ports, ","))
	}
	sort.Strings(lines)
	return strings.Join(lines, "\n")
}

// Hosts returns the IPs and hostnames in a Fingerprint.
func Hosts(fingerprint string) []string {
	hosts := []string{}
	for _, line := range strings.Split(fingerprint, "\n") {
		hosts = append(hosts, strings.Fields(strings.Split(line, "\t")[0])...)
	}
	return hosts
}

// HostList is a Fingerprint as it reads in a message.
func HostList(fingerprint string) string {
	if fingerprint == "" {
		return "nothing"
	}
	return strings.Join(Hosts(fingerprint), ", ")
}

// Overlap reports whether two Fingerprints have an IP or a hostname in common.
func Overlap(fingerprint, other string) bool {
	hosts := " " + strings.Join(Hosts(other), " ") + " "
	for _, host := range Hosts(fingerprint) {
		if strings.Contains(hosts, " "+host+" ") {
			return true
		}
	}
	return false
}

// Flagged reports whether a Fingerprint has the error NotRouted.
func Flagged(fingerprint string) bool {
	return strings.Contains(fingerprint, NotRouted)
}

// Flag returns addresses with the error NotRouted. Only a port can carry one, so
// an entry that has none gets the port on which the Ingress is meant to answer.
func (i *Ingress) Flag(addresses []Address) []Address {
	usual := []Port{{Port: 80, Protocol: "TCP"}}
	if i.Spec().TLS {
		usual[0].Port = 443
	}
	flagged := append([]Address{}, addresses...)
	for n, address := range addresses {
		ports := append([]Port{}, address.Ports...)
		if len(ports) == 0 {
			ports = append(ports, usual...)
		}
		for p := range ports {
			ports[p].Error = NotRouted
		}
		flagged[n].Ports = ports
	}
	return flagged
}

// statusBody returns the body of a PUT to the status. The server takes the
// metadata as given, so all of it goes back as it came: without it, labels,
// annotations and finalizers are deleted. Its resourceVersion makes the write
// fail if the Ingress has changed. The server ignores the spec.
func statusBody(ingress *Ingress, addresses []Address) string {
	var status wireStatus
	status.LoadBalancer.Ingress = addresses
	encoded, _ := json.Marshal(status)
	var wire struct{ Metadata json.RawMessage }
	_ = json.Unmarshal(ingress.object, &wire)
	return `{"apiVersion":"networking.k8s.io/v1","kind":"Ingress","metadata":` + string(wire.Metadata) + `,"status":` + string(encoded) + "}"
}

// WriteStatus sets the load balancer status of this version of an Ingress, and returns what is stored.
// It is a PUT because Traefik's chart grants update but not patch.
func (c *Client) WriteStatus(ingress *Ingress, addresses []Address) (json.RawMessage, *Failure) {
	// Validation only warns, and costs the server a second decoding.
	r := &request{verb: "update", resource: Ingresses, namespace: ingress.Namespace, name: ingress.Name, query: "&fieldValidation=Ignore&fieldManager=" + url.QueryEscape(c.Self.Manager), seconds: callSeconds}
	var failure *Failure
	if ingress.slim {
		ingress, failure = c.reread(ingress)
	}
	if failure == nil {
		r.body = statusBody(ingress, addresses)
		failure = c.send(r)
	}
	return r.reply, failure
}

// reread gets the metadata that a slim Ingress lacks. It lists the one name,
// which needs no rule beyond those of the watch.
//
//bundle:apart
func (c *Client) reread(slim *Ingress) (*Ingress, *Failure) {
	found, failure := c.items(&request{resource: Ingresses, namespace: slim.Namespace, query: "&fieldSelector=metadata.name%3D" + slim.Name})
	for _, object := range found {
		if whole, err := DecodeIngress(object); err == nil && whole.Version == slim.Version {
			return whole, failure
		}
	}
	if failure == nil {
		failure = NewFailure("update", Source{Resource: Ingresses, Namespace: slim.Namespace}, http.StatusConflict, "the Ingress has changed")
	}
	return slim, failure
}
