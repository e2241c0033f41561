package main

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"time"

	"github.com/prometheus/procfs"

	"github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

const mib = 1 << 20

// memory is that of a Traefik process, in MiB.
type memory struct {
	// live is the heap and the stacks in use after a collection.
	live float64
	// peak is the most that has been resident.
	resident, peak float64
	goroutines     int
}

// cpu is the time that a process's threads have run, which the scheduler counts in nanoseconds.
func (s *stage) cpu(pid int) time.Duration {
	threads, err := procfs.AllThreads(pid)
	s.Must(err)
	var total time.Duration
	for _, thread := range threads {
		stat, err := thread.Schedstat()
		s.Must(err)
		total += time.Duration(stat.RunningNanoseconds)
	}
	if total == 0 {
		s.Must(errors.New("this kernel reports no CPU time in /proc/PID/schedstat; use one built with CONFIG_SCHED_INFO"))
	}
	return total
}

// cpuDuring returns what each Traefik has used while a step ran.
func (s *stage) cpuDuring(step func(), all ...*harness.Replica) []time.Duration {
	before := each(all, func(r *harness.Replica) time.Duration { return s.cpu(r.PID()) })
	step()
	used := make([]time.Duration, len(all))
	for i, traefik := range all {
		used[i] = s.cpu(traefik.PID()) - before[i]
	}
	return used
}

func (s *stage) status(traefik *harness.Replica) procfs.ProcStatus {
	process, err := procfs.NewProc(traefik.PID())
	s.Must(err)
	status, err := process.NewStatus()
	s.Must(err)
	return status
}

// forgetPeak makes the peak resident size start again from the present one.
func (s *stage) forgetPeak(traefik *harness.Replica) {
	s.Must(os.WriteFile(fmt.Sprintf("/proc/%d/clear_refs", traefik.PID()), []byte("5"), 0))
}

// awaitSteady waits until no Traefik's figure has risen by more than a tolerance within the last window.
func (s *stage) awaitSteady(what string, window time.Duration, tolerance float64, figure func(*harness.Replica) float64, all []*harness.Replica) {
	const step = 250 * time.Millisecond
	span := int(window / step)
	var history [][]float64
	for end := time.Now().Add(longestWait); time.Now().Before(end); s.rest(step) {
		now := each(all, figure)
		history = append(history, now)
		steady := len(history) > span
		for i := 0; steady && i < len(all); i++ {
			steady = now[i]-history[len(history)-1-span][i] <= tolerance
		}
		if steady {
			return
		}
	}
	s.Must(fmt.Errorf("%s after %s", what, longestWait))
}

// awaitIdle waits until each Traefik has loaded its last configuration, which it may hold back for two seconds.
func (s *stage) awaitIdle(all ...*harness.Replica) {
	used := func(r *harness.Replica) float64 { return milliseconds(s.cpu(r.PID())) }
	s.awaitSteady("Traefik is still busy", 2500*time.Millisecond, 50, used, all)
}

// awaitSettled also waits until each has stopped giving memory back.
func (s *stage) awaitSettled(all ...*harness.Replica) {
	s.awaitIdle(all...)
	fall := func(r *harness.Replica) float64 { return -float64(s.status(r).VmRSS) }
	s.awaitSteady("resident memory still falls", 12*time.Second, mib/4, fall, all)
}

// weigh takes the resident sizes before the profiler has touched the process.
func (s *stage) weigh(traefik *harness.Replica, name publisher) memory {
	s.mustBeSound(traefik)
	status := s.status(traefik)
	m := s.liveMemory(traefik)
	m.resident, m.peak = float64(status.VmRSS)/mib, float64(status.VmHWM)/mib
	s.progress("%s: %s live, %s resident, %s at the peak", name, shownMiB(m.live), shownMiB(m.resident), shownMiB(m.peak))
	s.profileHeap(traefik, string(name))
	return m
}

// liveMemory collects twice, since pooled objects outlast one collection.
func (s *stage) liveMemory(traefik *harness.Replica) memory {
	s.pprof(traefik, "heap?gc=1")
	heap := s.pprof(traefik, "heap?gc=1&debug=1")
	return memory{
		live:       float64(s.number(heap, `# HeapAlloc = (\d+)`)+s.number(heap, `# Stack = (\d+)`)) / mib,
		goroutines: s.number(s.pprof(traefik, "goroutine?debug=1"), `total (\d+)`),
	}
}

func (s *stage) number(text []byte, pattern string) int {
	match := regexp.MustCompile(pattern).FindSubmatch(text)
	if match == nil {
		s.Must(fmt.Errorf("nothing in Traefik's reply matches %s", pattern))
	}
	number, err := strconv.Atoi(string(match[1]))
	s.Must(err)
	return number
}
