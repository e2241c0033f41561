package served

import (
	"sort"
	"strings"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/static"
)

// internalEntryPoint is Traefik's own. No Ingress is routed there by default.
const internalEntryPoint = "traefik"

// DefaultEntryPoints returns those of an Ingress that names none.
func (r *Rules) DefaultEntryPoints() []static.EntryPoint {
	if r.Traefik.Ingress == nil && r.Traefik.NGINX != nil {
		return r.nginxEntryPoints()
	}
	return r.ingressEntryPoints("")
}

func (r *Rules) ingressEntryPoints(annotation string) []static.EntryPoint {
	if annotation == "" {
		return r.pick(nil, true, false)
	}
	names := strings.Split(annotation, ",")
	for i, name := range names {
		names[i] = strings.TrimSpace(name)
	}
	if len(r.Traefik.EntryPoints) > 0 {
		return r.pick(names, false, false)
	}
	// Without Traefik's configuration, only the names are known.
	sort.Strings(names)
	var named []static.EntryPoint
	for _, name := range names {
		named = append(named, static.EntryPoint{Name: name})
	}
	return named
}

// nginxEntryPoints joins those of the two routers, with and without TLS, that
// the ingress-nginx provider makes for each rule.
func (r *Rules) nginxEntryPoints() []static.EntryPoint {
	provider := r.Traefik.NGINX
	return r.pick([]string{provider.HTTPEntryPoint, provider.HTTPSEntryPoint}, provider.HTTPSEntryPoint == "", provider.HTTPEntryPoint == "" && !provider.OnlyTLS)
}

// pick returns the TCP entry points that are named, with the default ones and
// those without TLS if asked.
func (r *Rules) pick(names []string, defaults, plain bool) []static.EntryPoint {
	marked := false
	for _, entryPoint := range r.Traefik.EntryPoints {
		marked = marked || entryPoint.AsDefault
	}
	var picked []static.EntryPoint
	for _, entryPoint := range r.Traefik.EntryPoints {
		public := entryPoint.Name != internalEntryPoint
		switch {
		case entryPoint.UDP:
		case Contains(names, entryPoint.Name) || (public && defaults && entryPoint.AsDefault):
			chosen := entryPoint
			chosen.Auxiliary = false
			picked = append(picked, chosen)
		case public && ((defaults && !marked) || (plain && !entryPoint.TLS)):
			picked = append(picked, entryPoint)
		}
	}
	return picked
}
