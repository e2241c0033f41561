package sim

import (
	"fmt"
	"strings"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
)

// The objects of the cluster. None is changed once it is stored.

const (
	ownNamespace = "ingress"
	manager      = kube.ManagerPrefix + "ingress/traefik"
	// These write statuses too: Traefik's own publisher, and a stranger.
	builtinManager = "traefik"
	rivalManager   = "rival"
	rivalAddress   = "198.51.100.66"
)

type service struct {
	name string
	uid  int
	kind string
	// balancer and external are addresses, or empty.
	balancer string
	external string
}

type node struct {
	name     string
	internal string
	external string
	excluded bool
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
	// broken means that Traefik disables its router.
	broken bool

	status []kube.Address
	// writer is the true one, which the API tells only if it is managed.
	writer  string
	managed bool
	// moved means that an edit has changed its group since its status last changed.
	moved bool
	// strangerAt is when a writer from outside the install last changed its status.
	strangerAt time.Duration
}

func (i *ingress) hosts() string {
	return strings.Join(kube.Hosts(kube.Fingerprint(i.status)), " ")
}

func (i *ingress) describe() string {
	return fmt.Sprintf("%s v%d class=%s entryPoints=%s service=%s labelled=%t ignored=%t mistyped=%t broken=%t managed=%t [%s] by %s",
		i.key, i.version, i.class, i.entryPoints, i.service, i.labelled, i.ignored, i.mistyped, i.broken, i.managed, i.hosts(), i.writer)
}

func (v *service) clusterIP() string {
	return fmt.Sprintf("10.96.%d.%d", v.uid/250, v.uid%250+1)
}

// port is that of the entry point that it leads to.
func (v *service) port() int {
	if v.name == "lan" {
		return 9000
	}
	return 8000
}
