package static

import (
	"strconv"
	"strings"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/rx"
)

const (
	yamlString    rx.Pattern = `(?s)^(?:"(?:[^"\\]|\\.)*"|'(?:[^']|'')*')`
	yamlLineBreak rx.Pattern = `[ \t]*\n[ \t]*`
	yamlHardBreak rx.Pattern = `\n[ \t]*\n|\\[ \t]*\n`

	yamlIndicator    rx.Pattern = "^(?:[-?:](?:\\s|$)|[,\\]}%@`&])"
	yamlPlainEnd     rx.Pattern = `[ \t]*(?::(?:\s|$)|[ \t]#|\n|$)`
	yamlFlowPlainEnd rx.Pattern = `[ \t]*(?::(?:\s|$)|[ \t]#|\n|$|[,?\[\]{}])`
	yamlGap          rx.Pattern = `^[ \t]*\n\s*`
	// yamlNumber matches at least every number and date, once underscores are dropped.
	yamlNumber rx.Pattern = `(?is)^(?:[-+]?(?:0[xob][-+0-9a-f]+|(?:\.\d+|\d+\.?\d*)(?:e[-+]?\d+)?|\.inf|\.nan)|\d{4}-\d\d?-\d\d?(?:[t ].*)?)$`

	yamlBlockHeader rx.Pattern = `^[|>][-+]?([1-9]?)[-+]?[ \t]*(?:#.*)?(?:\n|$)`
)

// yamlFold joins the lines of a plain or quoted scalar.
func yamlFold(n *node, text string) string {
	if !strings.Contains(text, "\n") {
		return text
	}
	if rx.Has(yamlHardBreak, text) {
		n.doubt = "a string of several lines"
	}
	return rx.Replace(yamlLineBreak, text, " ")
}

func yamlQuoted(s *scanner, n *node) {
	token := take(s, yamlString)
	if token == "" {
		fail(s, "a quote that is not closed")
		return
	}
	n.scalar = true
	inside := yamlFold(n, token[1:len(token)-1])
	if token[0] == '"' {
		unescape(n, inside)
	} else {
		n.value = strings.ReplaceAll(inside, "''", "'")
	}
}

// yamlPlain reads an unquoted scalar, which goes on over the lines that are
// indented beyond parent.
func yamlPlain(s *scanner, n *node, parent int, flow bool) {
	if rx.Has(yamlIndicator, s.rest) || flow && strings.ContainsAny(s.rest[:1], "?:") {
		fail(s, "an entry that starts with the indicator "+s.rest[:1])
		return
	}
	end := yamlPlainEnd
	if flow {
		end = yamlFlowPlainEnd
	}
	start := position(s)
	text := ""
	for {
		length := rx.Compiled(end).FindStringIndex(s.rest)[0]
		if length == 0 {
			break
		}
		advance(s, length)
		text = s.text[start:position(s)]
		if take(s, yamlGap) == "" || strings.HasPrefix(s.rest, "#") || yamlBlockEnds(s, parent+1) {
			break
		}
	}
	yamlResolve(n, yamlFold(n, text))
}

// yamlResolve sets n to the text that Traefik makes of an unquoted scalar.
func yamlResolve(n *node, text string) {
	n.scalar = true
	n.typed = true
	n.value = text
	switch text {
	case "~", "null", "Null", "NULL":
		n.scalar = false
		n.null = true
	case "true", "True", "TRUE", "false", "False", "FALSE":
		n.value = strings.ToLower(text)
	case "<<":
	default:
		n.typed = rx.Has(yamlNumber, strings.ReplaceAll(text, "_", ""))
		if n.typed && !rx.Has(plainInteger, text) {
			n.doubt = "a number or date that is not a plain integer; quote it"
		}
	}
}

// yamlBlockScalar steps over a | or > scalar, and reads it if it has just one line.
func yamlBlockScalar(s *scanner, n *node, parent int) {
	header := rx.Find(yamlBlockHeader, s.rest)
	if header == nil {
		fail(s, "a block scalar's header")
		return
	}
	chomping, _, _ := strings.Cut(advance(s, len(header[0])), "#")
	// Without a digit, the deepest line up to the first with text sets the indentation.
	indent := parent + 1
	digit, err := strconv.Atoi(header[1])
	settled := err == nil
	if settled {
		indent = parent + digit
	}
	start := position(s)
	for s.rest != "" {
		line, _, broken := strings.Cut(s.rest, "\n")
		spaces := len(line) - len(strings.TrimLeft(line, " "))
		if !settled && spaces > indent {
			indent = spaces
		}
		if spaces < len(line) {
			settled = true
			if spaces < indent {
				break
			}
		}
		advance(s, len(line))
		if broken {
			advance(s, 1)
		}
	}
	n.scalar = true
	line, more, broken := strings.Cut(s.text[start:position(s)], "\n")
	if len(line) <= indent || strings.Trim(more, "\n") != "" || strings.Contains(chomping, "+") {
		n.doubt = "a block scalar that is not a single line"
		return
	}
	n.value = line[indent:]
	if broken && !strings.Contains(chomping, "-") {
		n.value += "\n"
	}
}
