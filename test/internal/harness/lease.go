package harness

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"sync"
	"testing"
)

// poolSize is how many tests run at once, and so how many clusters a test program starts. Tests
// mostly wait, so this may exceed the number of cores.
const poolSize = "4"

// pool holds the wiped clusters that no test has.
var pool struct {
	sync.Mutex
	idle []*controlPlane
}

// Main is the TestMain of a package that calls Lease. The -parallel flag sets the pool's size.
func Main(m *testing.M) {
	// The command line is parsed later, and so overrides this.
	err := flag.Set("test.parallel", poolSize)
	code := m.Run()
	for _, plane := range pool.idle {
		err = errors.Join(err, plane.stop())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		code = 1
	}
	os.Exit(code)
}

// Lease marks the test parallel and gives it an empty cluster to itself. If the test fails, the log
// of each of its replicas is printed.
func Lease(t *testing.T) *Cluster {
	t.Helper()
	t.Parallel()
	plane, err := takePlane()
	if err != nil {
		t.Fatal(err)
	}
	c := &Cluster{controlPlane: plane, owner: t}
	t.Cleanup(func() {
		if err := c.giveBack(); err != nil {
			t.Errorf("giving the cluster back: %v", err)
		}
	})
	c.open()
	t.Cleanup(func() {
		if t.Failed() {
			for _, replica := range c.replicas {
				t.Logf("log of Traefik in pod %s:\n%s", replica.Pod.Name, tail(replica.process.logFile))
			}
		}
	})
	return c
}

// Discard keeps a leased cluster from being used again, after a change that wiping does not undo.
func (c *Cluster) Discard() { c.discard = true }

func takePlane() (*controlPlane, error) {
	pool.Lock()
	if last := len(pool.idle) - 1; last >= 0 {
		defer pool.Unlock()
		plane := pool.idle[last]
		pool.idle = pool.idle[:last]
		return plane, nil
	}
	pool.Unlock()
	return startControlPlane(true)
}

func (c *Cluster) giveBack() error {
	// The controller runs exactly while the API server does.
	if c.discard || c.controller.alive() != nil {
		return c.stop()
	}
	if err := c.wipe(); err != nil {
		return errors.Join(err, c.stop())
	}
	pool.Lock()
	defer pool.Unlock()
	pool.idle = append(pool.idle, c.controlPlane)
	return nil
}
