package discover

import (
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/static"
)

// The names in this file are released API that the plugin itself does not use.

// Choose is Pick with nothing known of the candidates' addresses.
func Choose(view *kube.View, entryPoints []static.EntryPoint) *Choice {
	return Pick(view, entryPoints, map[string]Offer{})
}
