package main

import (
	"fmt"
	"regexp"
	"strings"
)

// causeID is a code and the sum of its message.
var causeID = regexp.MustCompile(`-[0-9a-f]{8}$`)

// finding is why one Ingress fails the check.
type finding struct {
	// place is empty for an Ingress that only the cluster has.
	place
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Code      string `json:"code"`
	Cause     string `json:"cause"`
	Fix       string `json:"fix"`
}

// check lists the findings. What the user may not read is only a note then.
func (f *forecast) check(unapplied *manifests) {
	f.Findings = []finding{}
	var left []string
	for i := range f.Ingresses {
		row := &f.Ingresses[i]
		if known := f.detailOf(row); row.Cause == "" {
			if !known.verdict.Publish || known.ingress.Unchecked {
				left = append(left, known.ingress.Key())
			}
			continue
		}
		found := finding{Namespace: row.Namespace, Name: row.Name, Code: causeID.ReplaceAllString(row.Cause, "")}
		found.Cause, found.Fix, _ = strings.Cut(reasonOf(row), "; ")
		if cause := f.detailOf(row).cause; cause != nil {
			found.Cause, found.Fix, _ = strings.Cut(strings.TrimSuffix(cause.Text(), " ("+cause.Code+")"), "; ")
		}
		if unapplied != nil {
			found.place = unapplied.places[row.Namespace+"/"+row.Name]
		}
		f.Findings = append(f.Findings, found)
	}
	if f.unchecked = len(left); len(left) > 0 {
		f.Notes = append(f.Notes, "These are not checked, since they are exempt, or may be another controller's: "+few(left)+".")
	} else if len(f.Ingresses) == 0 {
		f.Notes = append(f.Notes, "No Ingress is in view; check -n, -l and --manifests.")
	}
}

// findings prints the result of the check.
func (p *printer) findings(made *forecast) {
	for _, found := range made.Findings {
		title := "Ingress " + found.Namespace + "/" + found.Name + " (" + found.Code + ")"
		if found.File != "" {
			title = found.String() + ": " + title
		}
		// It is not wrapped, so that an editor can follow it.
		p.text(bold, title)
		fmt.Fprintln(p)
		p.paragraph(red, "  Cause: ", found.Cause)
		if found.Fix != "" {
			p.paragraph(none, "  Fix:   ", found.Fix)
		}
		fmt.Fprintln(p)
	}
	p.paragraph(bold, "", fmt.Sprintf("Ingresses checked: %d. With a finding: %d.", len(made.Ingresses)-made.unchecked, len(made.Findings)))
	notes := made.Notes
	for _, text := range made.missing {
		notes = append(notes, sentence(text))
	}
	p.remarks(made.Install, notes)
}

// sentence makes one of a message.
func sentence(text string) string {
	return strings.ToUpper(text[:1]) + text[1:] + "."
}
