package routers

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/static"
)

const noOrigin = `,"metadata":null`

// test/routed tries the rest with a real Traefik. These are the routers that none of the pinned ones makes.
func TestRoutersOfOtherVersionsAndSetUps(t *testing.T) {
	const (
		ofNginx   = `,"provider":"kubernetesingressnginx"`
		solver    = challenges + "x"
		internal  = `{"provider":"internal","using":["web"],"rule":"HostRegexp(\".+\")",`
		redirects = internal + `"service":"noop@internal","priority":`
	)
	solverRouter := listed(`Host("shop.test") && PathPrefix("`+solver+`")`, "")
	for _, test := range []struct {
		name, path, want string
		nginx            bool
		routers          []string
	}{
		{"a sound one", "/", "routed", false, []string{listed(shopRule, "")}},
		{"with no origin", "/", "routed", false, []string{listed(shopRule, noOrigin)}},
		{"in other words", "/a", "routed", false, []string{listed("(pathregexp(`^/a(/|$)`)) && !(!HOST(`Shop.test`) || !Host(`shop.test`, `b.test`))", "")}},
		{"with a new matcher", "/", "unknown", false, []string{listed(shopRule+` && Tenant("a")`, "")}},
		{"in another language", "/", "unknown", false, []string{listed(`host == 'shop.test'`, noOrigin)}},
		{"with another service", "/", "unknown", false, []string{listed(shopRule, `,"service":"c0ffee"`)}},
		{"merged with its neighbours", "/a", "unknown", false, []string{listed(shopRule, "")}},
		{"that of another Ingress", "/", "unrouted no-router", false, []string{listed(shopRule, `,"metadata":{"kubernetes":{"primary":{"namespace":"apps","name":"twin"}}}`)}},
		{"that of a longer path", "/", "unrouted no-router", false, []string{listed(`Host("shop.test") && PathPrefix("/api")`, "")}},
		{"that of the other provider", "/", "unrouted no-router", false, []string{listed(shopRule, ofNginx)}},
		{"a $ in a regular expression", "/$metadata", "unrouted unmatchable-path", true, []string{listed(`Host("shop.test") && PathRegexp("(?i)^/$metadata")`, ofNginx)}},
		{"a redirection above it", "/", "unrouted only-redirects", false, []string{listed(shopRule, ""), redirects + `31}`}},
		{"a redirection below it", "/", "routed", false, []string{listed(shopRule, ""), redirects + `1}`}},
		{"a redirection with allowACMEByPass", solver, "routed", false, []string{solverRouter, redirects + `31,"rule":"!PathPrefix(\"` + challenges + `\")"}`}},
		{"Traefik's own ACME solver", solver, "routed acme-solver", false, []string{solverRouter, internal + `"service":"acme-http@internal","priority":31}`}},
	} {
		found := judge(subject(t, `"N/use-regex":"true"`, rules(test.path)), test.nginx, tableOf(t, test.routers...), map[string]*door{"web": {scheme: "http"}}, false)
		got := describe(found.routed, found.cause)
		if !found.routed && found.vague > 0 {
			got = "unknown"
		}
		if got != test.want {
			t.Errorf("%s: got %s, want %s", test.name, got, test.want)
		}
	}
}

func TestOnlyErrorsThatHoldNoSecretAreRepeated(t *testing.T) {
	for text, want := range map[string]string{
		`middleware "a@file" does not exist`:                                                                    `"a@file" does not exist; create`,
		`building router handler: unknown TLS options: a@file`:                                                  "unknown TLS options: a@file",
		`error parsing DigestUser: me:hunter2`:                                                                  "under the router shop@kubernetes",
		`error parsing BasicUser: hunter2 middleware "a" does not exist`:                                        "under the router shop@kubernetes",
		`parsing server-snippet: unexpected token hunter2`:                                                      "the server-snippet annotation; correct",
		`snippet parsing recover: hunter2`:                                                                      "the snippet annotation; correct",
		`building actions from auth-snippet: hunter2: unsupported directive "x"`:                                `auth-snippet annotation, for its directive "x"`,
		`building actions from server-snippet: context server is not valid for this directive gzip: [hunter2] `: `server-snippet annotation, for its directive gzip;`,
	} {
		quoted, _ := json.Marshal(text)
		routers := tableOf(t, listed(shopRule, `,"name":"shop@kubernetes","status":"disabled","error":[`+string(quoted)+`]`))
		got := judge(subject(t, "", rules("/")), false, routers, map[string]*door{}, false).cause.Text()
		if !strings.Contains(got, want) || strings.Contains(got, "hunter2") {
			t.Errorf("%s: got %s", text, got)
		}
	}
}

func TestAListThatIsCutIsAnError(t *testing.T) {
	for _, text := range []string{"", "[", "[" + listed(shopRule, ""), "[" + listed(shopRule, "") + ",{"} {
		if newTable(static.Routes{}, noLists).read(httpList, json.NewDecoder(strings.NewReader(text))) == nil {
			t.Errorf("%q was taken", text)
		}
	}
}

func TestForeseeSaysWhatTheAPIShows(t *testing.T) {
	const service, slice = `{"spec":{"ports":[{"name":"http","port":80}]}}`, `{"ports":[{"name":"http"}],"endpoints":[{"conditions":{"serving":`
	decoded := func(service, slice string) *kube.Backend {
		return kube.DecodeBackend(json.RawMessage(service), []json.RawMessage{json.RawMessage(slice)})
	}
	var unread *kube.Backend
	for _, test := range []struct {
		name    string
		backend *kube.Backend
		options static.Routes
		want    string
	}{
		{"unread", unread, static.Routes{}, ""},
		{"missing", &kube.Backend{Missing: true}, static.Routes{}, "missing-service"},
		{"serving", decoded(service, slice+`true}}]}`), static.Routes{}, ""},
		{"not serving", decoded(service, slice+`false}}]}`), static.Routes{}, "no-endpoints"},
		{"allowEmptyServices", decoded(service, "{}"), static.Routes{EmptyServices: true}, ""},
		{"nativeLBByDefault", decoded(service, "{}"), static.Routes{NativeLB: true}, ""},
		{"nativelb", decoded(`{"metadata":{"annotations":{"traefik.ingress.kubernetes.io/service.nativelb":"true"}},`+service[1:], "{}"), static.Routes{}, ""},
		{"an unknown annotation", decoded(`{"metadata":{"annotations":{"traefik.ingress.kubernetes.io/service.colour":"blue"}},`+service[1:], "{}"), static.Routes{}, "service-annotation"},
		{"another port", decoded(`{"spec":{"ports":[{"port":8443}]}}`, "{}"), static.Routes{}, "missing-port"},
		{"ExternalName", decoded(`{"spec":{"type":"ExternalName"}}`, "{}"), static.Routes{}, "external-name"},
		{"allowed, with no port", decoded(`{"spec":{"type":"ExternalName"}}`, "{}"), static.Routes{ExternalNames: true}, "missing-port"},
	} {
		got := ""
		if cause := foresee(subject(t, "", rules("/")).Ingress, false, test.options, map[string]*kube.Backend{"app": test.backend}); cause != nil {
			got = cause.Code
		}
		if got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}

func TestAnIngressThatWasSlimmedKeepsWhatTheCheckReads(t *testing.T) {
	ingress := subject(t, `"N/server-snippet":"gzip off;"`, rules("/")).Ingress.Slim()
	if got := describe(false, foresee(ingress, true, static.Routes{}, map[string]*kube.Backend{})); got != "unrouted snippets-off" {
		t.Errorf("got %s", got)
	}
}

func TestUsersTextIsCutAndStaysOnOneLine(t *testing.T) {
	text := newCause("missing-service", "first\n\x1b[31m; %s"+strings.Repeat("é", 50000)+" last").Text()
	if len(text)-len(newCause("missing-service", "...").Text()) > 200 || strings.ContainsAny(text, "\n\x1b\ufffd") || strings.Count(text, "; ") != 1 || !strings.Contains(text, "first") || !strings.Contains(text, " last") {
		t.Errorf("got %q", text)
	}
}

func foresee(ingress *kube.Ingress, nginx bool, options static.Routes, backends map[string]*kube.Backend) *Cause {
	q := newRequest(ingress, nginx)
	return q.foresee(q.routes, false, options, backends)
}
