package routecheck_test

import (
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

const (
	challenge = "/.well-known/acme-challenge/token"
	// app is a Service with an endpoint, which Traefik takes with no option.
	app = "app"
)

type options = []h.IngressOption

// noCause has Traefik drop an Ingress for what the plugin does not check: see headless.
var noCause = options{h.Paths("/", "headless")}

// headless makes a Service that asks for its cluster IP to be used, and has none.
func (f *fixture) headless() {
	_, err := f.Client.CoreV1().Services(h.Apps).Create(f.Context(), &corev1.Service{
		ObjectMeta: metav1.ObjectMeta{Name: "headless", Annotations: map[string]string{"traefik.ingress.kubernetes.io/service.nativelb": "true"}},
		Spec:       corev1.ServiceSpec{ClusterIP: corev1.ClusterIPNone, Ports: []corev1.ServicePort{{Name: "http", Port: 80}}},
	}, metav1.CreateOptions{})
	f.Must(err)
	f.endpoint("headless")
}

// trouble is an Ingress with a cause or a doubt, and the advice that it is given.
type trouble struct {
	name, code string
	// says has what the reason must name.
	says    []string
	options options
	// doubt means that it gets its address, and nginx that it has the class and the address of ingress-nginx.
	doubt, nginx bool
	// url answers only once the advice is followed. %s is the host, and the default is http://%s/.
	url string
	// Traefik has this trouble from the release since, and no longer from until.
	since, until string

	// The advice is an edit, another step, or an option of Traefik's.
	edit options
	do   func(f *fixture)
	flag string
}

func onPath(pathType networkingv1.PathType, text string) h.IngressOption {
	return func(i *networkingv1.Ingress) {
		first := &i.Spec.Rules[0].HTTP.Paths[0]
		first.Path, first.PathType = text, &pathType
	}
}

func toPort(number int32) h.IngressOption {
	return func(i *networkingv1.Ingress) {
		i.Spec.Rules[0].HTTP.Paths[0].Backend.Service.Port = networkingv1.ServiceBackendPort{Number: number}
	}
}

func onHost(host string) h.IngressOption {
	return func(i *networkingv1.Ingress) { i.Spec.Rules[0].Host = host }
}

func defaultBackend(service string) h.IngressOption {
	return func(i *networkingv1.Ingress) {
		i.Spec.DefaultBackend = h.NewIngress("", h.OnlyDefaultBackend(service)).Spec.DefaultBackend
	}
}

func unannotated(i *networkingv1.Ingress) { i.Annotations = nil }

func withTLS(i *networkingv1.Ingress) { i.Spec.TLS = []networkingv1.IngressTLS{{SecretName: "absent"}} }

func (f *fixture) clusterIP(name string, port int32) {
	service := &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: corev1.ServiceSpec{Ports: []corev1.ServicePort{{Name: "http", Port: port}}}}
	_, err := f.Client.CoreV1().Services(h.Apps).Create(f.Context(), service, metav1.CreateOptions{})
	f.Must(err)
}

// endpoint leads a Service to the backend. The API takes a loopback address only as a name.
func (f *fixture) endpoint(service string) {
	backend, err := url.Parse(f.BackendURL())
	f.Must(err)
	port, err := strconv.Atoi(backend.Port())
	f.Must(err)
	_, err = f.Client.DiscoveryV1().EndpointSlices(h.Apps).Create(f.Context(), &discoveryv1.EndpointSlice{
		ObjectMeta:  metav1.ObjectMeta{Name: service, Labels: map[string]string{discoveryv1.LabelServiceName: service}},
		AddressType: discoveryv1.AddressTypeFQDN,
		Endpoints:   []discoveryv1.Endpoint{{Addresses: []string{backend.Hostname()}}},
		Ports:       []discoveryv1.EndpointPort{{Name: new("http"), Port: new(int32(port))}},
	}, metav1.CreateOptions{})
	f.Must(err)
}

func troubles() []trouble {
	const ingressFlag, nginxFlag = "--providers.kubernetesingress.", "--providers.kubernetesingressnginx."
	specific, prefix := networkingv1.PathTypeImplementationSpecific, networkingv1.PathTypePrefix
	toApp, plain := h.Paths("/", app), options{unannotated}
	return []trouble{
		{name: "no-middleware", code: "router-disabled", says: []string{`"apps-login@kubernetescrd" does not exist`},
			options: options{h.Middlewares("apps-login@kubernetescrd")}, edit: options{h.Middlewares("login@file")}},
		{name: "long-name", code: "router-disabled", says: []string{`middleware "xxx`, `xxx@file" does not exist`},
			options: options{h.Middlewares(strings.Repeat("x", 100_000) + "@file")}, edit: plain},
		{name: "odd-matcher", code: "router-disabled", says: []string{"parsing rule"},
			options: options{onPath(specific, "/open("), h.Annotation(routerOption+"pathmatcher", "PathRegexp")}, edit: options{onPath(specific, "/")}},
		{name: "no-service", code: "missing-service", says: []string{"apps/checkout", "does not exist"},
			options: options{h.Paths("/shop", app, "/pay", "checkout")}, url: "http://%s/pay",
			do: func(f *fixture) { f.clusterIP("checkout", 80); f.endpoint("checkout") }},
		{name: "other-port", code: "missing-port", says: []string{`"other-port.apps.test/"`, "apps/secure", "no port 80", "8443"},
			options: options{h.Paths("/", "secure"), toPort(80)}, edit: options{toPort(8443)}},
		{name: "external", code: "external-name", says: []string{"allowExternalNameServices"},
			options: options{h.Paths("/", h.Backend)}, flag: ingressFlag + "allowExternalNameServices=true"},
		{name: "no-pods", code: "no-endpoints", says: []string{"apps/idle", "allowEmptyServices"},
			options: options{h.Paths("/", "idle")}, do: func(f *fixture) { f.endpoint("idle") }},
		{name: "bucket", code: "resource-backend", edit: options{toApp}, options: options{func(i *networkingv1.Ingress) {
			i.Spec.Rules[0].HTTP.Paths[0].Backend = networkingv1.IngressBackend{Resource: &corev1.TypedLocalObjectReference{APIGroup: new("example.org"), Kind: "Bucket", Name: "static"}}
		}}},
		{name: "mistyped", code: "unknown-annotation", says: []string{routerOption + "colour"}, options: options{h.Annotation(routerOption+"colour", "blue")}, edit: plain},
		{name: "near", code: "path-matcher", says: []string{`"Near"`},
			options: options{h.Paths("/", "absent"), onPath(specific, "/"), h.Annotation(routerOption+"pathmatcher", "Near")},
			edit:    options{toApp, h.Annotation(routerOption+"pathmatcher", "Path")}},
		{name: "only-a-host", code: "host-without-paths", options: options{h.NoPaths, defaultBackend("absent")}, edit: options{toApp}},
		{name: "plain-only", code: "only-redirects", options: options{h.EntryPoints("old")}, edit: options{h.EntryPoints("old,websecure")}, url: "https://%s/"},
		{name: "encoded", code: "unmatchable-path", options: options{onPath(prefix, "/a%20b")}, edit: options{onPath(prefix, "/a b")}, url: "http://%s/a%%20b"},
		{name: "odd-service", code: "service-annotation", says: []string{"apps/odd", "service.colour"}, options: options{h.Paths("/", "odd")}, edit: options{toApp}},
		{name: "obscure", code: "no-router", says: []string{"shows no cause", "Traefik's log"}, options: noCause, edit: options{toApp}},

		{name: "snippet", nginx: true, code: "snippets-off", since: "3.7", says: []string{nginx + "configuration-snippet", "allowSnippetAnnotations"},
			options: options{snippet}, flag: nginxFlag + "allowSnippetAnnotations=true"},
		{name: "regex", since: "3.7", nginx: true, code: "path-type", says: []string{"pathType Prefix", "ImplementationSpecific"}, url: "http://%s/api/x",
			options: options{onPath(prefix, "/api/(.*)"), h.Annotation(nginx+"use-regex", "true")}, edit: options{onPath(specific, "/api/(.*)")}},
		{name: "bare-regex", nginx: true, code: "path-type", says: []string{"ImplementationSpecific", `use-regex: "true"`}, url: "http://%s/a/x", since: "3.7",
			options: options{onPath(prefix, "/a(/|$)(.*)")}, edit: options{onPath(specific, "/a(/|$)(.*)"), h.Annotation(nginx+"use-regex", "true")}},
		{name: "client-auth", nginx: true, code: "client-ca", says: []string{"auth-tls-secret", "ca.crt"}, since: "3.8",
			options: options{h.Annotation(nginx+"auth-tls-secret", "apps/clients")}, do: func(f *fixture) { f.Secret("clients", map[string]string{"ca.crt": string(f.CA())}) }},
		{name: "www", nginx: true, code: "host-without-paths", options: options{h.NoPaths, h.Annotation(nginx+"from-to-www-redirect", "true")}, edit: options{toApp}},
		{name: "shared-tunnel", nginx: true, code: "passthrough-ended", says: []string{"no other Ingress"}, url: "https://%s/",
			options: options{h.Paths("/", "vault"), h.Annotation(nginx+"ssl-passthrough", "true")}, do: func(f *fixture) { f.ExistingIngress("beside-tunnel").Delete() }},
		{name: "headers", nginx: true, code: "custom-headers", since: "3.7", says: []string{"globalAllowedResponseHeaders"},
			options: options{h.Annotation(nginx+"custom-headers", "apps/headers")}, flag: nginxFlag + "globalAllowedResponseHeaders=X-Shop"},
		{name: "moved", nginx: true, code: "host-without-paths",
			options: options{h.NoPaths, h.Annotation(nginx+"permanent-redirect", "https://elsewhere.test")}, edit: options{toApp}},
		{name: "by-chance", nginx: true, code: "host-without-paths", until: "3.7.23", says: []string{`"by-chance.apps.test"`}, edit: options{toApp},
			options: options{defaultBackend("absent"), func(i *networkingv1.Ingress) {
				i.Spec.Rules = []networkingv1.IngressRule{{}, {Host: "with-paths.apps.test", IngressRuleValue: i.Spec.Rules[0].IngressRuleValue}}
			}}},
		{name: "tunnel", nginx: true, code: "passthrough-path", url: "https://%s/",
			options: options{h.Paths("/ui", "vault"), h.Annotation(nginx+"ssl-passthrough", "true")}, edit: options{h.Paths("/", "vault")}},
		{name: "canary", nginx: true, code: "lone-canary", since: "3.7", options: options{h.Annotation(nginx+"canary", "true")},
			do: func(f *fixture) { f.fromNginx("main", onHost("canary.apps.test")) }},

		{name: "pattern", doubt: true, code: "literal-pattern", says: []string{"letter by letter", "PathRegexp"}, url: "http://%s/item/7",
			options: options{onPath(prefix, "/item/{n:[0-9]+}")}, edit: options{onPath(specific, "/item/[0-9]+"), h.Annotation(routerOption+"pathmatcher", "PathRegexp")}},
		{name: "no-regex", nginx: true, code: "literal-pattern", says: []string{"use-regex"}, url: "http://%s/api/x",
			options: options{onPath(specific, "/api/(.*)")}, edit: options{h.Annotation(nginx+"use-regex", "true")}},
		{name: "certificate", doubt: true, code: "no-tls-router", says: []string{"no router of it takes HTTPS"}, url: "https://%s/",
			options: options{withTLS, h.EntryPoints("web")}, edit: options{h.EntryPoints("web,websecure")}},
		{name: "tls-on-web", doubt: true, code: "no-scheme", options: options{h.EntryPoints("web"), h.Annotation(routerOption+"tls", "true")},
			edit: options{h.EntryPoints("websecure")}, url: "https://%s/"},
		{name: "slip", doubt: true, code: "unknown-entry-point", says: []string{`"websecur"`}, url: "https://%s/",
			options: options{h.EntryPoints("web,websecur")}, edit: options{h.EntryPoints("web,websecure")}},
		{name: "solver", doubt: true, code: "acme-solver", url: "http://%s" + challenge,
			options: options{onPath(prefix, challenge), h.EntryPoints("websecure")}, edit: options{h.EntryPoints("web")}},
	}
}

// reaches returns nil if a request gets an answer from the backend, or a redirect that the Ingress asks for.
func reaches(traefik *h.Replica, address string) error {
	entryPoint := "web"
	if strings.HasPrefix(address, "https") {
		entryPoint = "websecure"
	}
	code, _, err := traefik.Get(entryPoint, address)
	if err == nil && code != http.StatusOK && code != http.StatusMovedPermanently {
		return fmt.Errorf("GET %s: %d", address, code)
	}
	return err
}

func (k trouble) address(ingress *h.Ingress) string {
	if k.url == "" {
		return "http://" + ingress.Host() + "/"
	}
	return fmt.Sprintf(k.url, ingress.Host())
}

// furnish makes the Services and the ConfigMap that the troubles name.
func (f *fixture) furnish() {
	f.IngressClass("nginx", h.NginxController)
	for name, port := range map[string]int32{app: 80, "secure": 8443, "odd": 80} {
		f.clusterIP(name, port)
		f.endpoint(name)
	}
	f.clusterIP("idle", 80)
	f.headless()
	f.Serve(h.Apps, "vault", f.tlsServer())
	services := f.Client.CoreV1().Services(h.Apps)
	odd, err := services.Get(f.Context(), "odd", metav1.GetOptions{})
	f.Must(err)
	odd.Annotations = map[string]string{"traefik.ingress.kubernetes.io/service.colour": "blue"}
	_, err = services.Update(f.Context(), odd, metav1.UpdateOptions{})
	f.Must(err)
	headers := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "headers"}, Data: map[string]string{"X-Shop": "1"}}
	_, err = f.Client.CoreV1().ConfigMaps(h.Apps).Create(f.Context(), headers, metav1.CreateOptions{})
	f.Must(err)
}

func TestEachCauseIsNamedAndItsAdviceMendsIt(t *testing.T) {
	f := install(t, "old")
	f.service.Edit(h.Expose(8081, "old"))
	f.furnish()
	f.shop.Edit(h.Paths("/", app))
	all, ingresses, codes := troubles(), map[string]*h.Ingress{}, map[string]bool{}
	for _, k := range all {
		codes[k.code] = true
	}
	all = slices.DeleteFunc(all, func(k trouble) bool {
		return k.since != "" && !h.Since("", k.since) || k.until != "" && h.Since("", k.until)
	})
	f.Ingress("beside-tunnel", h.Paths("/other", app), onHost("shared-tunnel.apps.test"))
	for _, k := range all {
		create := f.Ingress
		if k.nginx {
			create = f.fromNginx
		}
		ingresses[k.name] = create(k.name, append(options{h.Paths("/", app)}, k.options...)...)
	}
	f.Secret("absent", f.Certificate(time.Hour, "*.apps.test").Data())
	sound := []*h.Ingress{
		f.shop, f.Ingress("for-dns", h.NoPaths), f.fromNginx("tuned", h.NoPaths, h.Annotation(nginx+"proxy-body-size", "8m")), f.Ingress("twice", h.Paths("/", app, "/", "secure")), f.Ingress("twice-broken", h.Paths("/", "absent", "/", app)),
		f.Ingress("old-syntax", h.Paths("/item/{n:[0-9]+}", app), h.Annotation(routerOption+"rulesyntax", "v2")),
		f.Ingress("opted-out", h.Paths("/", "absent"), uncheckedOption),
	}
	pod := f.Pod(h.Placement{})
	settings := with("routeCheck=require", "ingressNGINX=true")
	settings.InCluster, settings.Without = true, []string{"--providers.kubernetesingress.allow"}
	settings.Flags = append(settings.Flags, "--providers.kubernetesingressnginx=true", "--entryPoints.old.http.redirections.entryPoint.to=websecure")
	traefik := pod.Start(settings)

	for _, k := range all {
		ingress, state, has := ingresses[k.name], "waiting", []string{}
		if k.doubt {
			state, has = "published", []string{publicIP}
		} else if k.nginx {
			has = []string{h.NginxAddress}
		}
		reason := traefik.Faults(ingress, state, append(k.says, "("+k.code+")")...).Reason
		require.Less(t, len(reason), 600, reason)
		require.NotRegexp(t, `%!|\pC`, reason)
		f.Must(ingress.Has(has...))
		require.Error(t, reaches(traefik, k.address(ingress)), k.name)
	}
	for _, ingress := range sound {
		f.mended(traefik, ingress)
	}
	f.Must(reaches(traefik, "http://old-syntax.apps.test/item/7"))
	f.Must(f.PluginRequests().WithCode(http.StatusForbidden).Count(0))

	t.Log("only the Services of unrouted Ingresses are read, and none is watched")
	ofServices := f.PluginRequests().Where(func(r h.Request) bool { return r.Resource == "services" && r.Namespace == h.Apps })
	require.NotEmpty(t, ofServices.Named("idle"))
	f.Must(ofServices.Where(func(r h.Request) bool { return r.Verb != "get" }).Count(0))

	t.Log("the reason follows a Service, though no router changes")
	late := f.Ingress("late", h.Paths("/", "late"), toPort(80))
	traefik.Faults(late, "waiting", "(missing-service)")
	f.clusterIP("late", 8080)
	traefik.Faults(late, "waiting", "(missing-port)")

	for _, k := range all {
		switch {
		case k.edit != nil:
			ingresses[k.name].Edit(k.edit...)
		case k.do != nil:
			k.do(f)
		default:
			settings.Flags = append(settings.Flags, k.flag)
		}
	}
	isMended := func(k trouble) {
		f.mended(traefik, ingresses[k.name])
		f.Must(ingresses[k.name].Has(publicIP))
		f.Eventually(func() error { return reaches(traefik, k.address(ingresses[k.name])) })
	}
	for _, k := range all {
		if k.flag == "" {
			isMended(k)
		}
	}
	require.Empty(t, traefik.Lines(h.Error))

	t.Log("the rest need an option of Traefik's")
	traefik.Kill()
	gzip := f.fromNginx("gzip", withTLS, h.Annotation(nginx+"server-snippet", "gzip off;"))
	garbled := f.fromNginx("garbled", h.Annotation(nginx+"configuration-snippet", "if ( {"))
	beside := f.fromNginx("beside", snippet, onPath(networkingv1.PathTypePrefix, "/api/(.*)"))
	traefik = pod.Start(settings)
	for _, k := range all {
		isMended(k)
	}
	for _, code := range append(riskCodes, "name-clash", "default-backend-taken") {
		codes[code] = true
	}
	require.ElementsMatch(t, documentedCodes(t), slices.Collect(maps.Keys(codes)))
	if !h.Since("", "3.7") {
		return // it has no snippets, and does not say whose router it has kept
	}
	require.NotContains(t, traefik.Faults(garbled, "waiting", "correct or remove that snippet").Reason, "Middleware")
	traefik.Faults(beside, "waiting", "(path-type)")
	traefik.Faults(gzip, "waiting", "gzip", "correct or remove that snippet", "(router-disabled)")
	require.Error(t, reaches(traefik, "http://"+gzip.Host()))
	require.Error(t, reaches(traefik, "https://"+gzip.Host()))
	f.Must(gzip.Has(h.NginxAddress))

	f.settlesRivals(traefik)
}

// settlesRivals has two pairs of Ingresses of which Traefik takes only one, and picks it anew at each load.
func (f *fixture) settlesRivals(traefik *h.Replica) {
	pairs := map[string][]*h.Ingress{
		"name-clash":            {f.fromNginx("web.shop", onHost("dotted.apps.test")), f.fromNginx("web-shop")},
		"default-backend-taken": {f.Ingress("errors", h.OnlyDefaultBackend(app)), f.Ingress("lost", h.OnlyDefaultBackend(app))},
	}
	for code, pair := range pairs {
		if code == "name-clash" && h.Since("", "3.7.23") {
			continue // its names no longer clash
		}
		f.Clock.AdvanceUntil(step, func() error {
			for n, ingress := range pair {
				if outcome, _ := traefik.Outcome(ingress); outcome.Misconfigured && strings.Contains(outcome.Reason, "apps/"+pair[1-n].Name) && strings.Contains(outcome.Reason, code) {
					return nil
				}
			}
			return fmt.Errorf("neither names the other for %s", code)
		})
	}
	pairs["name-clash"][1].Delete()
	renamed := f.fromNginx("webshop")
	pairs["default-backend-taken"][1].Delete()
	for _, ingress := range []*h.Ingress{pairs["name-clash"][0], renamed, pairs["default-backend-taken"][0]} {
		f.mended(traefik, ingress)
		traefik.Routes(ingress)
	}
}

func documentedCodes(t *testing.T) []string {
	root, err := h.Root()
	require.NoError(t, err)
	page, err := os.ReadFile(filepath.Join(root, "docs", "route-check.md"))
	require.NoError(t, err)
	var codes []string
	for _, match := range regexp.MustCompile(`<a id="([a-z-]+)">`).FindAllSubmatch(page, -1) {
		codes = append(codes, string(match[1]))
	}
	return codes
}
