package engine

import (
	"sort"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/logs"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/routers"
)

const notAsked = "Traefik has not been asked about its routes yet"

// SetRouters takes in Traefik's routers, or nil and the reason why they cannot be known.
func (e *Engine) SetRouters(table *routers.Table, err error) {
	before := e.table
	e.table = table
	if err != nil {
		e.unchecked = "the route check cannot work: " + err.Error() + ", or set routeCheck=off"
		effect := "; until then, Ingresses are published unchecked"
		if e.install.RequireRoute {
			effect = "; until then, no Ingress gets a first address"
		}
		e.config.Problems.Raise("routeCheck", "routeCheck", logs.Error, e.unchecked+effect)
	} else {
		e.config.Problems.Clear("routeCheck")
	}
	var keys []string
	for key, found := range e.entries {
		if found.group != nil && (table == nil || found.facts.Unchecked || !table.Same(before, key)) {
			found.checked = false
			keys = append(keys, key)
		}
	}
	sort.Strings(keys)
	for _, key := range keys {
		e.stale.Add(key)
	}
}

// AwaitsRoutes reports whether any Ingress is unrouted.
func (e *Engine) AwaitsRoutes() bool {
	return len(e.unrouted) > 0
}

// check looks an Ingress up in Traefik's routers.
func (e *Engine) check(found *entry, now time.Duration) {
	f := found.facts
	f.Unchecked = e.table == nil
	f.Unrouted = e.unchecked
	if e.table != nil {
		f.Unrouted = e.table.Missing(f.Ingress, f.Verdict.NGINX)
		if f.Verdict.Both && e.table.Missing(f.Ingress, true) == "" {
			f.Unrouted = ""
		}
		// Routers that were there before the Ingress are those of a deleted one of its name.
		if f.Unrouted == "" && found.urgent && found.outcome == undecided && len(f.Ingress.Paths()) > 0 {
			found.trustFrom = now + routers.Settling
		}
		if e.table.AskedAt < found.trustFrom {
			f.Unchecked = true
			f.Unrouted = notAsked
		}
	}
	delete(e.unrouted, found.key)
	if f.Unrouted != "" {
		e.unrouted[found.key] = true
	}
}
