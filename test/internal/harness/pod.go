package harness

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
)

// Placement says where a Pod runs and how it takes traffic.
type Placement struct {
	// Node is a shared default node if nil.
	Node *Node
	// HostPort maps the node's 80 and 443 to web and websecure.
	HostPort    bool
	HostNetwork bool
	Unready     bool
	// Args are what its spec shows as Traefik's arguments, as from Release.Args. They start nothing.
	Args []string
	// Spec changes the Pod before it is made, as by adding a sidecar.
	Spec func(*corev1.PodSpec)
}

// Pod is one of a release's. Nothing runs in it until Start.
type Pod struct {
	Name string
	// IPs are the addresses in its status, IPv4 first. Nothing listens there.
	IPs []string

	release *Release
	uid     types.UID
	hostIP  string
	// host is the loopback address that stands for its network namespace: the pods of a release
	// share their port numbers.
	host string
}

// Pod adds a running Pod.
func (r *Release) Pod(placement Placement) *Pod {
	c := r.cluster
	c.owner.Helper()
	if placement.Node == nil {
		placement.Node = c.Node("default-node", "10.0.0.250")
	}
	c.pods++
	r.pods++
	p := &Pod{
		Name:    fmt.Sprintf("%s-%d", r.Name, c.pods),
		IPs:     []string{fmt.Sprintf("10.244.0.%d", c.pods), fmt.Sprintf("fd00:244::%d", c.pods)},
		release: r,
		hostIP:  placement.Node.InternalIP,
		host:    fmt.Sprintf("127.0.0.%d", r.pods),
	}
	if placement.HostNetwork {
		p.IPs = []string{p.hostIP}
	}
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: p.Name, Labels: r.Labels},
		Spec: corev1.PodSpec{
			NodeName:           placement.Node.Name,
			HostNetwork:        placement.HostNetwork,
			ServiceAccountName: r.Name,
			Containers:         []corev1.Container{{Name: r.Name, Image: "traefik", Args: placement.Args, Ports: r.containerPorts(placement)}},
		},
	}
	if placement.Spec != nil {
		placement.Spec(&pod.Spec)
	}
	pod, err := c.Client.CoreV1().Pods(r.Namespace).Create(c.Context(), pod, metav1.CreateOptions{})
	c.Must(err)
	p.uid = pod.UID
	p.SetReady(!placement.Unready)
	return p
}

func (r *Release) containerPorts(placement Placement) []corev1.ContainerPort {
	var ports []corev1.ContainerPort
	for _, entryPoint := range slices.Sorted(maps.Keys(r.Ports)) {
		port := corev1.ContainerPort{Name: portName(entryPoint), ContainerPort: r.Ports[entryPoint]}
		if placement.HostPort {
			port.HostPort = map[string]int32{"web": 80, "websecure": 443}[entryPoint]
		}
		ports = append(ports, port)
	}
	return ports
}

// portName is the chart's name for an entry point's port.
func portName(entryPoint string) string {
	return strings.ToLower(entryPoint[:min(len(entryPoint), 15)])
}

// Address is where the Pod's Traefik listens for an entry point.
func (p *Pod) Address(entryPoint string) string {
	return hostPort(p.host, p.release.Ports[entryPoint])
}

// SetReady sets the Pod's status as the kubelet would.
func (p *Pod) SetReady(ready bool) {
	c := p.release.cluster
	c.owner.Helper()
	pods := c.Client.CoreV1().Pods(p.release.Namespace)
	pod, err := pods.Get(c.Context(), p.Name, metav1.GetOptions{})
	c.Must(err)
	condition := corev1.PodCondition{Type: corev1.PodReady, Status: corev1.ConditionFalse, LastTransitionTime: metav1.Now()}
	if ready {
		condition.Status = corev1.ConditionTrue
	}
	pod.Status = corev1.PodStatus{
		Phase:      corev1.PodRunning,
		Conditions: []corev1.PodCondition{condition},
		StartTime:  &pod.CreationTimestamp,
		HostIP:     p.hostIP,
		HostIPs:    []corev1.HostIP{{IP: p.hostIP}},
		PodIP:      p.IPs[0],
	}
	for _, ip := range p.IPs {
		pod.Status.PodIPs = append(pod.Status.PodIPs, corev1.PodIP{IP: ip})
	}
	_, err = pods.UpdateStatus(c.Context(), pod, metav1.UpdateOptions{})
	c.Must(err)
}

// Terminate starts the Pod's deletion. With no kubelet, it stays terminating until Delete.
func (p *Pod) Terminate() {
	p.release.cluster.owner.Helper()
	p.delete(3600)
}

// Delete removes the Pod, which also voids its tokens. Its process is not touched.
func (p *Pod) Delete() {
	p.release.cluster.owner.Helper()
	p.delete(0)
}

// Replace deletes the Pod, and returns a new one on its loopback address, as a rollout would.
func (p *Pod) Replace(placement Placement) *Pod {
	c := p.release.cluster
	c.owner.Helper()
	p.Delete()
	next := p.release.Pod(placement)
	next.host = p.host
	c.Eventually(next.listed)
	return next
}

func (p *Pod) delete(graceSeconds int64) {
	c := p.release.cluster
	c.owner.Helper()
	c.Must(c.Client.CoreV1().Pods(p.release.Namespace).Delete(c.Context(), p.Name, *metav1.NewDeleteOptions(graceSeconds)))
}

// Token returns a new service account token that is bound to the Pod.
func (p *Pod) Token() string {
	p.release.cluster.owner.Helper()
	return p.release.token(&authenticationv1.BoundObjectReference{APIVersion: "v1", Kind: "Pod", Name: p.Name, UID: p.uid})
}

// UnboundToken returns a token of the release's service account that names no pod.
func (r *Release) UnboundToken() string {
	r.cluster.owner.Helper()
	return r.token(nil)
}

func (r *Release) token(boundTo *authenticationv1.BoundObjectReference) string {
	c := r.cluster
	c.owner.Helper()
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{BoundObjectRef: boundTo, ExpirationSeconds: new(int64(7 * 24 * 3600))}}
	request, err := c.Client.CoreV1().ServiceAccounts(r.Namespace).CreateToken(c.Context(), r.Name, request, metav1.CreateOptions{})
	c.Must(err)
	return request.Status.Token
}

// listed returns nil once the EndpointSlices of every Service that selects the Pod name it.
func (p *Pod) listed() error {
	c, namespace := p.release.cluster, p.release.Namespace
	services, err := c.Client.CoreV1().Services(namespace).List(c.Context(), metav1.ListOptions{})
	if err != nil {
		return err
	}
	endpointSlices, err := c.Client.DiscoveryV1().EndpointSlices(namespace).List(c.Context(), metav1.ListOptions{})
	if err != nil {
		return err
	}
	listedBy := map[string]bool{}
	for _, slice := range endpointSlices.Items {
		if slices.ContainsFunc(slice.Endpoints, func(e discoveryv1.Endpoint) bool { return e.TargetRef != nil && e.TargetRef.UID == p.uid }) {
			listedBy[slice.Labels[discoveryv1.LabelServiceName]] = true
		}
	}
	for _, service := range services.Items {
		selects := len(service.Spec.Selector) > 0 && labels.SelectorFromSet(service.Spec.Selector).Matches(labels.Set(p.release.Labels))
		if selects && service.Spec.Type != corev1.ServiceTypeExternalName && !listedBy[service.Name] {
			return fmt.Errorf("no EndpointSlice of Service %s names Pod %s", service.Name, p.Name)
		}
	}
	return nil
}
