// Package logs writes log lines in Traefik's format, and keeps the problems
// that last so that each is logged once.
//
// Traefik gives a plugin only its DEBUG and ERROR levels, so the lines are
// formatted here and written where Traefik writes its own.
package logs

import (
	"encoding/json"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/rx"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/static"
)

// Level is the severity of a line.
type Level int

// The levels, least severe first.
const (
	Debug Level = iota
	Info
	Warn
	Error
	silent
)

var (
	levelNames  = []string{"debug", "info", "warn", "error"}
	levelTags   = []string{"DBG", "INF", "WRN", "ERR"}
	levelColors = []string{"0", "32", "33", "31"}
)

const controls rx.Pattern = `[\x00-\x1f\x7f]+`

// Logger writes lines. It is safe for concurrent use.
//
//bundle:single
type Logger struct {
	settings static.Log
	level    Level
	// v2 selects the format of Traefik 2, which logs with logrus.
	v2 bool
}

// New returns a Logger that follows Traefik's log settings.
func New(settings static.Log) *Logger {
	l := &Logger{settings: settings, level: Error, v2: static.IsV2()}
	switch strings.ToLower(settings.Level) {
	case "trace", "debug":
		l.level = Debug
	case "info":
		l.level = Info
	case "warn", "warning":
		l.level = Warn
	case "fatal", "panic":
		l.level = silent
	}
	return l
}

// Enabled reports whether lines of this level are written.
func (l *Logger) Enabled(level Level) bool {
	return level >= l.level
}

// Log writes one line.
func (l *Logger) Log(level Level, message string) {
	if !l.Enabled(level) {
		return
	}
	line := l.format(time.Now(), level, message) + "\n"
	if l.settings.FilePath != "" {
		// Opened for each line, so that rotation needs no care.
		file, err := os.OpenFile(l.settings.FilePath, os.O_WRONLY|os.O_APPEND, 0)
		if err == nil {
			_, _ = file.WriteString(line)
			_ = file.Close()
			return
		}
	}
	if l.settings.Captured && level > Debug {
		// That interpreter logs this stream as errors, and the other one only at DEBUG.
		_, _ = os.Stderr.WriteString(levelTags[level] + " " + rx.Replace(controls, message, " ") + "\n")
	} else {
		_, _ = os.Stdout.WriteString(line)
	}
}

func (l *Logger) format(at time.Time, level Level, message string) string {
	stamp, name, field := at.Format(time.RFC3339), levelNames[level], "message"
	if l.v2 {
		field = "msg"
		if level == Warn {
			name = "warning"
		}
	}
	if l.settings.Format == "json" {
		quoted, _ := json.Marshal(message)
		return `{"level":"` + name + `","plugin":"statuspublisher","time":"` + stamp + `","` + field + `":` + string(quoted) + "}"
	}
	if l.v2 {
		return `time="` + stamp + `" level=` + name + " msg=" + strconv.Quote(message) + " plugin=statuspublisher"
	}
	tag := levelTags[level]
	if !l.settings.NoColor && l.settings.FilePath == "" {
		stamp = "\x1b[90m" + stamp + "\x1b[0m"
		tag = "\x1b[" + levelColors[level] + "m" + tag + "\x1b[0m"
	}
	// Text from the cluster must not be able to forge a line.
	return stamp + " " + tag + " " + rx.Replace(controls, message, " ") + " plugin=statuspublisher"
}
