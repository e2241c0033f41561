package routers

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/plan"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/served"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/static"
)

const (
	toApp    = `{"service":{"name":"app","port":{"number":80}}}`
	shopRule = `Host("shop.test") && PathPrefix("/")`
)

// rules is a spec with one rule for shop.test, and these prefixes.
func rules(paths ...string) string {
	var items []string
	for _, path := range paths {
		items = append(items, fmt.Sprintf(`{"path":%q,"pathType":"Prefix","backend":%s}`, path, toApp))
	}
	return `"rules":[{"host":"shop.test","http":{"paths":[` + strings.Join(items, ",") + `]}}]`
}

// subject is apps/shop. In its annotations, T/ and N/ stand for Traefik's and ingress-nginx's domains.
func subject(t *testing.T, annotations, spec string) *Subject {
	annotations = strings.NewReplacer("T/", "traefik.ingress.kubernetes.io/", "N/", "nginx.ingress.kubernetes.io/").Replace(annotations)
	ingress, err := kube.DecodeIngress(json.RawMessage(`{"metadata":{"namespace":"apps","name":"shop","resourceVersion":"1","annotations":{` + annotations + `}},"spec":{` + spec + `}}`))
	if err != nil {
		t.Fatal(err)
	}
	return &Subject{Key: ingress.Key(), Ingress: ingress, Verdict: &served.Verdict{}, Plan: &plan.Plan{Exposed: []string{"web"}}, edit: new(bool)}
}

// listed is an enabled router of apps/shop on web. Later fields replace earlier ones.
func listed(rule, fields string) string {
	return fmt.Sprintf(`{"provider":"kubernetes","status":"enabled","using":["web"],"priority":30,"service":"apps-app-80","rule":%q,`+
		`"metadata":{"kubernetes":{"primary":{"namespace":"apps","name":"shop"}}}%s}`, rule, fields)
}

func noLists(_ string, _ func(*json.Decoder) error) error { return nil }

func tableOf(t *testing.T, routers ...string) *table {
	all := newTable(static.Routes{}, noLists)
	if err := all.read(httpList, json.NewDecoder(strings.NewReader("["+strings.Join(routers, ",")+"]"))); err != nil {
		t.Fatal(err)
	}
	all.index()
	return all
}

func describe(routed bool, cause *Cause) string {
	text := "unrouted"
	if routed {
		text = "routed"
	}
	if cause != nil {
		text += " " + cause.Code
	}
	return text
}
