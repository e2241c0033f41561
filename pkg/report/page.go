package report

import (
	"html/template"
	"io"
	"net/url"
	"strconv"
	"strings"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/publish"
)

// rowsPerPage keeps the page quick with any number of Ingresses.
const rowsPerPage = 200

const misconfigured = "misconfigured"

// page is what the template shows.
type page struct {
	Status *publish.Snapshot
	// Query and State are the filter.
	Query  string
	State  string
	Tabs   []tab
	Rows   []publish.Ingress
	Total  int
	Number int
	// Previous and Next are page numbers, or 0.
	Previous int
	Next     int
}

type tab struct {
	State string
	Count int
}

func writePage(w io.Writer, s *publish.Snapshot, query url.Values) error {
	p := &page{Status: s, Query: strings.TrimSpace(query.Get("q")), State: query.Get("state"), Number: 1}
	wanted := strings.ToLower(p.Query)
	// A misconfigured Ingress keeps its state, but stands before all others.
	counts := map[string]int{}
	byState := map[string][]int{}
	for i, row := range s.Ingresses {
		if wanted != "" && !strings.Contains(strings.ToLower(row.Namespace+"/"+row.Name+" "+row.Reason+" "+strings.Join(row.Current, " ")), wanted) {
			continue
		}
		place := string(row.State)
		counts[place]++
		shown := p.State == "" || p.State == place
		if row.Misconfigured {
			place = misconfigured
			counts[place]++
		}
		if shown || p.State == place {
			byState[place] = append(byState[place], i)
		}
	}
	matches := byState[misconfigured]
	p.Tabs = append(p.Tabs, tab{State: misconfigured, Count: counts[misconfigured]})
	for _, state := range states() {
		p.Tabs = append(p.Tabs, tab{State: string(state), Count: counts[string(state)]})
		matches = append(matches, byState[string(state)]...)
	}

	p.Total = len(matches)
	if number, err := strconv.Atoi(query.Get("page")); err == nil && number > 1 && number-1 <= (p.Total-1)/rowsPerPage {
		p.Number = number
	}
	p.Previous = p.Number - 1
	if p.Number*rowsPerPage < p.Total {
		p.Next = p.Number + 1
	}
	for i := p.Previous * rowsPerPage; i < p.Total && len(p.Rows) < rowsPerPage; i++ {
		p.Rows = append(p.Rows, s.Ingresses[matches[i]])
	}

	parsed, err := template.New("page").Parse(pageTemplate)
	if err != nil {
		return err
	}
	return parsed.Execute(w, p)
}

const pageTemplate = `<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>Ingress status publisher</title><link rel="icon" href="data:,">
<style>
:root{color-scheme:light dark}
body{font:15px/1.45 system-ui,sans-serif;max-width:75rem;margin:1.5rem auto;padding:0 1rem}
h1{font-size:1.4rem;margin:0}h2{font-size:1.1rem;margin:1.6rem 0 .5rem}
table{border-collapse:collapse;width:100%}
th,td{text-align:left;vertical-align:top;padding:.35rem .8rem .35rem 0;border-bottom:1px solid #8884}
td{overflow-wrap:anywhere;min-width:7.5rem}td:first-child{min-width:10rem}
nav,form{margin:.6rem 0}nav a{margin-right:.9rem}[aria-current]{font-weight:700;text-decoration:none}
input,button{font:inherit;padding:.2rem .5rem}
.problem{border-left:4px solid #d33;background:#d331;padding:.5rem .8rem;margin:.4rem 0;overflow-wrap:anywhere}
.state{display:inline-block;margin-bottom:2px;padding:0 .5rem;border-radius:1rem;background:#8883;white-space:nowrap}
.published{background:#2a54}.failed,.contested,.misconfigured{background:#d335}.waiting,.pending{background:#e905}
</style></head><body>
<h1>Ingress status publisher</h1>
<p>{{.Status.Version}}{{if .Status.DryRun}} &middot; <strong>dry run: nothing is written</strong>{{end}}{{with .Status.Scope}} &middot; {{.}}{{end}} &middot; <a href="status.json">JSON</a> &middot; <a href="metrics">metrics</a></p>
<section id="problems"><h2>Problems</h2>
{{range .Status.Problems}}<p class="problem">{{.}}</p>{{else}}<p>None.</p>{{end}}</section>
<section id="addresses"><h2>Addresses</h2>
<table><thead><tr><th>Entry points<th>Service<th>Rule<th>Result<th>Passed over</thead><tbody>
{{range .Status.Routes}}<tr><td>{{template "list" .EntryPoints}}{{with .AppliesTo}}<em>with {{.}}</em>{{end}}<td>{{template "list" .Services}}<td>{{template "list" .Rules}}<td>{{.Reason}}<td>{{template "list" .PassedOver}}{{end}}
</tbody></table></section>
<section id="ingresses"><h2>Ingresses</h2>
<form><input type="search" name="q" size="30" value="{{.Query}}" aria-label="Filter" placeholder="name, address or reason"><input type="hidden" name="state" value="{{.State}}"> <button>Filter</button></form>
<nav><a href="?q={{.Query}}"{{if not .State}} aria-current="true"{{end}}>all</a>
{{range .Tabs}}<a href="?q={{$.Query}}&amp;state={{.State}}"{{if eq .State $.State}} aria-current="true"{{end}}>{{.State}} {{.Count}}</a>{{end}}</nav>
<table><thead><tr><th>Ingress<th>State<th>Status now<th>Reason</thead><tbody>
{{range .Rows}}<tr><td>{{.Namespace}}/{{.Name}}<td><span class="state {{.State}}">{{.State}}</span>{{if .Misconfigured}} <span class="state misconfigured">misconfigured</span>{{end}}<td>{{template "list" .Current}}<td>{{.Reason}}{{end}}
</tbody></table>
<nav>{{with .Previous}}<a rel="prev" href="?q={{$.Query}}&amp;state={{$.State}}&amp;page={{.}}">previous</a>{{end}}
{{with .Next}}<a rel="next" href="?q={{$.Query}}&amp;state={{$.State}}&amp;page={{.}}">next</a>{{end}}{{len .Rows}} of {{.Total}} shown</nav></section>
</body></html>
{{define "list"}}{{range .}}<div>{{.}}</div>{{end}}{{end}}`
