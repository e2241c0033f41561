package kube

import (
	"fmt"
	"strings"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/rx"
)

// AcceptAnnotation lists the risks and doubts to dismiss for an Ingress.
const AcceptAnnotation = "traefik-status-publisher/accept"

// Acceptable matches their codes.
const Acceptable = "wrong-certificate|guard-dropped|annotation-ignored|shadowed|literal-pattern|no-tls-router|no-scheme|unknown-entry-point|acme-solver"

const nginxAnnotation = "nginx.ingress.kubernetes.io/"

const (
	// nginxRead matches the annotations of ingress-nginx whose value the route check reads.
	nginxRead rx.Pattern = `^((auth|configuration|server)-snippet|custom-headers|ssl-passthrough|use-regex|rewrite-target|backend-protocol|force-ssl-redirect|satisfy|auth-(type|url|tls-secret|tls-verify-client|tls-match-cn)|\w+list-source-range)$`
	// guarding matches a snippet that keeps some clients out.
	guarding   rx.Pattern = `(?m)^[^#]*\b(deny\s|auth_(basic|request)\s|return\s+40[13])`
	acceptable rx.Pattern = `^(?:` + Acceptable + `|)$`
	// nginxTuning matches those that cannot make it answer for a host with no paths.
	nginxTuning rx.Pattern = `^(proxy-|limit-|session-cookie-|affinity|client-body-|enable-access-log|ssl-(redirect|ciphers|prefer)|upstream-|load-balance|backend-protocol|service-upstream|use-regex|canary)`
)

func (i *Ingress) readNGINXAnnotation(name, value string) {
	i.Answers = i.Answers || !rx.Has(nginxTuning, name)
	if name == "canary" {
		i.Routing.Canary = strings.EqualFold(value, "true")
	} else if rx.Has(nginxRead, name) {
		// A snippet can be long, and only that there is one matters.
		i.keep(name, fmt.Sprintf("%.200s", value))
	}
	if strings.HasSuffix(name, "-snippet") && rx.Has(guarding, value) && name > i.Annotations["guarding-snippet"] {
		i.keep("guarding-snippet", name)
	}
}

// readAccept returns what is wrong with a list of codes, if anything.
func (i *Ingress) readAccept(value string) string {
	codes := strings.FieldsFunc(strings.ToLower(value), func(r rune) bool { return r == ',' || r <= ' ' })
	for _, code := range codes {
		if !rx.Has(acceptable, code) {
			return fmt.Sprintf("its annotation %s has %.63q; list only these, with commas: %s", AcceptAnnotation, code, strings.ReplaceAll(Acceptable, "|", ", "))
		}
	}
	i.keep("accept", " "+strings.Join(codes, " "))
	return ""
}

// keep makes the map only for an Ingress that needs one.
func (i *Ingress) keep(name, value string) {
	if i.Annotations == nil {
		i.Annotations = map[string]string{}
	}
	i.Annotations[name] = value
}
