package harness

import (
	"fmt"
	"path/filepath"
	"time"
)

// clockSource joins the plugin's package in a replica's own copy of it, and is interpreted there.
const clockSource = `package plugin

import (
	"os"
	"time"
)

func init() { now = harnessNow }

func harnessNow() time.Time {
	text, _ := os.ReadFile(%q)
	offset, err := time.ParseDuration(string(text))
	if err != nil {
		panic(%q)
	}
	return time.Now().Add(offset)
}
`

// ClockPanic is what reading a broken Clock panics with.
const ClockPanic = "the fake clock is broken"

// Clock runs at the real clock's speed, ahead of it by an offset that only grows.
type Clock struct {
	cluster *Cluster
	file    string
	offset  time.Duration
	broken  bool
}

func newClock(c *Cluster) *Clock {
	k := &Clock{cluster: c, file: filepath.Join(c.dir, "clock")}
	k.save()
	return k
}

// Advance jumps ahead. A timer counts from when the plugin sees its cause, so wait for that first.
func (k *Clock) Advance(by time.Duration) {
	k.offset += by
	k.save()
}

// AdvanceUntil jumps ahead by step before each try of check, and returns how far that went.
func (k *Clock) AdvanceUntil(step time.Duration, check func() error) time.Duration {
	k.cluster.owner.Helper()
	from := k.offset
	k.cluster.Within(Patience+k.cluster.MorePatience, func() error {
		k.Advance(step)
		return check()
	})
	return k.offset - from
}

// SetBroken makes every reading of the clock panic, or ends that.
func (k *Clock) SetBroken(broken bool) {
	k.broken = broken
	k.save()
}

func (k *Clock) save() {
	text := k.offset.String()
	if k.broken {
		text = "broken"
	}
	k.cluster.Must(writeFile(k.file, text))
}

func (k *Clock) source() string { return fmt.Sprintf(clockSource, k.file, ClockPanic) }
