package routers

import (
	"strings"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/rx"
)

const (
	challenges = "/.well-known/acme-challenge/"
	withTLS    = " with TLS"
)

// How near a router that is not understood comes to a route.
const (
	// wider leads to its backend, and takes other requests too.
	wider = 1
	// tight may take its requests, and takes no others.
	tight = 2
)

const separators rx.Pattern = `[^a-z0-9]+`

// door is one of Traefik's entry points.
type door struct {
	// scheme is that by which clients arrive. It is empty where its name and port do not tell.
	scheme string
	// trusting means that it may believe a balancer about the scheme.
	trusting bool
	// tls means that it gives all its routers TLS.
	tls bool
	// address is where it is reached from within this process.
	address string
}

// result is what one table shows of an Ingress.
type result struct {
	request *request
	// cause is why it is unrouted, or else a doubt. With missing routes it is only
	// what the table shows, and the Kubernetes API may show more.
	routed bool
	cause  *Cause
	// risk means that its doubt would hold a move.
	risk bool
	// https has the visits that need a certificate, if it is a move.
	https   []visit
	missing []*route
	// vague is set if each of those has a router that is not understood.
	vague int
	// owned means that all its routers name it as their origin, and exact that they name just its backends too.
	owned, exact bool
}

// trial looks the routes of one request up.
//
//bundle:serial
type trial struct {
	table   *table
	subject *Subject
	request *request
	doors   map[string]*door
	exposed map[string]bool
	// middlewares must be among those of each router.
	middlewares string
	// crowded means that other Ingresses have only a default backend too.
	crowded bool
	result  *result
}

// reach is what the routers do with the requests of one route, on the entry points where clients arrive.
//
//bundle:serial
type reach struct {
	probe *probe
	// made are the routers that are made for it, and refusing those that would be, and do not work.
	made, refusing []*router
	// internal has Traefik's own that take it, by their service and entry point.
	internal map[string]*router
	// takers has each working router that takes one of them, with its bits. bits are those of the ones that are made.
	takers map[*router]int
	bits   int
	vague  int
	// matched means that its path is taken as a pattern.
	matched bool

	// covered has the entry points with a router, and again with whether that is for TLS.
	covered map[string]bool
	// working is one that does more than redirect to HTTPS. serving has those by their place in
	// covered, where that takes the scheme that clients use there.
	working *router
	serving map[string]*router
	// secure means that one of those takes HTTPS, and usual that one takes its entry point's scheme.
	secure, usual bool
	// solvable means that plain HTTP gets to one, if only to be redirected, and looping that HTTPS is redirected too.
	solvable, looping bool
	// redirected means that plain HTTP is.
	redirected bool
}

// judge costs time in proportion to the paths of the Ingress.
func judge(s *Subject, nginx bool, t *table, doors map[string]*door, crowded bool) *result {
	q := newRequest(s.Ingress, nginx)
	found := &result{request: q, routed: true, owned: true, exact: true, vague: tight}
	j := &trial{table: t, subject: s, request: q, doors: doors, exposed: map[string]bool{}, crowded: crowded, result: found}
	for _, name := range s.Plan.Exposed {
		j.exposed[name] = true
	}
	if len(s.Plan.Exposed) == 0 {
		for _, each := range s.Verdict.EntryPoints {
			j.exposed[each.Name] = true
		}
	}
	if !nginx && s.Ingress.Annotations != nil {
		j.readAnnotations()
	}
	for _, r := range q.routes {
		// One that is not understood must not hide a later one that is broken.
		if found.routed || found.vague > 0 {
			j.try(r)
		}
	}
	return found
}

// chain writes a list of middlewares in one way, since Traefik completes their names.
func chain(names string) string {
	return strings.ReplaceAll(strings.ReplaceAll(","+names+",", " ", ""), "@"+ingressProvider+",", ",")
}

func (j *trial) readAnnotations() {
	ingress := j.request.ingress
	if names := ingress.Annotations["router.middlewares"]; names != "" {
		j.middlewares = chain(names)
	}
	for _, name := range strings.Split(ingress.Routing.EntryPoints, ",") {
		if name = strings.TrimSpace(name); j.doors[name] == nil && name != "" && len(j.request.routes) > 0 {
			j.doubt("unknown-entry-point", name)
		}
	}
}

func (j *trial) fail(code string, facts ...string) {
	var none []*route
	j.result.routed = false
	j.result.missing = none
	j.result.vague = 0
	j.result.risk = false
	j.result.cause = newCause(code, facts...)
}

func (j *trial) doubt(code string, facts ...string) {
	if j.result.cause == nil && !j.accepts(code) {
		j.result.cause = newCause(code, facts...)
	}
}

// risk notes a doubt that would hold a move, and so goes before the others.
func (j *trial) risk(code string, facts ...string) {
	if j.result.routed && !j.result.risk && !j.accepts(code) {
		j.result.cause = newCause(code, facts...)
		j.result.risk = true
	}
}

func (j *trial) accepts(code string) bool {
	return strings.Contains(j.table.accepted+j.request.ingress.Annotations["accept"], code)
}

func (j *trial) try(r *route) {
	q, path := j.request, r.paths[0]
	found := &reach{probe: newProbe(path.Host, path.Path, path.Type), internal: map[string]*router{}, covered: map[string]bool{}, takers: map[*router]int{}, serving: map[string]*router{}}
	if q.passthrough {
		found.probe = newProbe(path.Host, "", "")
	}
	for _, each := range j.table.candidates(found.probe) {
		if bits := each.term.takes(found.probe); bits&(asked<<maybe) != 0 {
			for _, one := range each.routers {
				j.weigh(r, one, bits, found)
			}
		}
	}
	reached := map[string]bool{}
	for _, each := range found.made {
		for _, name := range each.Using {
			if j.exposed[name] {
				reached[name] = true
				j.follow(each, name, found)
			}
		}
	}
	switch {
	case len(found.refusing) > 0 && j.refused(found):
	// Which entry points the ingress-nginx provider takes is up to its version and its options.
	case len(reached) == 0 || (len(reached) < len(j.exposed) && !q.nginx):
		j.miss(r, found)
	case q.passthrough && j.ended(found):
	case found.working == nil || (found.looping && !found.usual):
		j.fail("only-redirects")
	case !found.usual || (q.tls && !found.secure) || found.probe.pattern || strings.HasPrefix(path.Path, challenges):
		j.question(path.Path, found)
	}
	if j.result.routed {
		j.assess(r, found)
	}
}

// weigh sorts a router that may take the requests of a route. bits tells which of them its rule takes.
func (j *trial) weigh(r *route, each *router, bits int, found *reach) {
	q, p := j.request, found.probe
	own := each.Owner == j.subject.Key
	takes := bits&asked&^p.unmatchable != 0 && bits&p.needed == p.needed
	if each.Provider == "internal" && takes {
		for _, name := range each.Using {
			found.internal[each.Service+" "+name] = each
		}
	} else if takes && !each.TCP && each.Status != "disabled" {
		found.takers[each] = bits
	}
	// A canary has no router of its own.
	foreign := each.Owner != "" && !own && (!q.canary || !strings.HasPrefix(each.Owner, q.ingress.Namespace+"/"))
	if each.Provider != q.provider || each.TCP != q.passthrough || foreign {
		return
	}
	fits, leads := bits&p.foreign == 0, j.leads(r, each)
	switch {
	case each.Status == "disabled":
		// With no origin, a rule that cannot be read may be that of any Ingress with this backend.
		if fits && (own || (leads && (takes || bits&(elsewhere<<maybe) == 0))) {
			found.refusing = append(found.refusing, each)
		}
	case takes && (each.Service == forbidden || (fits && each.Service == unavailable)):
		found.refusing = append(found.refusing, each)
	// Of several Ingresses with only a default backend, Traefik takes one.
	case takes && fits && leads && (own || !r.paths[0].Alone || (len(j.table.sums) == 0 && !j.crowded)):
		found.made = append(found.made, each)
		found.bits = bits & (asked | deeper)
		found.matched = found.matched || (bits&instance != 0 && p.paths[1] != p.paths[0])
		j.result.owned = j.result.owned && own
	case fits:
		found.vague = tight
	case leads && found.vague == 0 && !q.canary && each.Service != nowhere:
		found.vague = wider
	}
}

// leads reports whether a router has the Ingress's middlewares, and a service that is named after a
// backend of the route. Any other is that of an earlier version, or of another path.
func (j *trial) leads(r *route, each *router) bool {
	q := j.request
	if j.middlewares != "" && !strings.Contains(chain(strings.Join(each.Middlewares, ",")), j.middlewares) {
		return false
	}
	service := words(each.Service)
	for _, path := range q.backends(r) {
		if service == words(q.ingress.Namespace+" "+path.Service+" "+path.Port) {
			return true
		}
	}
	return j.resembles(r, each, service)
}

// resembles finds the namespace, the name and the port of a backend in that order, whatever stands between them.
//
//bundle:apart
func (j *trial) resembles(r *route, each *router, service string) bool {
	q := j.request
	like := q.canary || (q.nginx && each.Service == nowhere)
	for _, path := range q.backends(r) {
		rest, found := service, true
		for _, part := range []string{q.ingress.Namespace, path.Service, path.Port} {
			_, after, has := strings.Cut(rest, words(part))
			found = found && has
			rest = "-" + after
		}
		like = like || (found && path.Service != "") || (path.Default && strings.Contains(service, "-default-backend-"))
	}
	j.result.exact = j.result.exact && !like
	return like
}

func words(name string) string {
	return rx.Replace(separators, "-"+name+"-", "-")
}

func slot(each *router, name string) string {
	if each.TLS != nil {
		return name + withTLS
	}
	return name
}

func (j *trial) door(name string) *door {
	if j.doors[name] == nil {
		return &door{}
	}
	return j.doors[name]
}

// follow notes where a router leads on one entry point.
func (j *trial) follow(each *router, name string, found *reach) {
	found.covered[slot(each, name)] = true
	scheme := j.door(name).scheme
	if each.TLS != nil {
		found.working = each
		found.secure = true
		if scheme != "http" {
			found.usual = true
			found.serve(each, name)
		}
		return
	}
	found.solvable = found.solvable || (scheme != "https" && !outranks(found.internal["acme-http@internal "+name], each))
	fronted := j.fronted(name)
	switch {
	case each.Service == nowhere || outranks(found.internal[nowhere+" "+name], each):
		found.looping = found.looping || fronted
		found.redirected = true
	case fronted || !j.request.nginx || !j.redirects(each):
		found.working = each
		found.secure = found.secure || fronted
		if fronted || scheme != "https" {
			found.usual = true
			found.serve(each, name)
		}
	default:
		found.redirected = true
	}
}

// serve notes the router that gets the requests in its place. Of several, the same one must be noted each time.
func (found *reach) serve(each *router, name string) {
	if other := found.serving[slot(each, name)]; other == nil || each.Priority > other.Priority || (each.Priority == other.Priority && each.Name < other.Name) {
		found.serving[slot(each, name)] = each
	}
}

// fronted reports whether a balancer may end TLS for an entry point. A redirect to HTTPS then lets those requests through.
func (j *trial) fronted(name string) bool {
	return j.subject.Plan.Secure[name] && j.door(name).trusting
}

// redirects reports whether the ingress-nginx provider has a router lead to HTTPS. A middleware
// that is not in the list has just gone, and the router with it.
func (j *trial) redirects(each *router) bool {
	for _, name := range each.Middlewares {
		if strings.HasSuffix(name, "@"+nginxProvider) && strings.TrimPrefix(strings.Join(j.table.typesOf([]string{name}), ""), "redirectscheme") == "" {
			return true
		}
	}
	return false
}

func outranks(internal, other *router) bool {
	return internal != nil && internal.Priority > other.Priority
}
