package sim

import (
	"fmt"
	"sort"
	"strings"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/routers"
)

// The objects of the cluster. None is changed once it is stored.

const (
	ownNamespace = "ingress"
	manager      = kube.ManagerPrefix + "ingress/traefik"
	// These write statuses too: Traefik's own publisher, and a stranger.
	builtinManager = "traefik"
	rivalManager   = "rival"
	rivalAddress   = "198.51.100.66"
	// sidecar is the Service that leads to a proxy in Traefik's pod.
	sidecar = "mesh"
)

type service struct {
	name string
	uid  int
	kind string
	// balancer and external are addresses, or empty.
	balancer string
	external string
	// former is the balancer's last address.
	former string
	// local is its externalTrafficPolicy.
	local     bool
	dualStack bool
}

type node struct {
	name string
	// internal and external are addresses, joined by spaces.
	internal string
	external string
	excluded bool
	ready    bool
}

// config is how a pod's Traefik is started.
type config struct {
	revision int
	// builtin runs Traefik's own publisher in the plugin's place. With hidden, a
	// file says so, and not the pod's arguments.
	builtin bool
	hidden  bool
	// The plugin's options. classService is that of the class "internal".
	addresses    string
	service      string
	classService string
	clusterIP    bool
	dryRun       bool
	// With noAPI the check cannot work.
	check routers.Mode
	noAPI bool
	// waves sets moveSelector to the label.
	waves bool
}

type pod struct {
	name        string
	node        string
	created     time.Duration
	ready       bool
	terminating bool
	config      *config
}

type ingress struct {
	key        string
	uid        int
	version    int
	generation int
	// mark counts its owner's edits.
	mark int

	class       string
	entryPoints string
	service     string
	labelled    bool
	ignored     bool
	mistyped    bool
	// backend is set where the real route check looks. With dropped, it has an annotation that Traefik refuses.
	backend string
	dropped bool
	// sharing means that it has the hosts of sharedHosts.
	sharing bool

	// hosts, fingerprint and flagged follow from status.
	status      []kube.Address
	hosts       string
	fingerprint string
	flagged     bool
	// writer is the true one, which the API tells only if it is managed. by is the replica's id.
	writer  string
	by      int
	managed bool
	// moved means that an edit has changed its group since its status last changed.
	moved bool
	// strangerAt is when a writer from outside the install last changed its status.
	strangerAt time.Duration
}

func hostsOf(addresses []kube.Address) string {
	return hostsIn(kube.Fingerprint(addresses))
}

func hostsIn(fingerprint string) string {
	hosts := kube.Hosts(fingerprint)
	sort.Strings(hosts)
	return strings.Join(hosts, " ")
}

func (i *ingress) describe() string {
	return fmt.Sprintf("%s v%d class=%s entryPoints=%s service=%s labelled=%t ignored=%t mistyped=%t managed=%t [%s] flagged=%t by %s",
		i.key, i.version, i.class, i.entryPoints, i.service, i.labelled, i.ignored, i.mistyped, i.managed, i.hosts, i.flagged, i.writer)
}

func (v *service) clusterIP() string {
	return fmt.Sprintf("10.96.%d.%d", v.uid/250, v.uid%250+1)
}

// port is that of the entry point or the sidecar that it leads to.
func (v *service) port() int {
	if v.name == "lan" {
		return 9000
	}
	if v.name == sidecar {
		return 15001
	}
	return 8000
}
