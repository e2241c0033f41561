package routecheck_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

// hasError returns nil if the status has the error, or has not, as wanted.
func hasError(ingress *h.Ingress, want bool) error {
	status, err := json.Marshal(ingress.Get().Status)
	if strings.Contains(string(status), "NotRouted") != want {
		return fmt.Errorf("want the error: %t, got %s", want, status)
	}
	return err
}

func TestTheErrorFollowsTheFirstReadyReplica(t *testing.T) {
	f := install(t)
	f.shop.Edit(h.Middlewares("login@file"))
	lacking := with()
	lacking.Files[dynamicFile] = adminRouter
	first, second := f.Run(lacking), f.Run(with())
	require.Less(t, first.Pod.Name, second.Pod.Name)
	f.Clock.AdvanceUntil(step, func() error { return hasError(f.shop, true) })
	f.mended(second, f.shop)
	f.Holds(func() error {
		f.Clock.Advance(time.Hour)
		return hasError(f.shop, true)
	})

	first.Kill()
	first.Pod.SetReady(false)
	f.Eventually(func() error { return hasError(f.shop, false) })
}

func TestTheErrorLeavesWithThePlugin(t *testing.T) {
	f := install(t)
	f.shop.Edit(h.Paths("/", "absent"))
	traefik := f.Run(with())
	f.Clock.AdvanceUntil(step, func() error { return hasError(f.shop, true) })

	f.Pod(h.Placement{Args: f.Args(h.Traefik{Plugin: h.NoPlugin})})
	traefik.Pod.Terminate()
	f.Eventually(func() error { return hasError(f.shop, false) })
	f.Holds(func() error {
		f.Clock.Advance(time.Minute)
		return errors.Join(hasError(f.shop, false), f.shop.Has(publicIP))
	})
}

func TestAnUnroutedIngressThatIsEditedAllTheTimeGetsTheError(t *testing.T) {
	f := install(t)
	f.shop.Edit(h.Paths("/", "absent"))
	traefik := f.Pod(h.Placement{}).Stage(with())
	traefik.Launch()
	edits := 0
	f.Clock.AdvanceUntil(step, func() error {
		edits++
		f.shop.Edit(h.Annotation(routerOption+"priority", fmt.Sprint(edits)))
		time.Sleep(step)
		return hasError(f.shop, true)
	})
}

func TestManyCausesFollowTheirServicesAtOneReadASecond(t *testing.T) {
	const count = 12
	f := install(t)
	var all []*h.Ingress
	for n := range count {
		all = append(all, f.Ingress(fmt.Sprint("shop-", n), h.Paths("/", fmt.Sprint("service-", n)), toPort(80)))
	}
	traefik := f.Run(with())
	for _, ingress := range all {
		traefik.Faults(ingress, "published", "(missing-service)")
	}
	f.ForgetRequests()
	began := time.Now()
	for n := range count / 2 {
		f.clusterIP(fmt.Sprint("service-", 2*n), 8080)
	}
	for n := range count / 2 {
		traefik.Faults(all[2*n], "published", "(missing-port)")
	}
	reads := f.PluginRequests().Where(func(r h.Request) bool { return r.Resource == "services" && r.Namespace == h.Apps })
	require.LessOrEqual(t, len(reads), 2+int(time.Since(began).Seconds()))
}

func TestNamesThatAreNoServiceShareOnePlan(t *testing.T) {
	f := install(t)
	var all []*h.Ingress
	for n := range 20 {
		all = append(all, f.Ingress(fmt.Sprint("shop-", n), h.Annotation("traefik-status-publisher/service", fmt.Sprint("name-", n))))
	}
	traefik := f.Run(with())
	traefik.Faults(all[7], "waiting", `"name-7"`)
	var status struct{ Routes []json.RawMessage }
	page, err := traefik.Page("/status.json")
	f.Must(errors.Join(err, json.Unmarshal(page, &status)))
	require.Len(t, status.Routes, 2)
	f.Service("name-7", h.LoadBalancer(movedIP))
	all[7].Gets(movedIP)
}
