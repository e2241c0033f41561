package static

import (
	"sort"
	"strings"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/rx"
)

// node is one value of the configuration: a scalar, a list or a section. Flags
// can give a section a value too. An empty list or section equals the empty string,
// as it does for Traefik.
type node struct {
	// offset is where the value starts in the file.
	offset int
	// null marks a key with no value, which Traefik takes as absent.
	null bool
	// scalar marks a single value in a file, even an empty string.
	scalar bool
	// typed marks a YAML scalar that is not a string.
	typed    bool
	value    string
	items    []*node
	children map[string]*node
	// doubt names a construct that was stepped over but not understood. It is an
	// error only when an option that we need depends on this node.
	doubt string
}

func newNode(offset int) *node {
	return &node{offset: offset, children: map[string]*node{}}
}

// spellings lists the keys of n that equal name in any letter case, in the order
// in which Traefik applies them.
func spellings(n *node, name string) []string {
	var keys []string
	for key := range n.children {
		if strings.EqualFold(key, name) {
			keys = append(keys, key)
		}
	}
	sort.Strings(keys)
	return keys
}

// labelIndex finds the [0] of domains[0], which is a level of its own.
const labelIndex rx.Pattern = `\[[^.]*\](\.|$)`

// labelTree nests dotted names. Names that differ only in letter case are one, and
// the spelling that sorts first stands for all: that decides an entry point's name.
func labelTree(labels map[string]string) *node {
	var names []string
	for name := range labels {
		names = append(names, name)
	}
	sort.Strings(names)
	root := newNode(0)
	for _, name := range names {
		n := root
		for _, part := range strings.Split(rx.Replace(labelIndex, name, ".$0"), ".") {
			known := spellings(n, part)
			if len(known) == 0 {
				n.children[part] = newNode(0)
				known = []string{part}
			}
			n = n.children[known[0]]
		}
		n.value = labels[name]
	}
	return root
}
