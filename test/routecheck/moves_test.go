package routecheck_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

const (
	accept = "traefik-status-publisher/accept"
	// guardsFile has a middleware and a TLS option that keep clients out.
	guardsFile = adminRouter + loginMiddleware + `    office: {ipAllowList: {sourceRange: [127.0.0.0/8]}}
    users: {basicAuth: {users: ["alice:{SHA}W6ph5Mm5Pz8GgiULbPgzG37mj9g="]}}
    asks: {forwardAuth: {address: "http://127.0.0.1:1"}}
    dressed: {chain: {middlewares: [login]}}
    locked: {chain: {middlewares: [dressed, users]}}
    bare: {replacePathRegex: {regex: "^/api/(.*)", replacement: /$1}}
tls:
  options:
    modern: {minVersion: VersionTLS13}
`
)

// riskCodes are the entries of the manual that TestEachRiskHoldsAMoveUntilItsAdviceIsFollowed follows.
var riskCodes = []string{"wrong-certificate", "guard-dropped", "annotation-ignored", "shadowed"}

// theirs makes an Ingress of class traefik that still has the address of ingress-nginx.
func (f *fixture) theirs(name string, options ...h.IngressOption) *h.Ingress {
	f.t.Helper()
	ingress := f.Ingress(name, options...)
	ingress.SetStatus("nginx-ingress-controller", h.NginxAddress)
	return ingress
}

func (f *fixture) waitsFor(traefik *h.Replica, ingress *h.Ingress, fragment string) {
	f.t.Helper()
	f.Clock.AdvanceUntil(step, func() error {
		if outcome, err := traefik.Outcome(ingress); err != nil || outcome.State != "waiting" || outcome.Misconfigured || !strings.Contains(outcome.Reason, fragment) {
			return fmt.Errorf("want it to wait for %s, got %+v (%w)", fragment, outcome, err)
		}
		return nil
	})
}

func without(annotation string) h.IngressOption {
	return func(i *networkingv1.Ingress) { delete(i.Annotations, annotation) }
}

func TestEachRiskHoldsAMoveUntilItsAdviceIsFollowed(t *testing.T) {
	f := install(t)
	f.Grant("events", h.CRDs)
	f.InstallTraefikCRDs()
	f.Serve(h.Apps, "vault", f.tlsServer())
	f.Serve(h.Apps, "other", f.tlsServer())
	f.Secret("old", f.Certificate(-time.Hour, "expired.apps.test").Data())
	f.Apply(f.Manifests(`{apiVersion: traefik.io/v1alpha1, kind: IngressRoute, metadata: {name: rival},
  spec: {routes: [{match: 'Host("outranked.apps.test")', priority: 100, services: [{name: other, port: http}]}]}}`))
	annotateVault := func() {
		services := f.Client.CoreV1().Services(h.Apps)
		vault, err := services.Get(f.Context(), "vault", metav1.GetOptions{})
		f.Must(err)
		vault.Annotations = map[string]string{"traefik.ingress.kubernetes.io/service.serversscheme": "https"}
		_, err = services.Update(f.Context(), vault, metav1.UpdateOptions{})
		f.Must(err)
	}
	const scheme = "traefik.ingress.kubernetes.io/service.serversscheme"
	risks := []trouble{
		{name: "no-secret", nginx: true, code: "wrong-certificate", says: []string{"https://no-secret.apps.test", "another name"}, options: options{h.TLS("later")},
			do: func(f *fixture) { f.Secret("later", f.Certificate(time.Hour, "no-secret.apps.test").Data()) }},
		{name: "expired", code: "wrong-certificate", says: []string{"expired"}, options: options{h.TLS("old")},
			do: func(f *fixture) { f.Secret("old", f.Certificate(time.Hour, "expired.apps.test").Data()) }},
		{name: "forced", nginx: true, code: "wrong-certificate", options: options{h.Annotation(nginx+"force-ssl-redirect", "true")}, edit: options{h.TLS("forced")},
			do: func(f *fixture) { f.Secret("forced", f.Certificate(time.Hour, "forced.apps.test").Data()) }},
		{name: "password", code: "guard-dropped", says: []string{nginx + "auth-type", "router.middlewares"},
			options: options{h.Annotation(nginx+"auth-type", "basic"), h.Middlewares("login@file")}, edit: options{h.Middlewares("users@file")}},
		{name: "snippet", code: "guard-dropped", says: []string{nginx + "server-snippet"},
			options: options{h.Annotation(nginx+"server-snippet", "allow 10.0.0.0/8;\ndeny all;")}, edit: options{h.Middlewares("office@file")}},
		{name: "denylist", nginx: true, code: "guard-dropped", says: []string{"denylist-source-range", "class traefik"},
			options: options{h.Annotation(nginx+"denylist-source-range", "192.0.2.0/24")}, edit: options{h.Class("traefik"), h.Middlewares("office@file")}},
		{name: "protocol", code: "annotation-ignored", says: []string{"backend-protocol", "Service", scheme},
			options: options{h.Paths("/", "vault"), h.Annotation(nginx+"backend-protocol", "HTTPS")}, edit: options{without(nginx + "backend-protocol")}, do: func(*fixture) { annotateVault() }},
		{name: "misplaced", code: "annotation-ignored", says: []string{scheme, "backend's Service"},
			options: options{h.Paths("/", "vault"), h.Annotation(scheme, "https")}, edit: options{without(scheme)}},
		{name: "outranked", code: "shadowed", says: []string{"rival"}, edit: options{h.Annotation(routerOption+"priority", "101")}},
		{name: "verbatim", nginx: true, code: "literal-pattern", options: options{onPath(networkingv1.PathTypeImplementationSpecific, "/(.*)")}, edit: options{h.Annotation(nginx+"use-regex", "true")}},
		{name: "only-web", code: "no-tls-router", options: options{h.TLS("web"), h.EntryPoints("web")}, edit: options{h.EntryPoints("web,websecure")},
			do: func(f *fixture) { f.Secret("web", f.Certificate(time.Hour, "only-web.apps.test").Data()) }},
	}
	ingresses := map[string]*h.Ingress{}
	for _, k := range risks {
		if k.nginx {
			k.options = append(k.options, h.Class("nginx"))
		}
		ingresses[k.name] = f.theirs(k.name, k.options...)
	}
	issuing, twin := f.Ingress("issuing", h.TLS("absent")), f.theirs("twin", onHost(f.shop.Host()))
	resolved := f.theirs("resolved", h.TLS(""), h.Annotation(routerOption+"tls.certresolver", "acme"))
	settings := f.withNginx("--providers.kubernetescrd.allowExternalNameServices=true", "--serversTransport.insecureSkipVerify=true")
	settings.Files[dynamicFile], settings.Options = guardsFile, append(settings.Options, "events=true")
	traefik := f.Run(settings)
	for _, ingress := range []*h.Ingress{issuing, twin, resolved, f.shop} {
		f.mended(traefik, ingress)
	}
	for _, k := range risks {
		outcome := traefik.Faults(ingresses[k.name], "waiting", append(k.says, "("+k.code+")", accept)...)
		require.Equal(t, k.code, outcome.HeldBy)
		f.Must(ingresses[k.name].Has(h.NginxAddress))
		f.listsProblem(traefik, k.code, "apps/"+k.name)
	}
	metrics, err := traefik.Page("/metrics")
	require.NoError(t, err)
	for n, code := range riskCodes {
		require.Contains(t, string(metrics), fmt.Sprintf("held_moves{cause=%q} %d\n", code, []int{3, 3, 2, 1}[n]))
		f.getsEvent(ingresses[[]string{"expired", "password", "protocol", "outranked"}[n]], "Misconfigured", code)
	}
	f.Clock.AdvanceUntil(time.Second, func() error { return logged(traefik, "The move: ", "11 held (annotation-ignored 2, ", "must stay") })

	for _, k := range risks {
		if k.do != nil {
			k.do(f)
		}
		ingresses[k.name].Edit(k.edit...)
	}
	for _, k := range risks {
		f.mended(traefik, ingresses[k.name])
		traefik.Logs(h.Info, "apps/"+k.name+": moved from "+h.NginxAddress, "nginx-ingress-controller", "to "+publicIP)
	}
	f.answers(traefik, "http://password.apps.test", http.StatusUnauthorized)
	f.Must(errors.Join(reaches(traefik, "http://protocol.apps.test"), reaches(traefik, "http://outranked.apps.test")))
	f.Clock.AdvanceUntil(time.Second, func() error { return logged(traefik, "The move: ", " 0 held", "can go") })
}

func TestWhatOnlyLooksLikeAReplacementHoldsAMove(t *testing.T) {
	f := install(t)
	f.Secret("clients", f.Certificate(time.Hour, "named.apps.test").Data())
	f.Secret("users", map[string]string{"auth": "alice:{SHA}W6ph5Mm5Pz8GgiULbPgzG37mj9g="})
	password, office := h.Annotation(nginx+"auth-type", "basic"), h.Annotation(nginx+"whitelist-source-range", "127.0.0.0/8")
	risks := []trouble{
		{name: "chain", code: "guard-dropped", options: options{password, h.Middlewares("dressed@file")}, edit: options{h.Middlewares("locked@file")}},
		{name: "two-guards", code: "guard-dropped", says: []string{"whitelist-source-range"},
			options: options{office, h.Annotation(nginx+"auth-url", "http://login"), h.Middlewares("asks@file")}, edit: options{h.Middlewares("asks@file,office@file")}},
		{name: "rewritten", code: "literal-pattern", says: []string{"PathRegexp"}, edit: options{h.Annotation(routerOption+"pathmatcher", "PathRegexp")},
			options: options{onPath(networkingv1.PathTypeImplementationSpecific, "/api(/|$)(.*)"), h.Annotation(nginx+"rewrite-target", "/$2"), h.Middlewares("bare@file")}},
		{name: "named", code: "guard-dropped", says: []string{"auth-tls-match-cn"}, edit: options{without(nginx + "auth-tls-match-cn")},
			options: options{h.Class("nginx"), h.TLS("clients"), h.Annotation(nginx+"auth-tls-secret", "apps/clients"), h.Annotation(nginx+"auth-tls-match-cn", "CN=admin")}},
		{name: "either", code: "annotation-ignored", says: []string{"satisfy"}, edit: options{without(nginx + "satisfy")},
			options: options{h.Class("nginx"), password, office, h.Annotation(nginx+"auth-secret", "users"), h.Annotation(nginx+"satisfy", "any")}},
		{name: "php", code: "annotation-ignored", says: []string{"FastCGI"}, options: options{h.Class("nginx"), h.Annotation(nginx+"backend-protocol", "FCGI")}, edit: options{without(nginx + "backend-protocol")}},
	}
	if !h.Since("", "3.7") {
		risks = risks[:3] // its ingress-nginx provider has neither client certificates nor allow lists
	}
	ingresses := map[string]*h.Ingress{}
	for _, k := range risks {
		ingresses[k.name] = f.theirs(k.name, k.options...)
	}
	away := f.theirs("away", h.Class("nginx"), h.Annotation(nginx+"permanent-redirect", "https://new.example.org"))
	settings := f.withNginx()
	settings.Files[dynamicFile] = guardsFile
	traefik := f.Run(settings)
	f.mended(traefik, away)
	for _, k := range risks {
		traefik.Faults(ingresses[k.name], "waiting", append(k.says, "("+k.code+")")...)
		f.Must(ingresses[k.name].Has(h.NginxAddress))
		ingresses[k.name].Edit(k.edit...)
	}
	for _, k := range risks {
		f.mended(traefik, ingresses[k.name])
	}
	f.answers(traefik, "http://chain.apps.test", http.StatusUnauthorized)
	f.Must(reaches(traefik, "http://rewritten.apps.test/api/x"))
}

// A route that is made late stands for one that the provider loads late.
func TestAfterAStartAMoveWaitsForTheRoutersOfOtherProviders(t *testing.T) {
	f := install(t)
	f.Grant(h.CRDs)
	f.InstallTraefikCRDs()
	f.Serve(h.Apps, "other", f.tlsServer())
	outranked, sound, broken := f.theirs("outranked"), f.theirs("sound"), f.theirs("broken", h.BackendNamed("absent"))
	traefik := f.Run(f.withNginx("--providers.kubernetescrd.allowExternalNameServices=true"))
	traefik.Faults(broken, "waiting", "(missing-service)")
	sound.Keeps(h.NginxAddress)
	f.Apply(f.Manifests(`{apiVersion: traefik.io/v1alpha1, kind: IngressRoute, metadata: {name: rival},
  spec: {routes: [{match: 'Host("outranked.apps.test")', priority: 100, services: [{name: other, port: http}]}]}}`))
	sound.Gets(publicIP)
	traefik.Faults(outranked, "waiting", "(shadowed)")
}

func TestAnIngressThatWentBackIsAMoveAgain(t *testing.T) {
	f := install(t)
	f.IngressClass("nginx", h.NginxController)
	site := f.theirs("site")
	traefik := f.Run(with())
	site.Gets(publicIP)
	site.Edit(h.Class("nginx"), h.Annotation(nginx+"auth-type", "basic"))
	site.SetStatus("nginx-ingress-controller", h.NginxAddress)
	f.Eventually(func() error {
		if outcome, err := traefik.Outcome(site); err != nil || outcome.State != "skipped" || strings.Contains(outcome.Reason, "withdrawn") {
			return fmt.Errorf("want it left to ingress-nginx, got %+v (%w)", outcome, err)
		}
		return nil
	})
	site.Edit(h.Class("traefik"))
	traefik.Faults(site, "waiting", "(guard-dropped)")
	f.Must(site.Has(h.NginxAddress))
}

func logged(traefik *h.Replica, fragments ...string) error {
	if len(traefik.Lines(h.Info, fragments...)) == 0 {
		return fmt.Errorf("no line has %q", fragments)
	}
	return nil
}

func TestARiskHoldsNoOtherWriteAndSetsNoError(t *testing.T) {
	f := install(t)
	open := f.Ingress("open", h.Annotation(nginx+"auth-type", "basic"), h.TLS("absent"))
	traefik := f.Run(with("routeCheck=require"))
	open.Gets(publicIP)
	traefik.Faults(open, "published", "(guard-dropped)")
	f.Clock.Advance(time.Minute)
	f.Holds(func() error { return f.PluginRequests().Writes().Named("open").Count(1) })

	t.Log("repairing an outside change is no move")
	open.SetStatus("nginx-ingress-controller", h.NginxAddress)
	open.Gets(publicIP)
}

func TestAFailingHandshakeAndDifferingTLSOptionsHoldAMove(t *testing.T) {
	f := install(t)
	f.Secret("right", f.Certificate(time.Hour, "mixed.apps.test").Data())
	refused, mixed := f.theirs("refused", h.TLS("absent")), f.theirs("mixed", h.TLS("right"), h.Annotation(routerOption+"tls.options", "modern@file"))
	beside := f.theirs("beside", h.Paths("/beside", h.Backend), onHost(mixed.Host()), h.TLS("right"))
	settings := with()
	settings.Files[dynamicFile] = guardsFile + "    default: {sniStrict: true}\n"
	traefik := f.Run(settings)
	traefik.Faults(refused, "waiting", "a handshake that fails", "(wrong-certificate)")
	require.Regexp(t, "(?i)TLS ?options", traefik.Faults(mixed, "waiting").Reason)
	f.Must(beside.Has(h.NginxAddress))
	beside.Edit(h.Annotation(routerOption+"tls.options", "modern@file"))
	mixed.Gets(publicIP)
	beside.Gets(publicIP)
}

func TestWhereTLSEndsInFrontNoCertificateIsNeeded(t *testing.T) {
	f := install(t)
	f.service.Edit(func(s *corev1.Service) { s.Spec.Ports[1].TargetPort = s.Spec.Ports[0].TargetPort })
	fronted := f.theirs("fronted", h.TLS("absent"))
	f.Run(with())
	fronted.Gets(publicIP)
}

func TestAcceptDismissesARiskOrADoubt(t *testing.T) {
	f := install(t)
	certificate := f.theirs("certificate", h.TLS("absent"))
	twice := f.theirs("twice", h.Annotation(nginx+"auth-type", "basic"), h.Annotation(nginx+"rewrite-target", "/x"))
	doubted := f.Ingress("doubted", h.EntryPoints("web,nowhere"))
	traefik := f.Run(with("accept=Wrong-Certificate"))
	certificate.Gets(publicIP)
	traefik.Faults(doubted, "published", "(unknown-entry-point)")
	doubted.Edit(h.Annotation(accept, "unknown-entry-point"))
	f.mended(traefik, doubted)

	twice.Edit(h.Annotation(accept, "guard-dropped"))
	traefik.Faults(twice, "waiting", "(annotation-ignored)")
	twice.Edit(h.Annotation(accept, "guard-dropped, annotation-ignord"))
	traefik.Faults(twice, "waiting", `"annotation-ignord"`, "annotation-ignored")
	f.Must(twice.Has(h.NginxAddress))
	twice.Edit(h.Annotation(accept, "guard-dropped,\n annotation-ignored\n"))
	f.mended(traefik, twice)
}

func TestAHostMovesWhole(t *testing.T) {
	f := install(t)
	const shared, further = "shared.test", "further.test"
	a, b := f.fromNginx("a", h.Paths("/a", h.Backend), onHost(shared)), f.theirs("b", h.Paths("/b", "absent"), onHost(shared))
	bridge := f.fromNginx("bridge", h.Paths("/c", h.Backend), onHost(shared), func(i *networkingv1.Ingress) {
		i.Spec.Rules = append(i.Spec.Rules, networkingv1.IngressRule{Host: further, IngressRuleValue: i.Spec.Rules[0].IngressRuleValue})
	})
	far := f.fromNginx("far", h.Paths("/d", h.Backend), onHost(further))
	traefik := f.Run(f.withNginx())
	newcomer, squatter := f.Ingress("newcomer", h.Paths("/e", h.Backend), onHost(shared)), f.Ingress("squatter", h.Paths("/f", "absent"), onHost(shared))
	traefik.Faults(b, "waiting", "(missing-service)")
	for _, ingress := range []*h.Ingress{a, bridge, far, newcomer} {
		f.waitsFor(traefik, ingress, "Ingress apps/b is held")
	}
	f.Must(f.PluginRequests().Writes().Where(func(r h.Request) bool { return r.Name != f.shop.Name }).Count(0))

	t.Log("a broken Ingress that is no move holds nobody")
	b.Edit(h.Paths("/b", h.Backend))
	for _, ingress := range []*h.Ingress{a, b, bridge, far, newcomer, squatter} {
		ingress.Gets(publicIP)
	}
}

func TestAFirstAddressIsAMoveWhileAnotherControllerServesTheHost(t *testing.T) {
	f := install(t)
	f.IngressClass("nginx", h.NginxController)
	original := f.fromNginx("original")
	copied := f.Ingress("copy", onHost(original.Host()), h.Middlewares("absent@file"))
	other := f.Ingress("another-copy", h.Paths("/other", h.Backend), onHost(original.Host()))
	traefik := f.Run(with())
	traefik.Faults(copied, "waiting", "absent@file")
	f.waitsFor(traefik, other, "apps/copy")
	f.Must(errors.Join(copied.Has(), other.Has()))
	copied.Edit(h.Middlewares("login@file"))
	copied.Gets(publicIP)
	other.Gets(publicIP)
}

func TestMoveSelectorMovesInWavesAndLetsOneGoBack(t *testing.T) {
	f := install(t)
	first, second := f.fromNginx("first", h.Label("wave", "1")), f.fromNginx("second", h.TLS("absent"))
	split, rest := f.fromNginx("split", h.Label("wave", "1")), f.fromNginx("rest", h.Paths("/rest", h.Backend), onHost("split.apps.test"))
	settings := f.withNginx()
	settings.Options = append(settings.Options, "moveSelector=wave in (1,2)")
	traefik := f.Run(settings)
	first.Gets(publicIP)
	f.shop.Gets(publicIP)
	f.waitsFor(traefik, second, "moveSelector")
	f.waitsFor(traefik, split, "apps/rest")
	var status struct {
		Move struct{ Ingresses, HeldBy map[string]int }
	}
	page, err := traefik.Page("/status.json")
	f.Must(errors.Join(err, json.Unmarshal(page, &status)))
	require.Equal(t, map[string]int{"moved": 1, "moving": 0, "held": 1, "later": 2, "unserved": 0}, status.Move.Ingresses)
	require.Equal(t, map[string]int{"shared-host": 1}, status.Move.HeldBy)
	require.Empty(t, traefik.Problems())

	rest.Edit(h.Label("wave", "2"))
	second.Edit(h.Label("wave", "2"))
	split.Gets(publicIP)
	traefik.Faults(second, "waiting", "(wrong-certificate)")

	t.Log("out of the wave, an address that is put back stays")
	first.Edit(h.Label("wave", "later"))
	first.SetStatus("kubectl-patch", h.NginxAddress)
	f.waitsFor(traefik, first, "moveSelector")
	first.Keeps(h.NginxAddress)
	first.Edit(h.Label("wave", "2"))
	first.Gets(publicIP)
}
