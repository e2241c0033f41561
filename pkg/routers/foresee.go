package routers

import (
	"strconv"
	"strings"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/rx"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/static"
)

// In the plugin these only explain a router that is missing, so a Traefik that accepts more is not misjudged.
const (
	knownOption rx.Pattern = `^router\.(entrypoints|middlewares|pathmatcher|priority|rulesyntax|respondingtimeouts\.(read|write)timeout|observability(\.(accesslogs|metrics|tracing|traceverbosity))?|tls(\.options|\.certresolver|\.domains\.\d+\.(main|sans))?)$`
	pathMatcher rx.Pattern = `^(Path(Prefix|Regexp)?)?$`
	// certain matches the causes that no release of Traefik can do away with.
	certain    rx.Pattern = `^(missing-|resource-|external-)`
	strictPath rx.Pattern = `^(/[[:alnum:]._/-]*)?$`
)

// foresee returns the first cause that the Kubernetes API shows for Traefik not to route some of the routes, or nil. With taken,
// Traefik is known not to drop the whole Ingress. backends has Services by name; nothing is said of one that is not there.
func (q *request) foresee(routes []*route, taken bool, options static.Routes, backends map[string]*kube.Backend) *Cause {
	var cause *Cause
	for _, r := range routes {
		if cause == nil && !q.canary {
			cause = q.obstacle(r, options, backends)
		}
	}
	if cause == nil && !q.canary && !taken && len(routes) > 0 {
		cause = q.refusal(options)
	}
	return cause
}

// needsService reports whether a router depends on its Service. Like ingress-nginx,
// that provider makes one whatever the Service is like, since Traefik 3.7.
func (q *request) needsService(options static.Routes) bool {
	return !q.nginx || q.passthrough || options.Before37
}

// refusal returns why the provider drops the whole Ingress.
func (q *request) refusal(options static.Routes) *Cause {
	var cause *Cause
	suspect, code := "", "unknown-annotation"
	for name, value := range q.ingress.Annotations {
		refused := strings.HasPrefix(name, "router.") && (!rx.Has(knownOption, name) || (options.Before38 && strings.Contains(name, "timeouts.")))
		if q.nginx {
			code = "snippets-off"
			refused = strings.HasSuffix(name, "-snippet") && value != "" && !options.Snippets && !options.Before37
		}
		// Of several, the same one must be named each time.
		if refused && name > suspect {
			suspect = name
			cause = newCause(code, name)
		}
	}
	for _, r := range q.routes {
		for _, path := range r.paths {
			if cause == nil && q.nginx && !options.LaxPaths && !options.Before37 && path.Type != "ImplementationSpecific" && !rx.Has(strictPath, path.Path) {
				more := ""
				if rx.Has(pattern, path.Path) && !q.regex() {
					more = ", and since it is a regular expression, annotate the Ingress " + useRegex
				}
				cause = newCause("path-type", path.Path, path.Type, more)
			}
		}
	}
	return cause
}

// obstacle returns why a route gets no router. One of its backends is enough.
func (q *request) obstacle(r *route, options static.Routes, backends map[string]*kube.Backend) *Cause {
	first, matcher := r.paths[0], q.ingress.Annotations["router.pathmatcher"]
	switch {
	case r.bare != "" && (!q.nginx || !first.Default):
		return newCause("host-without-paths", r.bare)
	case !q.nginx && first.Type == "ImplementationSpecific" && first.Path != "" && !rx.Has(pathMatcher, matcher):
		return newCause("path-matcher", matcher)
	}
	cause := newCause("passthrough-path")
	for _, path := range q.backends(r) {
		if cause != nil {
			cause = q.fault(path, backends[path.Service], options)
		}
	}
	return cause
}

// fault returns why the provider does not take a backend.
func (q *request) fault(path *kube.Path, backend *kube.Backend, options static.Routes) *Cause {
	var none *Cause
	service := q.ingress.Namespace + "/" + path.Service
	switch {
	case path.Service == "":
		return newCause("resource-backend")
	case backend == nil || backend.Hidden || !q.needsService(options) || (q.nginx && backend.ExternalName):
		return none
	case backend.Missing:
		return newCause("missing-service", service)
	case backend.ExternalName && !options.ExternalNames:
		return newCause("external-name", service)
	case backend.Refused != "" && !q.nginx:
		return newCause("service-annotation", service, backend.Refused)
	}
	var ports []string
	for _, port := range backend.Ports {
		number := strconv.Itoa(port.Port)
		if path.Port == number || path.Port == port.Name {
			if port.Serving || q.nginx || backend.ExternalName || backend.Direct || options.NativeLB || options.EmptyServices {
				return none
			}
			return newCause("no-endpoints", service)
		}
		ports = append(ports, strings.TrimSpace(number+" "+port.Name))
	}
	return newCause("missing-port", path.Host+path.Path, service, path.Port, strings.Join(ports, ", "))
}
