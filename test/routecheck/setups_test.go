package routecheck_test

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

func TestTheCheckFindsTraefiksAPI(t *testing.T) {
	t.Parallel()
	bound := func(host string) func(*fixture) []string {
		return func(f *fixture) []string {
			return []string{fmt.Sprintf("--entryPoints.traefik.address=%s:%d/tcp", host, f.Ports["traefik"])}
		}
	}
	flags := func(flags ...string) func(*fixture) []string { return func(*fixture) []string { return flags } }
	for name, flagsOf := range map[string]func(*fixture) []string{
		"on one address":          flags(),
		"on all addresses":        bound(""),
		"under a base path":       flags("--api.basePath=/tools/traefik"),
		"beside api.insecure":     flags("--api.insecure=true"),
		"with the v2 rule syntax": flags("--core.defaultRuleSyntax=v2"),
	} {
		t.Run(name, func(t *testing.T) {
			f := install(t)
			unrouted := f.Ingress("unrouted", h.Middlewares("absent@file"))
			// The second pod of a release does not listen on 127.0.0.1.
			f.Pod(h.Placement{}).Delete()
			settings := with("routeCheck=require")
			settings.Flags = append(settings.Flags, flagsOf(f)...)
			traefik := f.Run(settings)
			f.shop.Gets(publicIP)
			traefik.Faults(unrouted, "waiting", "absent@file")
			f.Must(unrouted.Has())
			require.Empty(t, traefik.Lines(h.Error))
		})
	}
}

func TestACheckThatCannotWorkMovesNothingAndSaysWhy(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		version string
		without []string
		fix     string
	}{
		"Traefik 2":              {version: "2.11.2", fix: "3.6"},
		"no API":                 {without: []string{"--api"}, fix: "--api"},
		"no traefik entry point": {without: []string{"--entryPoints.traefik", "--ping"}, fix: "entryPoints.traefik.address"},
	} {
		t.Run(name, func(t *testing.T) {
			f := install(t)
			f.Grant("endpoints")
			pod := f.Pod(h.Placement{})
			level := h.Error
			run := func(options ...string) *h.Replica {
				settings := with(options...)
				settings.Version, settings.Without = test.version, test.without
				traefik := pod.Stage(settings)
				traefik.Launch()
				traefik.Routes(f.shop)
				f.Clock.AdvanceUntil(step, func() error {
					if len(traefik.Lines(level, "routeCheck=off", test.fix)) == 0 {
						return fmt.Errorf("no error names routeCheck and %q", test.fix)
					}
					return nil
				})
				return traefik
			}
			staysOneError := func(traefik *h.Replica, addresses ...string) {
				f.Clock.Advance(2 * time.Minute)
				f.shop.Keeps(addresses...)
				require.Len(t, append(traefik.Lines(h.Error), traefik.Lines(h.Warn)...), 1)
				require.NotContains(t, traefik.Log(), "route-check@", "Traefik complains of the plugin's router")
				f.listsProblem(traefik, "routeCheck", test.fix)
			}

			t.Log("require gives no first address, and blames no Ingress")
			traefik := run("routeCheck=require")
			staysOneError(traefik)
			require.False(t, traefik.Reports(f.shop, "waiting").Misconfigured)
			traefik.Kill()

			t.Log("by default, empty statuses are filled and nothing moves")
			unrouted := f.Ingress("unrouted", h.Paths("/", "absent"))
			theirs := f.Ingress("theirs")
			theirs.SetStatus("another-controller", h.NginxAddress)
			level = h.Warn
			traefik = run()
			f.shop.Gets(publicIP)
			unrouted.Gets(publicIP)
			staysOneError(traefik, publicIP)
			require.False(t, traefik.Reports(unrouted, "published").Misconfigured)
			require.Contains(t, traefik.Reports(theirs, "waiting").Reason, test.fix)
			f.Must(theirs.Has(h.NginxAddress))
			traefik.Kill()

			t.Log("off is the way out")
			settings := with("routeCheck=off")
			settings.Version, settings.Without = test.version, test.without
			pod.Stage(settings).Launch()
			theirs.Gets(publicIP)
		})
	}
}

func TestAddressesOfOursStayFreshWhileTheCheckCannotWork(t *testing.T) {
	f := install(t)
	pod := f.Pod(h.Placement{})
	before := pod.Start(h.Traefik{})
	f.shop.Gets(publicIP)
	before.Stop()

	settings := with("routeCheck=require")
	settings.Without = []string{"--api"}
	pod.Start(settings).Logs(h.Error, "routeCheck")
	f.service.SetLoadBalancer(movedIP)
	f.shop.Gets(movedIP)
}

func TestNoSoundIngressIsBlamedWhileAProviderHasNotLoaded(t *testing.T) {
	f := install(t)
	f.Grant("events")
	f.Revoke("secrets")
	broken := f.Ingress("broken", h.Paths("/", "absent"))
	traefik := f.Run(with("routeCheck=require", "events=true"))
	f.Clock.AdvanceUntil(step, func() error {
		if len(traefik.Lines(h.Warn, "kubernetesIngress provider", "not loaded")) == 0 {
			return errors.New("no warning names the provider")
		}
		return nil
	})
	traefik.Faults(broken, "waiting", "(missing-service)")
	require.Len(t, traefik.Problems(), 2)
	require.False(t, traefik.Reports(f.shop, "waiting").Misconfigured)
	require.Empty(t, f.shop.Events())

	f.Grant("secrets")
	f.shop.Gets(publicIP)
	traefik.Faults(broken, "waiting", "(missing-service)")
	require.NotContains(t, strings.Join(traefik.Problems(), "\n"), "not loaded")
}

func TestASelectorThatTraefikRefusesIsAnErrorAndNothingIsPublished(t *testing.T) {
	f := install(t)
	f.shop.Edit(h.Label("edge", "public"))
	traefik := f.Run(h.Traefik{Flags: []string{"--providers.kubernetesingress.labelSelector=edge=public,"}})
	traefik.Logs(h.Error, "providers.kubernetesIngress.labelSelector", "edge=public,")
	f.refuses(traefik, f.shop)
	f.shop.Keeps()
}

func TestOnlyTheEntryPointsWhereClientsArriveCount(t *testing.T) {
	f := install(t)
	foreign := f.Ingress("foreign")
	foreign.SetStatus("another-controller", h.NginxAddress)
	settings := with("routeCheck=require")
	for _, entryPoint := range []string{"web", "websecure"} {
		settings.Flags = append(settings.Flags, "--entryPoints."+entryPoint+".http.middlewares=login@file")
	}
	settings.Flags = append(settings.Flags, "--entryPoints.admin.http.middlewares=absent@file")
	settings.Files[dynamicFile] = adminRouter
	traefik := f.Run(settings)
	for _, ingress := range []*h.Ingress{f.shop, foreign} {
		traefik.Faults(ingress, "waiting", `middleware "login@file" does not exist`)
		f.Must(traefik.Routing("metrics", ingress.Host()))
		f.refuses(traefik, ingress)
	}
	f.Must(errors.Join(f.shop.Has(), foreign.Has(h.NginxAddress)))

	t.Log("its router on admin, which no Service exposes, stays disabled")
	traefik.WriteFile(dynamicFile, adminRouter+loginMiddleware)
	f.mended(traefik, f.shop)
	foreign.Gets(publicIP)
}

func TestASolverThatPlainHTTPDoesNotReachIsDoubted(t *testing.T) {
	f := install(t)
	solver := f.Ingress("solver", h.Paths(challenge, h.Backend))
	settings := with("routeCheck=require")
	settings.Flags = append(settings.Flags, "--entryPoints.websecure.asDefault=true")
	traefik := f.Run(settings)
	traefik.Faults(solver, "published", "plain HTTP does not reach", "(acme-solver)")
	f.answers(traefik, "http://"+solver.Host()+challenge, http.StatusNotFound)
	f.mended(traefik, f.shop)
}
