package main

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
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
	live       float64
	resident   float64
	goroutines int
}

func (s *stage) stat(pid int) procfs.ProcStat {
	process, err := procfs.NewProc(pid)
	s.Must(err)
	stat, err := process.Stat()
	s.Must(err)
	return stat
}

func (s *stage) cpu(pid int) time.Duration {
	return time.Duration(s.stat(pid).CPUTime() * float64(time.Second))
}

// awaitIdle waits until Traefik has loaded its last configuration.
func (s *stage) awaitIdle(replica *harness.Replica) {
	s.Within(longestWait, func() error {
		before := s.cpu(replica.PID())
		s.rest(3 * time.Second)
		if used := s.cpu(replica.PID()) - before; used > 60*time.Millisecond {
			return fmt.Errorf("still busy, using %s in three seconds", used)
		}
		return nil
	})
}

// liveMemory collects twice, since pooled objects outlast one collection.
func (s *stage) liveMemory(replica *harness.Replica) memory {
	s.awaitIdle(replica)
	s.pprof(replica, "heap?gc=1")
	heap := s.pprof(replica, "heap?gc=1&debug=1")
	return memory{
		live:       float64(s.number(heap, `# HeapAlloc = (\d+)`)+s.number(heap, `# Stack = (\d+)`)) / mib,
		goroutines: s.number(s.pprof(replica, "goroutine?debug=1"), `total (\d+)`),
	}
}

// settledMemory waits until the resident size is steady, and takes it before the profiler has
// touched the process.
func (s *stage) settledMemory(replica *harness.Replica) memory {
	var resident int
	s.Within(longestWait, func() error {
		before := s.stat(replica.PID()).ResidentMemory()
		s.rest(12 * time.Second)
		if resident = s.stat(replica.PID()).ResidentMemory(); before-resident > mib/4 {
			return fmt.Errorf("resident memory still falls, now at %d bytes", resident)
		}
		return nil
	})
	settled := s.liveMemory(replica)
	settled.resident = float64(resident) / mib
	return settled
}

func (s *stage) number(text []byte, pattern string) int {
	match := regexp.MustCompile(pattern).FindSubmatch(text)
	if match == nil {
		s.Must(fmt.Errorf("the profile has no %s", pattern))
	}
	number, err := strconv.Atoi(string(match[1]))
	s.Must(err)
	return number
}

func (s *stage) pprof(replica *harness.Replica, profile string) []byte {
	body, err := fetchProfile(replica, profile)
	s.Must(err)
	return body
}

func fetchProfile(replica *harness.Replica, profile string) ([]byte, error) {
	client := &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	reply, err := client.Get("http://" + replica.Pod.Address("traefik") + "/debug/pprof/" + profile)
	if err != nil {
		return nil, err
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("profile %s: %s", profile, reply.Status)
	}
	return io.ReadAll(reply.Body)
}

// saveProfile writes a profile if -profile asks for them.
func saveProfile(replica *harness.Replica, profile, name string) {
	if *profileDir == "" {
		return
	}
	body, err := fetchProfile(replica, profile)
	if err == nil {
		err = os.WriteFile(filepath.Join(*profileDir, name+".pprof"), body, 0o600)
	}
	if err != nil {
		progress("no profile %s: %v", name, err)
	}
}
