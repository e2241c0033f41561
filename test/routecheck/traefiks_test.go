package routecheck_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

const nginxProvider = "--providers.kubernetesingressnginx"

// withNginx is with, and Traefik's ingress-nginx provider on.
func (f *fixture) withNginx(flags ...string) h.Traefik {
	f.IngressClass("nginx", h.NginxController)
	settings := with("ingressNGINX=true")
	settings.InCluster = true
	settings.Flags = append(append(settings.Flags, nginxProvider+"=true"), flags...)
	return settings
}

func TestOnEachTraefikASoundIngressMovesAndABrokenOneStays(t *testing.T) {
	t.Parallel()
	for _, version := range append([]string{""}, h.OtherTraefiks...) {
		t.Run("version "+version, func(t *testing.T) {
			f := install(t)
			broken, ofNginx := f.Ingress("broken", h.Middlewares("absent@file")), f.fromNginx("of-nginx")
			broken.SetStatus("another-controller", h.NginxAddress)
			settings := f.withNginx()
			settings.Version, settings.Options = version, append(settings.Options, "routeCheck=require")
			traefik := f.Run(settings)
			f.shop.Gets(publicIP)
			ofNginx.Gets(publicIP)
			traefik.Faults(broken, "waiting", `"absent@file" does not exist`)
			f.Must(broken.Has(h.NginxAddress))
			require.Len(t, traefik.Problems(), 1)
		})
	}
}

func TestAnUpgradeOfTraefikChangesNoError(t *testing.T) {
	f := install(t)
	broken := f.Ingress("broken", h.Middlewares("absent@file"))
	f.fromNginx("of-nginx")
	pod, settings := f.Pod(h.Placement{}), f.withNginx()
	for _, version := range []string{h.PrebuiltTraefik, "3.7.23", ""} {
		settings.Version = version
		traefik := pod.Start(settings)
		f.Clock.AdvanceUntil(step, func() error {
			if outcome, _ := traefik.Outcome(broken); !outcome.Misconfigured {
				return fmt.Errorf("%s is not blamed", broken.Name)
			}
			// Three addresses, and the error.
			return f.PluginRequests().Writes().WithCode(http.StatusOK).Count(4)
		})
		f.Clock.Advance(time.Minute)
		f.Holds(func() error { return f.PluginRequests().Writes().WithCode(http.StatusOK).Count(4) })
		require.NotNil(t, broken.Get().Status.LoadBalancer.Ingress[0].Ports[0].Error)
		traefik.Kill()
	}
}

func TestBehindABalancerThatEndsTLSARedirectIsARouteIfItLetsRequestsThrough(t *testing.T) {
	t.Parallel()
	for _, version := range []string{"", h.PrebuiltTraefik} {
		t.Run("version "+version, func(t *testing.T) {
			f := install(t)
			f.service.Edit(func(s *corev1.Service) { s.Spec.Ports[1].TargetPort = s.Spec.Ports[0].TargetPort })
			forced := f.fromNginx("forced", h.Annotation(nginx+"force-ssl-redirect", "true"))
			settings := f.withNginx("--entryPoints.web.forwardedHeaders.trustedIPs=127.0.0.0/8")
			settings.Version = version
			traefik := f.Run(settings)
			f.answers(traefik, "http://"+forced.Host(), http.StatusPermanentRedirect)
			request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+forced.Host(), nil)
			require.NoError(t, err)
			request.Header.Set("X-Forwarded-Proto", "https")
			code, _, err := traefik.Send("web", request)
			require.NoError(t, err)
			require.Equal(t, h.Since(version, "3.7.6"), code == http.StatusOK, "status %d", code)
			if code == http.StatusOK {
				forced.Gets(publicIP)
				f.mended(traefik, forced)
			} else {
				traefik.Faults(forced, "waiting", "(only-redirects)")
			}
		})
	}
}

func TestAdviceIsInTheSpellingOfThisTraefik(t *testing.T) {
	if !h.Since("", "3.8") {
		t.Skip("these options came with Traefik 3.8")
	}
	f := install(t)
	f.InstallTraefikCRDs()
	f.Grant(h.CRDs)
	f.Apply(f.Manifests("{apiVersion: traefik.io/v1alpha1, kind: Middleware, metadata: {name: zip}, spec: {compress: {}}}"))
	patient := f.Ingress("patient", h.Annotation(routerOption+"respondingtimeouts.readtimeout", "90s"))
	lost := f.Ingress("lost", h.Annotation(routerOption+"respondingtimeouts.readtimeout", "90s"), h.Paths("/", "absent"))
	zipped := f.Ingress("zipped", h.Middlewares("apps-zip@kubernetescrd"))
	settings := f.withNginx("--providers.kubernetescrd.safeNaming=true")
	settings.Options = append(settings.Options, "routeCheck=require")
	traefik := f.Run(settings)
	patient.Gets(publicIP)
	traefik.Faults(lost, "waiting", "(missing-service)")
	traefik.Faults(zipped, "waiting", "namespace_name@kubernetescrd")
	zipped.Edit(h.Middlewares("apps_zip@kubernetescrd"))
	zipped.Gets(publicIP)
}

func TestNoPartOfASecretIsRepeated(t *testing.T) {
	const hash = "$apr1$TheSalt$TheHashOfAPassword"
	f := install(t)
	f.Grant("events")
	f.Secret("users", map[string]string{"auth": "alice:" + hash})
	digest := f.fromNginx("digest", h.Annotation(nginx+"auth-type", "digest"), h.Annotation(nginx+"auth-secret", "users"))
	settings := f.withNginx()
	settings.Version, settings.Options = h.PrebuiltTraefik, append(settings.Options, "events=true")
	traefik := f.Run(settings)
	reason := traefik.Faults(digest, "waiting", "(router-disabled)", "Traefik's log").Reason
	require.Contains(t, traefik.Log(), hash, "Traefik's own error must quote the Secret")
	_, router, _ := strings.Cut(reason, "under the router ")
	require.Contains(t, traefik.Log(), "routerName="+strings.Fields(router)[0])

	output := append(traefik.Lines(h.AnyLevel), fmt.Sprint(f.getsEvent(digest, "Misconfigured", "router-disabled")))
	for _, path := range []string{"/", "/status.json", "/metrics"} {
		page, err := traefik.Page(path)
		require.NoError(t, err)
		output = append(output, string(page))
	}
	require.NotRegexp(t, "alice|TheSalt|TheHash", strings.Join(output, "\n"))
}

func TestAChangeOfTheClassAnnotationStartsTheWait(t *testing.T) {
	f := install(t)
	f.Grant("events")
	ours, theirs := f.Ingress("ours", h.ClassAnnotation("nginx")), f.Ingress("theirs", h.ClassAnnotation("nginx"), h.Paths("/api/(.*)", h.Backend))
	theirs.SetStatus("nginx-ingress-controller", h.NginxAddress)
	settings := f.withNginx("--providers.providersThrottleDuration=15s")
	settings.Options = append(settings.Options, "events=true")
	traefik := f.Run(settings)
	traefik.Faults(theirs, "waiting", "(path-type)")
	f.Ingress("starts-the-throttle")
	f.answers(traefik, "http://starts-the-throttle.apps.test", http.StatusOK)

	ours.Edit(h.ClassAnnotation("traefik"))
	theirs.Edit(h.ClassAnnotation("traefik"))
	f.Clock.AdvanceUntil(2*time.Second, func() error {
		outcome, err := traefik.Outcome(ours)
		f.Must(err)
		require.False(t, outcome.Misconfigured, outcome.Reason)
		return theirs.Has(publicIP)
	})
	require.NoError(t, reaches(traefik, "http://"+theirs.Host()+"/api/(.*)"))
	require.Empty(t, ours.Events())
}

func TestEachKnownCauseIsToldThoughTheProviderHasMadeNoRouter(t *testing.T) {
	f := install(t)
	f.shop.Edit(h.Paths("/", "absent"))
	f.headless()
	obscure := f.Ingress("obscure", noCause...)
	traefik := f.Run(with("routeCheck=require"))
	traefik.Faults(f.shop, "waiting", "(missing-service)")
	f.refuses(traefik, obscure)
	f.Must(obscure.Has())
}
