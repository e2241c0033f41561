package routers

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
)

// route is a host and path that needs a router.
type route struct {
	// paths has more than one if the Ingress repeats it. Traefik then routes any one.
	paths []*kube.Path
	// rule is what Traefik would write. It writes variant for a prefix with
	// strictPrefixMatching, or under the ingress-nginx provider with use-regex.
	rule, variant string
	// bare marks a host with no paths.
	bare bool
}

// request is what an Ingress asks of one provider.
type request struct {
	ingress  *kube.Ingress
	provider string
	// canary and passthrough are only ever set with nginx.
	nginx, canary, passthrough bool
	tls                        bool
	routes                     []*route
	byRule                     map[string]*route
}

func newRequest(ingress *kube.Ingress, nginx bool) *request {
	spec := ingress.Spec()
	q := &request{ingress: ingress, provider: ingressProvider, nginx: nginx, tls: spec.TLS, byRule: map[string]*route{}}
	if ingress.Unchecked {
		return q
	}
	if nginx {
		q.provider = nginxProvider
		q.canary = ingress.Routing.Canary
		q.passthrough = !q.canary && strings.EqualFold(ingress.Annotations["ssl-passthrough"], "true")
	}
	fallback := &kube.Path{}
	for _, path := range spec.Paths {
		switch {
		case path.Alone:
			q.add(path, `PathPrefix("/")`, "")
		case path.Default:
			fallback = path
		case q.passthrough:
			q.add(path, hostRule("HostSNI", path.Host), "")
		default:
			q.addPath(path)
		}
	}
	if len(spec.Bare) > 0 {
		q.addBare(spec, fallback)
	}
	return q
}

func (q *request) add(path *kube.Path, rule, variant string) *route {
	r := q.byRule[rule]
	if r == nil {
		r = &route{rule: rule, variant: variant}
		q.byRule[rule] = r
		q.routes = append(q.routes, r)
	}
	r.paths = append(r.paths, path)
	return r
}

func hostRule(matcher, host string) string {
	if host == "" {
		return ""
	}
	return matcher + "(" + strconv.Quote(host) + ")"
}

func (q *request) addPath(path *kube.Path) {
	host, text := hostRule("Host", path.Host), path.Path
	if text == "" {
		q.add(path, host, "")
		return
	}
	if host != "" {
		host += " && "
	}
	matcher := "PathPrefix"
	if named := q.ingress.Annotations["router.pathmatcher"]; path.Type == "Exact" {
		matcher = "Path"
	} else if named != "" && path.Type != "Prefix" && !q.nginx {
		matcher = named
	}
	rule := host + matcher + "(" + strconv.Quote(text) + ")"
	strict := rule
	if stem := strings.TrimSuffix(text, "/"); matcher == "PathPrefix" && stem != "" {
		strict = fmt.Sprintf("%s(Path(%q) || PathPrefix(%q))", host, stem, stem+"/")
	}
	if q.nginx && matcher == "PathPrefix" {
		rule = fmt.Sprintf("%sPathRegexp(%q)", host, "(?i)^"+text)
	}
	q.add(path, strict, rule)
}

// addBare adds the hosts with no paths, if anything should make them answer. Without that they are there for DNS.
//
//bundle:apart
func (q *request) addBare(spec *kube.Spec, fallback *kube.Path) {
	a, matcher := q.ingress.Annotations, "Host"
	speaks := len(spec.Paths) == 0 && a["router.middlewares"] != ""
	if q.nginx {
		speaks = q.passthrough || a["permanent-redirect"]+a["temporal-redirect"]+a["app-root"]+a["server-snippet"] != ""
	}
	if q.passthrough {
		matcher = "HostSNI"
	}
	hasPaths := map[string]bool{}
	for _, host := range spec.Bare {
		hasPaths[host] = false
	}
	for _, path := range spec.Paths {
		if !path.Default {
			hasPaths[path.Host] = true
		}
	}
	speaks = speaks || fallback.Default
	// Of several hosts, the ingress-nginx provider gives the default backend to one, by chance at each load.
	if q.nginx && !q.passthrough && len(hasPaths) > 1 {
		fallback = &kube.Path{}
	}
	for _, host := range spec.Bare {
		if speaks && !hasPaths[host] {
			added := q.add(&kube.Path{Host: host, Service: fallback.Service, Port: fallback.Port, Default: fallback.Default}, hostRule(matcher, host), "")
			added.bare = true
		}
	}
}

// backends returns the paths of a route whose backend Traefik may take. For TLS passthrough that is only "/".
func (q *request) backends(r *route) []*kube.Path {
	if !q.passthrough {
		return r.paths
	}
	var taken []*kube.Path
	for _, path := range r.paths {
		if path.Host != "" && (path.Path == "/" || path.Default) {
			return append(taken, path)
		}
	}
	return taken
}
