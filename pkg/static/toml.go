package static

import (
	"strings"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/rx"
)

const (
	tomlBareKey   rx.Pattern = `^[A-Za-z0-9_-]+`
	tomlBareValue rx.Pattern = `^[\w:.+-]+(?: [0-9][\w:.+-]*)?`
	tomlString    rx.Pattern = `^(?:"(?:[^"\\\n]|\\.)*"|'[^'\n]*')`
	tomlLongText  rx.Pattern = `(?s)^(?:"""(?:[^\\]|\\.)*?"{3,5}|'''.*?'{3,5})`
)

func parseTOML(s *scanner) *node {
	root := newNode(0)
	table := root
	depth := 0
	for take(s, blanksAndComments); s.rest != ""; take(s, blanksAndComments) {
		if !accept(s, "[") {
			tomlAssignment(s, table, depth)
			continue
		}
		repeated := accept(s, "[")
		path := tomlKey(s, 1)
		table = tomlTable(s, root, path)
		depth = len(path)
		if repeated {
			table.doubt = "an array of tables"
			table.children = map[string]*node{}
		}
		if !accept(s, "]") || repeated && !accept(s, "]") {
			fail(s, "a table header that is not closed")
		}
	}
	return root
}

// tomlKey reads a dotted key below depth others. It has at least one part.
func tomlKey(s *scanner, depth int) []string {
	var path []string
	for len(path) == 0 || accept(s, ".") {
		take(s, blanksAndComments)
		part := take(s, tomlBareKey)
		if part == "" {
			quoted := newNode(0)
			if !tomlQuoted(s, quoted) || quoted.doubt != "" || quoted.value == "" {
				fail(s, "a key that is missing, empty or unusually written")
			}
			part = quoted.value
		}
		path = append(path, part)
		limitDepth(s, depth+len(path))
	}
	return path
}

// tomlTable finds or makes the table at path.
func tomlTable(s *scanner, from *node, path []string) *node {
	table := from
	for _, part := range path {
		if table.children[part] == nil {
			table.children[part] = newNode(position(s))
		}
		table = table.children[part]
		if table.scalar || len(table.items) > 0 {
			fail(s, "a key that is set twice")
		}
	}
	return table
}

func tomlAssignment(s *scanner, table *node, depth int) {
	path := tomlKey(s, depth)
	parent := tomlTable(s, table, path[:len(path)-1])
	name := path[len(path)-1]
	if parent.children[name] != nil {
		fail(s, "a key that is set twice")
	}
	if !accept(s, "=") {
		fail(s, "a key that no = follows")
	}
	parent.children[name] = tomlValue(s, depth+len(path))
}

// tomlValue reads a value that stands inside depth tables and arrays.
func tomlValue(s *scanner, depth int) *node {
	take(s, blanksAndComments)
	n := newNode(position(s))
	switch {
	case accept(s, "["):
		limitDepth(s, depth+1)
		for first := true; moreEntries(s, first, "]"); first = false {
			n.items = append(n.items, tomlValue(s, depth+1))
		}
	case accept(s, "{"):
		limitDepth(s, depth+1)
		for first := true; moreEntries(s, first, "}"); first = false {
			tomlAssignment(s, n, depth)
		}
	case !tomlQuoted(s, n):
		n.scalar = true
		n.value = take(s, tomlBareValue)
		if n.value == "" {
			fail(s, "a value that is missing or not closed")
		}
		if n.value != "true" && n.value != "false" && !rx.Has(plainInteger, n.value) {
			n.doubt = "a number or date that is not a plain integer; quote it"
		}
	}
	return n
}

// tomlQuoted reads a string of any of the four kinds into n, if one comes next.
func tomlQuoted(s *scanner, n *node) bool {
	quotes := 3
	token := take(s, tomlLongText)
	if token == "" {
		quotes = 1
		token = take(s, tomlString)
	}
	if token == "" {
		return false
	}
	n.scalar = true
	n.value = strings.TrimPrefix(token[quotes:len(token)-quotes], "\n")
	if strings.Contains(n.value, "\n") {
		n.doubt = "a string of several lines"
	} else if token[0] == '"' {
		unescape(n, n.value)
	}
	return true
}
