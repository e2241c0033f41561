package queue

import (
	"sort"
	"time"
)

// tick is the step of all timers, so that Ingresses that wait alike wake together.
const tick = 100 * time.Millisecond

// Timers holds one time for each key.
type Timers struct {
	// Next is no later than the first of them.
	Next time.Duration

	byKey  map[string]time.Duration
	byTime map[time.Duration]map[string]bool
}

// NewTimers returns an empty set.
func NewTimers() *Timers {
	return &Timers{byKey: map[string]time.Duration{}, byTime: map[time.Duration]map[string]bool{}}
}

// Set replaces a key's time, which is rounded up to the next tick. Zero removes it.
func (t *Timers) Set(key string, at time.Duration) {
	if was := t.byKey[key]; was != 0 {
		delete(t.byKey, key)
		delete(t.byTime[was], key)
		if len(t.byTime[was]) == 0 {
			delete(t.byTime, was)
		}
	}
	if at == 0 {
		return
	}
	rounded := (at + tick - 1) / tick * tick
	if len(t.byTime[rounded]) == 0 {
		t.byTime[rounded] = map[string]bool{}
	}
	t.byTime[rounded][key] = true
	t.byKey[key] = rounded
	t.Next = Sooner(t.Next, rounded)
}

// Expire takes out the keys whose time has come, and returns them sorted.
func (t *Timers) Expire(now time.Duration) []string {
	var due []string
	t.Next = 0
	for at, keys := range t.byTime {
		if at > now {
			t.Next = Sooner(t.Next, at)
			continue
		}
		for key := range keys {
			delete(t.byKey, key)
			due = append(due, key)
		}
		delete(t.byTime, at)
	}
	sort.Strings(due)
	return due
}

// Sooner returns the first of two times, of which either may be none.
func Sooner(a, b time.Duration) time.Duration {
	if a == 0 || (b != 0 && b < a) {
		return b
	}
	return a
}

// Later returns the last of two times.
func Later(a, b time.Duration) time.Duration {
	if b > a {
		return b
	}
	return a
}
