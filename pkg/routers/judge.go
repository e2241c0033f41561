package routers

import (
	"regexp"
	"strings"
)

const challenges = "/.well-known/acme-challenge/"

var (
	// pattern matches a path that is meant as one. A lone ( + or $ is common in plain paths.
	pattern     = regexp.MustCompile(`\{.*\}|\(.*[.|*?+].*\)|\[.*\]|\*|\.\+|\$$`)
	placeholder = regexp.MustCompile(`\{.*\}`)
	// pastTheEnd matches a regular expression that goes on after its $, as /$metadata does.
	pastTheEnd = regexp.MustCompile(`[^\\]\$\w`)
	// kept matches the escapes that Traefik leaves in a request's path. It decodes the others before it routes.
	kept = regexp.MustCompile(`%(2[13-9A-CFa-cf]|3[ABDFabdf]|40|5[BDbd])`)
)

// site is what is known of Traefik's entry points: the scheme by which clients
// arrive at each, which is empty where its name and port do not tell.
type site map[string]string

// result is what one table shows of an Ingress.
type result struct {
	request *request
	// cause is why it is unrouted, or else a doubt. With a missing route it is only
	// what the table shows, and the Kubernetes API may show more.
	routed  bool
	cause   *Cause
	missing *route
}

// trial looks the routes of one request up.
//
//bundle:serial
type trial struct {
	table   *table
	request *request
	schemes site
	routers index
	exposed map[string]bool
	// middlewares is how the list of each router's must end.
	middlewares string
	result      *result
}

// reach is where the routers of one route lead, on the entry points where clients arrive.
type reach struct {
	covered map[string]bool
	// working is one that does more than redirect to HTTPS.
	working *router
	// secure means that one of those takes TLS, and usual that one takes its entry point's scheme.
	secure, usual bool
	// solvable means that plain HTTP gets to one, if only to be redirected.
	solvable bool
}

// judge costs time in proportion to the paths of the Ingress.
func judge(s *Subject, nginx bool, t *table, schemes site) *result {
	q := newRequest(s.Ingress, nginx)
	j := &trial{table: t, request: q, schemes: schemes, exposed: map[string]bool{}, result: &result{request: q, routed: true}}
	for _, name := range s.Exposed {
		j.exposed[name] = true
	}
	if len(s.Exposed) == 0 {
		for _, each := range s.Verdict.EntryPoints {
			j.exposed[each.Name] = true
		}
	}
	if q.canary {
		j.routers = t.inNamespace(s.Ingress.Namespace)
	} else {
		j.routers = addTo(index{}, t.routers[s.Key], q.provider)
	}
	if !nginx && s.Ingress.Annotations != nil {
		j.readAnnotations()
	}
	for _, r := range q.routes {
		if j.result.routed {
			j.try(r)
		}
	}
	// The bundle keeps the fields of the last trial, and these are large.
	j.table = nil
	j.routers = nil
	return j.result
}

// chain writes a list of middlewares in one way, since Traefik completes their names.
func chain(names string) string {
	return strings.ReplaceAll(strings.ReplaceAll(","+names+",", " ", ""), "@"+ingressProvider+",", ",")
}

//bundle:apart
func (j *trial) readAnnotations() {
	ingress := j.request.ingress
	if names := ingress.Annotations["router.middlewares"]; names != "" {
		j.middlewares = chain(names)
	}
	for _, name := range strings.Split(ingress.Routing.EntryPoints, ",") {
		name = strings.TrimSpace(name)
		if _, known := j.schemes[name]; !known && name != "" && len(j.request.routes) > 0 {
			j.doubt("unknown-entry-point", name)
		}
	}
}

func (j *trial) fail(code string, facts ...string) {
	j.result.routed = false
	j.result.cause = newCause(code, facts...)
}

func (j *trial) doubt(code string, facts ...string) {
	if j.result.cause == nil {
		j.result.cause = newCause(code, facts...)
	}
}

func (j *trial) try(r *route) {
	q, found := j.request, &reach{covered: map[string]bool{}}
	if q.passthrough {
		j.tryPassthrough(r)
		return
	}
	backends := map[string]bool{}
	for _, path := range r.paths {
		backends[path.Service+":"+path.Port] = true
	}
	routers := j.routers[r.rule]
	if len(routers) == 0 && r.variant != "" {
		routers = j.routers[r.variant]
	}
	for _, each := range routers {
		from := &each.Observability.Metadata.Ingress
		// One with another backend or other middlewares is that of an earlier version.
		if (q.canary || backends[from.ServiceName+":"+from.ServicePort]) && (j.middlewares == "" || strings.HasSuffix(chain(strings.Join(each.Middlewares, ",")), j.middlewares)) {
			for _, name := range each.Using {
				if j.exposed[name] {
					j.follow(r, each, name, found)
				}
			}
		}
	}
	switch {
	case !j.result.routed:
	case len(found.covered) < len(j.exposed):
		j.miss(r)
	case found.working == nil:
		j.fail("only-redirects")
	case !found.usual || (q.tls && !found.secure) || strings.ContainsAny(r.paths[0].Path, ".%?#{([*$"):
		j.question(r.paths[0].Path, found)
	}
}

// follow notes where a router leads on one entry point.
func (j *trial) follow(r *route, each *router, name string, found *reach) {
	found.covered[name] = true
	switch {
	case each.Status == "disabled" || each.Service == "unavailable-service":
		j.refuse(each)
	case len(each.TLS) > 0:
		found.working = each
		found.secure = true
		found.usual = found.usual || j.schemes[name] != "http"
	default:
		usual := j.schemes[name] != "https"
		found.solvable = found.solvable || (usual && !outranks(j.table.internal["acme-http@internal "+name], each))
		// With allowACMEByPass, the redirection's rule has an exception.
		redirection := j.table.internal["noop@internal "+name]
		redirected := outranks(redirection, each) && (!strings.Contains(redirection.Rule, challenges) || !strings.HasPrefix(r.paths[0].Path, challenges))
		if !redirected && (!j.request.nginx || !strings.Contains(strings.Join(each.Middlewares, ","), "-redirect-scheme@")) {
			found.working = each
			found.usual = found.usual || usual
		}
	}
}

func outranks(internal, other *router) bool {
	return internal != nil && internal.Priority > other.Priority
}

func (j *trial) refuse(each *router) {
	if each.Status == "disabled" {
		j.fail("router-disabled", strings.Join(each.Error, ", "))
	} else {
		j.fail("custom-headers", j.request.ingress.Annotations["custom-headers"])
	}
}

// question finds what may be wrong with a route that has a working router.
//
//bundle:apart
func (j *trial) question(path string, found *reach) {
	literal, plain := !strings.Contains(found.working.Rule, "PathRegexp("), path
	if found.working.RuleSyntax == "v2" {
		plain = placeholder.ReplaceAllString(path, "")
	}
	stray := kept.ReplaceAllString(plain, "")
	switch {
	case pattern.MatchString(plain):
		if literal && j.request.nginx {
			j.doubt("literal-pattern", path, `nginx.ingress.kubernetes.io/use-regex: "true"`)
		} else if literal {
			j.doubt("literal-pattern", path, "traefik.ingress.kubernetes.io/router.pathmatcher: PathRegexp")
		}
	case strings.Contains(stray, "%") || (literal && strings.ContainsAny(stray, "?#")) || (!literal && pastTheEnd.MatchString(stray)):
		j.fail("unmatchable-path", path)
	}
	switch {
	case strings.HasPrefix(path, challenges) && !found.solvable:
		j.doubt("acme-solver")
	case j.request.tls && !found.secure:
		j.doubt("no-tls-router")
	case !found.usual:
		j.doubt("no-scheme")
	}
}

// tryPassthrough looks for a TCP router. Those name no Ingress, but their own name tells.
func (j *trial) tryPassthrough(r *route) {
	ingress := j.request.ingress
	each := j.table.others[normalized(ingress.Key()+"-"+r.paths[0].Host)+"@"+nginxProvider]
	for _, path := range j.request.backends(r) {
		if each != nil && each.Rule == r.rule && each.Service == normalized(ingress.Namespace+"-"+path.Service+"-"+path.Port) {
			for _, name := range each.Using {
				if j.exposed[name] {
					if each.Status == "disabled" {
						j.refuse(each)
					}
					return
				}
			}
		}
	}
	j.miss(r)
}

// miss notes a route with no router, and what the table shows of the reason.
func (j *trial) miss(r *route) {
	q, path := j.request, r.paths[0]
	j.result.missing = r
	j.fail(unexplained, path.Host+path.Path)
	if q.canary {
		j.fail("lone-canary", path.Host+path.Path)
	} else if other := j.table.namesake(q.ingress.Key()); other != "" {
		j.fail("name-clash", other)
	} else if r.bare && len(j.routers) > 0 {
		j.fail("host-without-paths", path.Host)
	} else if path.Alone {
		if other = j.table.catchAll(q.provider); other != "" && other != q.ingress.Key() {
			j.fail("default-backend-taken", other)
		}
	}
}
