package faults

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

// stockChart is Traefik with its own publisher, which before 3.8.1 empties the status for a ClusterIP Service.
var stockChart = h.Traefik{Version: h.PrebuiltTraefik, Plugin: h.NoPlugin, Flags: []string{"--providers.kubernetesingress.ingressendpoint.publishedservice=ingress/traefik"}}

// noneContested returns nil if no replica calls an Ingress contested, or has done so in its log.
func noneContested(replicas ...*h.Replica) error {
	for _, replica := range replicas {
		outcomes, err := replica.Outcomes()
		if err != nil {
			return err
		}
		for _, outcome := range outcomes {
			if outcome.State == "contested" {
				return fmt.Errorf("pod %s reports %+v", replica.Pod.Name, outcome)
			}
		}
		if lines := replica.Lines(h.AnyLevel, "contested"); len(lines) > 0 {
			return fmt.Errorf("pod %s logged %s", replica.Pod.Name, lines[0])
		}
	}
	return nil
}

// throughout fails as soon as check does, for that long.
func (f *fleet) throughout(length time.Duration, check func() error) {
	f.t.Helper()
	for end := time.Now().Add(length); time.Now().Before(end); time.Sleep(500 * time.Millisecond) {
		f.Must(check())
	}
}

func TestNewPodsDoNotFightTheStockChartsOldOnes(t *testing.T) {
	const count, pods = 5, 2
	for name, row := range map[string]struct {
		shown bool
		// probes bounds the writes while the old pods run.
		probes int
	}{
		"whose arguments show the publisher": {shown: true},
		// Each Ingress is then contested, after three writes that each new pod may have to try.
		"whose arguments do not": {probes: 3 * pods * count},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFleet(t)
			ingresses := f.Ingresses("shop", count)
			var old, fresh []*h.Replica
			for range pods {
				var placement h.Placement
				if row.shown {
					placement.Args = f.Args(stockChart)
				}
				old = append(old, f.Pod(placement).Start(stockChart))
				old[len(old)-1].Routes(ingresses...)
			}
			for range pods {
				next := h.Traefik{Listen: true}
				replica := f.Pod(h.Placement{Unready: true, Args: f.Args(next)}).Start(next)
				replica.Pod.SetReady(true)
				fresh = append(fresh, replica)
			}
			for _, replica := range fresh {
				replica.Reports(ingresses[0], map[bool]string{true: "pending", false: "contested"}[row.shown])
			}

			f.throughout(15*time.Second, func() error {
				if all := f.writes(); len(all) > row.probes {
					return fmt.Errorf("want at most %d writes beside the old pods, got:\n%s", row.probes, bySecond(all))
				}
				return nil
			})
			for _, replica := range old {
				retire(replica)
			}
			f.Within(5*time.Second, func() error { return f.allHave(f.service.Spec.ClusterIP) })
			f.agree(fresh, count, f.service.Spec.ClusterIP)
			for _, replica := range fresh {
				if row.shown {
					require.Empty(t, replica.Lines(h.Warn), "a switch is the normal course")
				}
				require.Empty(t, replica.Lines(h.Error))
			}
		})
	}
}

func TestOldPodThatStaysUnreadyHoldsTheSwitchUpForFiveMinutes(t *testing.T) {
	f := newFleet(t)
	shop := f.Ingress("shop")
	f.Pod(h.Placement{Unready: true, Args: f.Args(stockChart)})
	traefik := f.Run(h.Traefik{Listen: true, FakeClock: true})
	traefik.Logs(h.Info, "own publisher")

	f.Clock.Advance(4 * time.Minute)
	f.Holds(func() error { return errors.Join(f.writes().Count(0), noneContested(traefik)) })
	f.Clock.Advance(time.Minute + time.Second)
	shop.Gets(f.service.Spec.ClusterIP)
}
