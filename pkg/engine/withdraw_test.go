package engine

import (
	"testing"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/decide"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/static"
)

func TestAnIngressThatMovesAwayLosesOurAddressAfterFiveMinutes(t *testing.T) {
	f := published(t)
	f.setClass("shop", "nginx")
	f.pass(fiveMinutes - time.Second)
	f.want("shop", public, decide.Skipped)
	f.pass(time.Second)
	f.want("shop", "", decide.Skipped)
	f.pass(time.Hour)
	f.wantWrites(2)
	f.wantLogged(1, "withdrew 192.0.2.1")
}

func TestNothingElseWithdraws(t *testing.T) {
	for name, happen := range map[string]func(*fixture){
		"another controller has written": func(f *fixture) {
			f.setClass("shop", "nginx")
			f.setStatus("shop", theirs, "nginx")
		},
		"it moved back": func(f *fixture) {
			f.setClass("shop", "nginx")
			f.setClass("shop", "traefik")
		},
		"it moved back, and only the fresh read shows that": func(f *fixture) {
			f.setClass("shop", "nginx")
			f.ingresses["shop"].class = "traefik"
		},
		"the class went, then an edit came": func(f *fixture) {
			f.remove(kube.IngressClasses, "traefik")
			f.setClass("shop", "traefik")
		},
		"every Service and pod went": func(f *fixture) {
			f.remove(kube.Services, "public")
			f.remove(kube.Services, "internal")
			f.replicas()
		},
		"it is ignored":  func(f *fixture) { f.annotate("shop", kube.IgnoreAnnotation, "true") },
		"it was deleted": func(f *fixture) { f.deleteIngress("shop") },
	} {
		f := published(t)
		happen(f)
		f.pass(20 * time.Minute)
		if f.writes != 1 {
			t.Errorf("%s: %d writes", name, f.writes)
		}
	}
}

// selecting returns a fixture whose Traefik has a label selector, which the published "shop" matches.
func selecting(t *testing.T, nginx bool) *fixture {
	f := published(t)
	f.ingresses["shop"].metadata = `"labels":{"a":"b"},`
	f.restartWith(func(config *Config) {
		rules := config.Options.Rules
		rules.Traefik.Ingress.LabelSelector = "a=b"
		if nginx {
			rules.NGINX = true
			rules.Traefik.NGINX = &static.NGINXProvider{IngressClass: "nginx", ControllerClass: "k8s.io/ingress-nginx"}
		}
	})
	f.pass(time.Minute)
	return f
}

func TestAnIngressThatLeavesTheSelectorLosesOurAddress(t *testing.T) {
	f := selecting(t, false)
	f.ingresses["shop"].metadata = ""
	f.e.Gone("apps/shop", f.now)
	f.pass(fiveMinutes - time.Second)
	f.wantWrites(1)
	f.pass(time.Second)
	f.wantLogged(1, "withdrew 192.0.2.1")
}

func TestADeletedIngressLeavesNothingBehindAndIsNotMentioned(t *testing.T) {
	for _, f := range []*fixture{published(t), selecting(t, false), selecting(t, true)} {
		f.deleteIngress("shop")
		if len(f.e.Rows()) != 0 {
			t.Error("it is still listed")
		}
		f.pass(fiveMinutes)
		f.wantWrites(1)
		f.wantLogged(0, "withdr")
		f.wantLogged(0, "outside")
		if len(f.e.entries) != 0 || f.e.Next() != 0 {
			t.Errorf("%d entries stay, and it wakes at %v", len(f.e.entries), f.e.Next())
		}
	}
}

func TestBothProvidersShareOneWatch(t *testing.T) {
	f := selecting(t, true)
	f.setClass("migrated", "nginx")
	f.pass(0)
	f.wantAll(public, decide.Published)
	f.wantLogged(0, "outside")
	watches := 0
	for _, w := range f.e.Known.Watches {
		if w.Served {
			watches++
		}
	}
	if watches != 1 {
		t.Errorf("%d watches", watches)
	}
}
