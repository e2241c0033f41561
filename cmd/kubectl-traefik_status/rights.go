package main

import (
	"context"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/component-helpers/auth/rbac/validation"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
)

// rights is what Traefik's service account may do, since the plugin sees the cluster through it.
// They are read from its roles: to ask the API server would take a write.
type rights struct {
	server  *api
	account rbacv1.Subject
	// rules is by namespace, with those for the whole cluster under "".
	rules map[string][]rbacv1.PolicyRule
	// assumed means that they are not known, so that everything counts as allowed.
	assumed bool
	bound   bool
}

func readRights(ctx context.Context, server *api, traefik *install) (*rights, error) {
	r := &rights{server: server, account: rbacv1.Subject{Kind: rbacv1.ServiceAccountKind, Namespace: traefik.pod.Namespace, Name: traefik.account()}, rules: map[string][]rbacv1.PolicyRule{}}
	for _, namespace := range []string{"", traefik.pod.Namespace} {
		if err := r.read(ctx, namespace); err != nil {
			return nil, err
		}
	}
	// With no binding of its own, something other than RBAC lets Traefik work.
	r.assumed = r.assumed || !r.bound
	return r, nil
}

func (r *rights) read(ctx context.Context, namespace string) error {
	if _, read := r.rules[namespace]; read || r.assumed {
		return nil
	}
	r.rules[namespace] = nil
	bindings := roleBindings
	if namespace == "" {
		bindings = clusterRoleBindings
	}
	var granted []rbacv1.RoleRef
	err := each(ctx, r.server, bindings, namespace, func(binding *rbacv1.RoleBinding) {
		if slices.ContainsFunc(binding.Subjects, func(subject rbacv1.Subject) bool { return r.includes(subject, namespace) }) {
			granted = append(granted, binding.RoleRef)
		}
	})
	for i := 0; i < len(granted) && err == nil; i++ {
		var role rbacv1.Role
		if granted[i].Kind == "Role" {
			err = r.server.get(ctx, roles, namespace, granted[i].Name, &role)
		} else {
			err = r.server.get(ctx, clusterRoles, "", granted[i].Name, &role)
		}
		if apierrors.IsNotFound(err) {
			err = nil
		}
		r.rules[namespace] = append(r.rules[namespace], role.Rules...)
	}
	if denied(err) {
		r.assumed, err = true, nil
	}
	return err
}

func (r *rights) includes(subject rbacv1.Subject, bindingsNamespace string) bool {
	own := r.account
	if subject.Kind == rbacv1.GroupKind {
		return slices.Contains([]string{"system:authenticated", "system:serviceaccounts", "system:serviceaccounts:" + own.Namespace}, subject.Name)
	}
	if subject.Namespace == "" && subject.Kind == own.Kind {
		subject.Namespace = bindingsNamespace
	}
	named := subject == own || subject.Name == "system:serviceaccount:"+own.Namespace+":"+own.Name
	r.bound = r.bound || named
	return named
}

// allow reports whether Traefik may use a verb on a resource, or on a subresource such as "/status".
func (r *rights) allow(ctx context.Context, verb string, source kube.Source, subresource string) (bool, error) {
	if err := r.read(ctx, source.Namespace); err != nil {
		return false, err
	}
	wanted := rbacv1.PolicyRule{Verbs: []string{verb}, APIGroups: []string{groups[source.Resource]}, Resources: []string{string(source.Resource) + subresource}}
	covered, _ := validation.Covers(slices.Concat(r.rules[""], r.rules[source.Namespace]), []rbacv1.PolicyRule{wanted})
	return covered || r.assumed, nil
}
