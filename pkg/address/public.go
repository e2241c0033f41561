package address

import (
	"net/netip"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
)

// sharedRange is that of carrier-grade NAT, which VPNs use too.
var sharedRange = netip.MustParsePrefix("100.64.0.0/10")

// Public reports whether a status, given as its Fingerprint, has a hostname or
// an IP outside the private ranges.
func Public(status string) bool {
	for _, host := range kube.Hosts(status) {
		ip, err := netip.ParseAddr(host)
		if err != nil || (!ip.IsPrivate() && !ip.IsLinkLocalUnicast() && !sharedRange.Contains(ip)) {
			return true
		}
	}
	return false
}
