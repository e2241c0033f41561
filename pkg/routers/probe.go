package routers

import (
	"regexp"
	"regexp/syntax"
	"strings"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/rx"
)

// A probe's requests, as bits. None is ever sent: they are put to the rules of routers.
const (
	// literal has the path as it is written, and instance one that matches it as a regular expression.
	literal  = 1
	instance = 2
	asked    = literal | instance
	// A router that is made for the path does not take a shorter one, and takes a deeper one unless the path is exact.
	shorter = 4
	deeper  = 8
	// elsewhere are the two that are asked, for another host.
	elsewhere = asked << 4
	all       = 63
	maybe     = 6
)

const (
	// pattern matches a path that is meant as one. A lone ( + or $ is common in plain paths.
	pattern rx.Pattern = `\{.*\}|\(.*[.|*?+].*\)|\[.*\]|\*|\.\+|\$$`
	// placeholder matches a variable in a path of the v2 syntax.
	placeholder rx.Pattern = `\{.*\}`
	// pastTheEnd matches a regular expression that goes on after its $, as /$metadata does.
	pastTheEnd rx.Pattern = `[^\\]\$\w`
	// kept matches the escapes that Traefik leaves in a request's path. It decodes the others before it routes.
	kept rx.Pattern = `%(2[13-9A-CFa-cf]|3[ABDFabdf]|40|5[BDbd])`
)

// probe is the requests that tell whether a rule is for one host and path.
//
//bundle:serial
type probe struct {
	host, otherHost string
	// paths are in the order of their bits.
	paths []string
	// A router for it takes all of needed, besides one that is asked, and none of foreign.
	needed, foreign int
	// pattern means that the path seems meant as one, and obscure that no request was found for it.
	pattern, obscure bool
	// unmatchable has the bits of the requests that no client can send.
	unmatchable int
}

func newProbe(host, path, pathType string) *probe {
	p := &probe{host: strings.Replace(host, "*", "any-host", 1), otherHost: "another.invalid", foreign: elsewhere}
	if host == "" {
		p.host = p.otherHost
		p.foreign = 0
	} else if host[0] != '*' {
		p.otherHost = "another-" + host
	}
	if path == "" {
		path = "/"
	}
	p.paths = []string{path, path, path, strings.TrimSuffix(path, "/") + "/deeper"}
	if strings.ContainsAny(path, `%#?*+$^|\([{`) {
		p.interpret(path)
	}
	if stem := strings.TrimRight(p.paths[2], "/"); stem != "" {
		p.paths[2] = stem[:len(stem)-1]
		p.foreign |= shorter
	}
	if pathType == "Exact" {
		p.foreign |= deeper
	} else if pathType == "Prefix" && p.paths[1] == path {
		p.needed = deeper
	}
	return p
}

// interpret finds the requests for a path that has more than plain letters.
//
//bundle:apart
func (p *probe) interpret(path string) {
	p.pattern = rx.Has(pattern, path)
	if compiled, err := regexp.Compile(path); err == nil {
		parsed, _ := syntax.Parse(path, syntax.Perl)
		prefix, _ := compiled.LiteralPrefix()
		p.paths[2] = prefix
		if p.paths[1] = sample(parsed); p.paths[1] == "" {
			p.paths[1] = "/"
		}
		p.obscure = !compiled.MatchString(p.paths[1]) && !rx.Has(pastTheEnd, path)
	}
	for i, each := range p.paths[:2] {
		// A client sends neither a fragment nor a query as a part of the path.
		if strings.Contains(rx.Replace(kept, each, ""), "%") || (strings.ContainsAny(each, "?#") && !p.pattern) {
			p.unmatchable |= 1 << i
		}
	}
}

// sample returns a short text that a regular expression should match.
func sample(expression *syntax.Regexp) string {
	text := ""
	switch expression.Op {
	case syntax.OpLiteral:
		text = string(expression.Rune)
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		text = "x"
	case syntax.OpCharClass:
		// The end of its first range is a likelier part of a path than the start.
		if len(expression.Rune) > 0 {
			text = string(expression.Rune[1:2])
		}
	case syntax.OpRepeat:
		text = strings.Repeat(sample(expression.Sub[0]), expression.Min)
	case syntax.OpCapture, syntax.OpPlus, syntax.OpAlternate:
		text = sample(expression.Sub[0])
	case syntax.OpConcat:
		for _, part := range expression.Sub {
			text += sample(part)
		}
	}
	return text
}
