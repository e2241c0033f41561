package plugin

import (
	"sort"
	"strings"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/spell"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/static"
)

// fitTo joins the options with Traefik's own configuration, and checks that
// the two make sense together.
func (o *options) fitTo(traefik static.Config, unreadable error) {
	rules := o.settings.Options.Rules
	if unreadable != nil {
		o.standIn(unreadable)
		return
	}
	rules.Traefik = traefik
	if fault := rules.SelectorFault(); fault != "" {
		o.errors = append(o.errors, fault)
	}

	switch {
	case traefik.Ingress == nil && traefik.NGINX == nil:
		o.errors = append(o.errors, "Traefik's configuration ("+traefik.Source+") turns on no Ingress provider; set providers.kubernetesIngress, or remove the plugin")
	case traefik.Ingress == nil && !rules.NGINX:
		o.errors = append(o.errors, "Traefik's only Ingress provider is the ingress-nginx one, whose status the old controller may still own; set ingressNGINX=true when DNS is to move to Traefik")
	case traefik.NGINX == nil && rules.NGINX:
		o.errors = append(o.errors, "option ingressNGINX=true has no provider to publish for; set providers.kubernetesIngressNGINX, or remove the option")
	case len(rules.IngressScope().Namespaces)+len(rules.NGINXScope().Namespaces) == 0:
		o.errors = append(o.errors, "option namespaces="+strings.Join(rules.Namespaces, ",")+" names none that Traefik watches; it can only narrow Traefik's own, so correct or remove it")
	}

	var known, given []string
	for _, entryPoint := range traefik.EntryPoints {
		if !entryPoint.UDP {
			known = append(known, entryPoint.Name)
		}
	}
	for name := range o.settings.Options.EntryPoints {
		given = append(given, name)
	}
	sort.Strings(given)
	for _, name := range given {
		if match(name, known) == "" {
			o.errors = append(o.errors, "option entryPoints."+name+" names no TCP entry point of Traefik; "+spell.Suggest(name, known))
		}
	}
}

// standIn lets the options state what Traefik's configuration would have told.
// Each is required, because a default would be a guess.
func (o *options) standIn(unreadable error) {
	rules, target := o.settings.Options.Rules, o.settings.Options.Target
	if rules.IngressClass == "" || !o.namespacesStated || len(target.Services)+len(target.Addresses) == 0 {
		o.errors = append(o.errors, "cannot read Traefik's configuration with certainty: "+unreadable.Error()+
			"; write that part plainly, or make sure that Traefik's own publisher is off and set the options ingressClass, namespaces (* for all), service or addresses, and labelSelector if Traefik has one")
		return
	}
	rules.Traefik.Ingress = &static.IngressProvider{IngressClass: rules.IngressClass, Namespaces: rules.Namespaces, LabelSelector: rules.LabelSelector}
	rules.LabelSelector = ""
}
