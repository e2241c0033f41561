package harness

import (
	"context"
	"fmt"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/metadata"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// wiped is what tests make. Policies go first, since they can refuse the rest, and EndpointSlices
// after their Services, since the controller would make them again.
var wiped = []string{
	"validatingadmissionpolicybindings.admissionregistration.k8s.io",
	"validatingadmissionpolicies.admissionregistration.k8s.io",
	"ingresses.networking.k8s.io", "ingressclasses.networking.k8s.io",
	"services", "pods", "nodes", "serviceaccounts", "secrets", "configmaps",
	"deployments.apps", "daemonsets.apps",
	"rolebindings.rbac.authorization.k8s.io", "roles.rbac.authorization.k8s.io",
	"clusterrolebindings.rbac.authorization.k8s.io", "clusterroles.rbac.authorization.k8s.io",
	"endpointslices.discovery.k8s.io",
}

// wipe empties the cluster. Namespaces stay, without their labels: no controller runs to end them.
func (p *controlPlane) wipe() error {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	defer cancel()
	api, err := metadata.NewForConfig(p.Config)
	if err != nil {
		return err
	}
	for _, name := range wiped {
		objects := api.Resource(schema.ParseGroupResource(name).WithVersion("v1"))
		if err := eachMadeByTests(ctx, objects, remove); err != nil {
			return fmt.Errorf("wiping %s: %w", name, err)
		}
	}
	for _, name := range []string{"ingressroutes", "middlewares", "tlsoptions", "tlsstores"} {
		objects := api.Resource(schema.GroupVersionResource{Group: "traefik.io", Version: "v1alpha1", Resource: name})
		// Most clusters never get these definitions.
		if err := client.IgnoreNotFound(eachMadeByTests(ctx, objects, remove)); err != nil {
			return fmt.Errorf("wiping %s: %w", name, err)
		}
	}
	return eachMadeByTests(ctx, api.Resource(schema.GroupVersionResource{Version: "v1", Resource: "namespaces"}), unlabel)
}

type wipeStep func(context.Context, metadata.ResourceInterface, metav1.ObjectMeta) error

func eachMadeByTests(ctx context.Context, objects metadata.Getter, step wipeStep) error {
	list, err := objects.List(ctx, metav1.ListOptions{LabelSelector: "!kubernetes.io/bootstrapping,provider!=kubernetes"})
	if err != nil {
		return err
	}
	var steps errgroup.Group
	steps.SetLimit(8)
	for _, object := range list.Items {
		if !strings.HasPrefix(object.Namespace, "kube-") {
			steps.Go(func() error {
				return client.IgnoreNotFound(step(ctx, objects.Namespace(object.Namespace), object.ObjectMeta))
			})
		}
	}
	return steps.Wait()
}

func remove(ctx context.Context, objects metadata.ResourceInterface, object metav1.ObjectMeta) error {
	if len(object.Finalizers) > 0 {
		if err := unset(ctx, objects, object.Name, "finalizers"); err != nil {
			return err
		}
	}
	return objects.Delete(ctx, object.Name, *metav1.NewDeleteOptions(0))
}

func unlabel(ctx context.Context, objects metadata.ResourceInterface, namespace metav1.ObjectMeta) error {
	// The API server keeps one label, with the name, on every namespace.
	if len(namespace.Labels) <= 1 {
		return nil
	}
	return unset(ctx, objects, namespace.Name, "labels")
}

func unset(ctx context.Context, objects metadata.ResourceInterface, name, field string) error {
	_, err := objects.Patch(ctx, name, types.MergePatchType, fmt.Appendf(nil, `{"metadata":{%q:null}}`, field), metav1.PatchOptions{})
	return err
}
