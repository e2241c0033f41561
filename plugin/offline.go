//go:build gc
// +build gc

package plugin

import (
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/engine"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/static"
)

// Settings is for the kubectl plugin, so the build constraint keeps it from the interpreter. It returns what the plugin would
// make of these options in a Traefik with that configuration, with the address of its page, its warnings and its errors.
func Settings(traefik *static.Reading, given map[string]interface{}) (*engine.Config, string, []string, []string) {
	o := readOptions(traefik.Alias, given)
	o.fitTo(traefik.Config, traefik.Unreadable)
	if !o.enabled {
		o.warnings = append(o.warnings, "The plugin is turned off. This is what it would write if it were on.")
	}
	return o.settings, o.listen, o.warnings, o.errors
}
