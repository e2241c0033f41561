package main

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

// profileCPU starts a CPU profile if -profile asks for them, and this part has none of that name.
func (s *stage) profileCPU(traefik *harness.Replica, length time.Duration, name string) {
	if file := s.profileFile("cpu", name); file != "" {
		traefik.WaitForPing()
		s.profiles.Go(func() { saveProfile(traefik, fmt.Sprintf("profile?seconds=%.0f", length.Seconds()), file) })
	}
}

// profileHeap is the same for the heap. The profile also holds all allocations since the start.
func (s *stage) profileHeap(traefik *harness.Replica, name string) {
	if file := s.profileFile("heap", name); file != "" {
		saveProfile(traefik, "heap", file)
	}
}

var separators = regexp.MustCompile(`\W+`)

// profileFile returns "" for a profile that is not wanted.
func (s *stage) profileFile(kind, name string) string {
	file := fmt.Sprintf("%s-%s-%s.pprof", s.part, kind, separators.ReplaceAllString(name, "-"))
	if *profileDir == "" || s.profiled[file] {
		return ""
	}
	s.profiled[file] = true
	return filepath.Join(*profileDir, file)
}

func saveProfile(traefik *harness.Replica, profile, file string) {
	body, err := fetchProfile(traefik, profile)
	if err == nil {
		err = os.WriteFile(file, body, 0o600)
	}
	if err != nil {
		fmt.Fprintf(os.Stderr, "  no profile %s: %v\n", file, err)
	}
}

func (s *stage) pprof(traefik *harness.Replica, profile string) []byte {
	body, err := fetchProfile(traefik, profile)
	s.Must(err)
	return body
}

func fetchProfile(traefik *harness.Replica, profile string) ([]byte, error) {
	client := &http.Client{Transport: &http.Transport{DisableKeepAlives: true}, Timeout: longestWait}
	reply, err := client.Get("http://" + traefik.Pod.Address("traefik") + "/debug/pprof/" + profile)
	if err != nil {
		return nil, err
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("profile %s: %s", profile, reply.Status)
	}
	return io.ReadAll(reply.Body)
}
