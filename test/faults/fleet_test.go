package faults

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

// fleet is a release with no proxy, whose requests are counted by the API server itself.
type fleet struct {
	*h.Cluster
	*h.Release
	t       *testing.T
	service *h.Service
}

func newFleet(t *testing.T, options ...h.ServiceOption) *fleet {
	t.Helper()
	return fleetIn(t, h.Lease(t), options...)
}

func fleetIn(t *testing.T, c *h.Cluster, options ...h.ServiceOption) *fleet {
	t.Helper()
	release := c.Install(h.Chart{})
	return &fleet{Cluster: c, Release: release, t: t, service: release.Service("traefik", options...)}
}

// launch starts replicas at one moment, in pods that are all ready already.
func (f *fleet) launch(count int, traefik h.Traefik) []*h.Replica {
	f.t.Helper()
	var replicas []*h.Replica
	for range count {
		replicas = append(replicas, f.Pod(h.Placement{}).Stage(traefik))
	}
	f.Eventually(func() error { return f.readyEndpoints(count) })
	for _, replica := range replicas {
		replica.Launch()
	}
	return replicas
}

func (f *fleet) readyEndpoints(want int) error {
	list, err := f.Client.DiscoveryV1().EndpointSlices(f.service.Namespace).List(f.Context(), metav1.ListOptions{})
	if err != nil {
		return err
	}
	ready := 0
	for _, slice := range list.Items {
		for _, endpoint := range slice.Endpoints {
			if *endpoint.Conditions.Ready {
				ready++
			}
		}
	}
	if ready != want {
		return fmt.Errorf("%d endpoints are ready, want %d", ready, want)
	}
	return nil
}

// allHave returns nil if every Ingress in the cluster has just that address.
func (f *fleet) allHave(address string) error {
	list, err := f.Client.NetworkingV1().Ingresses("").List(f.Context(), metav1.ListOptions{})
	if err != nil {
		return err
	}
	for _, object := range list.Items {
		if got := h.Addresses(&object); !slices.Equal(got, []string{address}) {
			return fmt.Errorf("the Ingress %s has addresses %q, want %s", object.Name, got, address)
		}
	}
	return nil
}

// allGet waits for a bulk change. It looks seldom, since long lists would slow the writes down.
func (f *fleet) allGet(address string) {
	f.t.Helper()
	f.Within(2*h.Patience, func() error {
		time.Sleep(time.Second)
		return f.allHave(address)
	})
}

// agree waits until each replica reports that many Ingresses, all published at the address.
func (f *fleet) agree(replicas []*h.Replica, count int, address string) {
	f.t.Helper()
	for _, replica := range replicas {
		f.Eventually(func() error {
			outcomes, err := replica.Outcomes()
			outcomes = slices.DeleteFunc(outcomes, func(o h.Outcome) bool {
				return o.State != "published" || !slices.Equal(o.Addresses, []string{address})
			})
			if err == nil && len(outcomes) != count {
				return fmt.Errorf("pod %s reports %d Ingresses as published at %s, want %d", replica.Pod.Name, len(outcomes), address, count)
			}
			return err
		})
	}
	f.Must(f.allHave(address))
}

func (f *fleet) writes() h.Requests { return f.PluginRequests().Writes() }

func (f *fleet) writesBy(replica *h.Replica) h.Requests {
	return f.writes().Where(func(r h.Request) bool { return r.Pod == replica.Pod.Name })
}

// writesAtMost fails if there are more write requests than that, now or soon.
func (f *fleet) writesAtMost(limit int) {
	f.t.Helper()
	f.Holds(func() error {
		if all := f.writes(); len(all) > limit {
			return fmt.Errorf("want at most %d write requests, got %d:\n%s", limit, len(all), bySecond(all))
		}
		return nil
	})
}

// bySecond shows who wrote when, and with what result.
func bySecond(requests h.Requests) string {
	counts := map[string]int{}
	for _, r := range requests {
		counts[fmt.Sprintf("%s pod %s got %d", r.Time.Format(time.TimeOnly), r.Pod, r.Code)]++
	}
	var text strings.Builder
	for _, line := range slices.Sorted(maps.Keys(counts)) {
		fmt.Fprintf(&text, "%s: %d times\n", line, counts[line])
	}
	return text.String()
}

// writesExactly waits for that many write requests, and fails if more follow.
func (f *fleet) writesExactly(count int) {
	f.t.Helper()
	f.Eventually(func() error { return f.writes().Count(count) })
	f.Holds(func() error { return f.writes().Count(count) })
}
