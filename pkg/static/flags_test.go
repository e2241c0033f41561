package static

import (
	"strings"
	"testing"
)

// loadFlags takes arguments separated by spaces, with @ for the Ingress provider.
func loadFlags(line string) (Config, error) {
	return Load(strings.Fields(strings.ReplaceAll(line, "@", "providers.kubernetesIngress")), nil)
}

func TestIngressProviderFlags(t *testing.T) {
	for _, test := range []struct {
		name, args string
		want       *IngressProvider
	}{
		{"off", "--providers.kubernetescrd", nil},
		{"bare", "--@", &IngressProvider{}},
		{"empty value", "--@=", &IngressProvider{}},
		{"one dash, capitals", "-PROVIDERS.KUBERNETESINGRESS=TRUE", &IngressProvider{}},
		{"false beats options", "--@.ingressClass=a --@=false", nil},
		{"1 is not true", "--@=1", nil},
		{"value apart", "--@.ingressClass a --@.labelSelector b=c", &IngressProvider{IngressClass: "a", LabelSelector: "b=c"}},
		{"the last value wins", "--@.ingressclass=a --@.INGRESSCLASS=b", &IngressProvider{IngressClass: "b"}},
		{"lists are joined", "--@.namespaces=a,b --@.Namespaces c", &IngressProvider{Namespaces: []string{"a", "b", "c"}}},
		{"an empty list is nil", "--@.crossProviderNamespaces=", &IngressProvider{}},
		{"after others' values", "--accesslog.filepath /log --log.maxage -1 --providers.plugin.x true --@", &IngressProvider{}},
		{"after others' switches", "--accesslog --global.sendAnonymousUsage --hub.apimanagement --@", &IngressProvider{}},
		{"after a header named like a switch", "--providers.http.headers.debug on --@", &IngressProvider{}},
		{"after an unknown switch that cannot matter", "--novel --accesslog=true --@ --novel", &IngressProvider{}},
		{"a word after a switch ends the flags", "--accesslog true --@", nil},
		{"two dashes end the flags", "--accesslog -- --@", nil},
		{"no class lookup", "--@.disableIngressClassLookup", &IngressProvider{NoClassLookup: true}},
		{"no cluster scope", "--@.disableClusterScopeResources=1", &IngressProvider{NoClassLookup: true, NoClusterScope: true}},
		{"connection", "--@.endpoint=e --@.token=t --@.certAuthFilePath=c", &IngressProvider{Connection: Connection{Endpoint: "e", Token: "t", CertAuthFilePath: "c"}}},
		{"publisher with no address", "--@.ingressendpoint.ip=", &IngressProvider{Publisher: "providers.kubernetesIngress.ingressEndpoint"}},
		{"node publisher", "--@.reportnodeinternalips", &IngressProvider{Publisher: "providers.kubernetesIngress.reportNodeInternalIPs"}},
	} {
		u := test
		t.Run(u.name, func(t *testing.T) {
			got, err := loadFlags(u.args)
			expectConfig(t, got, err, Config{Source: "flags", Ingress: u.want, EntryPoints: implicitHTTP()})
		})
	}
}

func TestNGINXProviderFlags(t *testing.T) {
	for args, publisher := range map[string]string{
		"--@NGINX":                                "",
		"--@NGINX.publishService=":                "",
		"--@NGINX.publishService=a/b":             "providers.kubernetesIngressNGINX.publishService",
		"--@NGINX.publishStatusAddress=192.0.2.1": "providers.kubernetesIngressNGINX.publishStatusAddress",
	} {
		got, err := loadFlags(args)
		want := &NGINXProvider{IngressClass: "nginx", ControllerClass: "k8s.io/ingress-nginx", Publisher: publisher}
		expectConfig(t, got, err, Config{Source: "flags", NGINX: want, EntryPoints: implicitHTTP()})
	}
}

func TestEntryPointFlags(t *testing.T) {
	withInternal := []EntryPoint{{Name: "http", Port: 80}, {Name: "traefik", Port: 8080, Auxiliary: true}}
	for _, test := range []struct {
		name, args string
		want       []EntryPoint
	}{
		{"ping", "--ping", withInternal},
		{"metrics", "--metrics.prometheus=true", withInternal},
		{"insecure API", "--api.insecure", withInternal},
		{"insecure REST provider", "--providers.rest.insecure", withInternal},
		{"manual routing", "--api --ping.manualRouting", implicitHTTP()},
		{"own traefik", "--ping --entrypoints.traefik.address=:9000", []EntryPoint{{Name: "traefik", Port: 9000, Auxiliary: true}}},
		{"own metrics", "--metrics.prometheus.entrypoint=m --entrypoints.m.address=:9100/tcp", []EntryPoint{{Name: "m", Port: 9100, Auxiliary: true}}},
		{"UDP", "--entrypoints.dns --entrypoints.dns.address=[::1]:53/UDP", []EntryPoint{{Name: "dns", Host: "::1", Port: 53, UDP: true}}},
		{"an index is a level", "--entrypoints[0].address=:81", []EntryPoint{{Name: "[0]", Port: 81}}},
		{"port by name", "--entrypoints.a.address=:https", []EntryPoint{{Name: "a", Port: 443}}},
		{"the spelling that sorts first", "--entrypoints.web.address=:81 --entrypoints.Web.asDefault --entrypoints.web.http.tls", []EntryPoint{{Name: "Web", Port: 81, AsDefault: true, TLS: true}}},
		{"TLS by an option, or off", "--entrypoints.b.http.tls.domains[0].main=x --entrypoints.a.http.tls=false", []EntryPoint{{Name: "a"}, {Name: "b", TLS: true}}},
	} {
		u := test
		t.Run(u.name, func(t *testing.T) {
			got, err := loadFlags(u.args)
			expectConfig(t, got, err, Config{Source: "flags", EntryPoints: u.want, API: got.API})
		})
	}
}

func TestRefusedFlags(t *testing.T) {
	for args, message := range map[string]string{
		"--novel --@.token=s3cret":                         "write it as --novel=VALUE",
		"--providers.plugin.p.entryPoints.lan.service lan": "write it as --providers.plugin.p.entryPoints.lan.service=VALUE",
		"--accesslog.filepath --@":                         "write it as --accesslog.filepath=VALUE",
		"--@.token -s3cret":                                "write it as --providers.kubernetesIngress.token=VALUE",
		"--entrypoints.web.address :80":                    "write it as --entrypoints.web.address=VALUE",
		"--@.disableIngressClassLookup=no":                 "disableIngressClassLookup, which has a value that is neither true nor false",
	} {
		got, err := loadFlags(args)
		expectRefusal(t, got, err, "flags", message)
	}
}
