package harness

import (
	"fmt"
	"slices"
	"strings"

	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

var (
	reading  = []string{"get", "list", "watch"}
	watching = []string{"list", "watch"}
)

// CRDs stands for all of Traefik's own resources, which the chart grants with that provider.
const CRDs = "*"

type grant struct {
	group       string
	verbs       []string
	clusterOnly bool
	// notStock marks what today's chart does not grant for the Ingress providers.
	notStock bool
}

// chartGrants is what the Helm chart grants for the Ingress providers, by resource.
var chartGrants = map[string]grant{
	"configmaps":       {verbs: reading},
	"secrets":          {verbs: reading},
	"services":         {verbs: reading},
	"pods":             {verbs: []string{"get"}},
	"nodes":            {verbs: reading, clusterOnly: true},
	"namespaces":       {verbs: watching, clusterOnly: true},
	"endpoints":        {verbs: reading, notStock: true},
	"events":           {verbs: []string{"create"}, notStock: true},
	CRDs:               {group: "traefik.io", verbs: reading, notStock: true},
	"endpointslices":   {group: "discovery.k8s.io", verbs: watching},
	"ingressclasses":   {group: "networking.k8s.io", verbs: reading, clusterOnly: true},
	"ingresses":        {group: "networking.k8s.io", verbs: reading},
	"ingresses/status": {group: "networking.k8s.io", verbs: []string{"update"}},
}

// Grant adds the chart's rule for each resource, such as "ingresses/status", and waits for its effect.
func (r *Release) Grant(resources ...string) {
	r.cluster.owner.Helper()
	r.setGranted(resources, true)
}

// Revoke takes those rules away. As in any cluster, watches that are open go on.
func (r *Release) Revoke(resources ...string) {
	r.cluster.owner.Helper()
	r.setGranted(resources, false)
}

func (r *Release) setGranted(resources []string, granted bool) {
	c := r.cluster
	c.owner.Helper()
	for _, resource := range resources {
		if _, ok := chartGrants[resource]; !ok {
			c.owner.Fatalf("the chart has no rule for %q", resource)
		}
		r.granted[resource] = granted
	}
	r.writeRoles()
	for _, resource := range resources {
		c.Eventually(func() error { return r.mayUse(resource, granted) })
	}
}

func (r *Release) grantStock() {
	r.cluster.owner.Helper()
	for resource, grant := range chartGrants {
		r.granted[resource] = !grant.notStock && (!grant.clusterOnly || !r.namespaced())
	}
	r.Grant("services")
}

func (r *Release) namespaced() bool { return len(r.chart.Namespaced) > 0 }

// writeRoles makes or replaces the roles and their bindings: for these, an update also creates.
func (r *Release) writeRoles() {
	c := r.cluster
	c.owner.Helper()
	var rules []rbacv1.PolicyRule
	for resource, grant := range chartGrants {
		if r.granted[resource] {
			rules = append(rules, rbacv1.PolicyRule{APIGroups: []string{grant.group}, Resources: []string{resource}, Verbs: grant.verbs})
		}
	}
	api, ctx, options := c.Client.RbacV1(), c.Context(), metav1.UpdateOptions{}
	meta := metav1.ObjectMeta{Name: r.Name + "-" + r.Namespace}
	subjects := []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: r.Namespace, Name: r.Name}}
	if !r.namespaced() {
		_, err := api.ClusterRoles().Update(ctx, &rbacv1.ClusterRole{ObjectMeta: meta, Rules: rules}, options)
		c.Must(err)
		role := rbacv1.RoleRef{Kind: "ClusterRole", Name: meta.Name}
		_, err = api.ClusterRoleBindings().Update(ctx, &rbacv1.ClusterRoleBinding{ObjectMeta: meta, Subjects: subjects, RoleRef: role}, options)
		c.Must(err)
		return
	}
	for _, namespace := range slices.Concat(r.chart.Namespaced, []string{r.Namespace}) {
		c.Namespace(namespace)
		_, err := api.Roles(namespace).Update(ctx, &rbacv1.Role{ObjectMeta: meta, Rules: rules}, options)
		c.Must(err)
		role := rbacv1.RoleRef{Kind: "Role", Name: meta.Name}
		_, err = api.RoleBindings(namespace).Update(ctx, &rbacv1.RoleBinding{ObjectMeta: meta, Subjects: subjects, RoleRef: role}, options)
		c.Must(err)
	}
}

// mayUse asks the API server, whose authorizer works from a cache.
func (r *Release) mayUse(resource string, want bool) error {
	grant := chartGrants[resource]
	name, subresource, _ := strings.Cut(resource, "/")
	review, err := r.cluster.Client.AuthorizationV1().SubjectAccessReviews().Create(r.cluster.Context(), &authorizationv1.SubjectAccessReview{
		Spec: authorizationv1.SubjectAccessReviewSpec{
			User: "system:serviceaccount:" + r.Namespace + ":" + r.Name,
			ResourceAttributes: &authorizationv1.ResourceAttributes{
				Namespace: r.Namespace, Verb: grant.verbs[0], Group: grant.group, Resource: name, Subresource: subresource,
			},
		},
	}, metav1.CreateOptions{})
	if err == nil && review.Status.Allowed != want {
		return fmt.Errorf("%s %s: allowed is %t, want %t", grant.verbs[0], resource, !want, want)
	}
	return err
}
