// Package served decides whether Traefik serves an Ingress, on which entry
// points, and why. It is pure.
package served

import (
	"fmt"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/spell"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/static"
)

const traefikController = "traefik.io/ingress-controller"

// Rules is what decides which Ingresses get an address.
//
//bundle:single
type Rules struct {
	// Traefik has no entry points when its configuration could not be read.
	Traefik static.Config
	// NGINXNamespaces, when not nil, are those that watchNamespaceSelector matched.
	NGINXNamespaces []string

	// The rest are the plugin's options.
	NGINX         bool
	DryRun        bool
	IngressClass  string
	Namespaces    []string
	LabelSelector string
}

// Verdict is the decision on one Ingress.
type Verdict struct {
	// Served means that Traefik takes the Ingress on.
	Served bool
	// Publish means that its status is also the plugin's to write.
	Publish bool
	// Unknown means that there is no telling yet.
	Unknown bool
	// NGINX means that the ingress-nginx provider is the one that serves it.
	NGINX bool
	// Both means that it serves it too.
	Both bool
	// Misconfigured means that it seems meant for Traefik, which does not take it
	// on. With Unclaimed, that holds only while no other controller has taken it.
	Misconfigured bool
	Unclaimed     bool
	// Reason says why Publish is false.
	Reason string
	// EntryPoints are sorted by name. Auxiliary is set only on those that the
	// Ingress got for want of a choice.
	EntryPoints []static.EntryPoint
}

// Judge decides on an Ingress. selected tells whether it matches the label
// selector of Traefik's Ingress provider.
func (r *Rules) Judge(ingress *kube.Ingress, selected bool, classes *kube.Store) *Verdict {
	verdict := r.ingressProvider(ingress, selected, classes)
	builtin := verdict.Served && r.Traefik.Ingress.Publisher != ""

	if r.Traefik.NGINX != nil {
		nginx := r.nginxProvider(ingress, classes)
		builtin = builtin || (nginx.Served && r.Traefik.NGINX.Publisher != "")
		verdict.Both = verdict.Served && nginx.Served && r.NGINX
		if nginx.Served && !verdict.Served && !r.NGINX {
			return &Verdict{Served: true, Reason: "it is served by Traefik's ingress-nginx provider; set ingressNGINX=true once the old controller no longer publishes its status"}
		}
		if !verdict.Served && !verdict.Unknown && (nginx.Served || nginx.Unknown || r.Traefik.Ingress == nil) {
			verdict = nginx
			verdict.NGINX = true
		}
	}

	class := ingress.Class()
	switch {
	case !verdict.Served:
		verdict.Misconfigured = verdict.Misconfigured && !ingress.Ignored
	case ingress.Ignored:
		verdict.Reason = "it is annotated " + kube.IgnoreAnnotation + "; remove that to have it published"
	case builtin && !r.DryRun:
		verdict.Reason = "Traefik's own publisher is on for its provider; turn that off to have the plugin publish"
	case r.IngressClass != "" && class != r.IngressClass:
		verdict.Reason = fmt.Sprintf("its class is %q, and the plugin's ingressClass option is %q", class, r.IngressClass)
	default:
		verdict.Publish = true
	}
	return verdict
}

func notServed(reason string) *Verdict {
	return &Verdict{Reason: reason}
}

func misconfigured(reason string) *Verdict {
	return &Verdict{Misconfigured: true, Reason: reason}
}

// Dropped is the verdict on an Ingress with a router annotation that is known to be wrong.
func Dropped(ingress *kube.Ingress) *Verdict {
	return misconfigured("Traefik drops it because it cannot read its " + ingress.Routing.Broken + " annotation; correct that annotation's name or value")
}

// otherClass is the verdict on an Ingress whose class Traefik does not serve,
// and that may be a slip for the one that it does.
func otherClass(slip bool, reason string) *Verdict {
	return &Verdict{Misconfigured: slip, Unclaimed: slip, Reason: reason}
}

func classesUnknown() *Verdict {
	return &Verdict{Unknown: true, Reason: "the IngressClasses have not been read yet"}
}

// ingressProvider is the rule of Traefik's kubernetesIngress provider.
func (r *Rules) ingressProvider(ingress *kube.Ingress, selected bool, classes *kube.Store) *Verdict {
	provider, routing := r.Traefik.Ingress, ingress.Routing
	if provider == nil {
		return notServed("Traefik's kubernetesIngress provider is off")
	}
	if !covers(provider.Namespaces, ingress.Namespace) || !selected {
		return notServed("it is outside the namespaces or the labelSelector of Traefik's Ingress provider")
	}

	name, wanted := routing.ClassName, provider.IngressClass
	usual := wanted
	if usual == "" {
		usual = "traefik"
	}
	switch {
	case name == "":
		if annotation := routing.ClassAnnotation; annotation != wanted && annotation != usual {
			slip := annotation != "" && classes.Controllers[annotation] == "" && (classes.Access == kube.Ready || spell.Nearest(annotation, []string{usual}) != "")
			return otherClass(slip, fmt.Sprintf("its class annotation is %.63q, and Traefik serves %q; correct that annotation, or set spec.ingressClassName, if it is meant for Traefik", annotation, usual))
		}
	case provider.NoClassLookup:
		return otherClass(spell.Nearest(name, []string{usual}) != "", "it has spec.ingressClassName, and Traefik looks up no IngressClass (disableClusterScopeResources, as under rbac.namespaced); use the kubernetes.io/ingress.class annotation instead")
	case classes.Access == kube.Ready && classes.Controllers[name] == "":
		if name != usual && (wanted != "" || classes.Controllers[usual] == traefikController) {
			return otherClass(true, fmt.Sprintf("IngressClass %q does not exist; set spec.ingressClassName to %q if it is meant for Traefik", name, usual))
		}
		return otherClass(true, fmt.Sprintf("IngressClass %q does not exist; create it with controller %s if it is meant for Traefik", name, traefikController))
	case wanted != "" && name != wanted:
		return notServed(fmt.Sprintf("its class is %q, and Traefik serves only %q", name, wanted))
	case classes.Access != kube.Ready:
		return classesUnknown()
	case classes.Controllers[name] != traefikController:
		return notServed(fmt.Sprintf("IngressClass %q belongs to %s, not to Traefik", name, classes.Controllers[name]))
	}

	if routing.Broken != "" {
		return Dropped(ingress)
	}
	if routing.CrossProvider && provider.CrossProviderNamespaces != nil && !Contains(provider.CrossProviderNamespaces, ingress.Namespace) {
		return misconfigured("Traefik drops it because it names middlewares or TLS options; add its namespace to the provider's crossProviderNamespaces")
	}
	return r.servedOn(r.ingressEntryPoints(routing.EntryPoints), routing.EntryPoints)
}

// nginxProvider is the rule of Traefik's kubernetesIngressNGINX provider.
func (r *Rules) nginxProvider(ingress *kube.Ingress, classes *kube.Store) *Verdict {
	provider, routing := r.Traefik.NGINX, ingress.Routing
	if !Contains(r.nginxNamespaces(), "") && !Contains(r.nginxNamespaces(), ingress.Namespace) {
		return notServed("it is outside the namespaces of Traefik's ingress-nginx provider")
	}
	// That provider carries on without IngressClasses if they are forbidden.
	if r.NGINX && routing.ClassName != "" && classes.Access < kube.Denied {
		return classesUnknown()
	}
	hasClasses, taken := false, false
	for name, controller := range classes.Controllers {
		if controller == provider.ControllerClass || (provider.IngressClassByName && name == provider.IngressClass) {
			hasClasses = true
			taken = taken || name == routing.ClassName
		}
	}
	if !hasClasses || routing.ClassName == "" {
		taken = provider.WatchIngressWithoutClass
		if routing.HasClassAnnotation {
			taken = routing.ClassAnnotation == provider.IngressClass
		}
	}
	if !taken {
		return notServed(fmt.Sprintf("its class is not one that Traefik's ingress-nginx provider serves (controllerClass %s, ingressClass %s)", provider.ControllerClass, provider.IngressClass))
	}
	return r.servedOn(r.nginxEntryPoints(), provider.HTTPEntryPoint+","+provider.HTTPSEntryPoint)
}

func (r *Rules) servedOn(entryPoints []static.EntryPoint, named string) *Verdict {
	if len(entryPoints) == 0 && len(r.Traefik.EntryPoints) > 0 {
		return misconfigured(fmt.Sprintf("Traefik has no TCP entry point for it (it asks for %.200q); name one that exists in its router.entrypoints annotation", named))
	}
	return &Verdict{Served: true, EntryPoints: entryPoints}
}
