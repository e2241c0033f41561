package wire_test

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	strictjson "k8s.io/apimachinery/pkg/runtime/serializer/json"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/utils/ptr"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
)

func pathTo(backend networkingv1.IngressBackend) *kube.Path {
	service := ptr.Deref(backend.Service, networkingv1.IngressServiceBackend{})
	return &kube.Path{Service: service.Name, Port: cmp.Or(service.Port.Name, strconv.Itoa(int(service.Port.Number)))}
}

func TestPathsAddressesAndLabelsAreReadAsTheOfficialTypeWritesThem(t *testing.T) {
	for seed := range objectsPerKind {
		object := generate[networkingv1.Ingress](seed)
		var want []*kube.Path
		for _, rule := range object.Spec.Rules {
			for _, official := range ptr.Deref(rule.HTTP, networkingv1.HTTPIngressRuleValue{}).Paths {
				path := pathTo(official.Backend)
				path.Host, path.Path, path.Type = rule.Host, official.Path, string(ptr.Deref(official.PathType, ""))
				want = append(want, path)
			}
		}
		if backend := object.Spec.DefaultBackend; backend != nil {
			path := pathTo(*backend)
			path.Default, path.Alone = true, len(object.Spec.Rules) == 0
			want = append(want, path)
		}

		got, err := kube.DecodeIngress(encode(t, object))
		require.NoError(t, err)
		same(t, seed, want, got.Paths())
		same(t, seed, want, got.Slim().Paths())
		same(t, seed, ingressAddresses(object.Status), got.Addresses())
		same(t, seed, object.Labels, got.Labels())
	}
}

func TestEventBodyIsAnOfficialEventOnItsIngress(t *testing.T) {
	strict := strictjson.NewSerializerWithOptions(strictjson.DefaultMetaFactory, scheme.Scheme, scheme.Scheme, strictjson.SerializerOptions{Strict: true})
	requests := make(chan put, 1)
	client := connect(t, func(r *http.Request, body []byte) []byte {
		requests <- put{r.Method, r.URL.Path, body}
		return []byte(`{"metadata":{"resourceVersion":"1"}}`)
	})
	const message = `IngressClass "tréafik" <does not> exist \ 100%s`
	for _, name := range []string{"shop", strings.Repeat("a", validation.DNS1123SubdomainMaxLength)} {
		ingress := &kube.Ingress{Namespace: "apps", Name: name, UID: "0-1"}
		require.Nil(t, client.CreateEvent(&kube.Event{Ingress: ingress, Type: corev1.EventTypeWarning, Reason: "Waiting", Message: message}))
		sent := <-requests
		require.Equal(t, "POST /api/v1/namespaces/apps/events", sent.method+" "+sent.path)
		decoded, _, err := strict.Decode(sent.body, nil, nil)
		require.NoError(t, err)
		require.IsType(t, &corev1.Event{}, decoded)
		got := decoded.(*corev1.Event)
		require.Empty(t, validation.IsDNS1123Subdomain(got.Name))
		require.Equal(t, corev1.ObjectReference{APIVersion: "networking.k8s.io/v1", Kind: "Ingress", Namespace: "apps", Name: name, UID: "0-1"}, got.InvolvedObject)
		require.Equal(t, []string{"Warning", "Waiting", message, "traefik-status-publisher"}, []string{got.Type, got.Reason, got.Message, got.Source.Component})
		require.WithinDuration(t, time.Now(), got.LastTimestamp.Time, time.Hour)
	}
}
