package wire_test

import (
	"hash/crc32"
	"net/http"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
)

func stored(t *testing.T, resource kube.Resource, object any) *kube.Store {
	t.Helper()
	store := kube.NewStore(resource)
	decoded, err := kube.DecodeObject(encode(t, object))
	require.NoError(t, err)
	store.Put(decoded, false)
	return store
}

func ingressAddresses(status networkingv1.IngressStatus) []kube.Address {
	var addresses []kube.Address
	for _, entry := range status.LoadBalancer.Ingress {
		address := kube.Address{IP: entry.IP, Hostname: entry.Hostname}
		for _, port := range entry.Ports {
			address.Ports = append(address.Ports, kube.Port{Port: int(port.Port), Protocol: string(port.Protocol), Error: ptr.Deref(port.Error, "")})
		}
		addresses = append(addresses, address)
	}
	return addresses
}

func TestIngressIsReadAsTheOfficialTypeWritesIt(t *testing.T) {
	for seed := range objectsPerKind {
		object := generate[networkingv1.Ingress](seed)
		want := kube.Ingress{
			Namespace: object.Namespace, Name: object.Name, UID: string(object.UID), Version: object.ResourceVersion, Generation: object.Generation,
			Status: kube.Fingerprint(ingressAddresses(object.Status)),
		}
		want.Routing.ClassName = ptr.Deref(object.Spec.IngressClassName, "")
		if seed%2 == 0 {
			writer := generate[metav1.ManagedFieldsEntry](seed)
			writer.FieldsV1 = &metav1.FieldsV1{}
			require.NoError(t, writer.FieldsV1.UnmarshalJSON([]byte(`{"f:status":{"f:loadBalancer":{"f:ingress":{}}}}`)))
			object.ManagedFields = append(object.ManagedFields, *writer)
			want.Writer = writer.Manager

			metav1.SetMetaDataAnnotation(&object.ObjectMeta, "kubernetes.io/ingress.class", writer.Manager)
			want.Routing.ClassAnnotation = writer.Manager
			want.Sum = crc32.ChecksumIEEE([]byte("kubernetes.io/ingress.class=" + writer.Manager))
		}

		got, err := kube.DecodeIngress(encode(t, object))
		require.NoError(t, err)
		// Traefik judges the rest of the routing, in the package routing.
		got.Routing = kube.Routing{ClassName: got.Routing.ClassName, ClassAnnotation: got.Routing.ClassAnnotation}
		same(t, seed, want, *got)
	}
}

func TestServiceIsReadAsTheOfficialTypeWritesIt(t *testing.T) {
	for seed := range objectsPerKind {
		object := generate[corev1.Service](seed)
		if seed%2 == 0 {
			object.Spec.ExternalTrafficPolicy = corev1.ServiceExternalTrafficPolicyLocal
		}
		spec := object.Spec
		want := &kube.Service{
			Namespace: object.Namespace, Name: object.Name, UID: string(object.UID),
			Type: string(spec.Type), Selector: spec.Selector, ClusterIPs: spec.ClusterIPs, ExternalIPs: spec.ExternalIPs, ExternalName: spec.ExternalName,
			Local: seed%2 == 0,
		}
		for _, family := range spec.IPFamilies {
			want.Families = append(want.Families, string(family))
		}
		for _, port := range spec.Ports {
			want.AllPorts = append(want.AllPorts, kube.Port{Port: int(port.Port), Protocol: string(port.Protocol)})
			want.NodePorts = append(want.NodePorts, kube.Port{Port: int(port.NodePort), Protocol: string(port.Protocol)})
			if port.Protocol == corev1.ProtocolTCP {
				want.Ports = append(want.Ports, kube.ServicePort{Name: port.Name, Port: int(port.Port), Target: int(port.TargetPort.IntVal), TargetName: port.TargetPort.StrVal})
			}
		}
		for _, entry := range object.Status.LoadBalancer.Ingress {
			address := kube.Address{IP: entry.IP, Hostname: entry.Hostname}
			for _, port := range entry.Ports {
				address.Ports = append(address.Ports, kube.Port{Port: int(port.Port), Protocol: string(port.Protocol), Error: ptr.Deref(port.Error, "")})
			}
			want.LoadBalancer = append(want.LoadBalancer, address)
		}
		same(t, seed, want, stored(t, kube.Services, object).Services[object.Name])
	}
}

func TestEndpointSliceIsReadAsTheOfficialTypeWritesIt(t *testing.T) {
	for seed := range objectsPerKind {
		object := generate[discoveryv1.EndpointSlice](seed)
		metav1.SetMetaDataLabel(&object.ObjectMeta, discoveryv1.LabelServiceName, "traefik")
		want := &kube.Slice{Service: "traefik", Ports: map[string]int{}}
		for _, port := range object.Ports {
			want.Ports[ptr.Deref(port.Name, "")] = int(ptr.Deref(port.Port, 0))
		}
		for _, endpoint := range object.Endpoints {
			pod, conditions := ptr.Deref(endpoint.TargetRef, corev1.ObjectReference{}), endpoint.Conditions
			terminating := ptr.Deref(conditions.Terminating, false)
			want.Endpoints = append(want.Endpoints, kube.Endpoint{
				Pod: pod.Name, UID: string(pod.UID), Node: ptr.Deref(endpoint.NodeName, ""), IPs: endpoint.Addresses,
				Ready: ptr.Deref(conditions.Serving, ptr.Deref(conditions.Ready, true)) && !terminating, Terminating: terminating,
			})
		}
		same(t, seed, want, stored(t, kube.EndpointSlices, object).Slices[object.Name])
	}
}

func TestNodeIsReadAsTheOfficialTypeWritesIt(t *testing.T) {
	for seed := range objectsPerKind {
		object := generate[corev1.Node](seed)
		byType := map[corev1.NodeAddressType][]string{}
		for _, address := range object.Status.Addresses {
			byType[address.Type] = append(byType[address.Type], address.Address)
		}
		want := &kube.Node{ExternalIPs: byType[corev1.NodeExternalIP], InternalIPs: byType[corev1.NodeInternalIP], Excluded: seed%2 == 0, Ready: seed%3 == 0}
		readiness := []corev1.ConditionStatus{corev1.ConditionTrue, corev1.ConditionFalse, corev1.ConditionUnknown}[seed%3]
		object.Status.Conditions = append(object.Status.Conditions,
			corev1.NodeCondition{Type: corev1.NodeReady, Status: readiness}, corev1.NodeCondition{Type: corev1.NodeDiskPressure, Status: corev1.ConditionTrue})
		if want.Excluded {
			metav1.SetMetaDataLabel(&object.ObjectMeta, corev1.LabelNodeExcludeBalancers, "")
		}
		same(t, seed, want, stored(t, kube.Nodes, object).Nodes[object.Name])
	}
}

func TestIngressClassIsReadAsTheOfficialTypeWritesIt(t *testing.T) {
	for seed := range objectsPerKind {
		object := generate[networkingv1.IngressClass](seed)
		same(t, seed, map[string]string{object.Name: object.Spec.Controller}, stored(t, kube.IngressClasses, object).Controllers)
	}
}

func TestPodIsReadAsTheOfficialTypeWritesIt(t *testing.T) {
	replies := make(chan []byte, 1)
	client := connect(t, func(*http.Request, []byte) []byte { return <-replies })
	for seed := range objectsPerKind {
		object := generate[corev1.Pod](seed)
		want := &kube.Pod{
			Labels: object.Labels, Created: stamp(&object.CreationTimestamp), Terminating: !object.DeletionTimestamp.IsZero(),
			HostNetwork: object.Spec.HostNetwork, HostIPs: []string{object.Status.HostIP},
		}
		for _, host := range object.Status.HostIPs {
			want.HostIPs = append(want.HostIPs, host.IP)
		}
		sidecar := generate[corev1.Container](seed)
		sidecar.RestartPolicy = ptr.To(corev1.ContainerRestartPolicyAlways)
		object.Spec.InitContainers = []corev1.Container{{Name: "ends-before-traefik-starts"}, *sidecar}
		for _, official := range slices.Concat(object.Spec.Containers, object.Spec.InitContainers[1:]) {
			container := kube.Container{Name: official.Name, RestartPolicy: string(ptr.Deref(official.RestartPolicy, "")), Command: official.Command, Args: official.Args}
			for _, port := range official.Ports {
				container.Ports = append(container.Ports, kube.ContainerPort{Name: port.Name, Protocol: string(port.Protocol), ContainerPort: int(port.ContainerPort), HostPort: int(port.HostPort)})
			}
			want.Containers = append(want.Containers, container)
		}
		replies <- encode(t, object)
		got, failure := client.GetPod(object.Namespace, object.Name)
		require.Nil(t, failure)
		same(t, seed, want, got)
	}
}
