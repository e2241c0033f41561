package routecheck_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

func TestNoVerdictComesFromRoutersOlderThanTheIngress(t *testing.T) {
	f := install(t)
	f.Grant("events")
	f.IngressClass("nginx", h.NginxController)
	widened := f.Ingress("widened", h.Paths("/api", h.Backend, "/pay", "absent"))
	mended := f.Ingress("mended", h.Paths("/", h.Backend, "/pay", "absent"))
	hidden := f.Ingress("hidden", h.Paths("/", h.Backend, "/pay", "absent"))
	remade, renamed := f.Ingress("remade"), f.Ingress("renamed")
	ofNginx := f.fromNginx("of-nginx")
	settings := with("routeCheck=require", "events=true", "ingressNGINX=true")
	settings.InCluster = true
	// Traefik loads the routes at its start, and then nothing for much longer than by default.
	settings.Flags = append(settings.Flags, "--providers.kubernetesingressnginx=true", "--providers.providersThrottleDuration=15s")
	traefik := f.Run(settings)
	remade.Gets(publicIP)
	ofNginx.Gets(publicIP)

	widened.Edit(h.Paths("/", h.Backend))
	mended.Edit(h.Paths("/", h.Backend), h.Middlewares("absent@file"))
	hidden.Edit(h.Paths("/", h.Backend), h.Annotation(routerOption+"colour", "blue"))
	renamed.Edit(onHost("new-name.test"))
	remade.Delete()
	ofNginx.Delete()
	held := []*h.Ingress{mended, hidden, f.Ingress("remade", h.Middlewares("absent@file")), f.Ingress("of-nginx", h.Class("nginx"), snippet)}
	for _, ingress := range held {
		require.NoError(t, traefik.Routing("web", ingress.Host()), "Traefik must still have the old routers")
	}

	f.Clock.AdvanceUntil(2*time.Second, func() error {
		for _, ingress := range []*h.Ingress{widened, renamed} {
			outcome, err := traefik.Outcome(ingress)
			f.Must(err)
			require.False(t, outcome.Misconfigured, outcome.Reason)
		}
		if widened.Has(publicIP) != nil {
			return fmt.Errorf("%s has no address", widened.Name)
		}
		return nil
	})
	f.Must(traefik.Routing("web", widened.Host()))
	for _, ingress := range held {
		traefik.Faults(ingress, "waiting")
		f.answers(traefik, "http://"+ingress.Host(), http.StatusNotFound)
		f.Must(ingress.Has())
	}
	f.mended(traefik, renamed)
	f.Must(traefik.Routing("web", "new-name.test"))
	require.Empty(t, renamed.Events())
	require.Empty(t, widened.Events())
}

// No Ingress changes, and none of Traefik's counts, so only the list that is read now and then can show it.
func TestARouterThatOnlyChangesItsRuleIsSeen(t *testing.T) {
	f := install(t)
	f.MorePatience = 4 * time.Minute
	rival := func(host string) string {
		return adminRouter + fmt.Sprintf("    rival: {rule: Host(%q), priority: 1000, service: api@internal}\n", host)
	}
	settings := with("routeCheck=require")
	settings.Files[dynamicFile] = rival("elsewhere.test")
	traefik := f.Run(settings)
	f.shop.Gets(publicIP)
	f.answers(traefik, "http://elsewhere.test/api/version", http.StatusOK)

	traefik.WriteFile(dynamicFile, rival(f.shop.Host()))
	traefik.Faults(f.shop, "published", "rival@file", "(shadowed)")
}
