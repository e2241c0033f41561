package served

import (
	"sort"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
)

// Classes returns those that Traefik serves, by name or by annotation, sorted.
// It returns none while that cannot be told.
func (r *Rules) Classes(classes *kube.Store) []string {
	names := []string{"traefik"}
	for name := range classes.Controllers {
		names = append(names, name)
	}
	if r.Traefik.Ingress != nil {
		names = append(names, r.Traefik.Ingress.IngressClass)
	}
	if r.Traefik.NGINX != nil {
		names = append(names, r.Traefik.NGINX.IngressClass)
	}
	sort.Strings(names)
	var found []string
	for _, name := range names {
		for _, namespace := range r.WatchScope().Namespaces {
			named := r.Judge(&kube.Ingress{Namespace: namespace, Routing: kube.Routing{ClassName: name}}, true, classes)
			annotated := r.Judge(&kube.Ingress{Namespace: namespace, Routing: kube.Routing{ClassAnnotation: name, HasClassAnnotation: true}}, true, classes)
			if named.Unknown {
				return nil
			}
			if name != "" && (named.Served || annotated.Served) && !Contains(found, name) {
				found = append(found, name)
			}
		}
	}
	return found
}
