package routers

import (
	"fmt"
	"strings"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/rx"
)

const (
	// unexplained is the code of a missing router whose cause is not known.
	unexplained = "no-router"
	// A fact is cut to its first head and last tail characters. Traefik's errors end with what matters.
	head     = 140
	tail     = 60
	useRegex = `nginx.ingress.kubernetes.io/use-regex: "true"`
)

// texts has a line for each code: what is wrong, then what to do. Each has an entry in docs/route-check.md.
var texts = `
router-disabled Traefik has disabled its router: %s; %s
missing-service its backend, Service %s, does not exist; create it, or correct the name
missing-port its backend for "%s", Service %s, has no port %s, only [%s]; name one of those
external-name its backend, Service %s, is an ExternalName; set allowExternalNameServices=true on Traefik's kubernetesIngress provider, or use another type
no-endpoints its backend, Service %s, has no ready endpoint; start its pods, or set allowEmptyServices=true on Traefik's kubernetesIngress provider
service-annotation Traefik drops its backend, Service %s, for that Service's annotation %s; correct or remove that
resource-backend a backend of it is a resource; Traefik routes only to Services, so name one
unknown-annotation Traefik drops it for its annotation traefik.ingress.kubernetes.io/%s, which it does not know; correct or remove that
path-matcher its router.pathmatcher annotation is "%s"; write Path, PathPrefix or PathRegexp
host-without-paths Traefik makes no router for its host "%s", which has no paths; give that rule the path / and a backend
default-backend-taken Traefik takes one Ingress with only a default backend, and has taken %s; remove one, or give this one a rule with a path
only-redirects it is only redirected to HTTPS, where it has no router; put it on an entry point that takes HTTPS and that Traefik's Service exposes
unmatchable-path no request can match its path "%s"; write it decoded and with no query, and escape a $ in a regular expression
snippets-off Traefik drops it for its annotation nginx.ingress.kubernetes.io/%s; remove that, or set allowSnippetAnnotations=true on Traefik's kubernetesIngressNGINX provider
path-type Traefik drops it because its path "%s" has characters that the pathType %s does not allow; make that ImplementationSpecific%s
custom-headers Traefik answers 503 because it cannot use the ConfigMap "%s" of its custom-headers annotation; list each header of that in globalAllowedResponseHeaders of Traefik's kubernetesIngressNGINX provider, and see that it exists in the Ingress's namespace
client-ca Traefik answers 403 for its whole host, because it cannot use the Secret of an auth-tls-secret annotation there; create that Secret with a ca.crt in the Ingress's namespace, and name it as namespace/name
passthrough-path TLS passthrough needs a host and the path /; give each rule both
passthrough-ended Traefik ends TLS for its host in the router %s, and so passes none through; give the host to no other Ingress, and set httpEntryPoint on Traefik's kubernetesIngressNGINX provider to the entry point for plain HTTP
lone-canary it is a canary, and no main Ingress in its namespace is routed for "%s"; create or mend that one
name-clash Traefik gives its routers the same names as those of Ingress %s, and keeps only one; rename either
no-router Traefik has no router for "%s", and the Kubernetes API shows no cause; Traefik's log has it, in an error that names this Ingress
wrong-certificate a client that asks Traefik for https://%s gets %s; name a Secret with a certificate for that host in spec.tls, or give Traefik a default certificate that covers it
guard-dropped Traefik will not enforce %s, so those whom that keeps out would get in; %s
annotation-ignored its annotation %s has no effect here, so the backend is not reached as meant; %s
shadowed the requests for "%s" go to %s, which has another backend or lacks a guard; remove that, or make this one go first with a longer path, or with the class traefik and a higher router.priority
literal-pattern Traefik takes its path "%s" letter by letter; for a pattern, write a regular expression with the pathType ImplementationSpecific, and annotate it %s
no-tls-router it has spec.tls, and no router of it takes HTTPS; add an entry point with TLS, such as websecure, to its router.entrypoints annotation, or set router.tls: "true" there
no-scheme its routers take only TLS where HTTP arrives, or only HTTP where TLS does; correct its router.entrypoints or router.tls annotation
unknown-entry-point Traefik has no entry point "%s"; correct that in its router.entrypoints annotation
acme-solver plain HTTP does not reach its ACME challenge; name the entry point for HTTP in its router.entrypoints annotation, and let no httpChallenge of Traefik's use that one
`

const unprintable rx.Pattern = `\pC`

// newCause makes the facts, which are users' text, short and fit for one line.
func newCause(code string, facts ...string) *Cause {
	cause := &Cause{Code: code}
	for _, fact := range facts {
		if len(fact) > head+tail {
			fact = strings.ToValidUTF8(fact[:head]+"..."+fact[len(fact)-tail:], "")
		}
		// A semicolon starts the advice.
		cause.Facts = append(cause.Facts, rx.Replace(unprintable, strings.ReplaceAll(fact, "; ", ", "), "?"))
	}
	return cause
}

// Text says what is wrong and what to do, and ends with the code.
func (c *Cause) Text() string {
	_, rest, _ := strings.Cut(texts, "\n"+c.Code+" ")
	format, _, _ := strings.Cut(rest, "\n")
	var facts []interface{}
	for _, fact := range c.Facts {
		facts = append(facts, fact)
	}
	return fmt.Sprintf(format, facts...) + " (" + c.Code + ")"
}
