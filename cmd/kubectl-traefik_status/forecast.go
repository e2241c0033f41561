package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/decide"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/engine"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/publish"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/routers"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/served"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/spell"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/static"
	"github.com/traefikstatuspublisher/traefik-status-publisher/plugin"
)

// unknown is the state of an Ingress for which there is no forecast.
const unknown decide.State = "unknown"

// question is what the user asks.
type question struct {
	// namespace is "" for all.
	namespace  string
	names      []string
	traefik    string
	configFile string
	tried      []tree
}

// forecast is the answer, in the form of the plugin's own /status.json.
type forecast struct {
	*publish.Snapshot
	// Traefik is the install as NAMESPACE/NAME, and Notes say what the forecast rests on.
	Traefik string   `json:"traefik"`
	Notes   []string `json:"notes"`

	// missing says what the user may not read, which makes the forecast incomplete.
	missing []string
	// details are by key.
	details map[string]*detail
}

// forecaster makes one forecast.
type forecaster struct {
	question
	server *api
	made   *forecast
	// all are the Ingresses that the user may list, and shown those asked for.
	all, shown []*kube.Ingress
}

func makeForecast(ctx context.Context, server *api, asked question) (*forecast, error) {
	f := &forecaster{question: asked, server: server, made: &forecast{Notes: []string{}, details: map[string]*detail{}}}
	if err := f.listIngresses(ctx); err != nil {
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
	f.made.Problems = slices.Concat(f.made.missing, f.made.Problems)
	return f.made, nil
}

// lacks records a read that the user has no right to.
func (f *forecaster) lacks(err error, effect string) {
	if text := err.Error() + ", " + effect + "; ask for that right, or ask someone who has it to run this"; !slices.Contains(f.made.missing, text) {
		f.made.missing = append(f.made.missing, text)
	}
}

func (f *forecaster) note(text string) {
	f.made.Notes = append(f.made.Notes, text)
}

// listIngresses lists all if it may, since what the others carry bears on the choice of a Service.
func (f *forecaster) listIngresses(ctx context.Context) error {
	take := func(object json.RawMessage) error {
		ingress, err := kube.DecodeIngress(object)
		if err == nil {
			f.all = append(f.all, ingress)
		}
		return err
	}
	err := f.server.list(ctx, ingresses, "", "", take)
	if denied(err) && f.namespace != "" {
		f.lacks(err, "so this is a view of only part of the cluster, and Ingresses elsewhere may keep Traefik on another Service")
		err = f.server.list(ctx, ingresses, f.namespace, "", take)
	}
	if denied(err) {
		return fmt.Errorf("%w; name a namespace of yours with -n, or ask for that right", err)
	} else if err != nil {
		return err
	}
	var there []string
	for _, ingress := range f.all {
		if f.namespace == "" || ingress.Namespace == f.namespace {
			there = append(there, ingress.Name)
			if len(f.names) == 0 || slices.Contains(f.names, ingress.Name) {
				f.shown = append(f.shown, ingress)
			}
		}
	}
	for _, name := range f.names {
		if nearest := spell.Nearest(name, there); nearest == "" && !slices.Contains(there, name) {
			return fmt.Errorf("there is no Ingress %s in namespace %s; name its namespace with -n, or list all with -A", name, f.namespace)
		} else if !slices.Contains(there, name) {
			return fmt.Errorf("there is no Ingress %s in namespace %s; the nearest is %s", name, f.namespace, nearest)
		}
	}
	return nil
}

// settings returns the plugin's for an install, with the options that are tried laid over its own.
func (f *forecaster) settings(ctx context.Context, traefik *install) (*publish.Settings, error) {
	reading, err := traefik.configuration(ctx, f.server, f.configFile)
	if err != nil {
		return nil, err
	}
	given := reading.Options
	for _, tried := range f.tried {
		given = overlay(given, tried)
	}
	settings, warnings, mistakes := plugin.Settings(reading, given)
	if len(mistakes) > 0 {
		return nil, errors.New(strings.Join(mistakes, ". Also, ") + ". The plugin would write nothing")
	}
	f.made.Notes = append(f.made.Notes, warnings...)
	if reading.Alias == "" {
		f.note("The plugin is not installed in this Traefik.")
	} else if settings.Rules.DryRun {
		f.note("The plugin is set to a dry run. This is what it would write outside one.")
	}
	if config := settings.Rules.Traefik; (config.Ingress != nil && config.Ingress.Publisher != "") || (config.NGINX != nil && config.NGINX.Publisher != "") {
		f.note("Traefik's own publisher is on. This is for when it is off, as the plugin's Helm values set it.")
	}
	settings.Rules.DryRun = true
	return settings, nil
}

func (f *forecaster) withTraefik(ctx context.Context) error {
	traefik, err := findInstall(ctx, f.server, f.traefik, f.namespace)
	if err != nil {
		return err
	}
	f.made.Traefik = traefik.name
	settings, err := f.settings(ctx, traefik)
	if err != nil {
		return err
	}
	allowed, err := readRights(ctx, f.server, traefik)
	if err != nil {
		return err
	}
	self := kube.Identity{Namespace: traefik.pod.Namespace, Pod: traefik.pod.Name, Manager: kube.ManagerOf(traefik.pod.Namespace, traefik.account()), Program: "traefik"}
	rules := settings.Rules
	if nginx := rules.Traefik.NGINX; rules.NGINX && nginx != nil && nginx.WatchNamespaceSelector != "" {
		if rules.NGINXNamespaces, err = f.server.names(ctx, namespaces, "", nginx.WatchNamespaceSelector); err != nil {
			return err
		}
	}
	publisher := publish.Offline(settings)
	r := &replica{server: f.server, rights: allowed, ingresses: f.all}
	r.engine, r.now = publisher.Engine(self)
	if err := r.settle(ctx); err != nil {
		return err
	}
	for _, err := range r.missing {
		f.lacks(err, "which the plugin would read, so some addresses are unknown")
	}
	causes, err := f.foresee(ctx, rules.Traefik.Routes, func(ingress *kube.Ingress) *served.Verdict { return verdictOn(r.engine, rules, ingress) })
	if err != nil {
		return err
	}
	for _, subject := range r.engine.Subjects() {
		cause := causes[subject.Key]
		r.engine.Found(subject, &routers.Finding{Routed: cause == nil, Cause: cause})
	}
	if err := r.settle(ctx); err != nil {
		return err
	}

	rows, err := f.rows(ctx, r, rules, causes)
	f.made.Snapshot = publisher.SnapshotOf(rows)
	if allowed.assumed {
		f.note("Traefik's roles cannot be read, so it is taken to have the rights that its chart gives.")
	}
	f.note("Traefik's routers cannot be seen from here, so an Ingress counts as routed unless the API shows why it is not.")
	return err
}

func verdictOn(e *engine.Engine, rules *served.Rules, ingress *kube.Ingress) *served.Verdict {
	return rules.Judge(ingress, rules.Selects(ingress), e.Known.View.In(kube.IngressClasses, ""))
}

// foresee returns, by key, why the Ingresses that are shown are not routed, as far as the API tells.
func (f *forecaster) foresee(ctx context.Context, options static.Routes, verdict func(*kube.Ingress) *served.Verdict) (map[string]*routers.Cause, error) {
	known, err := readBackends(ctx, f.server, f.namespace, options)
	if denied(err) {
		f.lacks(err, "so a missing backend may go unseen")
	} else if err != nil {
		return nil, err
	}
	causes := map[string]*routers.Cause{}
	for _, ingress := range f.shown {
		judged := verdict(ingress)
		f.made.details[ingress.Key()] = &detail{ingress: ingress, verdict: judged}
		if !judged.Publish || ingress.Unchecked {
			continue
		}
		cause := known.cause(ingress, judged.NGINX)
		if cause != nil && judged.Both && known.cause(ingress, true) == nil {
			cause = nil
		}
		// The plugin has seen Traefik's routers, and knows better.
		if cause == nil && kube.Flagged(ingress.Status) {
			cause = routers.Flagged()
		}
		causes[ingress.Key()] = cause
	}
	return causes, nil
}

// rows returns the outcome of each Ingress that is shown.
func (f *forecaster) rows(ctx context.Context, r *replica, rules *served.Rules, causes map[string]*routers.Cause) ([]engine.Row, error) {
	outcomes := map[string]*decide.Outcome{}
	for _, row := range r.engine.Rows() {
		outcomes[row.Ingress.Key()] = row.Outcome
	}
	var rows []engine.Row
	for _, ingress := range f.shown {
		known, out := f.made.details[ingress.Key()], outcomes[ingress.Key()]
		if out == nil {
			out = &decide.Outcome{State: decide.Skipped, Reason: "it is outside what the plugin would watch: " + rules.Describe()}
			rows = append(rows, engine.Row{Ingress: ingress, Outcome: out})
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
		case out.State == decide.Pending && !writable:
			refusal := kube.NewFailure("update", kube.Source{Resource: ingresses, Namespace: ingress.Namespace}, 403, "cannot update resource")
			out = &decide.Outcome{State: decide.Failed, Reason: refusal.Explain(), Want: out.Want, Problem: true}
		}
		rows = append(rows, engine.Row{Ingress: ingress, Outcome: blame(out, causes[ingress.Key()])})
	}
	return rows, nil
}

// blame adds a cause to an outcome that was reached without the route check.
func blame(out *decide.Outcome, cause *routers.Cause) *decide.Outcome {
	if cause == nil || out.Cause != nil {
		return out
	}
	blamed := *out
	decide.Blame(&blamed, cause)
	return &blamed
}

// withoutTraefik tells what the Ingresses and their backends show by themselves.
func (f *forecaster) withoutTraefik(ctx context.Context) error {
	lenient := static.Routes{EmptyServices: true, ExternalNames: true, Snippets: true, LaxPaths: true}
	causes, err := f.foresee(ctx, lenient, func(*kube.Ingress) *served.Verdict { return &served.Verdict{Publish: true, Unknown: true} })
	if err != nil {
		return err
	}
	var rows []engine.Row
	for _, ingress := range f.shown {
		out := &decide.Outcome{State: unknown, Reason: "Traefik's configuration is unknown"}
		if mistake := ingress.Routing.Mistake; mistake != "" {
			out = &decide.Outcome{State: unknown, Reason: mistake, Problem: true, Misconfigured: true}
		}
		rows = append(rows, engine.Row{Ingress: ingress, Outcome: blame(out, causes[ingress.Key()])})
	}
	f.made.Snapshot = publish.Offline(&publish.Settings{Version: plugin.Version, Rules: &served.Rules{DryRun: true}}).SnapshotOf(rows)
	return nil
}
