package main

import (
	"fmt"
	"time"

	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

// singleLabel marks an Ingress that is timed by itself, and is not among the stage's own.
const singleLabel = "single"

var single = harness.Label(singleLabel, "true")

func (s *stage) nextSingle() *networkingv1.Ingress {
	s.singles++
	return harness.NewIngress(fmt.Sprint("single-", s.singles), single)
}

func (s *stage) create(ingress *networkingv1.Ingress) {
	_, err := s.api().Create(s.Context(), ingress, metav1.CreateOptions{})
	s.Must(err)
}

// delayOf times a step, from before its request until the watch shows the address on an Ingress.
func (s *stage) delayOf(name, address string, step func()) time.Duration {
	began := time.Now()
	step()
	return s.awaitOne(name, address, began).Sub(began)
}

// newOnes makes Ingresses one by one, and returns how long each waited for the address.
func (s *stage) newOnes(count int, address string, gap time.Duration) []time.Duration {
	var delays []time.Duration
	for range count {
		ingress := s.nextSingle()
		delays = append(delays, s.delayOf(ingress.Name, address, func() { s.create(ingress) }))
		s.rest(gap)
	}
	return delays
}

// oneNew is the median wait of 21 new Ingresses.
func (s *stage) oneNew() time.Duration {
	return median(s.newOnes(21, s.address, 250*time.Millisecond))
}

func (s *stage) removeNewOnes() {
	s.Must(s.api().DeleteCollection(s.Context(), metav1.DeleteOptions{}, metav1.ListOptions{LabelSelector: singleLabel}))
}
