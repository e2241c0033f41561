package kubectl_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	networkingv1 "k8s.io/api/networking/v1"
	"sigs.k8s.io/yaml"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

const (
	nginx        = "nginx.ingress.kubernetes.io/"
	routerOption = "traefik.ingress.kubernetes.io/router."

	service = "apiVersion: v1\nkind: Service\nmetadata: {name: %s}\nspec: {ports: [{name: %s, port: 80}]}\n"
	custom  = "{apiVersion: traefik.io/v1alpha1, kind: %s, metadata: {name: %s}, spec: %s}\n"
)

// manifest is an Ingress as YAML.
func manifest(name string, options ...h.IngressOption) string {
	object := h.NewIngress(name, options...)
	object.APIVersion, object.Kind, object.Namespace = "networking.k8s.io/v1", "Ingress", ""
	text, _ := yaml.Marshal(object)
	return string(text)
}

func documents(texts ...string) string { return strings.Join(texts, "---\n") }

func onHost(host string) h.IngressOption {
	return func(i *networkingv1.Ingress) { i.Spec.Rules[0].Host = host }
}

// finds runs --check, and wants just these codes, by the name of the Ingress.
func (f *fixture) finds(input, args string, want map[string]string) h.Forecast {
	f.t.Helper()
	output := f.TraefikStatusWith(input, strings.Fields("--check -o json "+args)...)
	forecast, got := f.Forecast(output), map[string]string{}
	for _, finding := range forecast.Findings {
		got[finding.Name] = finding.Code
		require.NotEmpty(f.t, finding.Fix, finding.Cause)
	}
	require.Equal(f.t, want, got, output.Out)
	require.Equal(f.t, min(len(want), 1), output.Status)
	return forecast
}

func TestTheCheckNamesEachCauseRiskAndDoubtThatTheAPIShows(t *testing.T) {
	f := install(t)
	f.InstallTraefikCRDs()
	f.podWith(stock)
	f.says(0, "-n apps --check", "Ingresses checked: 1. With a finding: 0.")

	f.Serve(h.Apps, "other", nil)
	f.Apply(f.Manifests(fmt.Sprintf(service, "idle", "http"), fmt.Sprintf(custom, "Middleware", "zip", "{compress: {}}"),
		fmt.Sprintf(custom, "Middleware", "users", "{basicAuth: {secret: users}}"), fmt.Sprintf(custom, "TLSOption", "modern", "{minVersion: VersionTLS13}")))
	f.Secret("right", f.Certificate(time.Hour, "sound.apps.test").Data())
	password := h.Annotation(nginx+"auth-type", "basic")
	f.Ingress("sound", password, h.Middlewares("apps-zip@kubernetescrd, apps-users@kubernetescrd"), h.TLS("right"), h.Annotation(routerOption+"tls.options", "apps-modern@kubernetescrd"))
	f.Ingress("by-file", password, h.Middlewares("login@file"))
	f.Ingress("issued", h.TLS("later"), h.Annotation("cert-manager.io/issuer", "acme"))
	f.Ingress("accepted", password, h.Annotation("traefik-status-publisher/accept", "guard-dropped"))
	f.Ingress("successor", onHost("no-service.apps.test"))
	f.Ingress("no-pods", h.BackendNamed("idle"))
	want := map[string]string{}
	for name, row := range map[string]struct {
		code    string
		options []h.IngressOption
	}{
		"no-service":    {"missing-service", []h.IngressOption{h.BackendNamed("gone")}},
		"no-middleware": {"missing-middleware", []h.IngressOption{h.Middlewares("apps-login@kubernetescrd")}},
		"no-option":     {"missing-tls-option", []h.IngressOption{h.Annotation(routerOption+"tls.options", "apps-old@kubernetescrd")}},
		"no-secret":     {"wrong-certificate", []h.IngressOption{h.TLS("absent")}},
		"open":          {"guard-dropped", []h.IngressOption{password, h.Middlewares("apps-zip@kubernetescrd")}},
		"protocol":      {"annotation-ignored", []h.IngressOption{h.Annotation(nginx+"backend-protocol", "HTTPS")}},
		"one":           {"shadowed", []h.IngressOption{onHost("same.test")}},
		"another":       {"shadowed", []h.IngressOption{onHost("same.test"), h.BackendNamed("other")}},
		"pattern":       {"literal-pattern", []h.IngressOption{h.Paths("/api/(.*)", h.Backend)}},
		"slip":          {"unknown-entry-point", []h.IngressOption{h.EntryPoints("web,websecur")}},
		"typo":          {"not-served", []h.IngressOption{h.Class("treafik")}},
	} {
		f.Ingress(name, row.options...)
		want[name] = row.code
	}
	notes := strings.Join(f.finds("", "-n apps", want).Notes, " ")
	require.Contains(t, notes, "apps/idle has no ready pod")
	require.Contains(t, notes, "cert-manager is asked to make it. This concerns apps/issued")
	t.Log("\n" + f.says(1, "-n apps --check", "Ingress apps/no-middleware (missing-middleware) Cause: its Middleware apps-login@kubernetescrd does not exist Fix: create it", "With a finding: 11.").Out)

	t.Log("a default certificate may cover the host")
	f.Apply(f.Manifests(fmt.Sprintf(custom, "TLSStore", "default", "{defaultCertificate: {secretName: right}}")))
	f.says(0, "-n apps --check no-secret", "apps/absent does not exist, so clients get Traefik's default certificate")
}

func TestManifestsAreCheckedAsIfApplied(t *testing.T) {
	f := install(t)
	f.podWith(stock)
	f.Ingress("broken", h.BackendNamed("gone"))
	sound := documents("# Source: shop/templates/empty.yaml\n", "{apiVersion: v1, kind: ConfigMap, metadata: {name: other}}\n",
		manifest("new", h.BackendNamed("new"), h.Middlewares("apps-zip@kubernetescrd"), h.TLS("new")), fmt.Sprintf(service, "new", "http"),
		fmt.Sprintf(custom, "Middleware", "zip", "{compress: {}}"), "{apiVersion: v1, kind: Secret, metadata: {name: new}}\n", manifest("broken"))
	f.finds(sound, "-n apps --manifests -", map[string]string{})
	forecast := f.TraefikStatusWith(sound, "-n", "apps", "--manifests", "-")
	require.Regexp(t, `apps/new +<none> +`+publicIP, forecast.Out)

	t.Log("a Service that is about to change breaks an Ingress that is not")
	found := f.finds(fmt.Sprintf(service, h.Backend, "web"), "-n apps --manifests -", map[string]string{"shop": "missing-port"}).Findings[0]
	require.Contains(t, found.Cause, `"shop.apps.test/"`)

	rendered := documents(sound, "# Source: shop/templates/cart.yaml\n"+manifest("cart", h.BackendNamed("cart")))
	found = f.finds(rendered, "-n apps --manifests -", map[string]string{"cart": "missing-service"}).Findings[0]
	require.Equal(t, "shop/templates/cart.yaml (<stdin>)", found.File)
	require.Equal(t, strings.Count(sound, "\n")+3, found.Line)

	asJSON, err := yaml.YAMLToJSON([]byte(manifest("cart", h.BackendNamed("cart"))))
	require.NoError(t, err)
	list, err := json.MarshalIndent(map[string]any{"apiVersion": "v1", "kind": "List", "items": []json.RawMessage{asJSON}}, "", "\t")
	require.NoError(t, err)
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(rendered)
	require.NoError(t, err)
	for name, text := range map[string]string{
		"list.json": string(list), "stream.JSON": `{"kind":"ConfigMap"}` + string(asJSON), "windows.yml": "\ufeff" + strings.ReplaceAll(rendered, "\n", "\r\n"), "powershell.yaml": utf16,
		"old-mac.yaml": strings.ReplaceAll(rendered, "\n", "\r"),
	} {
		dir := t.TempDir()
		require.NoError(t, os.Mkdir(filepath.Join(dir, "deeper"), 0o755))
		for path, content := range map[string]string{"deeper/" + name: text, "values.yaml": "replicas: 2", "README.md": "{{", ".hidden.yaml": "{{"} {
			require.NoError(t, os.WriteFile(filepath.Join(dir, path), []byte(content), 0o600))
		}
		require.Contains(t, f.finds("", "-n apps --manifests "+dir, map[string]string{"cart": "missing-service"}).Findings[0].File, name)
	}

	first := fmt.Sprintf(service, "new", "http")
	for text, fragments := range map[string][]string{
		documents(first, "a: b\nc: [d\n"):                                     {"values.yaml is neither YAML nor JSON", "from line 6", "line 7"},
		documents(first, strings.Replace(manifest("a"), "spec:", "spek:", 1)): {"values.yaml:6: the API server would refuse the Ingress apps/a", "spek"},
		strings.Replace(manifest("a"), "k8s.io/v1", "k8s.io/v1beta1", 1):      {"values.yaml:1", "must be networking.k8s.io/v1"},
		strings.Replace(manifest("a"), "kind: Ingress", "kind: ingress", 1):   {"values.yaml:1", `the kind "ingress"`},
		first + "--- a: b\n": {"values.yaml", "line 5"},
		documents(first, fmt.Sprintf(service, "new", "web")): {"values.yaml:1 and", "values.yaml:6 both have the Service apps/new"},
	} {
		f.says(2, "-n apps --check --manifests "+f.file(text), fragments...)
	}
}

func TestManifestsMayChangeAClassOrRenameAnIngress(t *testing.T) {
	f := install(t)
	f.podWith(stock)
	f.shop.SetStatus("traefik", publicIP)
	f.finds(manifest("shop", h.Class("treafik")), "-n apps --manifests -", map[string]string{"shop": "not-served"})

	const class = "{apiVersion: networking.k8s.io/v1, kind: IngressClass, metadata: {name: inside}, spec: {controller: traefik.io/ingress-controller}}\n"
	f.finds(documents(class, manifest("a", h.Class("inside")), manifest("b", h.Class("inside"), h.BackendNamed("gone"))), "-n apps --manifests -", map[string]string{"b": "missing-service"})

	release := h.Label("app.kubernetes.io/instance", "shop")
	renamed := documents(manifest("store", release, onHost(f.shop.Host()), h.BackendNamed("store")), fmt.Sprintf(service, "store", "http"))
	f.finds(renamed, "-n apps --manifests -", map[string]string{"store": "shadowed"})
	f.shop.Edit(release)
	require.Contains(t, strings.Join(f.finds(documents(renamed, renamed), "-n apps --manifests -", map[string]string{}).Notes, " "), "and not them: apps/shop")

	t.Log("Traefik serves it, even if the plugin would not publish it")
	f.finds(manifest("b", h.BackendNamed("gone")), "-n apps --set namespaces=other --manifests -", map[string]string{"b": "missing-service"})
}

func TestTheRecipesRoleIsEnoughAndAllOfItIsNeeded(t *testing.T) {
	f := install(t)
	f.InstallTraefikCRDs()
	f.podWith(stock)
	const as = "-n apps --as=system:serviceaccount:apps:ingress-check "
	input := documents(manifest("sound", h.TLS("unseen")), manifest("no-service", h.BackendNamed("gone")), manifest("typo", h.Class("treafik")), manifest("theirs", h.Class("alb"), h.BackendNamed("gone")),
		manifest("no-middleware", h.Middlewares("apps-login@kubernetescrd")), manifest("elsewhere", h.Middlewares("apps-prod-login@kubernetescrd")),
		manifest("no-option", h.Annotation(routerOption+"tls.options", "apps-old@kubernetescrd")), fmt.Sprintf(service, "changed", "web"))
	f.Ingress("bystander", h.BackendNamed("changed"))
	f.finds(input, as+"--manifests -", map[string]string{"typo": "not-served"})

	f.Apply(f.Manifests(h.Example(t, "ci/rbac.yaml")))
	f.Eventually(func() error {
		if output := f.TraefikStatus(strings.Fields(as + "--check")...); output.Status == 2 {
			return fmt.Errorf("the Role has no effect yet: %s", output.Err)
		}
		return nil
	})
	notes := strings.Join(f.finds(input, as+"--manifests -", map[string]string{
		"typo": "not-served", "no-service": "missing-service", "no-middleware": "missing-middleware", "no-option": "missing-tls-option", "bystander": "missing-port",
	}).Notes, " ")
	require.Contains(t, notes, "so a missing TLS Secret goes unseen")
	require.Contains(t, notes, "another controller's: apps/theirs")
	require.Contains(t, notes, "apps-prod-login@kubernetescrd is not in the Ingress's namespace")
	f.says(0, as+"--check shop", "You may not list pods across the cluster")

	t.Log("what depends on Traefik's configuration is no finding")
	f.Serve(h.Apps, "other", nil)
	f.finds(documents(manifest("public", onHost("same.test")), manifest("inside", onHost("same.test"), h.Class("traefik-internal"), h.BackendNamed("other")),
		manifest("old-syntax", h.Paths("/users/{id:[0-9]+}", h.Backend)), manifest("classless", h.NoClass, h.Annotation(nginx+"auth-url", "http://login"))), as+"--manifests -", map[string]string{})

	t.Log("a status tells who serves an Ingress, unless its class changes")
	const plugin = "traefik-status-publisher/ingress/traefik"
	guarded := []h.IngressOption{h.Class("nginx"), h.Annotation(nginx+"auth-type", "basic"), h.Annotation(nginx+"rewrite-target", "/x")}
	f.Ingress("moved", guarded...).SetStatus(plugin, publicIP)
	f.shop.SetStatus(plugin, publicIP)
	f.finds(documents(manifest("moved", guarded...), manifest("shop", h.Class("treafik")), manifest("no-prefix", h.Middlewares("login@kubernetescrd"))),
		as+"--manifests -", map[string]string{"shop": "not-served", "no-prefix": "missing-middleware"})

	t.Log("a right more checks no less")
	f.grant("operator", "", "ingresses", "services", "pods")
	f.finds(manifest("no-service", h.BackendNamed("gone")), "-n apps --as=operator --manifests -", map[string]string{"no-service": "missing-service"})
}

func TestTheInstalledPluginsOwnReasonsAreShown(t *testing.T) {
	f := install(t)
	f.Grant("events")
	f.Secret("other", f.Certificate(time.Hour, "other.test").Data())
	held, beside := f.Ingress("held", h.TLS("other")), f.Ingress("beside", onHost("held.apps.test"), h.Paths("/beside", h.Backend))
	for _, ingress := range []*h.Ingress{held, beside} {
		ingress.SetStatus("nginx-ingress-controller", theirIP)
	}
	f.shop.Edit(h.Middlewares("login@file"))
	typo := f.Ingress("typo", h.Class("private"))
	settings := h.Traefik{Options: []string{"events=true"}, FakeClock: true}
	f.podWith(settings).Start(settings)
	f.Clock.AdvanceUntil(time.Second, func() error {
		if len(held.Events())*len(f.shop.Events())*len(typo.Events()) == 0 {
			return errors.New("an Event is missing")
		}
		return nil
	})
	want := map[string]string{"held": "wrong-certificate", "shop": "router-disabled", "typo": "not-served"}
	for _, row := range f.finds("", "-n apps", want).Ingresses {
		require.Equal(t, map[string]string{"held": "waiting", "beside": "waiting", "shop": "published", "typo": "skipped"}[row.Name], row.State, row.Reason)
	}
	f.says(0, "-n apps held", "Plugin says: waiting: a client that asks Traefik for https://held.apps.test gets a certificate for another name")

	f.grant("developer", h.Apps, "ingresses", "services", "events")
	require.Contains(t, f.finds("", "-n apps --as=developer", want).Findings[1].Cause, `middleware "login@file" does not exist`)
}

func TestItSaysWhenTheRouteCheckCannotWorkOrThePluginCannotBeAsked(t *testing.T) {
	f := install(t)
	f.shop.SetStatus("nginx-ingress-controller", theirIP)
	f.podWith(h.Traefik{Without: []string{"--api"}, Options: []string{"listen=127.0.0.1:9101"}})
	f.says(0, "-n apps shop", "Would get: (no change)", "the route check cannot work: the API of Traefik is off", "cannot be read through a port-forward", "turn on its option events")
}

func TestAnIngressIsFoundByHostURLOrLabel(t *testing.T) {
	f := install(t)
	f.podWith(stock)
	f.Ingress("cart", onHost(f.shop.Host()), h.Paths("/cart", h.Backend), h.Label("team", "sales"))
	f.Ingress("any", onHost("*.wild.test"), h.In("team"))
	for args, want := range map[string][]string{
		"Shop.apps.test": {"cart", "shop"}, "https://shop.apps.test:8443/cart/7?a": {"cart"}, "-A shop.apps.test/other": {"shop"}, "a.wild.test": {"any"}, "-A -l team=sales": {"cart"},
	} {
		var got []string
		for _, row := range f.Forecast(f.says(1, "-o json "+args)).Ingresses {
			got = append(got, row.Name)
		}
		require.Equal(t, want, got, args)
	}
	f.says(2, "-n apps a.wild.test", "no Ingress in view")
}

func TestAChangeOfPortsAloneIsToldAsThat(t *testing.T) {
	f := install(t)
	f.podWith(stock)
	f.service.Edit(h.NodePort)
	f.shop.SetStatus("traefik", "10.0.0.250")
	f.says(1, "-n apps", "(only other ports) the address stays")
	f.says(1, "-n apps shop", "its address stays, and so does DNS; only the ports that its status lists change, from none to")
}

func TestATraefikWithNoPodOrNoIngressProviderIsNoInstall(t *testing.T) {
	f := install(t)
	gateway := f.Install(h.Chart{Name: "gateway", Namespace: "other"})
	gateway.Pod(h.Placement{Args: []string{"--providers.kubernetesgateway"}})
	f.says(2, "-A", "other/gateway has no Ingress provider")
	f.Apply(f.Manifests(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: edge}, spec: {replicas: 0, selector: {matchLabels: {a: b}},
  template: {metadata: {labels: {a: b}}, spec: {containers: [{name: traefik, image: "traefik:v3.8.3"}]}}}}`))
	f.says(2, "-A", "apps/edge is scaled to zero")
	f.podWith(stock)
	f.says(1, "-A", "Traefik: ingress/traefik")
}
