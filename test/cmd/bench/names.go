package main

import (
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

// manyNames has one namespace make Ingresses whose annotations name Services that do not exist: all the same one, or each another.
func manyNames(s *stage, results *report) {
	const count = 400
	s.grow(20)
	used := map[bool][]time.Duration{}
	var delays []time.Duration
	for round := range 2 * min(*rounds, 3) {
		distinct, namespace := round%2 == 1, fmt.Sprint("tenant-", round)
		s.ServeBackend(namespace)
		traefik := s.start(s.settings(plugin))
		s.awaitIdle(traefik)
		used[distinct] = append(used[distinct], s.cpuDuring(func() {
			for n := range count {
				name := "absent"
				if distinct {
					name += fmt.Sprint("-", n)
				}
				s.Ingress(fmt.Sprint("shop-", n), harness.In(namespace), harness.Annotation("traefik-status-publisher/service", name))
				if n%100 == 99 {
					if delay := s.newOnes(1, s.address, 0); distinct {
						delays = append(delays, delay...)
					}
				}
			}
			s.awaitIdle(traefik)
		}, traefik)[0])
		s.tidy()
		s.Must(s.Client.NetworkingV1().Ingresses(namespace).DeleteCollection(s.Context(), metav1.DeleteOptions{}, metav1.ListOptions{}))
	}
	results.table("400 new Ingresses that name a Service which does not exist", []string{"Names", "CPU"}, [][]string{
		{"1", shown(median(used[false]))}, {counted(count), shown(median(used[true]))},
	})
	results.atMost("CPU for 400 Ingresses that each name another Service, against one name", ratio(median(used[true]), median(used[false])), 2, "times")
	results.atMost("Another namespace's new Ingress meanwhile, slowest", slices.Max(delays).Seconds(), 0.5, "s")
}
