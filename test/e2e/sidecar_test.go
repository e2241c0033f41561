package e2e_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

var proxySidecar = corev1.Container{Name: "proxy", Image: "proxy", Ports: []corev1.ContainerPort{{Name: "proxy", ContainerPort: 9443}}}

func addNativeSidecar(spec *corev1.PodSpec, sidecar corev1.Container) {
	sidecar.RestartPolicy = new(corev1.ContainerRestartPolicyAlways)
	spec.InitContainers = append(spec.InitContainers, sidecar)
}

func TestServiceThatTargetsASidecarIsTaken(t *testing.T) {
	for name, row := range map[string]struct {
		port int32
		spec func(*corev1.PodSpec)
	}{
		"a container":      {443, func(s *corev1.PodSpec) { s.Containers = append(s.Containers, proxySidecar) }},
		"a native sidecar": {80, func(s *corev1.PodSpec) { addNativeSidecar(s, proxySidecar) }},
	} {
		t.Run(name, func(t *testing.T) {
			f := install(t, h.Chart{})
			f.Service("traefik", h.LoadBalancer(strangersIP), h.Expose(9443, "proxy"))
			f.Service("guarded", h.LoadBalancer(publicIP), h.Expose(row.port, "proxy"))
			traefik := f.Pod(h.Placement{Spec: row.spec}).Start(options())

			f.shop.Gets(publicIP)
			f.explains(traefik, f.shop, "published", "ingress/guarded", "sidecar")
			// Nothing shows which entry point the sidecar passes its traffic to.
			secure := f.Ingress("secure", h.EntryPoints("websecure"))
			traefik.Reports(secure, "waiting")

			f.Service("direct", h.LoadBalancer(movedIP))
			secure.Gets(movedIP)
			f.shop.Gets(movedIP)
		})
	}
}

func TestTraefikAsANativeSidecarDeclaresItsPorts(t *testing.T) {
	f := install(t, h.Chart{})
	f.Service("traefik")
	f.shop.Edit(h.EntryPoints("web"))
	f.Pod(h.Placement{Node: f.Node("edge", "10.0.0.1", publicIP), HostPort: true, Spec: func(s *corev1.PodSpec) {
		addNativeSidecar(s, s.Containers[0])
		s.Containers = []corev1.Container{{Name: "app", Image: "app"}}
	}}).Start(h.Traefik{})
	f.shop.Gets(publicIP)
}
