package report

import (
	"html/template"
	"io"
	"net/url"
	"strconv"
	"strings"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/rx"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/snapshot"
)

// rowsPerPage keeps the page quick with any number of Ingresses.
const rowsPerPage = 100

const misconfigured = "misconfigured"

const (
	// pasted matches a URL, or a host with a port or a path. Only the host counts.
	pasted    rx.Pattern = `https?://([^/:?#\s]*)\S*|(^|\s)([^/:?#\s]*\.[^/:?#\s]*)[/:?#]\S*`
	thousands rx.Pattern = `(\d)(\d{3})\b`
)

// page is what the template shows.
type page struct {
	Status *snapshot.Snapshot
	// Query and State are the filter.
	Query string
	State string
	Tabs  []tab
	Rows  []snapshot.Ingress
	// Range says which rows those are.
	Range string
	// Previous and Next are page numbers, or 0.
	Previous int
	Next     int
}

type tab struct {
	State string
	Count int
}

// matches reports whether a row has every word. A host name is also in the wildcard that covers it.
func matches(row snapshot.Ingress, words []string) bool {
	text := strings.ToLower(strings.Join([]string{row.Namespace + "/" + row.Name, string(row.State), row.Causes, row.Class, row.HeldBy, row.Reason, strings.Join(row.Current, " "), strings.Join(row.Hosts, " "), ""}, " "))
	if row.Misconfigured {
		text += misconfigured
	}
	for _, word := range words {
		if _, domain, _ := strings.Cut(word, "."); !strings.Contains(text, word) && !strings.Contains(text, " *."+domain+" ") {
			return false
		}
	}
	return true
}

func writePage(w io.Writer, s *snapshot.Snapshot, query url.Values) error {
	p := &page{Status: s, Query: strings.TrimSpace(query.Get("q")), State: query.Get("state"), Range: "No Ingress matches"}
	words := strings.Fields(rx.Replace(pasted, strings.ToLower(p.Query), "$1$2$3"))
	// A misconfigured Ingress keeps its state, but stands before all others.
	counts := map[string]int{}
	byState := map[string][]int{}
	// A whole name stands for that Ingress alone.
	named := -1
	for i := 0; strings.Contains(p.Query, "/") && i < len(s.Ingresses); i++ {
		if s.Ingresses[i].Namespace+"/"+s.Ingresses[i].Name == p.Query {
			named = i
		}
	}
	for i, row := range s.Ingresses {
		if len(words) > 0 && i != named && (named >= 0 || !matches(row, words)) {
			continue
		}
		place := string(row.State)
		counts[place]++
		counts[string(row.Move)]++
		shown := p.State == "" || p.State == place || p.State == string(row.Move)
		if row.Misconfigured {
			place = misconfigured
			counts[place]++
		}
		if shown || p.State == place {
			byState[place] = append(byState[place], i)
		}
	}
	found := byState[misconfigured]
	p.Tabs = append(p.Tabs, tab{State: misconfigured, Count: counts[misconfigured]})
	for _, state := range states {
		p.Tabs = append(p.Tabs, tab{State: string(state), Count: counts[string(state)]})
		found = append(found, byState[string(state)]...)
	}
	for _, stage := range strings.Fields("held later moving moved unserved") {
		if s.Move.Summary != "" {
			p.Tabs = append(p.Tabs, tab{State: stage, Count: counts[stage]})
		}
	}

	if number, err := strconv.Atoi(query.Get("page")); err == nil && number > 1 && number-1 <= (len(found)-1)/rowsPerPage {
		p.Previous = number - 1
	}
	first := p.Previous * rowsPerPage
	if first+rowsPerPage < len(found) {
		p.Next = p.Previous + 2
	}
	for i := first; i < len(found) && len(p.Rows) < rowsPerPage; i++ {
		p.Rows = append(p.Rows, s.Ingresses[found[i]])
	}
	if len(found) > 0 {
		p.Range = rx.Replace(thousands, strconv.Itoa(first+1)+" to "+strconv.Itoa(first+len(p.Rows))+" of "+strconv.Itoa(len(found)), "$1,$2")
	}

	parsed, err := template.New("page").Parse(pageTemplate)
	if err != nil {
		return err
	}
	return parsed.Execute(w, p)
}
