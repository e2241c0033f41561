package harness

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// TraefikController is the controller of the IngressClasses that Traefik takes on.
const TraefikController = "traefik.io/ingress-controller"

// Chart stands for the Helm chart's values. The zero value is the stock chart.
type Chart struct {
	// Name is that of the release and its service account: "traefik" if empty.
	Name string
	// Namespace is "ingress" if empty.
	Namespace string
	// EntryPoints adds to web, websecure, traefik and metrics.
	EntryPoints []string
	// Namespaced sets rbac.namespaced, with these as the provider's namespaces.
	Namespaced []string
	// NoIngressClass leaves out the class "traefik". It is never the default class, so that an
	// Ingress can have none.
	NoIngressClass bool
	// NoRBAC leaves out the roles, for a caller that brings its own.
	NoRBAC bool
}

// Release is an installed chart, at first with no Service and no Pod.
type Release struct {
	Name, Namespace string
	// Labels are on its Pods, and are its Services' selector.
	Labels map[string]string
	// Ports has the container port of each entry point.
	Ports map[string]int32

	cluster *Cluster
	chart   Chart
	granted map[string]bool
	pods    int
}

// Install makes the release's namespace, service account, RBAC and IngressClass.
func (c *Cluster) Install(chart Chart) *Release {
	c.owner.Helper()
	r := &Release{
		Name:      cmp.Or(chart.Name, "traefik"),
		Namespace: cmp.Or(chart.Namespace, "ingress"),
		Ports:     map[string]int32{},
		cluster:   c,
		chart:     chart,
		granted:   map[string]bool{},
	}
	r.Labels = map[string]string{"app.kubernetes.io/name": "traefik", "app.kubernetes.io/instance": r.Name + "-" + r.Namespace}
	for _, entryPoint := range slices.Concat([]string{"web", "websecure", "traefik", "metrics"}, chart.EntryPoints) {
		r.Ports[entryPoint] = c.FreePort()
	}
	c.Namespace(r.Namespace)
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: r.Name}}
	_, err := c.Client.CoreV1().ServiceAccounts(r.Namespace).Create(c.Context(), account, metav1.CreateOptions{})
	c.mustExist(err)
	if !chart.NoRBAC {
		r.grantStock()
	}
	if !chart.NoIngressClass {
		c.IngressClass("traefik", TraefikController)
	}
	return r
}

// Run adds a ready Pod and starts Traefik in it.
func (r *Release) Run(traefik Traefik) *Replica {
	r.cluster.owner.Helper()
	return r.Pod(Placement{}).Start(traefik)
}

// IngressClass makes a class unless it exists.
func (c *Cluster) IngressClass(name, controller string) {
	c.owner.Helper()
	class := &networkingv1.IngressClass{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: networkingv1.IngressClassSpec{Controller: controller}}
	_, err := c.Client.NetworkingV1().IngressClasses().Create(c.Context(), class, metav1.CreateOptions{})
	c.mustExist(err)
}
