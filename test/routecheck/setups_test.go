package routecheck_test

import (
	"fmt"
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

func TestACheckThatCannotWorkIsOneErrorWithItsFix(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		version string
		without []string
		fix     string
	}{
		"Traefik 3.6":            {version: "3.6.12", fix: "3.7"},
		"Traefik 2":              {version: "2.11.2", fix: "3.7"},
		"no API":                 {without: []string{"--api"}, fix: "--api"},
		"no traefik entry point": {without: []string{"--entryPoints.traefik", "--ping"}, fix: "entryPoints.traefik.address"},
	} {
		t.Run(name, func(t *testing.T) {
			f := install(t)
			f.Grant("endpoints")
			pod := f.Pod(h.Placement{})
			run := func(mode string) *h.Replica {
				settings := with("routeCheck=" + mode)
				settings.Version, settings.Without = test.version, test.without
				traefik := pod.Stage(settings)
				traefik.Launch()
				traefik.Routes(f.shop)
				f.Clock.AdvanceUntil(step, func() error {
					if len(traefik.Lines(h.Error, "routeCheck", test.fix)) == 0 {
						return fmt.Errorf("no error names routeCheck and %q", test.fix)
					}
					return nil
				})
				return traefik
			}
			staysOneError := func(traefik *h.Replica, addresses ...string) {
				f.Clock.Advance(2 * time.Minute)
				f.shop.Keeps(addresses...)
				require.Len(t, traefik.Lines(h.Error), 1)
				f.listsProblem(traefik, "routeCheck", test.fix)
			}

			t.Log("require gives no first address, and blames no Ingress")
			traefik := run("require")
			staysOneError(traefik)
			require.False(t, traefik.Reports(f.shop, "waiting").Misconfigured)
			traefik.Kill()

			t.Log("report acts as off")
			unrouted := f.Ingress("unrouted", h.Paths("/", "absent"))
			traefik = run("report")
			f.shop.Gets(publicIP)
			unrouted.Gets(publicIP)
			staysOneError(traefik, publicIP)
			require.False(t, traefik.Reports(unrouted, "published").Misconfigured)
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
