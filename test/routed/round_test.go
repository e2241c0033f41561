package routed_test

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

const (
	address     = "192.0.2.53"
	serialLabel = "serial"

	// These stand where a Service's name does. The fragile one comes and goes, with a middleware of its name.
	absent    = "absent"
	empty     = "empty"
	fragile   = "fragile"
	wrongPort = "wrong-port"
	bucket    = "bucket"
	vault     = "vault"

	dynamicFile = h.DynamicFile
	middlewares = "http:\n  middlewares:\n    sound: {compress: {}}\n"
)

// round is one Traefik with both providers, and its Ingresses.
type round struct {
	*h.Cluster
	t       *testing.T
	cook    *cook
	traefik *h.Replica
	flags   []string
	steps   int
	// version is Traefik's, if it is not the one under test.
	version  string
	disguise *disguise
	// secureByDefault means that websecure alone is asDefault, and redirects that web leads to it.
	secureByDefault, redirects bool
	// onlyTLS is the ingress-nginx provider's disableNonTLSRouters.
	onlyTLS bool
	// fronted means that a balancer ends TLS, and that the Service sends ports 80 and 443 to web.
	fronted bool

	// declared is the install that kubectl sees, and failed what its check has found in the present set.
	declared string
	failed   map[string]h.Finding

	fragile   *httptest.Server
	history   *history
	stepBegan time.Time
	requests  atomic.Int64
}

func (r *round) drawFlags() {
	const ingress, ofNginx = "--providers.kubernetesingress.", "--providers.kubernetesingressnginx."
	flag := func(oneIn int, flag string) bool {
		on := r.cook.oneIn(oneIn) && (!strings.HasPrefix(flag, ofNginx) || h.HasFlag(r.version, flag))
		if on {
			r.flags = append(r.flags, flag)
		}
		return on
	}
	r.flags = []string{"--providers.kubernetesingressnginx=true"}
	// It must be long enough for a request to fail between an early address and its route.
	r.flags = append(r.flags, "--providers.providersThrottleDuration="+pick(r.cook, []string{"1s", "1s", "2s"}))
	flag(5, ingress+"throttleDuration=1s")
	flag(5, ofNginx+"throttleDuration=1s")
	flag(3, ingress+"strictPrefixMatching=true")
	flag(3, ingress+"allowEmptyServices=false")
	flag(2, ofNginx+"allowSnippetAnnotations=true")
	flag(2, ofNginx+"strictValidatePathType=false")
	flag(2, ofNginx+"globalAllowedResponseHeaders=X-Shop")
	flag(6, "--core.defaultRuleSyntax=v2")
	flag(4, "--api.insecure=true")
	// One that no Service exposes counts for nothing.
	flag(3, "--entryPoints."+pick(r.cook, []string{"metrics", "inner"})+".http.middlewares=absent@file")
	flag(6, "--entryPoints.websecure.http.middlewares="+pick(r.cook, []string{"sound@file", "fragile@file"}))
	r.fronted = flag(4, "--entryPoints.web.forwardedHeaders.trustedIPs=127.0.0.0/8")
	if r.cook.onlyWeb = r.fronted; !r.fronted {
		r.secureByDefault = flag(3, "--entryPoints.websecure.asDefault=true")
		r.redirects = flag(4, "--entryPoints.web.http.redirections.entryPoint.to=websecure")
		r.onlyTLS = flag(4, ofNginx+"disableNonTLSRouters=true")
	}
	// With all its routers there disabled, no mark of the ingress-nginx provider could answer.
	if n := slices.Index(r.flags, "--entryPoints.websecure.http.middlewares=fragile@file"); n >= 0 && (r.secureByDefault || r.onlyTLS) {
		r.flags = slices.Delete(r.flags, n, n+1)
	}
	if r.onlyTLS {
		flag(2, ofNginx+"httpsEntryPoint=websecure")
	} else if flag(4, ofNginx+"httpEntryPoint=web") {
		r.flags = append(r.flags, ofNginx+"httpsEntryPoint=websecure")
	}
}

// server answers with its name.
func (r *round) server(name string) *httptest.Server {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Path", r.URL.Path)
		_, _ = io.WriteString(w, name)
	}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	r.t.Cleanup(server.Close)
	if name == vault {
		server.StartTLS()
	} else {
		server.Start()
	}
	return server
}

// furnish makes all that the Ingresses name.
func (r *round) furnish() {
	r.IngressClass("nginx", h.NginxController)
	for _, name := range []string{"s0", "s1", "s2", "spare", "fallback", vault} {
		r.Serve(h.Apps, name, r.server(name))
	}
	r.fragile = r.server(fragile)
	api, ctx, options := r.Client.CoreV1(), r.Context(), metav1.CreateOptions{}
	_, err := api.Services(h.Apps).Create(ctx, &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: empty}, Spec: corev1.ServiceSpec{Ports: []corev1.ServicePort{{Name: "http", Port: 80}}}}, options)
	r.Must(err)
	_, err = api.ConfigMaps(h.Apps).Create(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "headers"}, Data: map[string]string{"X-Shop": "1"}}, options)
	r.Must(err)
	_, err = api.Secrets(h.Apps).Create(ctx, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: "users"}, StringData: map[string]string{"auth": "nobody:none"}}, options)
	r.Must(err)
}

// stage readies Traefik, and does not start it.
func (r *round) stage() {
	release := r.Install(h.Chart{EntryPoints: []string{"inner"}})
	service := release.Service("traefik", h.LoadBalancer(address))
	if r.fronted {
		service.Edit(func(s *corev1.Service) { s.Spec.Ports[1].TargetPort = s.Spec.Ports[0].TargetPort })
	}
	if r.disguise != nil {
		r.flags = append(r.flags, r.standIn(int(release.Ports["traefik"]))...)
	}
	// What becomes of guards is for TestAMoveLeavesASiteAsItWas.
	r.traefik = release.Pod(h.Placement{}).Stage(h.Traefik{
		Version: r.version, InCluster: true, Listen: true, FakeClock: true, Flags: r.flags,
		Options: []string{"routeCheck=require", "ingressNGINX=true", "accept=guard-dropped,annotation-ignored"}, Files: map[string]string{dynamicFile: middlewares},
	})
}

// setFragile makes or removes that Service and that middleware.
func (r *round) setFragile(there bool) {
	if there {
		r.traefik.WriteFile(dynamicFile, middlewares+"    fragile: {compress: {}}\n")
		r.Serve(h.Apps, fragile, r.fragile)
	} else {
		r.Must(r.Client.CoreV1().Services(h.Apps).Delete(r.Context(), fragile, metav1.DeleteOptions{}))
		r.traefik.WriteFile(dynamicFile, middlewares)
	}
}

// awaitTraefik returns once both providers have applied every change so far.
func (r *round) awaitTraefik(step int) {
	var marks []recipe
	for _, class := range []string{"traefik", "nginx"} {
		mark := recipe{name: fmt.Sprint("mark-", class, step), class: class, shape: oneHost, paths: []path{{text: "/", pathType: prefix, service: "s0"}}}
		mark.host = mark.name + ".test"
		object := mark.object()
		object.Annotations["traefik-status-publisher/ignore"], object.Annotations[router+"entrypoints"] = "true", "web"
		object.Annotations[router+"tls"] = "true"
		r.create(object)
		marks = append(marks, mark)
	}
	for _, mark := range marks {
		r.Eventually(func() error {
			for _, d := range []door{{"web", "https"}, {"websecure", "https"}, {"web", "http"}, {"inner", "http"}} {
				if r.send(mark, mark.targets()[0], d, "/") == answer {
					return nil
				}
			}
			return fmt.Errorf("%s does not answer", mark)
		})
	}
}
