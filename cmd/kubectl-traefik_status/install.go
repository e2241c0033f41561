package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/routers"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/static"
)

var (
	// traefikImage leaves out the likes of traefik/whoami and traefik-forward-auth.
	traefikImage = regexp.MustCompile(`(^|[/-])traefik(-hub)?([:@][^/]*)?$`)
	imageVersion = regexp.MustCompile(`:(v?\d+\.\d+)[^/]*$`)
	providerFlag = regexp.MustCompile(`(?i)^--?providers\.kubernetesingress`)
)

// install is a Traefik, as the pod shows it whose view of the addresses would win.
type install struct {
	name      string
	pod       *corev1.Pod
	container *corev1.Container
}

func (i *install) account() string {
	return cmp.Or(i.pod.Spec.ServiceAccountName, "default")
}

// listInstalls returns those of a namespace, or of all, by NAMESPACE/NAME.
func listInstalls(ctx context.Context, server *api, namespace string) (map[string]*install, error) {
	found := map[string]*install{}
	err := each(ctx, server, pods, namespace, func(pod *corev1.Pod) {
		seen := &install{pod: pod, container: traefikIn(&pod.Spec)}
		if seen.container == nil || pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed {
			return
		}
		seen.name = pod.Namespace + "/" + seen.workload()
		if known := found[seen.name]; known == nil || wins(pod, known.pod) {
			found[seen.name] = seen
		}
	})
	return found, err
}

// traefikIn returns its container, or nil.
func traefikIn(spec *corev1.PodSpec) *corev1.Container {
	sidecars := slices.DeleteFunc(slices.Clone(spec.InitContainers), func(c corev1.Container) bool { return c.RestartPolicy == nil })
	for _, c := range slices.Concat(spec.Containers, sidecars) {
		if traefikImage.MatchString(c.Image) || slices.ContainsFunc(c.Args, providerFlag.MatchString) {
			return &c
		}
	}
	return nil
}

// workload is the name of its Deployment or DaemonSet. Bare pods go by their service account.
func (i *install) workload() string {
	if owner := metav1.GetControllerOf(i.pod); owner != nil {
		return strings.TrimSuffix(owner.Name, "-"+i.pod.Labels["pod-template-hash"])
	}
	return i.account()
}

// wins follows the replicas' own rule: the newest ready one has its way.
func wins(pod, other *corev1.Pod) bool {
	if ready(pod) != ready(other) {
		return ready(pod)
	}
	return !pod.CreationTimestamp.Before(&other.CreationTimestamp)
}

func ready(pod *corev1.Pod) bool {
	return pod.DeletionTimestamp == nil && slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}

// findInstall returns the only Traefik with an Ingress provider, or the one that is named, and its configuration.
func (f *forecaster) findInstall(ctx context.Context) (*install, *static.Reading, error) {
	namespace := namespaceOf(f.traefik)
	found, err := listInstalls(ctx, f.server, namespace)
	if denied(err) && f.traefik == "" && f.namespace != "" {
		if found, _ = listInstalls(ctx, f.server, f.namespace); len(found) > 0 {
			err = nil
		}
	}
	if err != nil {
		return nil, nil, err
	}
	readings, failures := map[string]*static.Reading{}, map[string]error{}
	var names, idle []string
	for _, name := range slices.Sorted(maps.Keys(found)) {
		if f.traefik == "" || f.traefik == name {
			readings[name], failures[name] = found[name].configuration(ctx, f.server, f.configFile)
		}
		if r := readings[name]; f.traefik == "" && failures[name] == nil && r.Unreadable == nil && r.Config.Ingress == nil && r.Config.NGINX == nil {
			idle = append(idle, name)
		} else {
			names = append(names, name)
		}
	}
	chosen := f.traefik
	if chosen == "" && len(names) == 1 {
		chosen = names[0]
	}
	if found[chosen] == nil {
		return nil, nil, f.noInstall(ctx, names, idle)
	}
	if version := imageVersion.FindStringSubmatch(found[chosen].container.Image); version != nil && failures[chosen] == nil {
		reading := readings[chosen]
		routers.NoteVersion(&reading.Config.Routes, version[1])
		reading.Version2 = strings.HasPrefix(strings.TrimPrefix(version[1], "v"), "2.")
		reading.OldSyntax = reading.OldSyntax || reading.Version2
	}
	return found[chosen], readings[chosen], failures[chosen]
}

// noInstall says why there is not exactly one. idle are those with no Ingress provider.
func (f *forecaster) noInstall(ctx context.Context, names, idle []string) error {
	namespace := namespaceOf(f.traefik)
	var stopped []string
	for _, resource := range []kube.Resource{deployments, daemonSets} {
		// Without the right to list them, the message is only less exact.
		_ = each(ctx, f.server, resource, namespace, func(w *workload) {
			name := w.Metadata.Namespace + "/" + w.Metadata.Name
			if traefikIn(&w.Spec.Template.Spec) != nil && !slices.Contains(idle, name) && (f.traefik == "" || f.traefik == name) {
				stopped = append(stopped, name)
			}
		})
	}
	switch {
	case f.traefik == "" && len(names) > 1:
		return fmt.Errorf("there are %d Traefik installs; pick one with --traefik: %s", len(names), strings.Join(names, ", "))
	case len(stopped) > 0:
		return fmt.Errorf("the Traefik %s is scaled to zero, or cannot make its pods, so no Ingress is served; scale it up, or see why with kubectl describe", few(stopped))
	case len(names) > 0:
		return fmt.Errorf("there is no Traefik %s; give --traefik one of %s", f.traefik, strings.Join(names, ", "))
	case f.traefik != "":
		return fmt.Errorf("no pod in namespace %s runs Traefik; correct --traefik, or leave it out to search all namespaces", namespace)
	case len(idle) > 0:
		return fmt.Errorf("the Traefik %s has no Ingress provider; turn on providers.kubernetesIngress, or name another cluster with --context", few(idle))
	}
	return fmt.Errorf("no pod in the cluster at %s runs Traefik; install Traefik first, or name its cluster with --context", f.server.host)
}

// workload is a Deployment or a DaemonSet.
type workload struct {
	Metadata struct{ Namespace, Name string }
	Spec     struct{ Template corev1.PodTemplateSpec }
}
