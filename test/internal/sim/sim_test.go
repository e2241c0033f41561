package sim

import (
	"flag"
	"maps"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

var (
	steps     = flag.Int64("steps", 1_000_000, "how many steps to simulate at least")
	firstSeed = flag.Int64("seed", 1, "the seed of the first run")
)

func TestSimulation(t *testing.T) {
	var (
		seed, done, failures atomic.Int64
		mu                   sync.Mutex
		workers              sync.WaitGroup
	)
	defer debug.SetGCPercent(debug.SetGCPercent(2000)) // the heap is tiny, and nearly all garbage
	checked, writes, began := map[string]int{}, 0, time.Now()
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for done.Load() < *steps && failures.Load() == 0 {
				result := Run(*firstSeed + seed.Add(1) - 1)
				done.Add(int64(result.Steps))
				if result.Failure != "" && failures.Add(1) == 1 {
					t.Errorf("%s\nrepeat it with: make simulate SEED=<that seed> STEPS=1", result.Failure)
				}
				mu.Lock()
				writes += result.Writes
				for rule, count := range result.Checked {
					checked[rule] += count
				}
				mu.Unlock()
			}
		})
	}
	workers.Wait()
	t.Logf("%d steps and %d writes in %d runs, in %s", done.Load(), writes, seed.Load(), time.Since(began).Round(time.Second))
	for _, rule := range slices.Sorted(maps.Keys(checked)) {
		t.Logf("%9d times: %s", checked[rule], rule)
	}
	if *steps >= 1_000_000 && !t.Failed() {
		require.Len(t, checked, 24, "a rule that is never at stake proves nothing")
	}
}

func TestASeedFixesTheRun(t *testing.T) {
	for seed := range int64(20) {
		require.Equal(t, Run(seed), Run(seed))
	}
}
