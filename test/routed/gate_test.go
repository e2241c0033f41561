package routed_test

import (
	"encoding/json"
	"strings"

	networkingv1 "k8s.io/api/networking/v1"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

// gate returns what kubectl traefik-status --check finds in these as manifests, by name. It looks at no router.
func (r *round) gate(objects []*networkingv1.Ingress) map[string]h.Finding {
	var input strings.Builder
	for _, object := range objects {
		object.APIVersion, object.Kind = "networking.k8s.io/v1", "Ingress"
		r.Must(json.NewEncoder(&input).Encode(object))
	}
	if r.declared == "" {
		r.declared = r.traefik.Declare()
	}
	found := map[string]h.Finding{}
	for _, finding := range r.Forecast(r.TraefikStatusWith(input.String(), "--check", "--manifests=-", "--output=json", "--traefik="+r.declared)).Findings {
		found[finding.Name] = finding
	}
	return found
}

func objectsOf(all []recipe) (objects []*networkingv1.Ingress) {
	for _, version := range all {
		objects = append(objects, version.object())
	}
	return objects
}
