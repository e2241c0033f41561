package address

import (
	"net/netip"
	"sort"
	"strings"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/rx"
)

// Limit is the most addresses that one status gets.
const Limit = 100

// Family is an IP family. The zero value stands for both.
type Family string

// The families.
const (
	IPv4 Family = "IPv4"
	IPv6 Family = "IPv6"
)

const (
	hostnameForm rx.Pattern = `^([a-z0-9]([-a-z0-9]*[a-z0-9])?\.)*[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	// A name that ends in a number is a mistyped IP. The limit of a label is here, where it compiles small.
	noHostname rx.Pattern = `(^|\.)[0-9]+$|[^.]{64}`
)

// Parse returns an IP or a hostname in the form that the API accepts. Both
// fields are empty if the text is neither.
func Parse(text string) kube.Address {
	name := strings.TrimSuffix(strings.ToLower(text), ".")
	if ip, err := netip.ParseAddr(name); err == nil && ip.Zone() == "" {
		return kube.Address{IP: ip.Unmap().String()}
	}
	if len(name) <= 253 && rx.Has(hostnameForm, name) && !rx.Has(noHostname, name) {
		return kube.Address{Hostname: name}
	}
	return kube.Address{}
}

// From returns the canonical addresses of a family among IPs and hostnames.
func From(texts []string, family Family) []kube.Address {
	return Clean(withPorts(texts, nil), family)
}

func withPorts(texts []string, ports []kube.Port) []kube.Address {
	var addresses []kube.Address
	for _, text := range texts {
		addresses = append(addresses, kube.Address{Hostname: text, Ports: ports})
	}
	return addresses
}

// Clean drops what is invalid, repeated or of the other family. The rest keeps
// its order, since some readers take only the first address.
func Clean(addresses []kube.Address, family Family) []kube.Address {
	seen := map[string]bool{" ": true}
	var cleaned []kube.Address
	for _, given := range addresses {
		clean := Parse(given.Hostname)
		clean.Ports = given.Ports
		if given.IP != "" {
			clean.IP = Parse(given.IP).IP
		}
		if family != "" && family != familyOf(clean.IP) {
			clean.IP = ""
		}
		if key := clean.IP + " " + clean.Hostname; !seen[key] {
			seen[key] = true
			cleaned = append(cleaned, clean)
		}
	}
	return cleaned
}

func familyOf(ip string) Family {
	if strings.Contains(ip, ":") {
		return IPv6
	}
	return IPv4
}

// Cap leaves Limit addresses at most, in their order, and half of each family
// where both have that many. It prefers those in a status, given as its
// Fingerprint, so that other nodes can come and go without causing a write.
func Cap(addresses []kube.Address, keep string) []kube.Address {
	if len(addresses) <= Limit {
		return addresses
	}
	kept := map[string]bool{}
	for _, host := range kube.Hosts(keep) {
		kept[host] = true
	}
	// The families take turns, each with its kept addresses first.
	places := make([]int, len(addresses))
	counts := map[Family]int{IPv6: 1}
	for _, wanted := range []bool{true, false} {
		for i, each := range addresses {
			if (kept[each.IP] || kept[each.Hostname]) == wanted {
				family := familyOf(each.IP)
				places[i] = counts[family]
				counts[family] = places[i] + 2
			}
		}
	}
	sorted := append([]int{}, places...)
	sort.Ints(sorted)
	var capped []kube.Address
	for i, each := range addresses {
		if places[i] < sorted[Limit] {
			capped = append(capped, each)
		}
	}
	return capped
}
