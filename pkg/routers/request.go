package routers

import (
	"strings"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
)

// route is a host and path that needs a router.
type route struct {
	// paths has more than one if the Ingress repeats it. Traefik then routes any one.
	paths []*kube.Path
	// bare is the host with no paths that it is for, if any.
	bare string
}

// request is what an Ingress asks of one provider.
type request struct {
	ingress  *kube.Ingress
	provider string
	// canary and passthrough are only ever set with nginx.
	nginx, canary, passthrough bool
	tls                        bool
	tlsHosts                   []string
	// hosts are those of the routes, each once if its paths stand together.
	hosts  []string
	routes []*route
	byPath map[string]*route
}

func newRequest(ingress *kube.Ingress, nginx bool) *request {
	spec := ingress.Spec()
	q := &request{ingress: ingress, provider: ingressProvider, nginx: nginx, tls: spec.TLS, tlsHosts: spec.TLSHosts, byPath: map[string]*route{}}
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
		if path.Default && !path.Alone {
			fallback = path
		} else {
			q.add(path)
		}
	}
	if len(spec.Bare) > 0 {
		q.addBare(spec, fallback)
	}
	for _, r := range q.routes {
		if host := r.paths[0].Host; len(q.hosts) == 0 || q.hosts[len(q.hosts)-1] != host {
			q.hosts = append(q.hosts, host)
		}
	}
	return q
}

func (q *request) add(path *kube.Path) {
	key := path.Host
	if !q.passthrough {
		key += " " + path.Path
		if path.Type == "Exact" || (path.Type != "Prefix" && q.ingress.Annotations["router.pathmatcher"] != "" && !q.nginx) {
			key += " " + path.Type
		} else {
			key = strings.TrimSuffix(key, "/")
		}
	}
	r := q.byPath[key]
	if r == nil {
		r = &route{}
		q.byPath[key] = r
		q.routes = append(q.routes, r)
	}
	r.paths = append(r.paths, path)
}

// addBare adds the hosts with no paths, if anything should make them answer. Without that they are there for DNS.
func (q *request) addBare(spec *kube.Spec, fallback *kube.Path) {
	speaks := len(spec.Paths) == 0 && q.ingress.Annotations["router.middlewares"] != ""
	if q.nginx {
		speaks = q.ingress.Answers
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
	bare := ""
	for _, host := range spec.Bare {
		if (speaks || fallback.Default) && !hasPaths[host] {
			bare = host
			q.addHost(host, bare, fallback)
		}
	}
	// Some releases give the default backend to one host, another at each load. That shows only in all hosts together.
	for _, path := range spec.Paths {
		if bare != "" && q.nginx && !q.passthrough && fallback.Default && hasPaths[path.Host] {
			hasPaths[path.Host] = false
			q.addHost(path.Host, bare, fallback)
		}
	}
}

func (q *request) addHost(host, bare string, fallback *kube.Path) {
	q.routes = append(q.routes, &route{bare: bare, paths: []*kube.Path{{Host: host, Service: fallback.Service, Port: fallback.Port, Default: fallback.Default}}})
}

// regex reports whether an annotation has its paths taken as regular expressions.
func (q *request) regex() bool {
	a := q.ingress.Annotations
	if q.nginx {
		return a["use-regex"] == "true" || a["rewrite-target"] != ""
	}
	return a["router.pathmatcher"] == "PathRegexp"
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
