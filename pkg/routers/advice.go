package routers

import (
	"fmt"
	"regexp"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
)

// These only word the advice for an Ingress that has no router. Whether it has one is for Traefik to say.
var (
	routerOption = regexp.MustCompile(`^traefik\.ingress\.kubernetes\.io/(?i)router\.`)
	knownOption  = regexp.MustCompile(`(?i)/router\.(entrypoints|middlewares|pathmatcher|priority|rulesyntax|observability\.(accesslogs|metrics|tracing|traceverbosity)|tls(\.options|\.certresolver|\.domains\..*)?)$`)
	snippet      = regexp.MustCompile(`^nginx\.ingress\.kubernetes\.io/(auth|configuration|server)-snippet$`)
)

// noRouter names the likeliest cause, since Traefik's API has no word on a router that was never made.
func noRouter(ingress *kube.Ingress, path *kube.Path, nginx bool) string {
	what := fmt.Sprintf("Traefik has no router for %.200q; ", path.Host+path.Path)
	if path.Default {
		what = "Traefik has no router for its default backend, and takes that of only one Ingress; "
	}
	annotations, suspect := ingress.Annotations(), ""
	for key, value := range annotations {
		// Of several, the same one must be named each time.
		if key > suspect && ((nginx && value != "" && snippet.MatchString(key)) || (!nginx && routerOption.MatchString(key) && !knownOption.MatchString(key))) {
			suspect = key
		}
	}
	switch {
	case path.Service == "":
		return what + "Traefik routes only to Services, so make its backend one"
	case suspect != "" && nginx:
		return what + "remove its annotation " + suspect + ", which Traefik refuses unless allowSnippetAnnotations is set"
	case suspect != "":
		return what + "correct or remove its annotation " + suspect + ", since Traefik drops an Ingress with a router annotation that it does not know"
	case !nginx:
		return what + "check that Service " + path.Service + " exists and has port " + path.Port + "; Traefik's log has its own reason"
	case ingress.Routing.Canary:
		return what + "a canary shares the route of the main Ingress with that host and path, so create or mend that one"
	case annotations["nginx.ingress.kubernetes.io/ssl-passthrough"] == "true":
		return what + "TLS passthrough needs a host, the path /, and a Service that exists"
	}
	return what + "Traefik's log says why it refuses the Ingress, most often for a regular expression in a Prefix or Exact path, or a missing Secret"
}
