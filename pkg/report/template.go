package report

// pageTemplate needs no script. On a narrow screen each row of a table becomes a block.
const pageTemplate = `<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>Ingress status publisher</title><link rel="icon" href="data:,">
<style>
:root{color-scheme:light dark}
body{font:15px/1.45 system-ui,sans-serif;max-width:75rem;margin:1.5rem auto;padding:0 1rem;overflow-wrap:anywhere}
h1{font-size:1.4rem;margin:0}h2{font-size:1.1rem;margin:1.6rem 0 .5rem}
table{border-collapse:collapse;width:100%}tr{border-bottom:1px solid #8884}tr:target{background:#48f2}
th,td{text-align:left;vertical-align:top;padding:.35rem .8rem .35rem 0}td{min-width:7.5rem}td:first-child,.hosts{min-width:12.5rem}.class{min-width:4rem}
nav,form{margin:.6rem 0}nav a{display:inline-block;margin-right:.9rem}[aria-current]{font-weight:700;text-decoration:none}
input,button{font:inherit;padding:.2rem .5rem}input{width:min(24rem,65%)}summary{cursor:pointer}
.problem{border-left:4px solid #d33;background:#d331;padding:.5rem .8rem;margin:.4rem 0}
.state{display:inline-block;margin-bottom:2px;padding:0 .5rem;border-radius:1rem;background:#8883;white-space:nowrap}
.published{background:#2a54}.failed,.contested,.misconfigured{background:#d335}.waiting,.pending{background:#e905}
@media(max-width:64rem){thead,td:empty{display:none}tr,td{display:block;padding:.15rem 0}td[title]:before{content:attr(title);float:left;margin-right:.5rem;opacity:.7}}
</style></head><body>
<h1>Ingress status publisher</h1>
<p>{{.Status.Version}}{{if .Status.DryRun}} &middot; <strong>dry run, so nothing is written{{with .Status.Summary}}: {{.}}{{end}}</strong>{{end}}{{with .Status.Scope}} &middot; {{.}}{{end}} &middot; <a href="#ingresses">Ingresses</a> &middot; <a href="status.json">JSON</a> &middot; <a href="metrics">metrics</a></p>
{{with .Status.Move.Summary}}<section id="move"><h2>The move from another controller</h2><p>{{.}}.</p></section>{{end}}
<section id="problems"><h2>Problems</h2>
{{range .Status.Install}}<div class="problem">{{template "text" .}}</div>{{end}}
{{range .Status.Causes}}<div class="problem">{{.Message}}<br><a href="?q={{.ID}}#ingresses">{{.Count}} Ingress{{if gt .Count 1}}es{{end}}</a>:
{{range .Ingresses}}{{.}} &middot; {{end}}{{if gt .Count (len .Ingresses)}}&hellip; &middot; {{end}}<a rel="noreferrer" href="https://github.com/traefikstatuspublisher/traefik-status-publisher/blob/{{$.Status.Version}}/docs/{{.Manual}}.md#{{.Code}}">manual</a></div>{{end}}
{{with .Status.Unlisted}}<p>{{.}}.</p>{{end}}{{if not .Status.Problems}}<p>None.</p>{{end}}</section>
<section id="addresses"><h2>Addresses</h2>
<table><thead><tr><th>Entry points<th>Service<th>Rule<th>Result<th>Passed over</thead><tbody>
{{range .Status.Groups}}<tr><td title="Entry points">{{template "list" .EntryPoints}}{{with .AppliesTo}}<em>with {{.}}</em>{{end}}<td title="Service">{{template "list" .Services}}<td title="Rule">{{template "list" .Rules}}<td>{{template "text" .Reason}}<td title="Passed over">{{template "list" .PassedOver}}</tr>{{end}}
</tbody></table></section>
<section id="ingresses"><h2>Ingresses</h2>
<form action="#ingresses"><input type="search" name="q" value="{{.Query}}" aria-label="Filter" placeholder="host, name, class or cause"> <button>Filter</button></form>
<nav aria-label="States"><a href="?q={{.Query}}#ingresses"{{if not .State}} aria-current="true"{{end}}>all</a>
{{range .Tabs}}<a href="?q={{$.Query}}&amp;state={{.State}}#ingresses"{{if eq .State $.State}} aria-current="true"{{end}}>{{.State}} {{.Count}}</a>{{end}}</nav>
<nav id="pages" aria-label="Pages">{{with .Previous}}<a rel="prev" href="?q={{$.Query}}&amp;state={{$.State}}&amp;page={{.}}#ingresses">previous</a>{{end}}
{{with .Next}}<a rel="next" href="?q={{$.Query}}&amp;state={{$.State}}&amp;page={{.}}#ingresses">next</a>{{end}}<span>{{.Range}}</span></nav>
<table><thead><tr><th>Ingress<th>Class<th>State<th>Hosts<th>Status now<th>Reason</thead><tbody>
{{range .Rows}}<tr id="{{.Namespace}}:{{.Name}}"><td><a href="?q={{.Namespace}}/{{.Name}}#{{.Namespace}}:{{.Name}}">{{.Namespace}}/{{.Name}}</a><td class="class" title="Class">{{.Class}}<td><span class="state {{.State}}">{{.State}}</span>{{if .Misconfigured}} <span class="state misconfigured">misconfigured</span>{{end}}{{with .Move}} <span class="state move">{{.}}</span>{{end}}<td class="hosts" title="Hosts">{{template "list" .Hosts}}<td title="Status now">{{template "list" .Current}}<td>{{template "text" .Reason}}</tr>{{end}}
</tbody></table></section>
</body></html>
{{define "list"}}{{if gt (len .) 3}}<details><summary>{{index . 0}}, &hellip; ({{len .}})</summary>{{end}}{{range .}}<div>{{.}}</div>{{end}}{{if gt (len .) 3}}</details>{{end}}{{end}}
{{define "text"}}{{if gt (len .) 600}}<details><summary>{{printf "%.200s" .}}&hellip;</summary>{{.}}</details>{{else}}{{.}}{{end}}{{end}}`
