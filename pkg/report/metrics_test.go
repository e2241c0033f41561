package report

import (
	"strings"
	"testing"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/decide"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/journal"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/snapshot"
)

func emptySnapshot() *snapshot.Snapshot {
	return &snapshot.Snapshot{Version: "v1.2.3", Counts: &snapshot.Counts{}, Move: journal.NewProgress()}
}

func wantSamples(t *testing.T, s *snapshot.Snapshot, samples []string) {
	t.Helper()
	text := metrics(s)
	for _, sample := range samples {
		if !strings.Contains(text, "\ntraefik_statuspublisher_"+sample+"\n") {
			t.Errorf("no sample %s in:\n%s", sample, text)
		}
	}
}

// A series that starts above zero hides its first increase from rate().
func TestEveryStateAndResultStartsAtZero(t *testing.T) {
	samples := []string{`build_info{version="v1.2.3"} 1`, "dry_run 0", "problems 0", "publish_delay_seconds_sum 0", "publish_delay_seconds_count 0"}
	for _, state := range []string{"published", "pending", "waiting", "contested", "failed", "skipped"} {
		samples = append(samples, `ingresses{state="`+state+`"} 0`)
	}
	for _, result := range []string{"written", "conflict", "not_found", "refused", "error"} {
		samples = append(samples, `writes_total{result="`+result+`"} 0`)
	}
	wantSamples(t, emptySnapshot(), samples)
}

func TestMetricsShowTheCounts(t *testing.T) {
	s := emptySnapshot()
	s.DryRun = true
	s.Counts = &snapshot.Counts{
		States:   map[decide.State]int{decide.Published: 7, decide.Failed: 1},
		Writes:   map[snapshot.Result]int{snapshot.Written: 9, snapshot.Conflict: 4},
		Problems: 2, DelayBounds: []float64{0.05, 5}, Delays: []int{3, 8}, DelaySum: 41.5,
	}
	wantSamples(t, s, []string{
		"dry_run 1", "problems 2", `ingresses{state="published"} 7`, `ingresses{state="failed"} 1`,
		`writes_total{result="written"} 9`, `writes_total{result="conflict"} 4`,
		`publish_delay_seconds_bucket{le="0.05"} 3`, `publish_delay_seconds_bucket{le="5"} 8`, `publish_delay_seconds_bucket{le="+Inf"} 9`,
		"publish_delay_seconds_sum 41.5", "publish_delay_seconds_count 9",
	})
}

func TestWatchesOfOneResourceShareASeries(t *testing.T) {
	s := emptySnapshot()
	s.Watches = []snapshot.Watch{
		{Resource: "services", Namespace: "ingress", Up: true},
		{Resource: "ingresses", Namespace: "apps", Up: true, Failures: 1},
		{Resource: "ingresses", Namespace: "lab", Failures: 4},
		{Resource: "ingresses", Namespace: "team", Up: true},
	}
	wantSamples(t, s, []string{
		`watch_up{resource="ingresses"} 0`, `watch_up{resource="services"} 1`,
		`watch_failures_total{resource="ingresses"} 5`, `watch_failures_total{resource="services"} 0`,
	})
	if count := strings.Count(metrics(s), `watch_up{resource="ingresses"}`); count != 1 {
		t.Errorf("the series appears %d times", count)
	}
}
