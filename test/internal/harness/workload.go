package harness

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

var (
	entryPointFlag = regexp.MustCompile(`(?i)^(--entryPoints\.([^.]+)\.address=).*:(\d+)(/tcp)?$`)
	listenFlag     = regexp.MustCompile(`(?i)^(--providers\.plugin\.[^.]+\.listen=).*`)
)

// Workload is a Traefik Deployment or DaemonSet from real manifests. The harness stands in for its
// controller and the kubelet, and changes only where Traefik listens.
type Workload struct {
	// Replicas is 1 if the manifests name no number.
	Replicas int
	// Template has the moved ports.
	Template corev1.PodTemplateSpec
	// Version is that of Traefik.Version, whatever the image.
	Version string

	release *Release
	// moved has the free port that stands for each entry point's own.
	moved map[int32]int32
}

// Deploy applies manifests that hold one Deployment or DaemonSet, and starts no Pod.
func (c *Cluster) Deploy(manifests Manifests) *Workload {
	c.owner.Helper()
	// A DaemonSet keeps its template in the same place.
	found := Typed[appsv1.Deployment](c, manifests, "Deployment", "DaemonSet")
	if len(found) != 1 {
		c.owner.Fatalf("want one Deployment or DaemonSet in the manifests, got %d", len(found))
	}
	c.Apply(manifests)
	return c.workload(found[0], Typed[corev1.Service](c, manifests, "Service"))
}

// Adopt takes on a Deployment or DaemonSet that Helm has installed, and starts no Pod.
func (c *Cluster) Adopt(namespace, name string) *Workload {
	c.owner.Helper()
	services, err := c.Client.CoreV1().Services(namespace).List(c.Context(), metav1.ListOptions{})
	c.Must(err)
	if set, err := c.Client.AppsV1().DaemonSets(namespace).Get(c.Context(), name, metav1.GetOptions{}); err == nil {
		return c.workload(appsv1.Deployment{ObjectMeta: set.ObjectMeta, Spec: appsv1.DeploymentSpec{Template: set.Spec.Template}}, services.Items)
	}
	deployment, err := c.Client.AppsV1().Deployments(namespace).Get(c.Context(), name, metav1.GetOptions{})
	c.Must(err)
	return c.workload(*deployment, services.Items)
}

func (c *Cluster) workload(deployment appsv1.Deployment, services []corev1.Service) *Workload {
	c.owner.Helper()
	spec := deployment.Spec
	w := &Workload{Replicas: 1, Template: spec.Template, moved: map[int32]int32{}, release: &Release{
		Name:      spec.Template.Spec.ServiceAccountName,
		Namespace: deployment.Namespace,
		Labels:    spec.Template.Labels,
		Ports:     map[string]int32{},
		cluster:   c,
	}}
	if spec.Replicas != nil {
		w.Replicas = int(*spec.Replicas)
	}
	w.movePorts()
	for _, service := range services {
		w.retarget(service.Name)
	}
	// The authorizer works from a cache.
	c.Eventually(func() error { return w.release.mayUse("ingresses/status", true) })
	c.Eventually(func() error { return w.release.mayUse("pods", true) })
	return w
}

func (w *Workload) container() *corev1.Container { return &w.Template.Spec.Containers[0] }

func (w *Workload) movePorts() {
	c := w.release.cluster
	c.owner.Helper()
	for _, arg := range w.container().Args {
		if match := entryPointFlag.FindStringSubmatch(arg); match != nil {
			port, err := strconv.ParseInt(match[3], 10, 32)
			c.Must(err)
			free := c.FreePort()
			w.moved[int32(port)], w.release.Ports[match[2]] = free, free
		}
	}
	for i, port := range w.container().Ports {
		if free, ok := w.moved[port.ContainerPort]; ok {
			w.container().Ports[i].ContainerPort = free
		}
	}
}

// retarget makes a Service's numbered target ports follow. Named ones do by themselves.
func (w *Workload) retarget(name string) {
	c := w.release.cluster
	c.owner.Helper()
	service := w.Service(name)
	for i, port := range service.Spec.Ports {
		if free, ok := w.moved[port.TargetPort.IntVal]; ok {
			service.Spec.Ports[i].TargetPort = intstr.FromInt32(free)
		}
	}
	_, err := c.Client.CoreV1().Services(service.Namespace).Update(c.Context(), service.Service, metav1.UpdateOptions{})
	c.Must(err)
}

// Service returns one of the workload's namespace.
func (w *Workload) Service(name string) *Service {
	c := w.release.cluster
	c.owner.Helper()
	service, err := c.Client.CoreV1().Services(w.release.Namespace).Get(c.Context(), name, metav1.GetOptions{})
	c.Must(err)
	return &Service{Service: service, cluster: c}
}

// Run adds a ready Pod from the template, and starts Traefik in it with the template's arguments,
// variables and ConfigMaps. It can reach no catalog but the given one.
func (w *Workload) Run(node *Node, catalog *Catalog) *Replica {
	w.release.cluster.owner.Helper()
	pod := w.pod(node)
	return pod.Start(Traefik{
		Version:   w.Version,
		Plugin:    NoPlugin,
		Without:   []string{"--"},
		InCluster: true,
		NoPodEnv:  true,
		Env:       slices.Concat(w.env(pod), catalog.Env),
		Prepare: func(r *Replica) {
			r.traefik.Flags = w.flags(r)
			w.mountConfigMaps(r)
		},
	})
}

func (w *Workload) pod(node *Node) *Pod {
	r, c := w.release, w.release.cluster
	c.owner.Helper()
	c.pods++
	r.pods++
	template := w.Template.DeepCopy()
	template.Name, template.Spec.NodeName = fmt.Sprintf("%s-%d", r.Name, c.pods), node.Name
	made, err := c.Client.CoreV1().Pods(r.Namespace).Create(c.Context(), &corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec}, metav1.CreateOptions{})
	c.Must(err)
	pod := &Pod{
		Name:    made.Name,
		IPs:     []string{fmt.Sprintf("10.244.0.%d", c.pods), fmt.Sprintf("fd00:244::%d", c.pods)},
		release: r,
		uid:     made.UID,
		hostIP:  node.InternalIP,
		host:    fmt.Sprintf("127.0.0.%d", r.pods),
	}
	pod.SetReady(true)
	return pod
}

func (w *Workload) flags(r *Replica) []string {
	var flags []string
	for _, arg := range w.container().Args {
		if match := entryPointFlag.FindStringSubmatch(arg); match != nil {
			arg = match[1] + r.Pod.Address(match[2]) + match[4]
		}
		flags = append(flags, listenFlag.ReplaceAllString(arg, "${1}"+r.Listen))
	}
	// Not the manifests': they let an Ingress reach the Backend, and without a two-second delay.
	return append(flags, "--providers.kubernetesingress.allowExternalNameServices=true", "--providers.providersThrottleDuration=100ms")
}

func (w *Workload) env(pod *Pod) []string {
	owner := w.release.cluster.owner
	owner.Helper()
	fields := map[string]string{"metadata.name": pod.Name, "metadata.namespace": w.release.Namespace}
	var env []string
	for _, variable := range w.container().Env {
		value := variable.Value
		if from := variable.ValueFrom; from != nil {
			if from.FieldRef == nil || fields[from.FieldRef.FieldPath] == "" {
				owner.Fatalf("the harness cannot give %s its value from %v", variable.Name, from)
			}
			value = fields[from.FieldRef.FieldPath]
		}
		env = append(env, variable.Name+"="+value)
	}
	return env
}

// mountConfigMaps takes the replica's folder for the container's root, which is Traefik's working
// directory in its image.
func (w *Workload) mountConfigMaps(r *Replica) {
	c := w.release.cluster
	c.owner.Helper()
	for _, volume := range w.Template.Spec.Volumes {
		for _, mount := range w.container().VolumeMounts {
			if volume.ConfigMap == nil || mount.Name != volume.Name {
				continue
			}
			configMap, err := c.Client.CoreV1().ConfigMaps(w.release.Namespace).Get(c.Context(), volume.ConfigMap.Name, metav1.GetOptions{})
			c.Must(err)
			for name, content := range configMap.Data {
				r.WriteFile(path.Join(strings.TrimPrefix(mount.MountPath, "/"), name), content)
			}
		}
	}
}
