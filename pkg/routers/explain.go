package routers

import (
	"strings"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/rx"
)

// Traefik's services that stand in for a backend.
const (
	nowhere     = "noop@internal"
	unavailable = "unavailable-service"
	forbidden   = "forbidden-service"
)

const (
	// harmless matches the errors of a router that are known to quote no Secret.
	harmless rx.Pattern = `(?s)^(?:[a-z ]+: )?((?:middleware|the service) "[^"]*" does not exist|unknown TLS options: \S+|(?:error while parsing|invalid) rule.*|router's TLSOptions configuration is conflicting.*|the router priority \d+ exceeds.*)$`
	// snippetError finds the kind of snippet, and the directive if there is one. The rest may quote a password.
	snippetError rx.Pattern = `^(?:(?:parsing|building actions from) ([a-z]+-snippet)|snippet parsing)(?:.*( directive "?\w+"?)(?::|$))?`
)

// refused fails the Ingress for a router that does not work, unless another stands in for that. It reports whether it did.
func (j *trial) refused(found *reach) bool {
	var first *router
	for _, each := range found.refusing {
		for _, name := range each.Using {
			// Of several, the same one must be named each time.
			if j.exposed[name] && !found.covered[slot(each, name)] && (first == nil || each.Name < first.Name) {
				first = each
			}
		}
	}
	switch {
	case first == nil:
		return false
	case first.Status == "disabled":
		j.disabled(first)
	case first.Service == forbidden:
		j.fail("client-ca")
	default:
		j.fail("custom-headers", j.request.ingress.Annotations["custom-headers"])
	}
	return true
}

// ended fails TLS passthrough if a router has Traefik end TLS for its host, which goes first. It reports whether it did.
func (j *trial) ended(found *reach) bool {
	first := ""
	for _, each := range j.table.byHost[found.probe.host] {
		for _, one := range each.routers {
			for _, name := range one.Using {
				if !one.TCP && one.TLS != nil && found.covered[slot(one, name)] && (j.subject.Plan.Secure[name] || j.door(name).scheme == "https") && one.Name > first {
					first = one.Name
				}
			}
		}
	}
	if first != "" {
		j.fail("passthrough-ended", first)
	}
	return first != ""
}

func (j *trial) disabled(each *router) {
	what, advice := "its error may quote a Secret, and is not repeated here", "find it in Traefik's log under the router "+each.Name
	for _, text := range each.Error {
		if found := rx.Find(harmless, text); len(found) > 0 {
			what, advice = found[1], "create or correct what that names"
		} else if found := rx.Find(snippetError, text); len(found) > 0 {
			what, advice = strings.Replace("it cannot use the "+found[1]+" annotation", "  ", " snippet ", 1)+strings.Replace(found[2], " ", ", for its ", 1), "correct or remove that snippet, for which Traefik's log has the whole error"
		}
	}
	if strings.HasPrefix(what, "middleware") {
		advice += ", writing a Middleware as " + j.table.crdName
	}
	j.fail("router-disabled", what, advice)
}

// question finds what may be wrong with a route that has a working router.
func (j *trial) question(path string, found *reach) {
	verbatim := found.probe.pattern && !found.matched && (found.working.RuleSyntax != "v2" || rx.Has(pattern, rx.Replace(placeholder, path, "")))
	if verbatim {
		j.literal(path)
	}
	if strings.HasPrefix(path, challenges) && !found.solvable {
		j.doubt("acme-solver")
	}
	if j.request.tls && !found.secure {
		for name := range j.subject.Plan.Secure {
			// Clients that come by HTTPS reach Traefik, and would get a 404.
			if j.door(name).tls {
				j.risk("no-tls-router")
			}
		}
		j.doubt("no-tls-router")
	}
	if !found.usual {
		j.doubt("no-scheme")
	}
}

// literal notes a path that is meant as a pattern, and is not taken as one. Where ingress-nginx may have, that holds a move.
func (j *trial) literal(path string) {
	const pathMatcher = "traefik.ingress.kubernetes.io/router.pathmatcher: PathRegexp"
	if a := j.request.ingress.Annotations; j.request.nginx {
		j.risk("literal-pattern", path, useRegex)
	} else if a["use-regex"] == "true" || a["rewrite-target"] != "" {
		j.risk("literal-pattern", path, pathMatcher)
	} else {
		j.doubt("literal-pattern", path, pathMatcher)
	}
}

// miss notes a route with no router, and what the table shows of the reason.
func (j *trial) miss(r *route, found *reach) {
	q, path, before := j.request, r.paths[0], *j.result
	if (found.probe.unmatchable != 0 && found.vague > 0) || (rx.Has(pastTheEnd, path.Path) && j.request.regex()) {
		j.fail("unmatchable-path", path.Path)
		return
	}
	j.fail(unexplained, path.Host+path.Path)
	if q.canary {
		j.fail("lone-canary", path.Host+path.Path)
	} else if other := j.table.rival(j.subject.Key, q.provider, path.Alone); other != "" && path.Alone {
		j.fail("default-backend-taken", other)
	} else if other != "" {
		j.fail("name-clash", other)
	} else if r.bare != "" {
		j.fail("host-without-paths", r.bare)
	}
	if found.probe.obscure && found.vague == 0 {
		found.vague = wider
	}
	if j.result.vague = found.vague; before.vague < found.vague {
		j.result.vague = before.vague
	}
	before.missing = append(before.missing, r)
	j.result.missing = before.missing
}

// rival names the Ingress whose routers Traefik has kept in place of those of another, if it says so.
func (t *table) rival(key, provider string, alone bool) string {
	if !alone {
		if t.namesakes == nil {
			t.namesakes = map[string]string{}
			for owner := range t.sums {
				t.namesakes[words(owner)] = owner
			}
		}
		if t.sums[key] == 0 {
			return t.namesakes[words(key)]
		}
		return ""
	}
	for _, each := range t.byStem[" /"] {
		for _, one := range each.routers {
			if one.Provider == provider && one.Priority < 0 && one.Owner != key {
				return one.Owner
			}
		}
	}
	return ""
}
