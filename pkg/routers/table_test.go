package routers

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
)

// ingressWith returns apps/shop. Each path is a host, a path and a Service, with spaces between.
func ingressWith(t *testing.T, annotations, spec string, paths []string) *kube.Ingress {
	var rules []string
	for _, path := range paths {
		parts := strings.Split(path, " ")
		rules = append(rules, fmt.Sprintf(`{"host":%q,"http":{"paths":[{"path":%q,"backend":{"service":{"name":%q,"port":{"number":80}}}}]}}`, parts[0], parts[1], parts[2]))
	}
	ingress, err := kube.DecodeIngress(json.RawMessage(`{"metadata":{"namespace":"apps","name":"shop","resourceVersion":"1","annotations":{` + annotations +
		`}},"spec":{` + spec + `"rules":[` + strings.Join(rules, ",") + `]}}`))
	if err != nil {
		t.Fatal(err)
	}
	return ingress
}

// routerJSON is a router to port 80 of a Service, as Traefik's API lists it.
func routerJSON(provider, ingress, service, rule, failure string) string {
	status := `"enabled"`
	if failure != "" {
		status = fmt.Sprintf(`"disabled","error":[%q]`, failure)
	}
	return fmt.Sprintf(`{"provider":%q,"rule":%q,"status":%s,"observability":{"metadata":{"ingress":{"namespace":"apps","ingressName":%q,"serviceName":%q,"servicePort":"80"}}}}`,
		provider, rule, status, ingress, service)
}

func decodeRouters(t *testing.T, texts []string) []*Router {
	routers := &[]*Router{}
	if err := json.Unmarshal([]byte("["+strings.Join(texts, ",")+"]"), routers); err != nil {
		t.Fatal(err)
	}
	return *routers
}

func own(rule, failure string) string {
	return routerJSON(ingressProvider, "shop", "web", rule, failure)
}

func ofNGINX(ingress, rule string) string {
	return routerJSON(nginxProvider, ingress, "web", rule, "")
}

type lookupCase struct {
	name, annotations, spec string
	nginx                   bool
	paths, http, tcp        []string
	// want is a part of the reason, or empty if the Ingress is routed.
	want string
}

const (
	rootRule       = `Host("shop.test") && PathPrefix("/")`
	defaultBackend = `"defaultBackend":{"service":{"name":"web","port":{"number":80}}},`
	canary         = `"nginx.ingress.kubernetes.io/canary":"true"`
	passthrough    = `"nginx.ingress.kubernetes.io/ssl-passthrough":"true"`
	routerPrefix   = `"traefik.ingress.kubernetes.io/router.`
)

func lookupCases() []lookupCase {
	root := []string{"shop.test / web"}
	return []lookupCase{
		{name: "an enabled router", paths: root, http: []string{own(rootRule, "")}},
		{name: "no router", paths: root, want: "Service web exists and has port 80"},
		{name: "a disabled router", paths: root, http: []string{own(rootRule, "no such middleware")}, want: "no such middleware"},
		{name: "disabled on one entry point only", paths: root, http: []string{own(rootRule, "a"), own(rootRule, ""), own(rootRule, "b")}},
		{name: "the router of another Ingress", paths: root, http: []string{routerJSON(ingressProvider, "blog", "web", rootRule, "")}, want: "no router"},
		{name: "the router from before a change of backend", paths: []string{"shop.test / next"}, http: []string{own(rootRule, "")}, want: "Service next"},
		{name: "the router from before a change of host", paths: []string{"op.test / web"}, http: []string{own(rootRule, "")}, want: "op.test/"},
		{name: "one of two paths", paths: []string{"shop.test / web", "shop.test /pay web"}, http: []string{own(rootRule, "")}, want: "shop.test/pay"},
		{
			name: "a sound path does not vouch for a broken one like it", paths: []string{"shop.test /a( web"}, want: "bad pattern",
			http: []string{own(`Host("shop.test") && PathPrefix("/a")`, ""), own(`Host("shop.test") && PathRegexp("/a(")`, "bad pattern")},
		},
		{name: "a wildcard", paths: []string{"*.shop.test / web"}, http: []string{own(`Host("*.shop.test") && PathPrefix("/")`, "")}},
		{name: "a wildcard in the v2 syntax", paths: []string{"*.shop.test / web"}, http: []string{own(`HostRegexp("{subdomain:[a-zA-Z0-9-]+}.shop.test") && PathPrefix("/")`, "")}},
		{name: "no host", paths: []string{" /a web"}, http: []string{own(`PathPrefix("/a")`, "")}},
		{name: "no path", paths: []string{"shop.test  web"}, http: []string{own(`Host("shop.test")`, "")}},
		{name: "a pattern", nginx: true, paths: []string{`shop.test /v\d+ web`}, http: []string{ofNGINX("shop", `Host("shop.test") && PathRegexp("(?i)^/v\\d+")`)}},
		{name: "no rules"},
		{name: "a default backend alone", spec: defaultBackend, http: []string{own(`PathPrefix("/")`, "")}},
		{name: "a default backend alone, with no router", spec: defaultBackend, want: "default backend"},
		{name: "a default backend beside a rule", spec: strings.Replace(defaultBackend, "web", "absent", 1), paths: root, http: []string{own(rootRule, "")}},
		{name: "a resource backend", paths: []string{"shop.test / "}, want: "only to Services"},
		{name: "unknown annotations", annotations: routerPrefix + `age":"1",` + routerPrefix + `colour":"blue"`, paths: root, want: "router.colour"},
		{name: "known annotations", annotations: routerPrefix + `entryPoints":"web",` + routerPrefix + `tls.domains.0.main":"a"`, paths: root, want: "Service web"},
		{name: "a snippet", nginx: true, annotations: `"nginx.ingress.kubernetes.io/server-snippet":"x"`, paths: root, want: "/server-snippet"},
		{name: "a router of the other provider", nginx: true, paths: root, http: []string{own(rootRule, "")}, want: "Traefik's log"},
		{name: "a canary", nginx: true, annotations: canary, paths: []string{"shop.test / next"}, http: []string{ofNGINX("main", rootRule)}},
		{name: "a canary of a like host", nginx: true, annotations: canary, paths: root, http: []string{ofNGINX("main", `Host("www.shop.test") && PathPrefix("/")`)}, want: "canary"},
		{name: "passthrough", nginx: true, annotations: passthrough, paths: root, tcp: []string{`{"name":"apps-shop-shop-test@kubernetesingressnginx","status":"enabled"}`}},
		{name: "disabled passthrough", nginx: true, annotations: passthrough, paths: root, tcp: []string{`{"name":"apps-shop-shop-test@kubernetesingressnginx","status":"disabled"}`}, want: "passthrough"},
	}
}

func TestMissing(t *testing.T) {
	for _, test := range lookupCases() {
		table := NewTable(decodeRouters(t, test.http), decodeRouters(t, test.tcp), 0)
		got := table.Missing(ingressWith(t, test.annotations, test.spec, test.paths), test.nginx)
		if (got == "") != (test.want == "") || !strings.Contains(got, test.want) {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}

func TestSameHoldsOnlyForUnchangedRoutersOfItsOwn(t *testing.T) {
	sound := NewTable(decodeRouters(t, []string{own(rootRule, "")}), nil, 1)
	again := NewTable(decodeRouters(t, []string{own(rootRule, ""), ofNGINX("blog", rootRule)}), nil, 2)
	broken := NewTable(decodeRouters(t, []string{own(rootRule, "no such middleware")}), nil, 3)
	var none *Table
	got := fmt.Sprint(again.Same(sound, "apps/shop"), broken.Same(sound, "apps/shop"), sound.Same(none, "apps/shop"), again.Same(sound, "apps/canary"))
	if want := "true false false false"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
