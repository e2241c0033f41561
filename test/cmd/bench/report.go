package main

import (
	"fmt"
	"os"
	"strings"
	"text/tabwriter"
	"time"
)

// report gathers the figures that have a target.
type report struct {
	rows   [][]string
	missed int
	// coldThousand is the plugin's best cold start of 1,000, once measured.
	coldThousand time.Duration
}

func (r *report) atMost(what string, got, limit float64, unit string) {
	r.add(what, got, "at most", limit, unit, got <= limit)
}

func (r *report) atLeast(what string, got, limit float64, unit string) {
	r.add(what, got, "at least", limit, unit, got >= limit)
}

func (r *report) add(what string, got float64, bound string, limit float64, unit string, met bool) {
	verdict := "met"
	if !met {
		verdict = "MISSED"
		r.missed++
	}
	r.rows = append(r.rows, []string{what, fmt.Sprintf("%.3g %s", got, unit), fmt.Sprintf("%s %g", bound, limit), verdict})
}

func (r *report) printTargets() error {
	printTable("Targets", []string{"What", "Measured", "Target", ""}, r.rows)
	if r.missed > 0 {
		return fmt.Errorf("%d of %d targets missed", r.missed, len(r.rows))
	}
	return nil
}

func printTable(title string, head []string, rows [][]string) {
	fmt.Printf("\n%s\n", title)
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	for _, row := range append([][]string{head}, rows...) {
		fmt.Fprintln(table, strings.Join(row, "\t"))
	}
	_ = table.Flush()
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

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }
