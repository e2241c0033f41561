package faults

import (
	"net/http"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fp "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/faultproxy"
	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

func TestRoleGainsUpdateOnStatusLater(t *testing.T) {
	rule := `{apiGroups: ["networking.k8s.io"], resources: [ingresses/status], verbs: [update]}`
	newScene(t, h.Chart{}, 1).survive(fault{name: "no update", atStart: true, pauses: 2, says: []string{rule}, begin: func(s *scene) func() {
		s.Revoke("ingresses/status")
		return func() { s.Grant("ingresses/status") }
	}})
}

// The fault lasts until what is optional would be asked for only rarely.
func TestWholeRoleComesLate(t *testing.T) {
	resources := []string{"pods", "services", "endpointslices", "ingressclasses", "ingresses"}
	var rules []string
	for _, resource := range resources {
		rules = append(rules, "resources: ["+resource+"]")
	}
	// True for a moment if the Services are the first to be read again.
	undiscovered := []string{"Service cannot be found"}
	newScene(t, h.Chart{}, 1).survive(fault{name: "no role", atStart: true, pauses: 6, says: rules, maySay: undiscovered, begin: func(s *scene) func() {
		return s.proxy.Inject(fp.Any, fp.Status(http.StatusForbidden))
	}})
}

func TestOneWatchedNamespaceIsForbidden(t *testing.T) {
	const closed = "closed"
	forbid := func(s *scene) func() {
		s.Must(s.Client.RbacV1().RoleBindings(closed).DeleteCollection(s.Context(), metav1.DeleteOptions{}, metav1.ListOptions{}))
		return func() { s.Grant("ingresses") }
	}
	running := func(s *scene) func() {
		end := forbid(s)
		s.renewWatches(func(r fp.Request) bool { return r.Namespace == closed })
		return end
	}
	newScene(t, h.Chart{Namespaced: []string{h.Apps, closed}}, 1).survive(
		fault{name: "while running", begin: running, alone: true, pauses: 2, says: []string{"ingresses in namespace closed", "ingresses/status in namespace closed"}},
		fault{name: "at start", begin: forbid, atStart: true, alone: true, pauses: 2, says: []string{"ingresses in namespace closed"}},
	)
}
