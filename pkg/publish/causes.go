package publish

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

func causeOf(out *decide.Outcome) *Cause {
	cause := &Cause{Code: codes[out.State], Manual: "troubleshooting"}
	if cause.Code == "" {
		cause.Code = "wrong-annotation"
	}
	cause.Message = out.Reason + " (" + cause.Code + ")"
	if out.Cause != nil {
		cause.Code = out.Cause.Code
		cause.Message = out.Cause.Text()
		cause.Manual = "route-check"
	}
	cause.ID = fmt.Sprintf("%s-%08x", cause.Code, crc32.ChecksumIEEE([]byte(cause.Message)))
	return cause
}

// addCauses adds a problem for each cause of some troubled Ingresses, the largest
// first. It returns the ID of each Ingress's, by key.
func addCauses(s *Snapshot, troubled []engine.Row) map[string]string {
	ids := map[string]string{}
	byID := map[string]*Cause{}
	for _, row := range troubled {
		cause := causeOf(row.Outcome)
		if byID[cause.ID] == nil {
			byID[cause.ID] = cause
			s.Causes = append(s.Causes, cause)
		}
		cause = byID[cause.ID]
		cause.Count++
		cause.Ingresses = append(cause.Ingresses, row.Ingress.Key())
		ids[row.Ingress.Key()] = cause.ID
	}
	all := s.Causes
	sort.Slice(all, func(i, j int) bool {
		return all[i].Count > all[j].Count || (all[i].Count == all[j].Count && all[i].Message < all[j].Message)
	})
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
