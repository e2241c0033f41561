// Package routers asks Traefik which Ingresses it routes. The plugin gives Traefik
// one router to its own API (access.go), reads the list of all routers through
// it (poller.go), looks each Ingress's paths up in that list (table.go), and says
// what to do about one that is not there (advice.go).
package routers

import (
	"regexp"
	"sort"
	"strconv"
	"strings"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
)

// Mode is the value of the routeCheck option.
type Mode string

// The modes. The zero Mode is off.
const (
	Report  Mode = "report"
	Require Mode = "require"
)

const (
	ingressProvider = "kubernetes"
	nginxProvider   = "kubernetesingressnginx"
	// No rule or message holds these.
	lineEnd  = "\x01"
	fieldEnd = "\x02"
)

var punctuation = regexp.MustCompile(`[^\pL\pN]+`)

// Router is one of Traefik's, as its API lists it.
type Router struct {
	Name, Provider, Rule, Status string
	Error                        []string
	Observability                struct {
		Metadata struct{ Ingress Origin }
	}
}

// Origin is the Ingress and the backend that a Router was made from.
type Origin struct {
	Namespace, IngressName, ServiceName, ServicePort string
}

// Table is Traefik's routers at one moment. It is never changed once made.
type Table struct {
	AskedAt time.Duration

	// lines has a line for each router of an Ingress, by its key. As text they are
	// small, and are compared at the speed of compiled code.
	lines map[string]string
	// passthrough has the names of the TCP routers that work. They name no Ingress.
	passthrough map[string]bool
}

// NewTable is given Traefik's HTTP and TCP routers.
func NewTable(http, tcp []*Router, askedAt time.Duration) *Table {
	t := &Table{AskedAt: askedAt, lines: map[string]string{}, passthrough: map[string]bool{}}
	for _, router := range http {
		origin := router.Observability.Metadata.Ingress
		key := origin.Namespace + "/" + origin.IngressName
		line := router.Provider + fieldEnd + origin.ServiceName + ":" + origin.ServicePort + fieldEnd + router.Rule + fieldEnd
		if router.Status == "disabled" {
			line += "Traefik has disabled its router: " + strings.Join(router.Error, ", ")
		}
		// Traefik makes a copy of a router for each entry point.
		if origin.IngressName != "" && !strings.Contains(t.lines[key], line+lineEnd) {
			t.lines[key] += line + lineEnd
		}
	}
	for _, router := range tcp {
		t.passthrough[router.Name] = router.Status != "disabled"
	}
	return t
}

// Same reports whether an Ingress has routers of its own, and the same as in another Table.
func (t *Table) Same(other *Table, key string) bool {
	return other != nil && t.lines[key] != "" && t.lines[key] == other.lines[key]
}

// Missing says why Traefik does not route an Ingress, which its ingress-nginx
// provider serves or else its Ingress provider. It is empty if Traefik does.
func (t *Table) Missing(ingress *kube.Ingress, nginx bool) string {
	provider, lines := ingressProvider, t.lines[ingress.Key()]
	if nginx {
		provider = nginxProvider
	}
	canary := nginx && ingress.Routing.Canary
	if canary {
		lines = t.linesIn(ingress.Namespace)
	}
	for _, path := range ingress.Paths() {
		if (path.Default && !path.Alone) || (nginx && t.passthrough[words(ingress.Key()+"-"+path.Host)+"@"+nginxProvider]) {
			continue
		}
		if found, failure := lookUp(lines, provider, path, canary); failure != "" {
			return failure + "; correct what it names"
		} else if !found {
			return noRouter(ingress, path, nginx)
		}
	}
	return ""
}

func (t *Table) linesIn(namespace string) string {
	var all []string
	for key, lines := range t.lines {
		if strings.HasPrefix(key, namespace+"/") {
			all = append(all, lines)
		}
	}
	sort.Strings(all)
	return strings.Join(all, "")
}

// lookUp reports whether a path has a router that works, and else the error of one that does not.
func lookUp(lines, provider string, path *kube.Path, anyBackend bool) (bool, string) {
	best, failure := 0, ""
	for _, line := range strings.Split(lines, lineEnd) {
		fields := strings.Split(line, fieldEnd)
		if len(fields) < 4 || fields[0] != provider || (!anyBackend && fields[1] != path.Service+":"+path.Port) {
			continue
		}
		if score := likeness(fields[2], path); score > best || (score == best && fields[3] == "") {
			best = score
			failure = fields[3]
		}
	}
	return best > 0 && failure == "", failure
}

// likeness is 2 for a rule that names the very host and path, 0 for one of another
// host or path, and 1 for one that may have made a pattern of them.
func likeness(rule string, path *kube.Path) int {
	host := strconv.Quote(path.Host)
	if path.Host == "" || path.Host[0] == '*' {
		host = strings.TrimPrefix(path.Host, "*")
	}
	switch {
	case !strings.Contains(rule, host):
		return 0
	case strings.Contains(strings.Replace(rule, `"(?i)^`, `"`, 1), strconv.Quote(path.Path)):
		return 2
	case strings.Contains(words(rule), words(path.Path)):
		return 1
	}
	return 0
}

func words(text string) string {
	return strings.Trim(punctuation.ReplaceAllString(text, "-"), "-")
}
