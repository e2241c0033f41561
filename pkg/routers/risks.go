package routers

import (
	"strings"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/rx"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/served"
)

const ofNGINX = "nginx.ingress.kubernetes.io/"

// These match the types of middlewares.
const (
	// open ones keep nobody out.
	open        rx.Pattern = `^(compress|headers|redirect\w+|\w+prefix\w*|replacepath\w*|rewritetarget|retry|buffering|ratelimit|inflightreq|circuitbreaker|errors|contenttype|grpcweb|passtlsclientcert|encodedcharacters|approot|upstreamvhost)$`
	bySource    rx.Pattern = `^ip(allow|white)list$`
	byPassword  rx.Pattern = `^(basic|digest)auth$`
	rewriting   rx.Pattern = `rewrite|replacepath|prefix|redirectregex|chain`
	redirecting rx.Pattern = `^redirect`
	toScheme    rx.Pattern = `^redirectscheme$`
	byLogin     rx.Pattern = `^(basic|digest|forward)auth$`
)

// guard is an annotation of ingress-nginx's that keeps some clients out.
type guard struct {
	annotation string
	// The ingress-nginx provider enforces it with a middleware of the type own. Under the
	// other provider, one of the Ingress's may replace it unless it is open or of the type other.
	own, other rx.Pattern
}

var guards = []guard{
	{"auth-type", byPassword, bySource},
	{"auth-url", `forwardauth|snippet`, bySource},
	{"whitelist-source-range", bySource, byLogin},
	{"allowlist-source-range", bySource, byLogin},
	{"denylist-source-range", `deny`, byLogin},
	{"auth-tls-match-cn", `matchcn`, `auth$|list$`},
	{"guarding-snippet", `snippet`, open},
}

// assess finds what would not work as it did, in a route that is routed.
func (j *trial) assess(r *route, found *reach) {
	q := j.request
	if q.passthrough || q.canary {
		return
	}
	for _, each := range found.made {
		if (each.Status != "enabled" || q.ingress.Annotations != nil) && found.serves(each) {
			j.inspect(r, each)
		}
	}
	if (len(found.takers) > len(found.made) || len(found.made) > len(found.covered)) && !r.paths[0].Default {
		j.contend(r, found)
	}
	if j.subject.Move {
		j.noteHTTPS(r.paths[0].Host, found)
	}
}

func (found *reach) serves(each *router) bool {
	for _, name := range each.Using {
		if other := found.serving[slot(each, name)]; other != nil && other.Priority == each.Priority && each.Service != nowhere {
			return true
		}
	}
	return false
}

// has reports whether a router has a middleware of a type.
func (j *trial) has(each *router, kind rx.Pattern) bool {
	for _, its := range j.table.typesOf(each.Middlewares) {
		if rx.Has(kind, its) {
			return true
		}
	}
	return false
}

// upgrades reports whether a router may redirect to HTTPS. The other redirects of the ingress-nginx provider lead elsewhere.
func (j *trial) upgrades(each *router) bool {
	return j.has(each, toScheme) || (each.Provider != nginxProvider && j.has(each, redirecting))
}

// inspect finds the annotations that have no effect on a router.
func (j *trial) inspect(r *route, each *router) {
	q, a := j.request, j.request.ingress.Annotations
	for _, text := range each.Error {
		// The ingress-nginx provider gives each host TLS options of its own, and loses nothing with them.
		if !strings.HasPrefix(text, "entryPoint ") && (a["router.tls.options"]+a["auth-tls-secret"] != "" || !j.table.nginxHas(r.paths[0].Host)) {
			j.risk("guard-dropped", "the TLS options of its host, and marks the router "+each.Name, "give all routers of that host the same router.tls.options or auth-tls-secret")
		}
	}
	guarded := 0
	for _, g := range guards {
		if a[g.annotation] != "" {
			if guarded++; !j.enforces(each, g) {
				j.dropped(g.annotation, "name a Middleware that does the same in its router.middlewares annotation")
			}
		}
	}
	if verify := a["auth-tls-verify-client"]; a["auth-tls-secret"] != "" && (verify == "" || verify == "on") {
		if (!q.nginx && a["router.tls.options"] == "") || (each.TLS != nil && (each.TLS.Options == "" || each.TLS.Options == "default")) {
			j.dropped("auth-tls-secret", "name a TLSOption with clientAuth in its router.tls.options annotation")
		}
	}
	protocol, target := strings.ToUpper(a["backend-protocol"]), a["rewrite-target"]
	switch {
	case a["service."] != "":
		j.risk("annotation-ignored", a["service."], "move it to the backend's Service")
	case target != "" && target != r.paths[0].Path && !j.has(each, rewriting):
		j.risk("annotation-ignored", ofNGINX+"rewrite-target", "with the class traefik, name a stripPrefix or replacePathRegex Middleware in its router.middlewares annotation")
	case guarded > 1 && a["satisfy"] == "any":
		j.risk("annotation-ignored", ofNGINX+"satisfy", "Traefik makes a client pass every guard, so keep only one, or remove that annotation")
	case protocol == "FCGI":
		j.risk("annotation-ignored", ofNGINX+"backend-protocol", "Traefik has no FastCGI, so put a web server before the backend, and remove that annotation")
	case q.nginx:
	case protocol != "" && protocol != "HTTP" && protocol != "AUTO_HTTP":
		j.risk("annotation-ignored", ofNGINX+"backend-protocol", "in its place, annotate the backend's Service traefik.ingress.kubernetes.io/service.serversscheme: https, or h2c for gRPC")
	case strings.EqualFold(a["ssl-passthrough"], "true"):
		j.risk("annotation-ignored", ofNGINX+"ssl-passthrough", "leave the Ingress to Traefik's ingress-nginx provider, or replace it with an IngressRouteTCP")
	}
}

func (t *table) nginxHas(host string) bool {
	for _, shared := range t.byHost[host] {
		for _, each := range shared.routers {
			if each.Provider == nginxProvider {
				return true
			}
		}
	}
	return false
}

func (j *trial) enforces(each *router, g guard) bool {
	for _, name := range each.Middlewares {
		for _, kind := range j.table.typesOf([]string{name}) {
			if j.request.nginx {
				if strings.HasSuffix(name, "@"+nginxProvider) && rx.Has(g.own, kind) {
					return true
				}
			} else if kind != "" && strings.Contains(j.middlewares, chain(name)) && !rx.Has(open, kind) && !rx.Has(g.other, kind) {
				return true
			}
		}
	}
	return false
}

func (j *trial) dropped(annotation, advice string) {
	if annotation == "guarding-snippet" {
		annotation = j.request.ingress.Annotations[annotation]
	}
	if j.request.nginx {
		advice = "mend any Secret that it names, as Traefik's log says, or else give the Ingress the class traefik and " + advice
	}
	j.risk("guard-dropped", "its annotation "+ofNGINX+annotation, advice)
}

// contend looks at who gets the requests of a route, wherever it is served.
func (j *trial) contend(r *route, found *reach) {
	winner := ""
	for place, ours := range found.serving {
		var rivals []*router
		top := ours.Priority
		for each, bits := range found.takers {
			// Of a regular expression only one request is known, so it takes more to take them all.
			whole := bits&found.bits == found.bits && (!found.probe.pattern || bits&shorter != 0 || each.Rule == ours.Rule)
			if whole && each.Priority >= top && each.uses(place) && (each.Service != unavailable || each.Owner != j.subject.Key) {
				rivals = append(rivals, each)
				top = each.Priority
			}
		}
		for _, each := range rivals {
			name := "the router " + each.Name
			if each.Owner != "" {
				name = "a router of Ingress " + each.Owner
			}
			switch {
			case each.Priority < top:
			// Of a path that the Ingress repeats, any backend will do.
			case len(r.paths) > 1 && each.Owner == ours.Owner && j.leads(r, each):
			case each.TLS == nil && (each.Service == nowhere || j.upgrades(each)):
				found.redirected = true
			case name > winner && !j.twins(ours, each):
				winner = name
			}
		}
	}
	if winner != "" {
		j.risk("shadowed", r.paths[0].Host+r.paths[0].Path, winner)
	}
}

func (each *router) uses(place string) bool {
	for _, name := range each.Using {
		if slot(each, name) == place {
			return true
		}
	}
	return false
}

// twins reports whether another router has the same backend, keeps out whom ours does, and rewrites the path if ours does.
func (j *trial) twins(ours, other *router) bool {
	if ours == other {
		return true
	}
	for _, kind := range j.table.typesOf(ours.Middlewares) {
		if !rx.Has(open, kind) && !served.Contains(j.table.typesOf(other.Middlewares), kind) {
			return false
		}
	}
	if j.has(ours, rewriting) != j.has(other, rewriting) {
		return false
	}
	first, second := ours.qualified(), other.qualified()
	return first == second || (j.table.serversOf(first) != 0 && j.table.serversOf(first) == j.table.serversOf(second))
}

// qualified is the name of its service in the list of those.
func (each *router) qualified() string {
	if strings.Contains(each.Service, "@") {
		return each.Service
	}
	return each.Service + "@" + each.Provider
}

// noteHTTPS notes where Traefik ends the TLS of a host, if clients come by that.
func (j *trial) noteHTTPS(host string, found *reach) {
	q, entryPoint := j.request, ""
	secure := found.redirected || q.ingress.Annotations["force-ssl-redirect"] == "true"
	for _, name := range q.tlsHosts {
		secure = secure || name == "" || name == host || name == wildcardOf(host)
	}
	for place, each := range found.serving {
		name, hasTLS := strings.CutSuffix(place, withTLS)
		door := j.door(name)
		switch {
		case !hasTLS:
			secure = secure || j.upgrades(each)
		case each.TLS.CertResolver != "":
			// It may get its certificate only once DNS leads here.
			return
		case name > entryPoint && (door.tls || (!j.fronted(name) && (door.scheme == "https" || j.subject.Plan.Secure[name]))):
			entryPoint = name
		}
	}
	if secure && entryPoint != "" && host != "" {
		j.result.https = append(j.result.https, visit{host: found.probe.host, entryPoint: entryPoint})
	}
}
