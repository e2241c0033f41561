// Package rx matches regular expressions that are constants. It compiles each when that is first needed,
// since most users never need most of them. It is safe for concurrent use.
package rx

import (
	"regexp"
	"sync"
)

// Pattern is a regular expression. tools/cmd/yaegicheck compiles each constant of this type.
type Pattern string

var (
	mu       sync.Mutex
	compiled = map[Pattern]*regexp.Regexp{}
)

// Compiled keeps what it returns for good, so a pattern must not come from users' text.
func Compiled(p Pattern) *regexp.Regexp {
	mu.Lock()
	defer mu.Unlock()
	if compiled[p] == nil {
		compiled[p] = regexp.MustCompile(string(p))
	}
	return compiled[p]
}

// Has reports whether a text has a match.
func Has(p Pattern, text string) bool {
	return Compiled(p).MatchString(text)
}

// Find returns the first match and its groups, or none.
func Find(p Pattern, text string) []string {
	return Compiled(p).FindStringSubmatch(text)
}

// Replace replaces each match. In with, $1 stands for its first group.
func Replace(p Pattern, text, with string) string {
	return Compiled(p).ReplaceAllString(text, with)
}
