package main

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/decide"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/engine"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/logs"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/routers"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/served"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/snapshot"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/static"
	"github.com/traefikstatuspublisher/traefik-status-publisher/plugin"
)

// unknown is the state of an Ingress for which there is no forecast.
const unknown decide.State = "unknown"

// question is what the user asks.
type question struct {
	// namespace is "" for all. Unless it is given, a host is looked for in all.
	namespace      string
	namespaceGiven bool
	// names are those of Ingresses, hosts or URLs.
	names      []string
	selector   labels.Selector
	traefik    string
	configFile string
	tried      []tree
	// manifests is nil without --manifests.
	manifests *manifests
	check     bool
}

// forecast is the answer, in the form of the plugin's own /status.json.
type forecast struct {
	*snapshot.Snapshot
	// Traefik is the install as NAMESPACE/NAME, and Notes say what the forecast rests on.
	Traefik string   `json:"traefik"`
	Notes   []string `json:"notes"`
	// Installed is what the plugin itself says of the Ingresses that are shown, by key.
	Installed map[string]*statement `json:"installed"`
	// Findings is nil without --check.
	Findings []finding `json:"findings,omitzero"`

	// missing says what the user may not read, which makes the forecast incomplete.
	missing []string
	// unchecked counts the Ingresses that --check has left out.
	unchecked int
	// details and said are by key.
	details map[string]*detail
	said    map[string]*statement
}

// forecaster makes one forecast.
type forecaster struct {
	question
	server *api
	made   *forecast
	// all are the Ingresses that the user may list, and shown those asked for.
	all, shown []*kube.Ingress
	// secured has those with spec.tls, by key.
	secured map[string]*secured
	// reclassed has those to which the manifests give another class. Their status tells nothing of who will serve them.
	reclassed map[string]bool
	// blind is why the installed plugin's route check cannot work, if its page says so.
	blind string
}

func makeForecast(ctx context.Context, server *api, asked question) (*forecast, error) {
	made := &forecast{Notes: []string{}, Installed: map[string]*statement{}, details: map[string]*detail{}, said: map[string]*statement{}}
	f := &forecaster{question: asked, server: server, made: made, secured: map[string]*secured{}, reclassed: map[string]bool{}}
	if asked.manifests != nil {
		server.classes = asked.manifests.classes
	}
	if err := f.listIngresses(ctx); err != nil {
		return nil, err
	}
	if err := f.choose(); err != nil {
		return nil, err
	}
	err := f.withTraefik(ctx)
	if denied(err) {
		f.lacks(err, "so Traefik's configuration is unknown, and with it which Ingresses it serves and which address they would get")
		err = f.withoutTraefik(ctx)
	}
	if err != nil {
		return nil, err
	}
	made.Problems = slices.Concat(made.missing, made.Problems)
	for key := range made.details {
		if said := made.said[key]; said != nil {
			made.Installed[key] = said
		}
	}
	if f.check {
		made.check(f.manifests)
	}
	return made, nil
}

// lacks records a read that the user has no right to.
func (f *forecaster) lacks(err error, effect string) {
	if text := err.Error() + ", " + effect + "; ask for that right, or ask someone who has it to run this"; !slices.Contains(f.made.missing, text) {
		f.made.missing = append(f.made.missing, text)
	}
}

func (f *forecaster) note(text string) {
	if !slices.Contains(f.made.Notes, text) {
		f.made.Notes = append(f.made.Notes, text)
	}
}

// namespaces returns those in which to look things up, or only "" for all.
func (f *forecaster) namespaces() []string {
	if f.namespace == "" && f.manifests == nil && len(f.names) == 0 {
		return []string{""}
	}
	inView := map[string]bool{}
	for _, ingress := range f.shown {
		inView[ingress.Namespace] = true
	}
	return slices.Sorted(maps.Keys(inView))
}

// settings returns the plugin's for a Traefik, with the options that are tried laid over its own.
func (f *forecaster) settings(reading *static.Reading) (*engine.Config, error) {
	given := reading.Options
	for _, tried := range f.tried {
		given = overlay(given, tried)
	}
	settings, _, warnings, mistakes := plugin.Settings(reading, given)
	if len(mistakes) > 0 {
		return nil, errors.New(strings.Join(mistakes, ". Also, ") + ". The plugin would write nothing")
	}
	rules := settings.Options.Rules
	f.made.Notes = append(f.made.Notes, warnings...)
	if reading.Alias == "" {
		f.note("The plugin is not installed in this Traefik.")
	} else if rules.DryRun {
		f.note("The plugin is set to a dry run. This is what it would write outside one.")
	}
	if config := rules.Traefik; (config.Ingress != nil && config.Ingress.Publisher != "") || (config.NGINX != nil && config.NGINX.Publisher != "") {
		f.note("Traefik's own publisher is on. This is for when it is off, as the plugin's Helm values set it.")
	}
	rules.DryRun = true
	reading.Config.Routes.Accept = settings.Accept
	return quiet(settings), nil
}

// quiet completes the plugin's configuration for an engine that logs nothing.
func quiet(config *engine.Config) *engine.Config {
	config.Log = logs.New(static.Log{Level: "panic"})
	config.Problems = logs.NewProblems(config.Log)
	return config
}

func (f *forecaster) withTraefik(ctx context.Context) error {
	traefik, reading, err := f.findInstall(ctx)
	if err != nil {
		return err
	}
	f.made.Traefik = traefik.name
	settings, err := f.settings(reading)
	if err != nil {
		return err
	}
	if installed, listen, _, _ := plugin.Settings(reading, reading.Options); reading.Alias != "" && f.manifests == nil {
		if err := f.askPlugin(ctx, traefik, listen, installed.Events); err != nil {
			return err
		}
	}
	r, err := f.startReplica(ctx, traefik, settings)
	if err != nil {
		return err
	}
	moves, rules := map[string]bool{}, settings.Options.Rules
	for _, subject := range r.engine.Subjects() {
		moves[subject.Key] = subject.Move
	}
	findings, err := f.inspect(ctx, reading, true, func(ingress *kube.Ingress) *served.Verdict { return r.engine.Verdict(ingress, rules.Selects(ingress)) }, moves)
	if err != nil {
		return err
	}
	if _, err = routers.NewAccess(rules.Traefik); err == nil && f.blind != "" {
		err = errors.New(f.blind)
	}
	if err != nil && settings.RouteCheck != "" {
		r.engine.CheckFails(err)
	} else {
		r.tell(findings)
	}
	if err := r.settle(ctx); err != nil {
		return err
	}

	rows, err := f.rows(ctx, r, rules, findings)
	f.made.Snapshot = snapshotOf(settings, r.engine, rows)
	if r.rights.assumed {
		f.note("Traefik's roles cannot be read, so it is taken to have the rights that its chart gives.")
	}
	f.note("Traefik's routers cannot be seen from here, so an Ingress counts as routed unless the API or the plugin shows why it is not.")
	return err
}

// startReplica returns an engine that has read all, and lacks only the route check's findings.
func (f *forecaster) startReplica(ctx context.Context, traefik *install, settings *engine.Config) (*replica, error) {
	allowed, err := readRights(ctx, f.server, traefik)
	if err != nil {
		return nil, err
	}
	settings.Self = kube.Identity{Namespace: traefik.pod.Namespace, Pod: traefik.pod.Name, Manager: kube.ManagerOf(traefik.pod.Namespace, traefik.account()), Program: "traefik"}
	rules := settings.Options.Rules
	if selector := rules.NamespaceSelector(); selector != "" {
		if rules.NGINXNamespaces, err = f.server.names(ctx, namespaces, "", param{"labelSelector", selector}); err != nil {
			return nil, err
		}
	}
	r := &replica{server: f.server, rights: allowed, ingresses: f.all, now: time.Hour}
	r.engine = engine.New(settings, r.now)
	err = r.settle(ctx)
	for _, err := range r.missing {
		if refusal, _ := errors.AsType[*deniedError](err); refusal.resource == kube.IngressClasses && f.check {
			return nil, err // with no verdicts nothing would be checked, so a guess serves better
		}
		f.lacks(err, "which the plugin would read, so some addresses are unknown")
	}
	return r, err
}

// snapshotOf has only these rows.
func snapshotOf(config *engine.Config, e *engine.Engine, rows []engine.Row) *snapshot.Snapshot {
	s := snapshot.New(config)
	snapshot.Copy(s, config, e, snapshot.NewCounts())
	snapshot.AddRows(s, rows, true)
	return s
}

// rows returns the outcome of each Ingress that is shown.
func (f *forecaster) rows(ctx context.Context, r *replica, rules *served.Rules, findings map[string]*routers.Finding) ([]engine.Row, error) {
	outcomes := map[string]*decide.Outcome{}
	for _, row := range r.engine.Rows() {
		outcomes[row.Ingress.Key()] = row.Outcome
	}
	var rows []engine.Row
	for _, ingress := range f.shown {
		known, out := f.made.details[ingress.Key()], outcomes[ingress.Key()]
		if out == nil {
			out = &decide.Outcome{State: decide.Skipped, Reason: "it is outside what the plugin would watch: " + rules.Describe()}
			if f.check {
				rows = append(rows, f.rowOf(ingress, out, findings[ingress.Key()]))
			} else {
				rows = append(rows, engine.Row{Ingress: ingress, Outcome: out})
			}
			continue
		}
		if known.verdict.Publish {
			known.plan = r.engine.Groups.For(ingress, known.verdict).Plan
		}
		writable, err := r.rights.allow(ctx, "update", kube.Source{Resource: ingresses, Namespace: ingress.Namespace}, "/status")
		switch {
		case err != nil:
			return nil, err
		case len(r.missing) > 0 && (known.verdict.Unknown || (known.plan != nil && known.plan.Loading)):
			out = &decide.Outcome{State: unknown, Reason: r.missing[0].Error()}
		case f.reclassed[ingress.Key()] && known.verdict.Misconfigured && !out.Misconfigured:
			out = &decide.Outcome{State: decide.Skipped, Reason: known.verdict.Reason, Problem: true, Misconfigured: true}
		case out.State == decide.Pending && !writable:
			refusal := kube.NewFailure("update", kube.Source{Resource: ingresses, Namespace: ingress.Namespace}, http.StatusForbidden, "cannot update resource")
			out = &decide.Outcome{State: decide.Failed, Reason: refusal.Explain(), Want: out.Want, Problem: true}
		}
		rows = append(rows, f.rowOf(ingress, out, findings[ingress.Key()]))
	}
	return rows, nil
}

// rowOf adds a finding to an outcome that was reached without it. One outside the wave may be mended at leisure, unless it is checked.
func (f *forecaster) rowOf(ingress *kube.Ingress, out *decide.Outcome, finding *routers.Finding) engine.Row {
	if finding != nil && out.Cause == nil && (out.Move != decide.Later || f.check) {
		blamed := *out
		blamed.Held = false
		decide.Blame(&blamed, finding.Cause)
		out = &blamed
	}
	f.made.details[ingress.Key()].cause = out.Cause
	return engine.Row{Ingress: ingress, Outcome: out}
}
