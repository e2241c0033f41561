package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/decide"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/snapshot"
)

const gap = "  "

// line is one row of the table.
type line struct {
	cells []string
	// rank puts changes and problems first.
	rank change
	c    colour
}

// table prints the Ingresses, the problems and the summary.
func (p *printer) table(made *forecast, wide, allNamespaces bool) {
	header := line{cells: []string{"INGRESS", "HAS", "WOULD GET", "WHY"}, c: bold}
	if wide {
		header.cells = []string{"INGRESS", "CLASS", "HOSTS", "HAS", "WOULD GET", "STATE", "WHY"}
	}
	lines := []line{header}
	for i := range made.Ingresses {
		lines = append(lines, lineOf(made, &made.Ingresses[i], wide, allNamespaces))
	}
	slices.SortStableFunc(lines[1:], func(a, b line) int { return cmp.Compare(a.rank, b.rank) })

	if made.Traefik != "" {
		p.paragraph(none, "Traefik: ", made.Traefik)
		fmt.Fprintln(p)
	}
	switch {
	case len(made.Ingresses) > 0:
		p.columns(lines, wide)
	case allNamespaces:
		p.paragraph(none, "", "There is no Ingress.")
	default:
		p.paragraph(none, "", "There is no Ingress in this namespace; name another with -n, or all with -A.")
	}
	p.remarks(made.Problems, made.Notes)
	fmt.Fprintln(p)
	p.paragraph(bold, "", made.tally())
}

func lineOf(made *forecast, row *snapshot.Ingress, wide, allNamespaces bool) line {
	known, name := made.detailOf(row), row.Name
	kind := changeOf(row, known)
	if allNamespaces {
		name = row.Namespace + "/" + name
	}
	l := line{rank: kind, cells: []string{name, hostList(row.Current), wouldGet(row, kind), briefly(row, known)}}
	if wide {
		l.cells = []string{name, cmp.Or(known.ingress.Class(), "<none>"), hostList(row.Hosts), l.cells[1], l.cells[2], string(row.State), reasonOf(row)}
	}
	switch {
	case row.Cause != "" || row.State == decide.Waiting || kind == toPrivate:
		l.rank, l.c = min(kind, toOtherPorts), red
	case kind == toFirst:
		l.c = green
	case kind < stays:
		l.c = yellow
	}
	return l
}

// briefly is where an address comes from, or what is wrong without its fix.
func briefly(row *snapshot.Ingress, known *detail) string {
	if row.Cause == "" && strings.Contains(row.Reason, decide.OnlyPorts) {
		return "the address stays"
	}
	if row.Cause == "" && (row.State == decide.Pending || row.State == decide.Published) {
		return strings.Join(slices.Concat(known.plan.Services, known.plan.Rules), " ")
	}
	wrong, _, _ := strings.Cut(reasonOf(row), "; ")
	return wrong
}

// reasonOf leaves out that the engine was in a dry run, as it always is here.
func reasonOf(row *snapshot.Ingress) string {
	return strings.Replace(row.Reason, decide.DryRunPrefix, "", 1)
}

// columns cuts the widest columns until all fit, unless the table is wide.
func (p *printer) columns(lines []line, wide bool) {
	widths, total := make([]int, len(lines[0].cells)), -len(gap)
	for _, l := range lines {
		for i, cell := range l.cells {
			l.cells[i] = plain(cell)
			widths[i] = max(widths[i], runewidth.StringWidth(l.cells[i]))
		}
	}
	for i := range widths {
		if !wide {
			widths[i] = min(widths[i], width)
		}
		total += widths[i] + len(gap)
	}
	for ; !wide && total > width; total-- {
		// A name that is cut cannot be asked about, so the reason gives way first.
		if last := len(widths) - 1; widths[last] > width/4 {
			widths[last]--
		} else {
			widths[slices.Index(widths, slices.Max(widths))]--
		}
	}
	for _, l := range lines {
		var text strings.Builder
		for i, cell := range l.cells {
			text.WriteString(runewidth.FillRight(runewidth.Truncate(cell, widths[i], "..."), widths[i]) + gap)
		}
		p.text(l.c, strings.TrimRight(text.String(), " "))
		fmt.Fprintln(p)
	}
}
