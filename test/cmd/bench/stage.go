package main

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/informers"
	typednetworkingv1 "k8s.io/client-go/kubernetes/typed/networking/v1"
	"k8s.io/client-go/tools/cache"

	"github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

// Addresses from a range set aside for documentation. Nothing is sent to them.
const (
	firstIP = "192.0.2.53"
	movedIP = "192.0.2.54"

	longestWait = 10 * time.Minute
)

// stage is a cluster with the chart, a LoadBalancer Service, and a watch that times each status.
type stage struct {
	*harness.Cluster
	owner     harness.Owner
	release   *harness.Release
	service   *harness.Service
	ingresses []*harness.Ingress
	singles   int

	mu sync.Mutex
	// statuses holds each Ingress's address, "" for none, and when the watch showed it.
	statuses map[string]status
	holders  map[string]int
	// changed is when the watch last showed each address.
	changed map[string]time.Time
}

type status struct {
	address string
	since   time.Time
}

func newStage(owner harness.Owner) *stage {
	s := &stage{Cluster: harness.Start(owner), owner: owner, statuses: map[string]status{}, holders: map[string]int{}, changed: map[string]time.Time{}}
	s.release = s.Install(harness.Chart{})
	s.service = s.release.Service("traefik", harness.LoadBalancer(firstIP))
	s.ServeBackend(harness.Apps)

	factory := informers.NewSharedInformerFactory(s.Client, 0)
	_, err := factory.Networking().V1().Ingresses().Informer().AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc:    s.observe,
		UpdateFunc: func(_, object any) { s.observe(object) },
	})
	s.Must(err)
	stop := make(chan struct{})
	owner.Cleanup(func() { close(stop) })
	factory.Start(stop)
	factory.WaitForCacheSync(stop)
	return s
}

func (s *stage) observe(object any) {
	now, ingress := time.Now(), object.(*networkingv1.Ingress)
	address := ""
	if entries := ingress.Status.LoadBalancer.Ingress; len(entries) > 0 {
		address = entries[0].IP
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	before, known := s.statuses[ingress.Name]
	if known && before.address == address {
		return
	}
	s.statuses[ingress.Name] = status{address, now}
	if ingress.Labels["single"] == "" {
		if known {
			s.holders[before.address]--
		}
		s.holders[address]++
		s.changed[address] = now
	}
}

func (s *stage) api() typednetworkingv1.IngressInterface {
	return s.Client.NetworkingV1().Ingresses(harness.Apps)
}

// grow adds Ingresses until there are so many.
func (s *stage) grow(total int) {
	progress("making %d Ingresses", total)
	s.ingresses = append(s.ingresses, s.Ingresses(fmt.Sprint("to", total), total-len(s.ingresses))...)
}

// await waits until so many Ingresses have an address, and returns when the last of them got it.
func (s *stage) await(address string, count int) time.Time {
	var last time.Time
	s.Within(longestWait, func() error {
		s.mu.Lock()
		defer s.mu.Unlock()
		if last = s.changed[address]; s.holders[address] < count {
			return fmt.Errorf("%d of %d Ingresses have %q", s.holders[address], count, address)
		}
		return nil
	})
	return last
}

func (s *stage) awaitAll(address string) time.Time { return s.await(address, len(s.ingresses)) }

// clear empties every status, and lets the API server come to rest.
func (s *stage) clear() {
	var writes errgroup.Group
	writes.SetLimit(8)
	for _, ingress := range s.ingresses {
		s.mu.Lock()
		empty := s.statuses[ingress.Name].address == ""
		s.mu.Unlock()
		if !empty {
			writes.Go(func() error {
				_, err := s.api().Patch(s.Context(), ingress.Name, types.MergePatchType, []byte(`{"status":{"loadBalancer":null}}`), metav1.PatchOptions{}, "status")
				return err
			})
		}
	}
	s.Must(writes.Wait())
	s.awaitAll("")
	s.rest(2 * time.Second)
	s.ForgetRequests()
}

func (s *stage) rest(d time.Duration) {
	select {
	case <-time.After(d):
	case <-s.Context().Done():
		s.Must(s.Context().Err())
	}
}

// delayOf times a step, from before its request until the watch shows the address on an Ingress.
func (s *stage) delayOf(name, address string, step func()) time.Duration {
	began := time.Now()
	step()
	var got status
	s.Within(longestWait, func() error {
		s.mu.Lock()
		defer s.mu.Unlock()
		if got = s.statuses[name]; got.address != address || got.since.Before(began) {
			return fmt.Errorf("the Ingress %s has %q", name, got.address)
		}
		return nil
	})
	return got.since.Sub(began)
}

// newOnes makes Ingresses one by one, and returns how long each waited for the address, sorted.
func (s *stage) newOnes(count int, address string, gap time.Duration) []time.Duration {
	var delays []time.Duration
	for range count {
		s.singles++
		object := harness.NewIngress(fmt.Sprint("single-", s.singles), harness.Label("single", "true"))
		delays = append(delays, s.delayOf(object.Name, address, func() {
			_, err := s.api().Create(s.Context(), object, metav1.CreateOptions{})
			s.Must(err)
		}))
		s.rest(gap)
	}
	slices.Sort(delays)
	return delays
}

func (s *stage) removeNewOnes() {
	s.Must(s.api().DeleteCollection(s.Context(), metav1.DeleteOptions{}, metav1.ListOptions{LabelSelector: "single"}))
}

// writes counts the status writes since ForgetRequests, refused ones too.
func (s *stage) writes() int {
	s.rest(500 * time.Millisecond) // the audit log lags
	return len(s.Requests().Writes().Where(func(r harness.Request) bool { return r.Resource == "ingresses/status" }))
}
