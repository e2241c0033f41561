package sim

import (
	"flag"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

var (
	steps     = flag.Int64("steps", 1_000_000, "how many steps to simulate at least")
	firstSeed = flag.Int64("seed", 1, "the seed of the first run")
	// One long run can so show several rare faults.
	mostFailures = flag.Int64("failures", 5, "after how many failures to stop")
)

func TestSimulation(t *testing.T) {
	var (
		seed, done, failures atomic.Int64
		mu                   sync.Mutex
		workers              sync.WaitGroup
	)
	defer debug.SetGCPercent(debug.SetGCPercent(2000)) // the heap is tiny, and nearly all garbage
	checked, excused, writes, began := map[rule]int{}, map[rule]int{}, 0, time.Now()
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for done.Load() < *steps && failures.Load() < *mostFailures {
				result := Run(*firstSeed + seed.Add(1) - 1)
				done.Add(int64(result.Steps))
				if result.Failure != "" && failures.Add(1) <= *mostFailures {
					t.Errorf("%s\nrepeat it with: make simulate SEED=<that seed> STEPS=1", result.Failure)
				}
				mu.Lock()
				writes += result.Writes
				for _, promise := range Rules {
					checked[promise] += result.Checked[promise]
					excused[promise] += result.Excused[promise]
				}
				mu.Unlock()
			}
		})
	}
	workers.Wait()
	t.Logf("%d steps and %d writes in %d runs, in %s", done.Load(), writes, seed.Load(), time.Since(began).Round(time.Second))
	complete := *steps >= 1_000_000 && !t.Failed()
	for _, promise := range Rules {
		t.Logf("%9d times, %6d excused: %s", checked[promise], excused[promise], promise)
		if complete && checked[promise] == 0 {
			t.Errorf("this rule was never at stake, and so proves nothing: %s", promise)
		}
	}
}

func TestASeedFixesTheRun(t *testing.T) {
	for seed := range int64(20) {
		require.Equal(t, Run(seed+1), Run(seed+1))
	}
}
