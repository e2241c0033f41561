package served

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/rx"
)

// requirement matches the first part of a label selector: !key, or a key with
// an operator and a value, with a set of values, or alone.
const requirement rx.Pattern = `^\s*(!?)\s*([^\s=!<>(),]+)(?:\s*(==|!=|[=<>])\s*([^\s,]*)|\s+(in|notin)\s*\(([^)]*)\))?\s*(?:,|$)`

// SelectorGrammar matches a selector that Kubernetes accepts, with a comma after it. It is too large to keep compiled.
var SelectorGrammar = strings.NewReplacer(
	"KEY", `([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[[:alnum:]]([-\w.]{0,61}[[:alnum:]])?`,
	"VALUE", `\s*([[:alnum:]]([-\w.]{0,61}[[:alnum:]])?)?\s*`,
).Replace(`^(\s*(!\s*KEY|KEY(\s*(==|!=|=)VALUE|\s*[<>]\s*\d+|\s+(not)?in\s*\(VALUE(,VALUE)*\))?)\s*,)+$`)

// IsSelector reports whether Kubernetes accepts a label selector.
func IsSelector(text string) bool {
	return strings.TrimSpace(text) == "" || regexp.MustCompile(SelectorGrammar).MatchString(text+",")
}

// SelectorFault says what is wrong with the label selector of Traefik's Ingress provider, if anything.
func (r *Rules) SelectorFault() string {
	selector := r.Selector()
	if IsSelector(selector) {
		return ""
	}
	return fmt.Sprintf("Traefik refuses its option providers.kubernetesIngress.labelSelector=%.200q, and so routes no Ingress; write it as for kubectl --selector", selector)
}

// Selector returns the label selector of Traefik's Ingress provider.
func (r *Rules) Selector() string {
	if r.Traefik.Ingress == nil {
		return ""
	}
	return r.Traefik.Ingress.LabelSelector
}

// Selects reports whether that selector matches an Ingress.
func (r *Rules) Selects(ingress *kube.Ingress) bool {
	return Matches(r.Selector(), ingress)
}

// Matches reports whether a label selector does.
func Matches(selector string, ingress *kube.Ingress) bool {
	rest := strings.TrimSpace(selector)
	if rest == "" {
		return true
	}
	labels := ingress.Labels()
	for rest != "" {
		parts := rx.Find(requirement, rest)
		if len(parts) == 0 || !meets(labels, parts[2], parts[1]+parts[3]+parts[5], parts[4]+parts[6]) {
			return false
		}
		rest = rest[len(parts[0]):]
	}
	return true
}

func meets(labels map[string]string, key, operator, values string) bool {
	_, present := labels[key]
	listed := present && Contains(strings.Split(strings.Join(strings.Fields(values), ""), ","), labels[key])
	switch operator {
	case "":
		return present
	case "!":
		return !present
	case "=", "==", "in":
		return listed
	case "!=", "notin":
		return !listed
	}
	number, err := strconv.Atoi(labels[key])
	bound, _ := strconv.Atoi(values)
	return err == nil && number != bound && (number < bound) == (operator == "<")
}
