//go:build gc
// +build gc

package routers

import (
	"regexp"
	"strings"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/rx"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/static"
)

// This file is for the kubectl plugin, which cannot see Traefik's routers. The build constraint keeps it from the interpreter.

// offlineTexts are as texts. Each has an entry in docs/kubectl.md.
const offlineTexts = `marked-unrouted the plugin has found it unrouted, for a cause that only Traefik shows; turn on the plugin's option events or listen to see that cause here, or search Traefik's log for the word misconfigured
reported the plugin says: %s
missing-middleware its Middleware %s does not exist; create it, or correct the router.middlewares annotation, writing it as %s
missing-tls-option its TLSOption %s does not exist; create it, or correct the router.tls.options annotation, writing it as %s
`

var (
	lastCode   = regexp.MustCompile(`\(([a-z]+(?:-[a-z]+)*)\)(?:\. |$)`)
	doubtCodes = regexp.MustCompile(`^(?:` + kube.Acceptable + `)$`)
	riskCodes  = regexp.MustCompile(`^(?:wrong-certificate|guard-dropped|annotation-ignored|shadowed)$`)
)

// Finds returns the Finding that a code stands for.
func Finds(code string, facts ...string) *Finding {
	if !strings.HasSuffix(texts, offlineTexts) {
		texts += offlineTexts
	}
	return &Finding{Routed: doubtCodes.MatchString(code), Risk: riskCodes.MatchString(code), Cause: newCause(code, facts...)}
}

// Reported returns the Finding that the plugin's reason for an Ingress has, or nil. With held, that Ingress is waiting.
func Reported(reason string, held bool) *Finding {
	code := lastCode.FindStringSubmatchIndex(reason)
	if code == nil {
		return nil
	}
	name := reason[code[2]:code[3]]
	_, rest, _ := strings.Cut(texts, "\n"+name+" ")
	format, _, _ := strings.Cut(rest, "\n")
	facts := regexp.MustCompile(strings.ReplaceAll(regexp.QuoteMeta(format), "%s", "(.*?)") + ` \(` + name + `\)`).FindStringSubmatch(reason)
	finding := Finds(name)
	finding.Risk = finding.Risk || (finding.Routed && held)
	if format == "" || facts == nil {
		// Another release has other words.
		finding.Cause = &Cause{Code: "reported", Facts: []string{reason[:code[3]+1]}}
	} else {
		finding.Cause.Facts = facts[1:]
	}
	return finding
}

// Surroundings is what the Kubernetes API shows of all that an Ingress needs.
type Surroundings struct {
	Traefik static.Config
	// NGINX means that the ingress-nginx provider serves it.
	NGINX    bool
	Backends map[string]*kube.Backend
	// Types has that of each Middleware which is known, in lower case, by the name in the annotation.
	Types map[string]string
	// Patterns means that something other than its annotations may have its paths taken as patterns.
	Patterns bool
}

// nginxTypes stand for the middlewares that the ingress-nginx provider makes of annotations.
var nginxTypes = []string{"basicauth", "forwardauth", "ipallowlist", "snippet", "rewritetarget"}

// Assess returns the first cause, risk or doubt that the API shows, or nil.
func Assess(ingress *kube.Ingress, s *Surroundings) *Finding {
	q := newRequest(ingress, s.NGINX)
	if cause := q.foresee(q.routes, false, s.Traefik.Routes, s.Backends); cause != nil {
		return &Finding{Cause: cause}
	}
	if q.passthrough || q.canary {
		return nil
	}
	j := &trial{table: newTable(s.Traefik.Routes, nil), request: q, doors: doorsOf(s.Traefik), result: &result{routed: true}}
	if !s.NGINX && len(j.doors) > 0 {
		j.readAnnotations()
	}
	likely := j.likelyRouter(s)
	for _, r := range q.routes {
		j.inspect(r, likely)
		path := r.paths[0].Path
		if rx.Has(pattern, path) && !q.regex() && !s.Patterns && ingress.Annotations["router.rulesyntax"] != "v2" {
			j.literal(path)
		}
	}
	if j.result.cause == nil {
		return nil
	}
	return &Finding{Routed: true, Cause: j.result.cause, Risk: j.result.risk}
}

// likelyRouter has the middlewares that Traefik should give the Ingress. One whose type is not known may do anything.
func (j *trial) likelyRouter(s *Surroundings) *router {
	likely := &router{}
	j.table.types = map[string]string{}
	if s.NGINX {
		for _, kind := range nginxTypes {
			likely.Middlewares = append(likely.Middlewares, kind+"@"+nginxProvider)
			j.table.types[kind+"@"+nginxProvider] = kind
		}
		return likely
	}
	names := j.request.ingress.Annotations["router.middlewares"]
	j.middlewares = chain(names)
	likely.Middlewares = strings.Fields(strings.ReplaceAll(names, ",", " "))
	for _, name := range likely.Middlewares {
		if j.table.types[name] = s.Types[name]; s.Types[name] == "" {
			j.table.types[name] = "chain"
		}
	}
	return likely
}
