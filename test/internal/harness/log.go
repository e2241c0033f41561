package harness

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
)

// Level matches a log level as Traefik 3, Traefik 2 and the JSON format write it.
type Level struct {
	name    string
	pattern *regexp.Regexp
}

// The levels.
var (
	Info  = newLevel("INF", "info")
	Warn  = newLevel("WRN", "warn")
	Error = newLevel("ERR", "error")
	// AnyLevel matches every line.
	AnyLevel = Level{name: "log", pattern: regexp.MustCompile("")}
)

func newLevel(short, long string) Level {
	return Level{name: long, pattern: regexp.MustCompile(`^\S+ ` + short + ` |^time=\S+ level=` + long + `|"level":"` + long)}
}

var (
	colours  = regexp.MustCompile("\x1b\\[[0-9;]*m")
	byPlugin = regexp.MustCompile(`\bplugin"?[=:]"?statuspublisher\b`)
)

// Log returns all that the process has printed, without colours.
func (r *Replica) Log() string {
	r.cluster.owner.Helper()
	text, err := os.ReadFile(r.process.logFile)
	r.cluster.Must(err)
	return colours.ReplaceAllString(string(text), "")
}

// Lines returns the plugin's log lines of that level that hold all the fragments.
func (r *Replica) Lines(level Level, fragments ...string) []string {
	r.cluster.owner.Helper()
	var lines []string
	for line := range strings.Lines(r.Log()) {
		missing := func(fragment string) bool { return !strings.Contains(line, fragment) }
		if byPlugin.MatchString(line) && level.pattern.MatchString(line) && !slices.ContainsFunc(fragments, missing) {
			lines = append(lines, strings.TrimSpace(line))
		}
	}
	return lines
}

// Logs waits for such a line, and returns the first.
func (r *Replica) Logs(level Level, fragments ...string) string {
	r.cluster.owner.Helper()
	r.cluster.Eventually(func() error {
		if len(r.Lines(level, fragments...)) == 0 {
			r.cluster.Must(r.Alive())
			return fmt.Errorf("the plugin logged no %s line with %q", level.name, fragments)
		}
		return nil
	})
	return r.Lines(level, fragments...)[0]
}
