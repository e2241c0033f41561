package main

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"time"
)

// summary prints each part as it ends, and all targets once more at the end.
type summary struct {
	began  time.Time
	shared shared

	mu       sync.Mutex
	targets  []target
	failures []error
}

// shared holds what an exclusive part has measured for a later one.
type shared struct {
	// coldStart is the plugin's for 1,000 Ingresses.
	coldStart time.Duration
}

func newSummary() *summary { return &summary{began: time.Now()} }

func (s *summary) begin(part string) *report {
	return &report{part: part, began: time.Now(), shared: &s.shared}
}

// end keeps what a part has measured, even if it then failed.
func (s *summary) end(r *report, failure error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	fmt.Printf("\n== %s, which took %s ==\n%s", r.part, time.Since(r.began).Round(time.Second), &r.tables)
	writeTargets(os.Stdout, "Targets", r.targets)
	s.targets = append(s.targets, r.targets...)
	if failure != nil {
		fmt.Printf("\nFAILED: %v\n", failure)
		s.failures = append(s.failures, fmt.Errorf("the part %s failed: %w", r.part, failure))
	}
	fmt.Println()
}

// print returns an error if a part has failed or a target is missed.
func (s *summary) print() error {
	writeTargets(os.Stdout, fmt.Sprintf("== All targets, after %s ==", time.Since(s.began).Round(time.Second)), s.targets)
	count := map[verdict]int{}
	for _, t := range s.targets {
		count[t.verdict]++
	}
	err := errors.Join(s.failures...)
	if count[missed] > 0 {
		return errors.Join(fmt.Errorf("%d of %d targets missed", count[missed], count[missed]+count[met]), err)
	}
	return err
}
