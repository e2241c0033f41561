//go:build cluster

package cluster_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/watch"
)

const (
	// pinger is a container that answers /ping on port 8080.
	pinger = `name: pinger, image: "traefik:v3.8.3", args: [--ping=true, --global.checkNewVersion=false]`

	backend = `
{apiVersion: v1, kind: Namespace, metadata: {name: apps}}
---
{apiVersion: v1, kind: Service, metadata: {name: web, namespace: apps}, spec: {selector: {app: web}, ports: [{port: 80, targetPort: 8080}]}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: apps}
spec:
  selector: {matchLabels: {app: web}}
  template: {metadata: {labels: {app: web}}, spec: {containers: [{` + pinger + `}]}}`
)

func (u *user) addIngress(name string) {
	u.t.Helper()
	u.run(`kubectl --namespace apps create ingress "$1" --class traefik --rule "$1.example.org/*=web:80"`, name)
}

func addresses(ingress *networkingv1.Ingress) string {
	var all []string
	for _, entry := range ingress.Status.LoadBalancer.Ingress {
		all = append(all, entry.IP+entry.Hostname)
	}
	return strings.Join(all, ",")
}

func (u *user) awaitAddress(name, want string) {
	u.t.Helper()
	u.eventually(func(t *assert.CollectT) {
		ingress, err := client.NetworkingV1().Ingresses(appsNamespace).Get(u.t.Context(), name, metav1.GetOptions{})
		require.NoError(t, err)
		require.Equal(t, want, addresses(ingress), name)
	})
}

// publishes makes an Ingress, and waits until it has the address and is answered there.
func (u *user) publishes(name, address string) {
	u.t.Helper()
	u.addIngress(name)
	u.awaitAddress(name, address)
	u.answers(name, address, 80)
}

// answers has the kubelet send the request, as a readiness probe, since only the cluster can reach the address.
func (u *user) answers(name, address string, port int) {
	u.t.Helper()
	pod := strings.TrimSpace(u.run(fmt.Sprintf(`kubectl --namespace apps create -o name -f -<<'END'
{apiVersion: v1, kind: Pod, metadata: {generateName: request-}, spec: {containers: [{%s,
  readinessProbe: {periodSeconds: 1, httpGet: {host: %q, port: %d, path: /ping, httpHeaders: [{name: Host, value: %s.example.org}]}}}]}}
END`, pinger, address, port, name)))
	u.run(`kubectl --namespace apps wait --for=condition=Ready --timeout=3m "$1" && kubectl --namespace apps delete --wait=false "$1"`, pod)
}

func (u *user) clusterIP() string {
	u.t.Helper()
	service, err := client.CoreV1().Services(traefikNamespace).Get(u.t.Context(), "traefik", metav1.GetOptions{})
	require.NoError(u.t, err)
	return service.Spec.ClusterIP
}

// rolledOut waits until no old pod of Traefik is left, and returns the new ones.
func (u *user) rolledOut(kind string, replicas int) []corev1.Pod {
	u.t.Helper()
	u.run(`kubectl --namespace ingress rollout status "$1/traefik"`, kind)
	var pods []corev1.Pod
	u.eventually(func(t *assert.CollectT) {
		list, err := client.CoreV1().Pods(traefikNamespace).List(u.t.Context(), metav1.ListOptions{})
		require.NoError(t, err)
		require.Equal(t, replicas, len(list.Items))
		pods = list.Items
	})
	for _, pod := range pods {
		require.Zero(u.t, pod.Status.ContainerStatuses[0].RestartCount, pod.Name)
	}
	return pods
}

// started waits for a pod to log the start of that version, and returns its log.
func (u *user) started(pod corev1.Pod, version string) string {
	u.t.Helper()
	var log []byte
	u.eventually(func(t *assert.CollectT) {
		var err error
		log, err = client.CoreV1().Pods(traefikNamespace).GetLogs(pod.Name, &corev1.PodLogOptions{}).DoRaw(u.t.Context())
		require.NoError(t, err)
		require.Contains(t, string(log), "traefik-status-publisher "+version+" started")
	})
	return string(log)
}

// watchStatuses returns a function that lists every change of an address that an Ingress has had since.
// It misses none: the watch goes on from the last version seen, or fails the test.
func (u *user) watchStatuses() func() []string {
	u.t.Helper()
	api := client.NetworkingV1().Ingresses(appsNamespace)
	list, err := api.List(u.t.Context(), metav1.ListOptions{})
	require.NoError(u.t, err)
	last := map[string]string{}
	for _, ingress := range list.Items {
		last[ingress.Name] = addresses(&ingress)
	}
	watcher, err := watch.NewRetryWatcherWithContext(u.t.Context(), list.ResourceVersion, &cache.ListWatch{WatchFuncWithContext: api.Watch})
	require.NoError(u.t, err)

	var lock sync.Mutex
	var changes []string
	go func() {
		for event := range watcher.ResultChan() {
			lock.Lock()
			if ingress, ok := event.Object.(*networkingv1.Ingress); ok {
				if before, now := last[ingress.Name], addresses(ingress); before != "" && before != now {
					changes = append(changes, fmt.Sprintf("%s: from %q to %q", ingress.Name, before, now))
				}
				last[ingress.Name] = addresses(ingress)
			} else {
				changes = append(changes, fmt.Sprint("the watch failed: ", event.Object))
			}
			lock.Unlock()
		}
	}()
	return func() []string {
		lock.Lock()
		defer lock.Unlock()
		return slices.Clone(changes)
	}
}
