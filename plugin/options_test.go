package plugin

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/static"
)

func read(t *testing.T, given string) *options {
	var decoded map[string]interface{}
	if err := json.Unmarshal([]byte(given), &decoded); err != nil {
		t.Fatal(err)
	}
	return readOptions("alias", decoded)
}

func stock() static.Config {
	return static.Config{Ingress: &static.IngressProvider{Namespaces: []string{"a", "b"}}, EntryPoints: []static.EntryPoint{{Name: "Internal"}, {Name: "web"}}}
}

func TestOptionsInEverySpelling(t *testing.T) {
	o := read(t, `{"alias": "true", "SERVICE": " a , other/b,", "ipfamily": "ipv6", "Source": "CLUSTERIP", "dryrun": "TRUE", "workers": 3,
		"namespaces": ["a", "b"], "labelSelector": "x in (1, 2)", "listen": ":9180", "entrypoints": {"internal": {"Addresses": ["Edge.Example.org.", "FD00::1"]}}}`)
	o.fitTo(stock(), nil)
	s := o.settings
	got, _ := json.Marshal([]interface{}{
		o.errors, o.enabled, s.Options.Target.Services, string(s.Options.Family), string(s.Options.Target.Source), s.Options.Rules.DryRun, s.Workers, s.Options.Rules.Namespaces, s.Options.Rules.LabelSelector, o.listen, s.Options.EntryPoints["internal"].Addresses,
	})
	want := `[null,true,["a","other/b"],"IPv6","clusterIP",true,3,["a","b"],"x in (1,2)",":9180",[{"hostname":"edge.example.org"},{"ip":"fd00::1"}]]`
	if string(got) != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestTurningOff(t *testing.T) {
	for given, want := range map[string]bool{
		`{}`: true, `{"alias": ""}`: true, `{"alias": "false"}`: false, `{"Enabled": "False"}`: false, `{"alias": "false", "enabled": "true"}`: false, `{"enabled": "nope"}`: true,
	} {
		if got := read(t, given).enabled; got != want {
			t.Errorf("%s: enabled is %t", given, got)
		}
	}
	for args, want := range map[string]bool{
		"--providers.plugin.alias=false --providers.plugin.alias.dryRun=true": true,
		"--Providers.Plugin.Alias false":                                      true,
		"--providers.plugin.alias=false --providers.plugin.alias=true":        false,
		"--providers.plugin.other=false":                                      false,
	} {
		s := &starter{alias: "alias", args: strings.Fields(args)}
		if got := s.switchedOff("flags"); got != want || s.switchedOff("/etc/traefik/traefik.yaml") {
			t.Errorf("%s: off is %t", args, got)
		}
	}
}

func TestEachWrongOptionNamesItsFix(t *testing.T) {
	for given, want := range map[string]string{
		`{"adresses": "192.0.2.1"}`:                      "option adresses=192.0.2.1 is wrong; there is no such option; the nearest is addresses",
		`{"zzz": "1"}`:                                   "use one of enabled, service,",
		`{"token": "secret"}`:                            "option token=... is wrong",
		`{"alias": "yes"}`:                               "use true or false",
		`{"source": "nodeport"}`:                         "option source=nodeport is wrong; ",
		`{"source": ["auto", "nodes"]}`:                  "give a single value",
		`{"ipFamily": "4"}`:                              "use one of both, IPv4, IPv6",
		`{"addresses": "a.example,10.0.0.300"}`:          "at \"10.0.0.300\", give IPs or hostnames",
		`{"addresses": {"ip": "192.0.2.1"}}`:             "give a list",
		`{"addresses": [{"ip": "192.0.2.1"}]}`:           "give a list",
		`{"addresses": "192.0.2.1", "ipFamily": "IPv6"}`: "has no IPv6 address",
		`{"service": "traefik.ingress.svc"}`:             "name or namespace/name",
		`{"service": "a/b/c"}`:                           "name or namespace/name",
		`{"routeCheck": "requir"}`:                       "the nearest is require",
		`{"routeCheck": true}`:                           "use one of off, report, require",
		`{"events": "yes"}`:                              "use true or false",
		`{"classes": "a"}`:                               "classes.<name>.service",
		`{"classes": {"a": {"b": {"sorce": "x"}}}}`:      "option classes.a.b.sorce=x is wrong",
		`{"workers": "0"}`:                               "from 1 to 64",
		`{"listen": "9180"}`:                             "host:port",
		`{"namespaces": "a/../b"}`:                       "names of namespaces",
		`{"labelSelector": "tier: public"}`:              "write a label selector",
		`{"namespaces": "c"}`:                            "names none that Traefik watches",
		`{"ingressNGINX": "true"}`:                       "set providers.kubernetesIngressNGINX",
		`{"entryPoints": "web"}`:                         "entryPoints.<name>.service",
		`{"entryPoints": {"web": {"servce": "a"}}}`:      "option entryPoints.web.servce=a is wrong; there is no such option; the nearest is service",
		`{"entryPoints": {"intrnal": {"service": "a"}}}`: "the nearest is Internal",
	} {
		o := read(t, given)
		o.fitTo(stock(), nil)
		if len(o.errors) != 1 || !strings.Contains(o.errors[0], want) {
			t.Errorf("%s:\ngot  %q\nwant %s", given, o.errors, want)
		}
	}
}

func TestAnUnreadableConfigurationNeedsAllItsStandIns(t *testing.T) {
	for given, works := range map[string]bool{
		`{"ingressClass": "traefik", "namespaces": "*", "service": "traefik"}`:     true,
		`{"ingressClass": "traefik", "namespaces": "a", "addresses": "192.0.2.1"}`: true,
		`{"ingressClass": "traefik", "service": "traefik"}`:                        false,
		`{"ingressClass": "traefik", "namespaces": "*"}`:                           false,
		`{"namespaces": "*", "service": "traefik"}`:                                false,
	} {
		o := read(t, given)
		o.fitTo(static.Config{}, errors.New("traefik.yaml:3: an alias"))
		if works != (len(o.errors) == 0) || works != (o.settings.Options.Rules.Traefik.Ingress != nil) {
			t.Errorf("%s: %q", given, o.errors)
		}
	}
}
