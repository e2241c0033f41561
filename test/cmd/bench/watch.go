package main

import (
	"fmt"
	"sync"
	"time"

	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/tools/cache"
)

// watch notes when each Ingress got its first address, which is "" for none.
type watch struct {
	mu       sync.Mutex
	statuses map[string]status
	// tallies has, for each address, those of the stage's own Ingresses that hold it.
	tallies map[string]tally
}

type status struct {
	address string
	since   time.Time
}

type tally struct {
	holders int
	// latest is when the last of them got it.
	latest time.Time
}

func (s *stage) startWatch() {
	s.watch = &watch{statuses: map[string]status{}, tallies: map[string]tally{}}
	factory := informers.NewSharedInformerFactory(s.Client, 0)
	_, err := factory.Networking().V1().Ingresses().Informer().AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc:    s.watch.observe,
		UpdateFunc: func(_, object any) { s.watch.observe(object) },
	})
	s.Must(err)
	stop := make(chan struct{})
	s.owner.Cleanup(func() { close(stop) })
	factory.Start(stop)
	factory.WaitForCacheSync(stop)
}

func (w *watch) observe(object any) {
	now, ingress := time.Now(), object.(*networkingv1.Ingress)
	address := ""
	if entries := ingress.Status.LoadBalancer.Ingress; len(entries) > 0 {
		address = entries[0].IP
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	before, known := w.statuses[ingress.Name]
	if known && before.address == address {
		return
	}
	w.statuses[ingress.Name] = status{address, now}
	if ingress.Labels[singleLabel] != "" || *ingress.Spec.IngressClassName != "traefik" {
		return
	}
	if known {
		left := w.tallies[before.address]
		w.tallies[before.address] = tally{left.holders - 1, left.latest}
	}
	w.tallies[address] = tally{w.tallies[address].holders + 1, now}
}

func (w *watch) status(name string) status {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.statuses[name]
}

func (w *watch) tally(address string) tally {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.tallies[address]
}

// standstill is how long a wait for addresses goes on with no progress.
const standstill = 90 * time.Second

// awaitTally waits until the number that hold an address will do, and returns when the last got it.
// It gives up once that number stands still.
func (s *stage) awaitTally(address string, done func(holders int) bool) time.Time {
	got := s.watch.tally(address)
	for moved := time.Now(); !done(got.holders); {
		s.rest(50 * time.Millisecond)
		before := got
		if got = s.watch.tally(address); got.holders != before.holders {
			moved = time.Now()
		}
		if time.Since(moved) > standstill {
			for _, traefik := range s.running {
				s.mustBeSound(traefik)
			}
			s.Must(fmt.Errorf("for %s, %d of %d Ingresses have had the address %q", standstill, got.holders, len(s.ingresses), address))
		}
	}
	return got.latest
}

func (s *stage) await(address string, count int) time.Time {
	return s.awaitTally(address, func(holders int) bool { return holders >= count })
}

func (s *stage) awaitAll(address string) time.Time { return s.await(address, len(s.ingresses)) }

func (s *stage) awaitNone(address string) {
	s.awaitTally(address, func(holders int) bool { return holders == 0 })
}

// awaitOne waits until an Ingress gets an address, later than some moment, and returns when it did.
func (s *stage) awaitOne(name, address string, after time.Time) time.Time {
	var got status
	s.Within(standstill, func() error {
		if got = s.watch.status(name); got.address != address || got.since.Before(after) {
			return fmt.Errorf("the Ingress %s has the address %q, want %q", name, got.address, address)
		}
		return nil
	})
	return got.since
}
