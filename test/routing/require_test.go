package routing_test

import (
	"flag"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

const (
	nginx                = "nginx.ingress.kubernetes.io/"
	defaultRequireRounds = 6
)

var requireRounds = flag.Int("require-rounds", defaultRequireRounds, "how many generated configurations to try with routeCheck=require")

func firstPath(change func(*networkingv1.HTTPIngressPath)) h.IngressOption {
	return func(i *networkingv1.Ingress) { change(&i.Spec.Rules[0].HTTP.Paths[0]) }
}

// secondRule adds a host of its own, with the same paths but for their Service.
func secondRule(service string) h.IngressOption {
	return func(i *networkingv1.Ingress) {
		i.Spec.Rules = append(i.Spec.Rules, h.NewIngress("second."+i.Name, h.In(i.Namespace), h.Paths("/", service)).Spec.Rules...)
	}
}

func all(options ...h.IngressOption) h.IngressOption {
	return func(i *networkingv1.Ingress) {
		for _, option := range options {
			option(i)
		}
	}
}

// twists may break an Ingress, or only look as if they did. Which it is depends on the provider,
// and is for Traefik to say.
var twists = map[string]h.IngressOption{
	"missing-middleware":  h.Middlewares("apps-login@kubernetescrd"),
	"second-middleware":   h.Middlewares("compress@file,absent@file"),
	"unknown-annotation":  h.Annotation(router+"colour", "blue"),
	"unknown-matcher":     h.Annotation(router+"pathmatcher", "Near"),
	"missing-tls-options": h.Annotation(router+"tls.options", "absent@file"),
	"missing-resolver":    h.Annotation(router+"tls.certresolver", "absent"),
	"highest-priority":    h.Annotation(router+"priority", "9223372036854775807"),
	"missing-service":     h.Paths("/", "absent"),
	"missing-port":        firstPath(func(p *networkingv1.HTTPIngressPath) { p.Backend.Service.Port.Name = "absent" }),
	"resource-backend": firstPath(func(p *networkingv1.HTTPIngressPath) {
		p.Backend = networkingv1.IngressBackend{Resource: &corev1.TypedLocalObjectReference{APIGroup: new("example.org"), Kind: "Bucket", Name: "static"}}
	}),
	"two-paths":        h.Paths("/a", h.Backend, "/b", h.Backend),
	"one-of-two-paths": h.Paths("/a", h.Backend, "/b", "absent"),
	"same-path-twice":  h.Paths("/a", h.Backend, "/a", h.Backend),
	"alike-paths":      h.Paths("/a-b", h.Backend, "/a/b", h.Backend),
	"one-of-two-ports": all(h.Paths("/a", h.Backend, "/b", h.Backend), firstPath(func(p *networkingv1.HTTPIngressPath) { p.Backend.Service.Port.Name = "absent" })),
	"one-bad-pattern": all(h.Paths("/a(", h.Backend, "/b/a", h.Backend), h.Annotation(router+"pathmatcher", "PathRegexp"),
		firstPath(func(p *networkingv1.HTTPIngressPath) { p.PathType = new(networkingv1.PathTypeImplementationSpecific) })),
	"two-hosts":        secondRule(h.Backend),
	"one-of-two-hosts": secondRule("absent"),
	"unused-default": func(i *networkingv1.Ingress) {
		i.Spec.DefaultBackend = h.NewIngress("", h.OnlyDefaultBackend("absent")).Spec.DefaultBackend
	},
	"missing-certificate": func(i *networkingv1.Ingress) { i.Spec.TLS = []networkingv1.IngressTLS{{SecretName: "absent"}} },
	"snippet":             h.Annotation(nginx+"server-snippet", `add_header X-Shop "1";`),
	"strict-path":         path(networkingv1.PathTypeExact, "/a+b"),
	"missing-client-ca":   h.Annotation(nginx+"auth-tls-secret", "apps/absent"),
	"lone-canary":         h.Annotation(nginx+"canary", "true"),
}

// dropUnanswered leaves only the Ingresses for each of whose paths a real request meets a router.
func (r *trial) dropUnanswered(routed routes) {
	list, err := r.Client.NetworkingV1().Ingresses("").List(r.Context(), metav1.ListOptions{})
	r.Must(err)
	for _, ingress := range list.Items {
		host := ingress.Spec.Rules[0].Host
		for _, rule := range ingress.Spec.Rules {
			for _, p := range rule.HTTP.Paths {
				if len(routed[host]) > 0 && !r.answers(rule.Host+p.Path) {
					delete(routed, host)
				}
			}
		}
	}
}

// routerAnswers are what only a router gives. Like ingress-nginx, its provider redirects to HTTPS, and
// routes to a backend that is not there.
var routerAnswers = []int{http.StatusOK, http.StatusPermanentRedirect, http.StatusBadGateway, http.StatusServiceUnavailable}

// answers tries every entry point, with and without TLS.
func (r *trial) answers(hostAndPath string) bool {
	for _, scheme := range []string{"http://", "https://"} {
		for _, entryPoint := range []string{"web", "websecure", "internal", "adminUI", "metrics", "traefik"} {
			if code, _, _ := r.traefik.Get(entryPoint, scheme+hostAndPath); slices.Contains(routerAnswers, code) {
				return true
			}
		}
	}
	return false
}

func TestWithRequireStatusAppearsOnExactlyTheIngressesThatAnswer(t *testing.T) {
	names := slices.Sorted(maps.Keys(twists))
	var mu sync.Mutex
	var played, answered, broken int
	t.Cleanup(func() {
		t.Logf("seed %d: in %d rounds, %d twisted Ingresses answered, and %d did not whose plain twin did", *seed, played, answered, broken)
		if played >= defaultRequireRounds {
			assert.Greater(t, answered, 4*played, "too few answer for the agreement to mean much")
			assert.Greater(t, broken, 4*played, "too few are broken for the agreement to mean much")
		}
	})

	d := newDealer(*seed)
	for round := range *requireRounds {
		s := dealSettings(d)
		s.Require = true
		// A request does not tell which provider answered it, so both publish.
		_, s.PublishNGINX = s.Classes[nginxProvider]
		// Every twist meets every provider that is on, and some generated Ingresses.
		ingresses := dealIngresses(d, s, ingressesPerRound/2)
		for _, ingress := range ingresses {
			if deal(d, "twisted", true, false) {
				twists[deal(d, "twist", names...)](ingress)
			}
		}
		twins := map[string]string{}
		for p, class := range s.Classes {
			aimed := all(h.ClassAnnotation(class), h.Label("tier", "public"), h.EntryPoints("web"))
			for _, name := range names {
				ingress := h.NewIngress(name+"-"+string(p), aimed, twists[name])
				ingresses = append(ingresses, ingress)
				twins[ingress.Spec.Rules[0].Host] = h.NewIngress("anchor-" + string(p)).Spec.Rules[0].Host
			}
		}
		t.Run(fmt.Sprintf("round-%03d", round), func(t *testing.T) {
			routed := try(t, s, ingresses)
			mu.Lock()
			defer mu.Unlock()
			played++
			for host, twin := range twins {
				if len(routed[host]) > 0 {
					answered++
				} else if len(routed[twin]) > 0 {
					broken++
				}
			}
		})
	}
}
