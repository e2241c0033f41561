package static

import (
	"strings"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/rx"
)

// maxMergedKeys keeps the work of << in proportion to the size of the file.
const maxMergedKeys = 100000

const (
	yamlOddBreak rx.Pattern = `[\x{85}\x{2028}\x{2029}\x{feff}]`
	yamlPreamble rx.Pattern = `^(?:[ \t]*(?:#.*)?\n|%.*\n)*(?:---(?:\s|$))?`
	yamlMarker   rx.Pattern = `^(?:---|\.\.\.)(?:\s|$)`
	yamlDash     rx.Pattern = `^-(?:\s|$)`
	yamlProperty rx.Pattern = `^(?:&[\w-]+|!\S*)`
	yamlAlias    rx.Pattern = `^\*[\w-]+`
	// yamlKeyAhead sees a block mapping's key: properties, a one-line scalar, a colon.
	yamlKeyAhead rx.Pattern = `^(?:[&!]\S*[ \t]+){0,2}` +
		`(?:"(?:[^"\\\n]|\\.)*"|'(?:[^'\n]|'')*'|[^\s"'&!*\[{|>#](?:[ \t]*[^\s#]|#)*?)[ \t]*:(?:\s|$)`
)

// parseYAML reads the first document, which is the only one that Traefik reads.
func parseYAML(s *scanner) *node {
	if at := rx.Compiled(yamlOddBreak).FindStringIndex(s.rest); at != nil {
		advance(s, at[0])
		fail(s, "a Unicode line separator or a stray byte order mark")
	}
	take(s, yamlPreamble)
	root := yamlBlock(s, -1, false, 0)
	if !yamlBlockEnds(s, 0) {
		fail(s, "text after the end of the top-level mapping")
	}
	return root
}

// yamlBlockEnds moves to the next token, and reports whether it is outside a block
// that starts at column indent.
func yamlBlockEnds(s *scanner, indent int) bool {
	take(s, blanksAndComments)
	return s.rest == "" || s.column < indent || s.column == 0 && rx.Has(yamlMarker, s.rest)
}

// yamlBlock reads a value in block style. It stands inside depth collections, the
// nearest of which starts at column parent. A mapping's value may be a list at
// that very column.
func yamlBlock(s *scanner, parent int, ofMapping bool, depth int) *node {
	n := newNode(position(s))
	for !yamlBlockEnds(s, parent) {
		if rx.Has(yamlDash, s.rest) && (ofMapping || s.column > parent) {
			yamlBlockList(s, n, depth+1)
			return n
		}
		if s.column == parent {
			break
		}
		if rx.Has(yamlKeyAhead, s.rest) {
			yamlBlockMapping(s, n, depth+1)
			return n
		}
		if !yamlTakeProperty(s, n) {
			return yamlContent(s, n, parent, false, depth)
		}
	}
	n.null = true
	return n
}

func yamlBlockList(s *scanner, n *node, depth int) {
	limitDepth(s, depth)
	indent := s.column
	for !yamlBlockEnds(s, indent) && s.column == indent && rx.Has(yamlDash, s.rest) {
		advance(s, 1)
		n.items = append(n.items, yamlBlock(s, indent, false, depth))
	}
}

func yamlBlockMapping(s *scanner, n *node, depth int) {
	limitDepth(s, depth)
	indent := s.column
	for !yamlBlockEnds(s, indent) {
		if s.column != indent || !rx.Has(yamlKeyAhead, s.rest) {
			fail(s, "a line that is not a plain `key: value` at its mapping's indentation")
		}
		key := yamlInline(s, indent, false, depth)
		name := yamlKeyName(s, n, key)
		if !accept(s, ":") {
			fail(s, "a key that no colon follows")
		}
		n.children[name] = yamlBlock(s, indent, true, depth)
	}
	yamlMerge(s, n)
}

// yamlInline reads a key, or a value inside brackets.
func yamlInline(s *scanner, parent int, flow bool, depth int) *node {
	take(s, blanksAndComments)
	n := newNode(position(s))
	for yamlTakeProperty(s, n) {
		take(s, blanksAndComments)
	}
	if s.rest == "" || strings.ContainsAny(s.rest[:1], ",]}") {
		n.null = true
		return n
	}
	return yamlContent(s, n, parent, flow, depth)
}

// yamlTakeProperty reads an anchor or a tag of n, if one comes next.
func yamlTakeProperty(s *scanner, n *node) bool {
	property := take(s, yamlProperty)
	if strings.HasPrefix(property, "&") {
		s.anchors[property[1:]] = n
	} else if property != "" {
		n.doubt = "a tag"
	}
	return property != ""
}

// yamlContent reads anything but a block collection into n. For an alias it returns
// the anchored node instead. There must be something left to read.
func yamlContent(s *scanner, n *node, parent int, flow bool, depth int) *node {
	n.offset = position(s)
	switch s.rest[:1] {
	case "*":
		if anchored := s.anchors[strings.TrimPrefix(take(s, yamlAlias), "*")]; anchored != nil {
			return anchored
		}
		fail(s, "an alias with no anchor")
	case "[":
		yamlFlowList(s, n, depth+1)
	case "{":
		yamlFlowMapping(s, n, depth+1)
	case `"`, "'":
		yamlQuoted(s, n)
	case "|", ">":
		yamlBlockScalar(s, n, parent)
	default:
		yamlPlain(s, n, parent, flow)
	}
	return n
}

func yamlFlowList(s *scanner, n *node, depth int) {
	limitDepth(s, depth)
	accept(s, "[")
	for first := true; moreEntries(s, first, "]"); first = false {
		item := yamlInline(s, -1, true, depth)
		if accept(s, ":") {
			item = newNode(position(s))
			item.doubt = "a `key: value` pair in a list"
			yamlInline(s, -1, true, depth)
		}
		n.items = append(n.items, item)
	}
}

func yamlFlowMapping(s *scanner, n *node, depth int) {
	limitDepth(s, depth)
	accept(s, "{")
	for first := true; moreEntries(s, first, "}"); first = false {
		if strings.HasPrefix(s.rest, "*") {
			fail(s, "an alias as a key")
		}
		name := yamlKeyName(s, n, yamlInline(s, -1, true, depth))
		value := &node{null: true}
		if accept(s, ":") {
			value = yamlInline(s, -1, true, depth)
		}
		n.children[name] = value
	}
	yamlMerge(s, n)
}

// mergeKey stands for an unquoted <<. No real key can equal it: it is not UTF-8.
const mergeKey = "\xff<<"

// yamlKeyName returns the name under which mapping holds the value of key.
func yamlKeyName(s *scanner, mapping, key *node) string {
	name := key.value
	if key.typed && name == "<<" && key.doubt == "" {
		name = mergeKey
	} else if key.typed || !key.scalar || key.doubt != "" {
		mapping.offset = key.offset
		mapping.doubt = "a key that is not a plain string; quote it"
		return ""
	}
	if mapping.children[name] != nil && mapping.doubt == "" {
		fail(s, "a key that is set twice")
	}
	return name
}

// yamlMerge resolves a mapping's <<: its own keys win, then the earliest source's.
func yamlMerge(s *scanner, n *node) {
	merge := n.children[mergeKey]
	if merge == nil {
		return
	}
	delete(n.children, mergeKey)
	yamlMergeFrom(s, n, merge)
	for i := 0; i < len(merge.items) && s.failure == ""; i++ {
		yamlMergeFrom(s, n, merge.items[i])
	}
}

func yamlMergeFrom(s *scanner, n, source *node) {
	if source.doubt != "" {
		n.offset = source.offset
		n.doubt = source.doubt
	}
	s.merged += 1 + len(source.children)
	if s.merged > maxMergedKeys {
		fail(s, "merges (<<) of more than 100,000 keys")
	}
	for name, child := range source.children {
		if n.children[name] == nil {
			n.children[name] = child
		}
	}
}
