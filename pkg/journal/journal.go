// Package journal turns outcomes and plans into log lines. It has no lock.
package journal

import (
	"sort"
	"strconv"
	"strings"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/decide"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/logs"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/queue"
)

const (
	// A line is logged once no Ingress has joined it for lull, or after longest.
	lull    = time.Second
	longest = time.Minute
	// A line names so many Ingresses, and so many lines are open at a time.
	namesPerLine = 20
	openLines    = 50
)

// Journal logs what is news. The Ingresses that change in the same way at about
// the same time share one line.
//
//bundle:single
type Journal struct {
	// Next is when Flush may have a line to log.
	Next time.Duration
	// Debug means that every change of an outcome is logged.
	Debug bool

	log      *logs.Logger
	problems *logs.Problems
	lines    map[string]*line
	// plans holds the last line about each group, by its key.
	plans     map[string]string
	announced bool
	// unreadyAt is since when a plan has lacked a ready pod.
	unreadyAt time.Duration
	// progress has the Summary that was last logged, and is due again at progressAt. moving means that this replica has seen a move.
	progress   *Progress
	progressAt time.Duration
	moving     bool
}

type line struct {
	level logs.Level
	keys  map[string]bool
	first time.Duration
	last  time.Duration
}

// New returns a Journal that writes to log, and keeps what lasts in problems.
func New(log *logs.Logger, problems *logs.Problems) *Journal {
	return &Journal{Debug: log.Enabled(logs.Debug), log: log, problems: problems, lines: map[string]*line{}, plans: map[string]string{}, progress: NewProgress()}
}

// Record notes the new outcome of an Ingress.
func (j *Journal) Record(key string, before, out *decide.Outcome, now time.Duration) {
	if j.Debug && (out.State != before.State || out.Reason != before.Reason) {
		j.log.Log(logs.Debug, "Ingress "+key+": "+string(out.State)+": "+out.Reason)
	}
	if out.Level != logs.Debug && out.Cause != nil {
		j.Add(out.Level, "misconfigured: "+out.Reason, key, now)
	} else if out.Level != logs.Debug {
		j.Add(out.Level, string(out.State)+": "+out.Reason, key, now)
	}
}

// Add puts an Ingress on the line with that text.
func (j *Journal) Add(level logs.Level, text, key string, now time.Duration) {
	if j.lines[text] == nil && len(j.lines) >= openLines {
		text = strings.Split(text, ":")[0] + ": for various reasons; the status page and the DEBUG level give each one"
	}
	l := j.lines[text]
	if l == nil {
		l = &line{level: level, keys: map[string]bool{}, first: now}
		j.lines[text] = l
		j.Next = queue.Sooner(j.Next, now+lull)
	}
	l.last = now
	l.keys[key] = true
}

// Flush logs the lines that are complete, oldest first.
func (j *Journal) Flush(now time.Duration) {
	var complete []string
	j.Next = 0
	for text, l := range j.lines {
		if at := queue.Sooner(l.last+lull, l.first+longest); now < at {
			j.Next = queue.Sooner(j.Next, at)
		} else {
			complete = append(complete, text)
		}
	}
	sort.Slice(complete, func(a, b int) bool {
		first, second := j.lines[complete[a]], j.lines[complete[b]]
		return first.last < second.last || (first.last == second.last && complete[a] < complete[b])
	})
	for _, text := range complete {
		j.log.Log(j.lines[text].level, subject(j.lines[text].keys)+": "+text)
		delete(j.lines, text)
	}
	j.flushProgress(now)
}

func subject(keys map[string]bool) string {
	var names []string
	for key := range keys {
		names = append(names, key)
	}
	if len(names) == 1 {
		return "Ingress " + names[0]
	}
	sort.Strings(names)
	if len(names) > namesPerLine {
		names = append(names[:namesPerLine], "and "+strconv.Itoa(len(keys)-namesPerLine)+" more")
	}
	return strconv.Itoa(len(keys)) + " Ingresses (" + strings.Join(names, ", ") + ")"
}
