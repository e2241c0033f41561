package served

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
)

// requirement matches the first part of a label selector: !key, or a key with
// an operator and a value, with a set of values, or alone.
var requirement = regexp.MustCompile(`^\s*(!?)\s*([^\s=!<>(),]+)(?:\s*(==|!=|[=<>])\s*([^\s,]*)|\s+(in|notin)\s*\(([^)]*)\))?\s*(?:,|$)`)

// Selector returns the label selector of Traefik's Ingress provider.
func (r *Rules) Selector() string {
	if r.Traefik.Ingress == nil {
		return ""
	}
	return r.Traefik.Ingress.LabelSelector
}

// Selects reports whether that selector matches an Ingress.
func (r *Rules) Selects(ingress *kube.Ingress) bool {
	rest := strings.TrimSpace(r.Selector())
	if rest == "" {
		return true
	}
	labels := ingress.Labels()
	for rest != "" {
		parts := requirement.FindStringSubmatch(rest)
		if len(parts) == 0 || !meets(labels, parts[2], parts[1]+parts[3]+parts[5], parts[4]+parts[6]) {
			return false
		}
		rest = rest[len(parts[0]):]
	}
	return true
}

func meets(labels map[string]string, key, operator, values string) bool {
	_, present := labels[key]
	listed := present && contains(strings.Split(strings.Join(strings.Fields(values), ""), ","), labels[key])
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
