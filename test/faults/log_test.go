package faults

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

var (
	complaint = regexp.MustCompile(`^\S+ (?:WRN|ERR) (.*)`)
	// outcome matches a line about some Ingresses. Any other complaint is a problem, to be resolved.
	outcome  = regexp.MustCompile(`^\S+ \S+ (?:Ingress |\d+ Ingresses )`)
	resolved = regexp.MustCompile(`^\S+ INF Resolved: `)
)

// lines returns what the member has logged since the last fault was over.
func (m *member) lines() []string { return m.traefik.Lines(h.AnyLevel)[m.logged:] }

func isProblem(line string) bool { return complaint.MatchString(line) && !outcome.MatchString(line) }

func logError(what string, lines []string) error {
	return fmt.Errorf("%s:\n%s", what, strings.Join(lines, "\n"))
}

// saidExactly wants one warning or error for each fragment in must, at most one for each in may, and no other.
func saidExactly(lines, must, may []string) error {
	unsaid := slices.Concat(must, may)
	missing := len(must)
	for _, line := range lines {
		if !complaint.MatchString(line) {
			continue
		}
		i := slices.IndexFunc(unsaid, func(fragment string) bool { return strings.Contains(line, fragment) })
		if i < 0 {
			return logError(fmt.Sprintf("want only %q, once each, but the log has %q among", slices.Concat(must, may), line), lines)
		}
		if i < missing {
			missing--
		}
		unsaid = slices.Delete(unsaid, i, i+1)
	}
	if missing > 0 {
		return logError(fmt.Sprintf("the log does not say %q", unsaid[:missing]), lines)
	}
	return nil
}

// allResolved wants as many problems to have been resolved as were logged.
func allResolved(lines []string) error {
	open := 0
	for _, line := range lines {
		if isProblem(line) {
			open++
		} else if resolved.MatchString(line) {
			open--
		}
	}
	if open != 0 {
		return logError(fmt.Sprintf("%d problems are not logged as resolved", open), lines)
	}
	return nil
}

// nothingRepeated fails if a problem is logged again with nothing resolved in between.
func nothingRepeated(lines []string) error {
	open := map[string]bool{}
	for _, line := range lines {
		if resolved.MatchString(line) {
			clear(open)
		} else if isProblem(line) {
			// What follows a colon is detail, which differs from request to request.
			problem, _, _ := strings.Cut(complaint.FindStringSubmatch(line)[1], ": ")
			if open[problem] {
				return logError(fmt.Sprintf("%q is logged twice", problem), lines)
			}
			open[problem] = true
		}
	}
	return nil
}
