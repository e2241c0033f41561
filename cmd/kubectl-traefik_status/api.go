package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/plugin"
)

// The resources that are read. Of Secrets, only the names are.
const (
	ingresses                         = kube.Ingresses
	pods                kube.Resource = "pods"
	namespaces          kube.Resource = "namespaces"
	configMaps          kube.Resource = "configmaps"
	secrets             kube.Resource = "secrets"
	events              kube.Resource = "events"
	deployments         kube.Resource = "deployments"
	daemonSets          kube.Resource = "daemonsets"
	roles               kube.Resource = "roles"
	roleBindings        kube.Resource = "rolebindings"
	clusterRoles        kube.Resource = "clusterroles"
	clusterRoleBindings kube.Resource = "clusterrolebindings"
)

const (
	rbacGroup    = "rbac.authorization.k8s.io"
	traefikGroup = "traefik.io"
)

// groups has the API group of each resource that is not in the core one.
var groups = map[kube.Resource]string{
	kube.Ingresses: "networking.k8s.io", kube.IngressClasses: "networking.k8s.io", kube.EndpointSlices: "discovery.k8s.io",
	roles: rbacGroup, roleBindings: rbacGroup, clusterRoles: rbacGroup, clusterRoleBindings: rbacGroup,
	deployments: "apps", daemonSets: "apps", "middlewares": traefikGroup, "tlsoptions": traefikGroup, "tlsstores": traefikGroup,
}

// api can only get and list, and forward a port to the plugin's page.
type api struct {
	client   *rest.RESTClient
	config   *rest.Config
	host     string
	progress *progress
	// classes are unapplied IngressClasses. A list gives them last, so that they replace those of their names.
	classes []json.RawMessage
}

func newAPI(config *rest.Config, shown *progress) (*api, error) {
	config = rest.CopyConfig(config)
	config.NegotiatedSerializer = scheme.Codecs.WithoutConversion()
	config.UserAgent = "kubectl-traefik_status/" + plugin.Version
	config.WarningHandler = rest.NoWarnings{}
	config.QPS = -1 // requests go one at a time
	client, err := rest.UnversionedRESTClientFor(config)
	return &api{client: client, config: config, host: config.Host, progress: shown}, err
}

// deniedError is a read that the user has no right to.
type deniedError struct {
	verb      string
	resource  kube.Resource
	namespace string
}

func (e *deniedError) Error() string {
	where := "across the cluster"
	if e.namespace != "" {
		where = "in namespace " + e.namespace
	}
	return fmt.Sprintf("you may not %s %s %s", e.verb, e.resource, where)
}

func denied(err error) bool {
	_, is := errors.AsType[*deniedError](err)
	return is
}

func (a *api) request(resource kube.Resource, namespace string) *rest.Request {
	root := "/api/v1"
	if group := groups[resource]; group == traefikGroup {
		root = "/apis/" + group + "/v1alpha1"
	} else if group != "" {
		root = "/apis/" + group + "/v1"
	}
	return a.client.Get().AbsPath(root).NamespaceIfScoped(namespace, namespace != "").Resource(string(resource))
}

// get decodes one object into another.
func (a *api) get(ctx context.Context, resource kube.Resource, namespace, name string, into any) error {
	return a.decode(a.request(resource, namespace).Name(name).Do(ctx), &deniedError{"get", resource, namespace}, into)
}

// param is one of a query.
type param struct{ name, value string }

// list gives each object to take, a page at a time.
func (a *api) list(ctx context.Context, resource kube.Resource, namespace string, take func(object json.RawMessage) error, params ...param) error {
	for next, count := "", 0; ; {
		a.progress.show(fmt.Sprintf("Reading %s: %d so far", resource, count))
		request := a.request(resource, namespace).Param("limit", "500").Param("continue", next)
		for _, p := range params {
			request.Param(p.name, p.value)
		}
		var page struct {
			Metadata metav1.ListMeta
			Items    []json.RawMessage
		}
		if err := a.decode(request.Do(ctx), &deniedError{"list", resource, namespace}, &page); err != nil {
			return err
		}
		if page.Metadata.ResourceVersion == "" {
			return a.notKubernetes()
		}
		if resource == kube.IngressClasses && page.Metadata.Continue == "" {
			page.Items = append(page.Items, a.classes...)
		}
		for _, object := range page.Items {
			if err := take(object); err != nil {
				return fmt.Errorf("cannot read one of the %s: %w", resource, err)
			}
		}
		if next, count = page.Metadata.Continue, count+len(page.Items); next == "" {
			return nil
		}
	}
}

// each is list, with each object decoded.
func each[T any](ctx context.Context, a *api, resource kube.Resource, namespace string, take func(*T), params ...param) error {
	return a.list(ctx, resource, namespace, func(object json.RawMessage) error {
		decoded := new(T)
		err := json.Unmarshal(object, decoded)
		if err == nil {
			take(decoded)
		}
		return err
	}, params...)
}

func (a *api) names(ctx context.Context, resource kube.Resource, namespace string, params ...param) ([]string, error) {
	names := []string{}
	err := each(ctx, a, resource, namespace, func(object *metav1.PartialObjectMetadata) { names = append(names, object.Name) }, params...)
	return names, err
}

// secretNames asks for a table with no objects. Even their metadata could hold the data, in the annotation of kubectl apply.
func (a *api) secretNames(ctx context.Context, namespace string) ([]string, error) {
	var table metav1.Table
	request := a.request(secrets, namespace).Param("includeObject", "None").SetHeader("Accept", "application/json;as=Table;v=v1;g=meta.k8s.io")
	err := a.decode(request.Do(ctx), &deniedError{"list", secrets, namespace}, &table)
	var names []string
	for _, row := range table.Rows {
		names = append(names, fmt.Sprint(row.Cells[0]))
	}
	return names, err
}

func (a *api) decode(result rest.Result, ifDenied *deniedError, into any) error {
	err := result.Error()
	if failure, is := errors.AsType[*url.Error](err); is {
		return fmt.Errorf("cannot reach the API server at %s (%w); check the network, and that --context and --kubeconfig name the right cluster", a.host, failure.Err)
	}
	switch {
	case apierrors.IsForbidden(err):
		return ifDenied
	case apierrors.IsUnauthorized(err):
		return fmt.Errorf("the API server at %s rejects your credentials; log in again", a.host)
	case err != nil:
		return fmt.Errorf("cannot %s %s at %s (%w); try again, and check the API server if it lasts", ifDenied.verb, ifDenied.resource, a.host, err)
	}
	if body, _ := result.Raw(); json.Unmarshal(body, into) != nil {
		return a.notKubernetes()
	}
	return nil
}

func (a *api) notKubernetes() error {
	return fmt.Errorf("what answers at %s is not a Kubernetes API server; check --context and --kubeconfig, and any proxy between", a.host)
}
