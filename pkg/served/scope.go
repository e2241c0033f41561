package served

import "strings"

// Scope is where one provider's Ingresses are looked for.
type Scope struct {
	// Namespaces holds the one name "" for all of them.
	Namespaces    []string
	LabelSelector string
}

// IngressScope returns the scope of the kubernetesIngress provider, as the
// options narrow it. It has no namespaces when the provider is off.
func (r *Rules) IngressScope() Scope {
	provider := r.Traefik.Ingress
	if provider == nil {
		return Scope{}
	}
	namespaces := provider.Namespaces
	if len(namespaces) == 0 {
		namespaces = []string{""}
	}
	return Scope{Namespaces: r.narrow(namespaces), LabelSelector: strings.Trim(provider.LabelSelector+","+r.LabelSelector, ", ")}
}

// NGINXScope is IngressScope for the ingress-nginx provider.
func (r *Rules) NGINXScope() Scope {
	if r.Traefik.NGINX == nil || !r.NGINX {
		return Scope{}
	}
	return Scope{Namespaces: r.narrow(r.nginxNamespaces()), LabelSelector: r.LabelSelector}
}

// WatchScope covers the scopes of both providers, so that each Ingress comes
// from one watch only: two would show its versions out of order.
func (r *Rules) WatchScope() Scope {
	ingress, nginx := r.IngressScope(), r.NGINXScope()
	if r.Traefik.NGINX == nil || !r.NGINX {
		return ingress
	}
	both := nginx.Namespaces
	for _, namespace := range ingress.Namespaces {
		if !Contains(both, namespace) {
			both = append(both, namespace)
		}
	}
	if Contains(both, "") {
		return Scope{Namespaces: []string{""}, LabelSelector: r.LabelSelector}
	}
	return Scope{Namespaces: both, LabelSelector: r.LabelSelector}
}

func (r *Rules) nginxNamespaces() []string {
	if r.NGINXNamespaces != nil {
		return r.NGINXNamespaces
	}
	return []string{r.Traefik.NGINX.WatchNamespace}
}

// narrow returns the namespaces that are both Traefik's and the option's.
func (r *Rules) narrow(traefik []string) []string {
	if Contains(traefik, "") {
		if len(r.Namespaces) == 0 {
			return []string{""}
		}
		traefik = r.Namespaces
	}
	var both []string
	for _, namespace := range traefik {
		if covers(r.Namespaces, namespace) && !Contains(both, namespace) {
			both = append(both, namespace)
		}
	}
	return both
}

// Describe says in a few words which Ingresses are published.
func (r *Rules) Describe() string {
	var parts []string
	if provider := r.Traefik.Ingress; provider != nil {
		parts = append(parts, r.describe("kubernetesIngress", provider.IngressClass, r.IngressScope()))
	}
	if r.Traefik.NGINX != nil && r.NGINX {
		parts = append(parts, r.describe("kubernetesIngressNGINX", r.Traefik.NGINX.IngressClass, r.NGINXScope()))
	}
	return strings.Join(parts, " and ")
}

func (r *Rules) describe(provider, class string, scope Scope) string {
	text := provider + " in namespaces [" + strings.Join(scope.Namespaces, " ") + "]"
	if Contains(scope.Namespaces, "") {
		text = provider + " in all namespaces"
	}
	if r.IngressClass != "" {
		class = r.IngressClass
	}
	if class != "" {
		text += ", class " + class
	}
	if scope.LabelSelector != "" {
		text += ", labels " + scope.LabelSelector
	}
	return text
}

// covers reports whether a namespaces setting includes a namespace.
func covers(namespaces []string, namespace string) bool {
	return len(namespaces) == 0 || Contains(namespaces, namespace) || Contains(namespaces, "")
}

// Contains reports whether a list has an item.
func Contains(list []string, wanted string) bool {
	for _, item := range list {
		if item == wanted {
			return true
		}
	}
	return false
}

// NamespaceSelector returns the one by which NGINXNamespaces must be set, if any.
func (r *Rules) NamespaceSelector() string {
	if r.NGINX && r.Traefik.NGINX != nil {
		return r.Traefik.NGINX.WatchNamespaceSelector
	}
	return ""
}
