package main

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"
)

// report gathers one part's tables and targets, so that parts that overlap do not mix their output.
type report struct {
	part    string
	began   time.Time
	tables  strings.Builder
	targets []target
	// shared is the same for all parts.
	shared *shared
}

// target is a figure, set against its bound.
type target struct {
	what, measured, bound string
	verdict               verdict
}

type verdict string

const (
	met    verdict = "met"
	missed verdict = "MISSED"
)

func (r *report) atMost(what string, got, limit float64, unit string) {
	r.judge(what, got, "at most", limit, unit, got <= limit)
}

func (r *report) atLeast(what string, got, limit float64, unit string) {
	r.judge(what, got, "at least", limit, unit, got >= limit)
}

func (r *report) judge(what string, got float64, bound string, limit float64, unit string, within bool) {
	result := missed
	if within {
		result = met
	}
	r.targets = append(r.targets, target{what, amount(got, unit), fmt.Sprintf("%s %g", bound, limit), result})
}

// againstRelease holds a figure to the last release's in the same run.
func (r *report) againstRelease(what string, ours, theirs float64, unit string) {
	what = fmt.Sprintf("%s, %s against %s of %s", what, amount(ours, unit), amount(theirs, unit), released)
	r.judge(what, ours/theirs, "at most", 1, "times", ours <= theirs)
}

// note lists a figure that has no target.
func (r *report) note(what string, got float64, unit string) {
	r.targets = append(r.targets, target{what: what, measured: amount(got, unit), bound: "none"})
}

func (r *report) table(title string, head []string, rows [][]string) {
	writeTable(&r.tables, title, head, rows)
}

func writeTargets(out io.Writer, title string, targets []target) {
	var rows [][]string
	for _, t := range targets {
		rows = append(rows, []string{t.what, t.measured, t.bound, string(t.verdict)})
	}
	writeTable(out, title, []string{"What", "Measured", "Target", ""}, rows)
}

func writeTable(out io.Writer, title string, head []string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	fmt.Fprintf(out, "\n%s\n", title)
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, row := range append([][]string{head}, rows...) {
		fmt.Fprintln(table, strings.Join(row, "\t"))
	}
	_ = table.Flush()
}

func amount(value float64, unit string) string {
	if value >= 100 {
		return fmt.Sprintf("%.0f %s", value, unit)
	}
	return fmt.Sprintf("%.3g %s", value, unit)
}

// shown prints a duration that was measured, and a dash for zero.
func shown(d time.Duration) string {
	switch {
	case d == 0:
		return "-"
	case d < time.Second:
		return fmt.Sprintf("%.0f ms", milliseconds(d))
	}
	return fmt.Sprintf("%.2f s", d.Seconds())
}

func shownMiB(size float64) string { return fmt.Sprintf("%.1f MiB", size) }

// counted prints a count of less than a million as the manual does.
func counted(n int) string {
	if n < 1000 {
		return fmt.Sprint(n)
	}
	return fmt.Sprintf("%d,%03d", n/1000, n%1000)
}
