package snapshot

import (
	"fmt"
	"hash/crc32"
	"sort"
	"strings"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/decide"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/engine"
)

const (
	// listedCauses is how many causes a Snapshot lists, and namedIngresses how many Ingresses of each.
	listedCauses   = 50
	namedIngresses = 3
)

// codes has the code of a problem that is not the route check's, by the state that it leads to.
var codes = map[decide.State]string{decide.Skipped: "not-served", decide.Pending: "not-served", decide.Contested: "contested", decide.Failed: "write-refused"}

// Cause is one problem of some Ingresses, which one fix mends.
type Cause struct {
	// ID tells it from others with its Code, and Message ends with that code.
	ID      string `json:"id"`
	Code    string `json:"code"`
	Message string `json:"message"`
	Count   int    `json:"count"`
	// Manual is the page that has an entry for the code.
	Manual string `json:"-"`
	// Ingresses are the first of them by name.
	Ingresses []string `json:"ingresses"`
}

// causesOf returns that of the route check first.
func causesOf(out *decide.Outcome) []*Cause {
	var causes []*Cause
	reason := out.Reason
	if out.Cause != nil {
		causes = append(causes, &Cause{Code: out.Cause.Code, Message: out.Cause.Text(), Manual: "route-check"})
		_, rest, _ := strings.Cut(strings.TrimPrefix(reason, causes[0].Message), ": ")
		reason = rest
	}
	if out.Cause == nil || out.Also {
		code := codes[out.State]
		if code == "" {
			code = "wrong-annotation"
		}
		causes = append(causes, &Cause{Code: code, Message: reason + " (" + code + ")", Manual: "troubleshooting"})
	}
	return causes
}

// addCauses adds a problem for each cause of some troubled Ingresses: the largest of each
// kind, and then the rest. It returns the IDs of each Ingress's, by key.
func addCauses(s *Snapshot, troubled []engine.Row) map[string]string {
	ids := map[string]string{}
	byID := map[string]*Cause{}
	for _, row := range troubled {
		for _, cause := range causesOf(row.Outcome) {
			id := fmt.Sprintf("%s-%08x", cause.Code, crc32.ChecksumIEEE([]byte(cause.Message)))
			if byID[id] == nil {
				cause.ID = id
				byID[id] = cause
				s.Causes = append(s.Causes, cause)
			}
			byID[id].Count++
			byID[id].Ingresses = append(byID[id].Ingresses, row.Ingress.Key())
			ids[row.Ingress.Key()] += id + " "
		}
	}
	all := s.Causes
	sort.Slice(all, func(i, j int) bool {
		return all[i].Count > all[j].Count || (all[i].Count == all[j].Count && all[i].Message < all[j].Message)
	})
	firsts := map[string]*Cause{}
	for _, cause := range all {
		if firsts[cause.Code] == nil {
			firsts[cause.Code] = cause
		}
	}
	sort.SliceStable(all, func(i, j int) bool { return firsts[all[i].Code] == all[i] && firsts[all[j].Code] != all[j] })
	s.Counts.Problems = len(s.Install) + len(all)
	s.Problems = orEmpty(s.Install)
	if len(all) > listedCauses {
		s.Causes = all[:listedCauses]
		s.Unlisted = fmt.Sprint(len(all)-listedCauses, " more causes are not listed; each Ingress's own reason has its cause")
	}
	for _, cause := range s.Causes {
		sort.Strings(cause.Ingresses)
		more := ""
		if cause.Count > namedIngresses {
			cause.Ingresses = cause.Ingresses[:namedIngresses]
			more = fmt.Sprint(" and ", cause.Count-namedIngresses, " more")
		}
		s.Problems = append(s.Problems, cause.Message+". This concerns "+strings.Join(cause.Ingresses, ", ")+more)
	}
	if s.Unlisted != "" {
		s.Problems = append(s.Problems, s.Unlisted)
	}
	return ids
}
