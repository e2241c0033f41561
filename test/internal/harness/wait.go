package harness

import (
	"time"
)

const (
	// Patience bounds every wait. It is generous because only a failing test uses it up.
	Patience = 45 * time.Second
	// Quiet is how long Holds watches: longer than the plugin batches changes.
	Quiet = 1500 * time.Millisecond

	pollInterval = 50 * time.Millisecond
	// slowestPoll is the pause that Eventually comes to. Most checks are requests, and tests wait side by side.
	slowestPoll = 300 * time.Millisecond
)

// Must ends the owner if a step failed.
func (c *Cluster) Must(err error) {
	if err != nil {
		c.owner.Helper()
		c.owner.Fatalf("%v", err)
	}
}

// Eventually waits until check returns nil, and fails with its last error otherwise.
func (c *Cluster) Eventually(check func() error) {
	c.owner.Helper()
	c.poll(Patience+c.MorePatience, slowestPoll, check)
}

// Within is Eventually with another limit, and at a steady pace, so that it can time something.
func (c *Cluster) Within(limit time.Duration, check func() error) {
	c.owner.Helper()
	c.poll(limit, pollInterval, check)
}

func (c *Cluster) poll(limit, slowest time.Duration, check func() error) {
	c.owner.Helper()
	began := time.Now()
	for err := check(); err != nil; err = check() {
		if time.Since(began) > limit {
			c.owner.Fatalf("after %s: %v", limit, err)
		}
		c.pause(min(pollInterval+time.Since(began)/10, slowest))
	}
}

// Holds fails as soon as check does, for the length of Quiet. It shows that something does not
// happen, so first wait for a sign that the plugin has seen the cause.
func (c *Cluster) Holds(check func() error) {
	c.owner.Helper()
	for end := time.Now().Add(Quiet); time.Now().Before(end); c.pause(pollInterval) {
		c.Must(check())
	}
	c.Must(check())
}

func (c *Cluster) pause(d time.Duration) {
	c.owner.Helper()
	select {
	case <-time.After(d):
	case <-c.Context().Done():
		c.Must(c.Context().Err())
	}
}
