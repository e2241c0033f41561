package report

import (
	"strings"
	"text/template"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/decide"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/snapshot"
)

// metricsTemplate is Prometheus's text format, with @ for the prefix of each name.
const metricsTemplate = `# HELP @build_info The version of the plugin.
# TYPE @build_info gauge
@build_info{version="{{.Status.Version}}"} 1
# HELP @dry_run 1 when the dryRun option is set.
# TYPE @dry_run gauge
@dry_run {{if .Status.DryRun}}1{{else}}0{{end}}{{$c := .Status.Counts}}
# HELP @problems Problems, one for each cause.
# TYPE @problems gauge
@problems {{$c.Problems}}
# HELP @ingresses Ingresses by state.
# TYPE @ingresses gauge{{range .States}}
@ingresses{state="{{.}}"} {{index $c.States .}}{{end}}
# HELP @misconfigured_ingresses Ingresses that seem meant for Traefik, and get no address or no route.
# TYPE @misconfigured_ingresses gauge
@misconfigured_ingresses {{$c.Misconfigured}}
# HELP @move_ingresses Ingresses by their stage in a move from another controller.
# TYPE @move_ingresses gauge{{range $stage, $count := .Status.Move.Ingresses}}
@move_ingresses{stage="{{$stage}}"} {{$count}}{{end}}
# HELP @held_moves Moves that are held, by cause.
# TYPE @held_moves gauge{{range $cause, $count := .Status.Move.HeldBy}}
@held_moves{cause="{{$cause}}"} {{$count}}{{end}}
# HELP @writes_total Status writes by result.
# TYPE @writes_total counter{{range .Results}}
@writes_total{result="{{.}}"} {{index $c.Writes .}}{{end}}
# HELP @writes_in_flight_limit How many status writes may be in flight now.
# TYPE @writes_in_flight_limit gauge
@writes_in_flight_limit {{$c.WriteLimit}}
# HELP @publish_delay_seconds Time from a status being found wrong to this replica having written it.
# TYPE @publish_delay_seconds histogram{{range $i, $bound := $c.DelayBounds}}
@publish_delay_seconds_bucket{le="{{$bound}}"} {{index $c.Delays $i}}{{end}}{{$written := index $c.Writes (index .Results 0)}}
@publish_delay_seconds_bucket{le="+Inf"} {{$written}}
@publish_delay_seconds_sum {{$c.DelaySum}}
@publish_delay_seconds_count {{$written}}
# HELP @watch_up 1 when every watch of the resource works.
# TYPE @watch_up gauge{{range $resource, $down := .Down}}
@watch_up{resource="{{$resource}}"} {{if $down}}0{{else}}1{{end}}{{end}}
# HELP @watch_failures_total Failed lists and watches of the resource.
# TYPE @watch_failures_total counter{{range $resource, $count := .Failures}}
@watch_failures_total{resource="{{$resource}}"} {{$count}}{{end}}
`

// states lists the states in the page's order: those that need attention first.
var states = []decide.State{decide.Failed, decide.Contested, decide.Waiting, decide.Pending, decide.Published, decide.Skipped}

// figures is what that template shows. Results starts with that of a success, and the maps are by resource.
type figures struct {
	Status   *snapshot.Snapshot
	States   []decide.State
	Results  []snapshot.Result
	Down     map[string]bool
	Failures map[string]int
}

func metrics(s *snapshot.Snapshot) string {
	f := &figures{
		Status: s, States: states, Results: []snapshot.Result{snapshot.Written, snapshot.Conflict, snapshot.NotFound, snapshot.Refused, snapshot.Errored},
		Down: map[string]bool{}, Failures: map[string]int{},
	}
	for _, watch := range s.Watches {
		f.Down[watch.Resource] = f.Down[watch.Resource] || !watch.Up
		f.Failures[watch.Resource] += watch.Failures
	}
	// An alert needs a series before its first rise.
	for _, cause := range strings.Fields("wrong-certificate guard-dropped annotation-ignored shadowed shared-host") {
		s.Move.HeldBy[cause] += 0
	}
	text := &strings.Builder{}
	// Only a fault of the template could fail it.
	_ = template.Must(template.New("").Parse(strings.ReplaceAll(metricsTemplate, "@", "traefik_statuspublisher_"))).Execute(text, f)
	return text.String()
}
