package main

import (
	"fmt"
	"io"
	"os/exec"
	"syscall"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

// kubectlPlugin sets a forecast for all Ingresses against kubectl's own list of them.
func kubectlPlugin(s *stage, results *report) {
	s.grow(*large)
	s.release.Pod(harness.Placement{Args: s.release.Args(harness.Traefik{})})
	programs, err := harness.Programs("kubectl")
	s.Must(err)
	forecaster, err := harness.KubectlPlugin()
	s.Must(err)
	commands := [][]string{{programs[0], "get", "ingress", "-A", "-o=json"}, {forecaster, "-A", "--traefik=ingress/traefik"}, {forecaster, "-A", "--traefik=ingress/traefik", "--check"}}
	times, peaks := make([][]time.Duration, len(commands)), make([][]float64, len(commands))
	for range *rounds {
		for i, command := range commands {
			cmd := exec.CommandContext(s.Context(), command[0], command[1:]...)
			cmd.Env, cmd.Stdout = s.KubectlEnv(), io.Discard
			began := time.Now()
			// The forecast's status 1 means that something would change.
			if err := cmd.Run(); err != nil && (i != 1 || cmd.ProcessState.ExitCode() != 1) {
				s.Must(fmt.Errorf("%s: %w", command[0], err))
			}
			times[i] = append(times[i], time.Since(began))
			peaks[i] = append(peaks[i], float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)/1024)
		}
	}
	count := counted(*large)
	results.table(count+" Ingresses", []string{"Command", "Time", "Peak memory"}, [][]string{
		{"kubectl get ingress -A -o json", shown(median(times[0])), shownMiB(median(peaks[0]))},
		{"kubectl traefik-status -A", shown(median(times[1])), shownMiB(median(peaks[1]))},
		{"kubectl traefik-status -A --check", shown(median(times[2])), shownMiB(median(peaks[2]))},
	})
	for i, what := range []string{"Forecast for ", "Check of "} {
		results.atMost(what+count+", time against kubectl get", ratio(median(times[i+1]), median(times[0])), 1.5, "times")
		results.atMost(what+count+", peak memory against kubectl get", median(peaks[i+1])/median(peaks[0]), 1.5, "times")
	}
}
