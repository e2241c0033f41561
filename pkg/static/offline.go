//go:build gc
// +build gc

package static

import (
	"fmt"
	"os"
	"regexp"
	"strings"
)

// This file is for the kubectl plugin. Traefik cannot reach it, so the bundle leaves it out.

// Reading is the configuration of a Traefik that runs elsewhere.
type Reading struct {
	Config Config
	// Unreadable is the error that Load would give there.
	Unreadable error
	// Alias is empty unless the plugin is installed. Options are then its own, as Traefik hands them over.
	Alias   string
	Options map[string]interface{}
	// OldSyntax means that rules have the syntax v2 by default, and Certificates that the file provider or an entry point's resolver may give some.
	OldSyntax, Certificates bool
	// Version2 is set by whoever learns it.
	Version2 bool
}

// Read is Load for a Traefik whose files read gives, with whether each is there. The error is one of read's.
func Read(args, environ []string, read func(path string) (string, bool, error)) (*Reading, error) {
	flags, err := parseFlags(args)
	if err != nil {
		return &Reading{Config: Config{Source: Flags}, Unreadable: fmt.Errorf("flags: %w", err)}, nil
	}
	for _, pattern := range filePaths(flags["configfile"] + flags["configFile"]) {
		path := os.Expand(pattern, func(name string) string { return lookupEnv(environ, name) })
		text, there, err := read(path)
		if err != nil {
			return nil, err
		}
		if there {
			tree, text, err := parseTree(path, text)
			if err != nil {
				return &Reading{Config: Config{Source: path}, Unreadable: err}, nil //nolint:nilerr // It is part of the reading.
			}
			return readingOf(path, text, tree), nil
		}
	}
	if len(args) > 0 {
		return readingOf(Flags, "", labelTree(flags)), nil
	}
	labels, module := parseEnv(environ), regexp.MustCompile(`(?i)^TRAEFIK_EXPERIMENTAL_(?:LOCAL)?PLUGINS_([^_]+)_MODULENAME=(.*)`)
	for _, variable := range environ {
		if found := module.FindStringSubmatch(variable); found != nil {
			labels["experimental.plugins."+strings.ToLower(found[1])+".modulename"] = found[2]
		}
	}
	return readingOf(Environment, "", labelTree(labels)), nil
}

func readingOf(source, text string, tree *node) *Reading {
	config, err := configFrom(source, text, tree)
	r := &Reading{Config: config, Unreadable: err, OldSyntax: below(tree, "core", "defaultRuleSyntax").value == "v2", Certificates: len(below(tree, "providers", "file").children) > 0}
	for _, entryPoint := range below(tree, "entryPoints").children {
		r.Certificates = r.Certificates || below(entryPoint, "http", "tls", "certResolver").value != ""
	}
	for _, kind := range []string{"plugins", "localPlugins"} {
		for alias, entry := range below(tree, "experimental", kind).children {
			if strings.HasSuffix(below(entry, "moduleName").value, "/traefik-status-publisher") {
				r.Alias = alias
				r.Options = optionsOf(below(tree, "providers", "plugin", alias))
			}
		}
	}
	return r
}

// below follows names in any letter case, to an empty node if they lead nowhere.
func below(n *node, names ...string) *node {
	for _, name := range names {
		keys := spellings(n, name)
		if len(keys) == 0 {
			return newNode(0)
		}
		n = n.children[keys[len(keys)-1]]
	}
	return n
}

func optionsOf(n *node) map[string]interface{} {
	options := map[string]interface{}{}
	for name, child := range n.children {
		var items []string
		for _, item := range child.items {
			items = append(items, item.value)
		}
		if len(child.children) > 0 {
			options[name] = optionsOf(child)
		} else {
			options[name] = child.value + strings.Join(items, ",")
		}
	}
	return options
}
