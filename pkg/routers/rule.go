package routers

import (
	"go/ast"
	"go/parser"
	"regexp"
	"strconv"
	"strings"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/rx"
)

// deepest bounds the nesting of a rule, since the stack of interpreted code is large.
const deepest = 1000

const (
	// variable matches one in a HostRegexp of the v2 syntax.
	variable rx.Pattern = `\{[a-zA-Z]\w*:(.*?)\}`
	// leading finds the letters with which the paths of a regular expression start.
	leading rx.Pattern = `^(?:\(\?i\))?\^?(/[\w/-]*)(?:[^?*{]|$)`
)

// term is a rule of Traefik's, or a part of one.
type term struct {
	// name is an operator or a matcher in lower case, and empty for what is not understood.
	name        string
	left, right *term
	text        string
	pattern     *regexp.Regexp

	// It takes requests only for these hosts, if there are any, and only for paths that start with stem, in any letter case.
	hosts []string
	stem  string
}

// parseRule reads Traefik's language of rules, whose syntax is that of Go's expressions.
func parseRule(rule string) *term {
	if expression, err := parser.ParseExpr(rule); err == nil {
		return termOf(expression, 0)
	}
	return &term{}
}

func termOf(expression ast.Expr, depth int) *term {
	made := &term{}
	if depth > deepest {
		return made
	}
	switch e := expression.(type) {
	case *ast.ParenExpr:
		made = termOf(e.X, depth+1)
	case *ast.UnaryExpr:
		made.name = e.Op.String()
		made.left = termOf(e.X, depth+1)
		made.right = made.left
	case *ast.BinaryExpr:
		made = joined(e.Op.String(), termOf(e.X, depth+1), termOf(e.Y, depth+1))
	case *ast.CallExpr:
		// In the v2 syntax a matcher takes several values, of which one must match.
		for i, argument := range e.Args {
			if next := matcher(e.Fun, argument); i == 0 {
				made = next
			} else if i < deepest {
				made = joined("||", made, next)
			}
		}
	}
	return made
}

func joined(operator string, left, right *term) *term {
	t := &term{name: operator, left: left, right: right}
	switch operator {
	case "&&":
		t.hosts = left.hosts
		t.hosts = append(t.hosts, right.hosts...)
		if t.stem = left.stem; t.stem == "" {
			t.stem = right.stem
		}
	case "||":
		if len(left.hosts) > 0 && len(right.hosts) > 0 {
			t.hosts = left.hosts
			t.hosts = append(t.hosts, right.hosts...)
		}
		if strings.HasPrefix(right.stem, left.stem) {
			t.stem = left.stem
		} else if strings.HasPrefix(left.stem, right.stem) {
			t.stem = right.stem
		}
	}
	return t
}

func matcher(function, argument ast.Expr) *term {
	t := &term{}
	name, isName := function.(*ast.Ident)
	literal, isLiteral := argument.(*ast.BasicLit)
	if !isName || !isLiteral {
		return t
	}
	text, _ := strconv.Unquote(literal.Value)
	kind := strings.Replace(strings.ToLower(name.Name), "sni", "", 1)
	t.text = text
	switch kind {
	case "host":
		t.name = kind
		if t.text = strings.ToLower(text); text != "*" && !strings.HasPrefix(text, "**") {
			t.hosts = []string{t.text}
		}
	case "path", "pathprefix":
		t.name = kind
		t.stem = strings.ToLower(text)
	case "hostregexp", "pathregexp":
		if kind == "hostregexp" && rx.Has(variable, text) {
			text = "^" + rx.Replace(variable, text, "($1)") + "$"
		} else if found := rx.Find(leading, text); len(found) > 0 {
			t.stem = strings.ToLower(found[1])
		}
		if compiled, err := regexp.Compile(text); err == nil {
			t.name = kind
			t.pattern = compiled
		}
	}
	return t
}

// takes returns which of the requests of a probe a rule surely takes, and shifted by maybe, which it may take.
func (t *term) takes(p *probe) int {
	sure := 0
	switch t.name {
	case "&&":
		return t.left.takes(p) & t.right.takes(p)
	case "||":
		return t.left.takes(p) | t.right.takes(p)
	case "!":
		opposite := t.left.takes(p) ^ (all | all<<maybe)
		return opposite>>maybe | (opposite&all)<<maybe
	case "host", "hostregexp":
		if t.hasHost(p.host) {
			sure = all - elsewhere
		}
		if t.hasHost(p.otherHost) {
			sure |= elsewhere
		}
	case "path", "pathprefix", "pathregexp":
		for i, path := range p.paths {
			if path == t.text && t.pattern == nil || (t.name == "pathprefix" && strings.HasPrefix(path, t.text)) || (t.pattern != nil && t.pattern.MatchString(path)) {
				sure |= 1 << i
			}
		}
		sure |= (sure & asked) * (elsewhere / asked)
	default:
		return all << maybe
	}
	return sure | sure<<maybe
}

func (t *term) hasHost(host string) bool {
	if t.pattern != nil {
		return t.pattern.MatchString(host)
	}
	if len(t.hosts) == 0 {
		return strings.HasSuffix(host, strings.TrimLeft(t.text, "*"))
	}
	return host == t.text || (t.text != "" && t.text[0] == '*' && wildcardOf(host) == t.text)
}

// wildcardOf returns the wildcard that covers a host.
func wildcardOf(host string) string {
	_, domain, _ := strings.Cut(host, ".")
	return "*." + domain
}
