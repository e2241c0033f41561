package main

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	networkingv1 "k8s.io/api/networking/v1"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/decide"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/engine"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/plan"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/served"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/spell"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/static"
	"github.com/traefikstatuspublisher/traefik-status-publisher/plugin"
)

// withoutTraefik tells what the Ingresses, the things that they name and their Events show, for any Traefik.
func (f *forecaster) withoutTraefik(ctx context.Context) error {
	var controllers map[string]string
	listed := map[string]string{}
	if err := each(ctx, f.server, kube.IngressClasses, "", func(class *networkingv1.IngressClass) { listed[class.Name] = class.Spec.Controller }); err == nil {
		controllers = listed
	} else if !denied(err) {
		return err
	}
	if f.manifests == nil {
		if err := f.readEvents(ctx); err != nil {
			return err
		}
	}
	lenient := &static.Reading{OldSyntax: true, Certificates: true, Config: static.Config{Routes: static.Routes{EmptyServices: true, ExternalNames: true, Snippets: true, LaxPaths: true}}}
	findings, err := f.inspect(ctx, lenient, false, func(ingress *kube.Ingress) *served.Verdict { return f.guess(ingress, controllers) }, nil)
	if err != nil {
		return err
	}
	var rows []engine.Row
	for _, ingress := range f.shown {
		verdict, said := f.made.details[ingress.Key()].verdict, f.made.said[ingress.Key()]
		out := &decide.Outcome{State: unknown, Reason: "Traefik's configuration is unknown"}
		switch {
		case ingress.Routing.Mistake != "":
			out = &decide.Outcome{State: unknown, Reason: ingress.Routing.Mistake, Problem: true, Misconfigured: true}
		case findings[ingress.Key()] != nil:
		case said != nil && said.Misconfigured:
			out = &decide.Outcome{State: decide.Skipped, Reason: said.Reason, Problem: true, Misconfigured: true}
		case verdict.Misconfigured:
			out = &decide.Outcome{State: decide.Skipped, Reason: verdict.Reason, Problem: true, Misconfigured: true}
		}
		rows = append(rows, f.rowOf(ingress, out, findings[ingress.Key()]))
	}
	if len(f.made.said) == 0 && f.manifests == nil {
		f.note("The plugin has put no Event on these Ingresses; with its option events on, its own reasons show here.")
	}
	f.made.Snapshot = snapshotOf(quiet(&engine.Config{Version: plugin.Version, Options: &plan.Options{Rules: &served.Rules{DryRun: true}}}), nil, rows)
	return nil
}

// guess tells whether an Ingress is meant for a Traefik. controllers is nil if the IngressClasses may not be read.
func (f *forecaster) guess(ingress *kube.Ingress, controllers map[string]string) *served.Verdict {
	const usual = "traefik"
	class, name := ingress.Class(), ingress.Routing.ClassName
	verdict := &served.Verdict{Unknown: true}
	unclaimed := ingress.Status == "" || f.reclassed[ingress.Key()]
	published := !unclaimed && strings.HasPrefix(ingress.Writer, usual)
	switch {
	case name != "" && controllers != nil && controllers[name] == "" && unclaimed:
		verdict.Misconfigured, verdict.Reason = true, fmt.Sprintf("IngressClass %q does not exist; correct spec.ingressClassName", name)
	case name != "" && controllers != nil:
		verdict.Served = strings.HasPrefix(controllers[name], "traefik.io/") || (published && strings.Contains(controllers[name], "nginx"))
	case strings.Contains(class, usual) || published || (class == "" && unclaimed && !ingress.Answers):
		verdict.Served = true
	case unclaimed && spell.Nearest(class, []string{usual}) != "":
		verdict.Misconfigured, verdict.Reason = true, fmt.Sprintf("its class is %.63q, which looks like a slip; write %q if it is meant for Traefik", class, usual)
	}
	// That provider takes more, so it is assumed wherever it may serve the Ingress.
	verdict.NGINX = verdict.Served && !strings.HasPrefix(controllers[name], "traefik.io/") &&
		(strings.Contains(class, "nginx") || (!strings.Contains(class, usual) && slices.ContainsFunc(slices.Collect(maps.Keys(ingress.Annotations)), ofNGINX)))
	if verdict.Served && !verdict.NGINX && ingress.Routing.Broken != "" {
		verdict = served.Dropped(ingress)
	}
	verdict.Publish = verdict.Served && !ingress.Ignored
	return verdict
}

// ofNGINX reports whether a key of kube.Ingress.Annotations is one of ingress-nginx's.
func ofNGINX(key string) bool {
	return key != "accept" && !strings.Contains(key, ".")
}
