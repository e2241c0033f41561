package wire_test

import (
	"encoding/json"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"
	networkingv1 "k8s.io/api/networking/v1"
	strictjson "k8s.io/apimachinery/pkg/runtime/serializer/json"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
)

// put is a write as it arrives.
type put struct {
	method, path string
	body         []byte
}

// writer returns a function that reads an Ingress, writes its status, and returns the request.
func writer(t *testing.T) func(object json.RawMessage, addresses []kube.Address) put {
	t.Helper()
	sent := make(chan put, 1)
	client := connect(t, func(r *http.Request, body []byte) []byte {
		sent <- put{r.Method, r.URL.Path, body}
		return body
	})
	return func(object json.RawMessage, addresses []kube.Address) put {
		ingress, err := kube.DecodeIngress(object)
		require.NoError(t, err)
		_, failure := client.WriteStatus(ingress, addresses)
		require.Nil(t, failure)
		return <-sent
	}
}

// The API server keeps its own managedFields in a write of the status, as test/e2e shows.
func TestStatusBodyIsAnOfficialIngressWithAllMetadataButManagedFields(t *testing.T) {
	strict := strictjson.NewSerializerWithOptions(strictjson.DefaultMetaFactory, scheme.Scheme, scheme.Scheme, strictjson.SerializerOptions{Strict: true})
	write := writer(t)
	for seed := range objectsPerKind {
		object := generate[networkingv1.Ingress](seed)
		addresses := ingressAddresses(generate[networkingv1.Ingress](seed + objectsPerKind).Status)
		sent := write(encode(t, object), addresses)

		require.Equal(t, http.MethodPut, sent.method)
		require.Equal(t, "/apis/networking.k8s.io/v1/namespaces/"+object.Namespace+"/ingresses/shop/status", sent.path)
		decoded, _, err := strict.Decode(sent.body, nil, nil)
		require.NoError(t, err, "seed %d", seed)
		require.IsType(t, object, decoded)
		got := decoded.(*networkingv1.Ingress)
		same(t, seed, addresses, ingressAddresses(got.Status))
		object.ManagedFields = nil
		same(t, seed, string(encode(t, object.ObjectMeta)), string(encode(t, got.ObjectMeta)))
	}
}

func TestMetadataGoesBackByteForByte(t *testing.T) {
	write := writer(t)
	for name, fields := range map[string]string{
		"fields of a later Kubernetes": `"shard":{"weights":[1,null,{"of":true}]},"zone":null`,
		"numbers beyond a float":       `"generation":9007199254740993,"ratio":1.10,"huge":1e400`,
		"escapes and markup":           `"annotations":{"a":"<b>&\u003c\/\n\"","b":"é\u00e9\ud83d\ude00` + "\u2028" + `"}`,
		"order and spacing":            "\"labels\" : {\"z\":\"1\",\n\t\"a\":\"\"}, \"finalizers\":[ ]",
	} {
		t.Run(name, func(t *testing.T) {
			metadata := `{"name":"shop","namespace":"apps","resourceVersion":"7",` + fields + `}`
			sent := write(json.RawMessage(`{"metadata":`+metadata+`,"spec":{}}`), []kube.Address{{IP: "192.0.2.53"}})
			var body struct{ Metadata json.RawMessage }
			require.NoError(t, json.Unmarshal(sent.body, &body))
			require.Equal(t, metadata, string(body.Metadata))
		})
	}
}

func TestStatusIsSpeltAsTheOfficialTypeSpellsIt(t *testing.T) {
	write := writer(t)
	for name, entries := range map[string][]networkingv1.IngressLoadBalancerIngress{
		"withdrawn":       nil,
		"IP and hostname": {{IP: "2001:db8::1"}, {Hostname: "edge.example.org"}},
		"ports":           {{IP: "192.0.2.53", Ports: []networkingv1.IngressPortStatus{{Port: 80, Protocol: "TCP"}, {Port: 443, Protocol: "UDP", Error: new("example.org/Full")}}}},
	} {
		t.Run(name, func(t *testing.T) {
			status := networkingv1.IngressStatus{LoadBalancer: networkingv1.IngressLoadBalancerStatus{Ingress: entries}}
			var body struct{ Status json.RawMessage }
			require.NoError(t, json.Unmarshal(write(encode(t, generate[networkingv1.Ingress](0)), ingressAddresses(status)).body, &body))
			require.JSONEq(t, string(encode(t, status)), string(body.Status))
		})
	}
}
