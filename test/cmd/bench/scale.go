package main

import (
	"fmt"
	"slices"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

// scale measures the plugin on 10,000 Ingresses.
func scale(s *stage, results *report) {
	pod := s.release.Pod(harness.Placement{})
	if results.coldThousand == 0 {
		s.grow(1000)
		results.coldThousand = s.bestOfThree(pod, plugin)[plugin].allDone
	}
	s.grow(10000)
	var runs []*run
	for _, p := range []publisher{alone, floor, plugin} {
		if len(runs) > 0 {
			runs[len(runs)-1].stop()
		}
		r := s.coldStart(pod, p)
		s.weigh(r)
		runs = append(runs, r)
	}
	printRuns("10,000 Ingresses without status", runs...)
	without, with := runs[0], runs[2]
	results.atMost("Cold start of 10,000, against that of 1,000", with.allDone.Seconds()/results.coldThousand.Seconds(), 12, "times")
	results.addedMemory("10,000", with, without, 70)

	s.service.SetLoadBalancer(movedIP)
	s.await(movedIP, 1)
	go saveProfile(with.traefik, "profile?seconds=10", "cpu bulk rewrite")
	delays := s.newOnes(10, movedIP, 500*time.Millisecond)
	if ended := time.Now(); s.awaitAll(movedIP).Before(ended) {
		s.Must(fmt.Errorf("the bulk rewrite was over before the last of %d new Ingresses, so they measure nothing", len(delays)))
	}
	results.atMost("New Ingress during a rewrite of 10,000, slowest of 10", slices.Max(delays).Seconds(), 1, "s")
	with.stop()
	pageTime(s, pod)
}

func pageTime(s *stage, pod *harness.Pod) {
	settings := s.settings(plugin)
	settings.Listen = true
	traefik := pod.Start(settings)
	s.awaitIdle(traefik)
	var rows [][]string
	for _, path := range []string{"/", "/?q=to10000-77", "/status.json", "/metrics"} {
		began := time.Now()
		body, err := traefik.Page(path)
		s.Must(err)
		rows = append(rows, []string{path, shown(time.Since(began)), fmt.Sprintf("%d KB", len(body)/1000)})
	}
	printTable("The status server at 10,000 Ingresses", []string{"Path", "Time", "Size"}, rows)
}
