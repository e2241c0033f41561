package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/address"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/decide"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/plan"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/routers"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/served"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/snapshot"
)

// detail is what an Ingress's row leaves out.
type detail struct {
	ingress *kube.Ingress
	verdict *served.Verdict
	// plan is nil unless it is the plugin's to publish.
	plan *plan.Plan
	// cause is that of its finding, if it has one.
	cause *routers.Cause
}

// change is what would happen to a status, in the order of the table.
type change int

const (
	toPrivate change = iota
	toAnother
	toFirst
	toOtherPorts
	notKnown
	stays
	notTraefiks
)

func changeOf(row *snapshot.Ingress, known *detail) change {
	switch {
	case row.State == unknown:
		return notKnown
	case row.State == decide.Skipped && !row.Misconfigured:
		return notTraefiks
	case row.State != decide.Pending:
		return stays
	case len(row.Current) == 0:
		return toFirst
	case slices.Equal(row.Current, row.Addresses):
		return toOtherPorts
	case address.Public(known.ingress.Status) && !known.plan.Public:
		return toPrivate
	}
	return toAnother
}

func (f *forecast) detailOf(row *snapshot.Ingress) *detail {
	return f.details[row.Namespace+"/"+row.Name]
}

func (f *forecast) counts() map[change]int {
	counts := map[change]int{}
	for i := range f.Ingresses {
		counts[changeOf(&f.Ingresses[i], f.detailOf(&f.Ingresses[i]))]++
	}
	return counts
}

func (f *forecast) status() int {
	switch {
	case len(f.Findings) > 0:
		return changes
	case f.Findings != nil:
		return noChange
	case len(f.missing) > 0:
		return failed
	case f.Counts.States[decide.Pending] > 0:
		return changes
	}
	return noChange
}

// tally is the line that the table ends with.
func (f *forecast) tally() string {
	counts := f.counts()
	parts := []string{
		fmt.Sprint(counts[toFirst], " would get a first address"),
		fmt.Sprint(counts[toAnother]+counts[toPrivate], " another one"),
		fmt.Sprint(counts[stays]+counts[notTraefiks], " would stay"),
	}
	if counts[toOtherPorts] > 0 {
		parts = slices.Insert(parts, 2, fmt.Sprint(counts[toOtherPorts], " the same address with other ports"))
	}
	if counts[notKnown] > 0 {
		parts = append(parts, fmt.Sprint(counts[notKnown], " unknown"))
	}
	return fmt.Sprintf("Of %d: %s. %d would go from public to private.", len(f.Ingresses), strings.Join(parts, ", "), counts[toPrivate])
}

// wouldGet words a change.
func wouldGet(row *snapshot.Ingress, kind change) string {
	switch kind {
	case toPrivate:
		return "private: " + strings.Join(row.Addresses, ",")
	case toAnother, toFirst:
		return strings.Join(row.Addresses, ",")
	case toOtherPorts:
		return "(only other ports)"
	case notKnown:
		return "(unknown)"
	}
	return "(no change)"
}

func hostList(hosts []string) string {
	if len(hosts) == 0 {
		return "<none>"
	}
	return strings.Join(hosts, ",")
}
