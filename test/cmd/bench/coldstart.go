package main

import (
	"fmt"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

// publisher is what writes the status in a run.
type publisher string

const (
	alone   publisher = "Traefik alone"
	builtin publisher = "built-in publisher"
	plugin  publisher = "this plugin"
	floor   publisher = "compiled floor"
)

// run is one start of Traefik, and its figures. Times count from the start of the process.
type run struct {
	publisher  publisher
	traefik    *harness.Replica
	floorPID   int
	stopFloor  func()
	firstRoute time.Duration
	allDone    time.Duration
	oneNew     time.Duration
	writes     int
	cpu        time.Duration
	memory     memory
}

// settings are the chart's flags, and the profiler.
func (s *stage) settings(p publisher) harness.Traefik {
	traefik := harness.Traefik{Flags: []string{"--api.insecure=true", "--api.debug=true"}, Without: []string{"--providers.providersThrottleDuration"}}
	if p != plugin {
		traefik.Plugin = harness.NoPlugin
	}
	if p == builtin {
		traefik.Flags = append(traefik.Flags, "--providers.kubernetesingress.ingressendpoint.publishedservice="+s.service.Namespace+"/"+s.service.Name)
	}
	return traefik
}

// coldStart starts Traefik on Ingresses that have no status, and leaves it running.
func (s *stage) coldStart(pod *harness.Pod, p publisher) *run {
	s.clear()
	r := &run{publisher: p, traefik: pod.Stage(s.settings(p)), stopFloor: func() {}}
	r.traefik.Launch()
	if p == floor {
		r.floorPID, r.stopFloor = s.startFloor(r.traefik)
	}
	if *profileDir != "" && p != alone {
		r.traefik.WaitForPing()
		go saveProfile(r.traefik, "profile?seconds=4", fmt.Sprintf("cpu %d %s", len(s.ingresses), p))
	}
	s.Within(longestWait, func() error { return r.traefik.Routing("web", s.ingresses[0].Host()) })
	r.firstRoute = time.Since(r.traefik.Started)
	if p != alone {
		r.allDone = s.awaitAll(firstIP).Sub(r.traefik.Started)
	}
	s.awaitIdle(r.traefik)
	r.writes, r.cpu = s.writes(), s.cpu(r.traefik.PID())
	if p == floor {
		r.cpu += s.cpu(r.floorPID)
	}
	progress("%s, %d Ingresses: first route %s, all have status %s", p, len(s.ingresses), shown(r.firstRoute), shown(r.allDone))
	return r
}

// weigh measures the memory of a run's Traefik.
func (s *stage) weigh(r *run) {
	r.memory = s.settledMemory(r.traefik)
	saveProfile(r.traefik, "heap", fmt.Sprintf("heap %d %s", len(s.ingresses), r.publisher))
}

func (r *run) stop() {
	r.stopFloor()
	r.traefik.Kill()
}

func printRuns(title string, runs ...*run) {
	var rows [][]string
	for _, r := range runs {
		rows = append(rows, []string{
			string(r.publisher), shown(r.firstRoute), shown(r.allDone), shown(r.oneNew), fmt.Sprint(r.writes), shown(r.cpu),
			fmt.Sprintf("%.0f MiB", r.memory.live), fmt.Sprintf("%.0f MiB", r.memory.resident),
		})
	}
	printTable(title, []string{"Publisher", "First route", "All have status", "One new", "Writes", "CPU", "Traefik live", "Traefik resident"}, rows)
}

func (r *report) addedMemory(count string, with, without *run, limit float64) {
	r.atMost("Live memory added at "+count, with.memory.live-without.memory.live, limit, "MiB")
	r.atMost("Resident memory added at "+count, with.memory.resident-without.memory.resident, limit, "MiB")
}
