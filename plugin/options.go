package plugin

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/address"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/engine"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/plan"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/routers"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/served"
)

// allNamespaces states the default, where Traefik's own cannot be read.
const allNamespaces = "*"

// options are the plugin's options, checked.
//
//bundle:serial
type options struct {
	enabled  bool
	listen   string
	settings *engine.Config
	// namespacesStated means that the namespaces option is set, if only to "*".
	namespacesStated bool
	// errors holds a message for each wrong option, with its fix.
	errors []string
	// warnings holds one for each that is likely a slip, but does no harm.
	warnings []string
}

// readOptions checks all that can be checked without Traefik's configuration.
func readOptions(alias string, given map[string]interface{}) *options {
	rules := &served.Rules{}
	settings := &engine.Config{Version: Version, RouteCheck: routers.Report, Backoff: backoff}
	settings.Options = &plan.Options{Rules: rules, Target: &plan.Target{}, Classes: map[string]*plan.Target{}, EntryPoints: map[string]*plan.Target{}}
	o := &options{enabled: true, settings: settings}

	for _, v := range children("", given) {
		// --providers.plugin.<alias>=false arrives as an option named like the alias.
		if strings.EqualFold(v.name, alias) && !v.nested() && find(v.name, false) == nil {
			if v.raw == nil || fmt.Sprint(v.raw) == "" {
				continue
			}
			v.name = "enabled"
		}
		switch name := o.check(v, false); name {
		case "enabled":
			o.enabled = v.isTrue() && o.enabled
		case "service", "addresses", "source":
			o.readTarget(name, v, settings.Options.Target)
		case "ipFamily":
			if v.text != "both" {
				settings.Options.Family = address.Family(v.text)
			}
		case "classes":
			o.readTargets(v, settings.Options.Classes)
		case "entryPoints":
			o.readTargets(v, settings.Options.EntryPoints)
		case "ingressNGINX":
			rules.NGINX = v.isTrue()
		case "ingressClass":
			rules.IngressClass = v.text
		case "namespaces":
			o.namespacesStated = len(v.list) > 0
			if match(allNamespaces, v.list) == "" {
				rules.Namespaces = v.list
			}
		case "labelSelector":
			rules.LabelSelector = strings.Join(v.list, ",")
		case "routeCheck":
			if v.text != "" {
				settings.RouteCheck = routers.Mode(strings.TrimPrefix(v.text, "off"))
			}
		case "accept":
			settings.Accept = strings.ToLower(strings.Join(v.list, " "))
		case "moveSelector":
			if settings.MoveSelector = strings.Join(v.list, ","); !v.faulted && !served.IsSelector(settings.MoveSelector) {
				o.wrong(v, selectorFix)
			}
		case "events":
			settings.Events = v.isTrue()
		case "dryRun":
			rules.DryRun = v.isTrue()
		case "listen":
			if !strings.EqualFold(v.text, "off") {
				o.listen = v.text
			}
		case "workers":
			workers, _ := strconv.Atoi(v.text)
			settings.Workers = workers
		}
	}

	o.checkFamily("addresses", settings.Options.Target.Addresses)
	for name, target := range settings.Options.Classes {
		o.checkFamily("classes."+name+".addresses", target.Addresses)
	}
	for name, target := range settings.Options.EntryPoints {
		o.checkFamily("entryPoints."+name+".addresses", target.Addresses)
	}
	return o
}

func (o *options) readTarget(name string, v *value, target *plan.Target) {
	switch name {
	case "service":
		target.Services = v.list
	case "addresses":
		for _, text := range v.list {
			if parsed := address.Parse(text); parsed.IP+parsed.Hostname == "" {
				o.wrong(v, addressFix)
			}
		}
		if len(v.list) == 0 && !v.faulted {
			o.warnings = append(o.warnings, "option "+v.path+" is empty, so it is ignored and the Service's address is published; fill it in, or remove it")
		}
		target.Addresses = address.From(v.list, "")
	case "source":
		target.Source = address.Rule(v.text)
	}
}

// readTargets reads those of single classes or entry points.
func (o *options) readTargets(v *value, targets map[string]*plan.Target) {
	fix := "set " + v.path + ".<name>.service, .addresses or .source"
	for _, named := range o.fields(v, fix) {
		o.readNamedTarget(named, strings.ToLower(named.name), fix, targets)
	}
}

func (o *options) readNamedTarget(v *value, name, fix string, targets map[string]*plan.Target) {
	target := &plan.Target{}
	for _, field := range o.fields(v, fix) {
		if field.nested() && find(field.name, true) == nil {
			// Traefik splits a flag at each dot, also at those in a class's name.
			o.readNamedTarget(field, name+"."+strings.ToLower(field.name), fix, targets)
		} else {
			o.readTarget(o.check(field, true), field, target)
		}
	}
	if len(target.Services)+len(target.Addresses) > 0 || target.Source != "" {
		targets[name] = target
	}
}

func (o *options) checkFamily(path string, addresses []kube.Address) {
	family := o.settings.Options.Family
	if len(addresses) > 0 && len(address.Clean(addresses, family)) == 0 {
		o.errors = append(o.errors, "option "+path+" has no "+string(family)+" address; add one, or remove ipFamily="+string(family))
	}
}
