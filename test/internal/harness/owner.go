// Package harness runs the plugin in a real Traefik against a real API server, all on loopback.
//
// A Cluster comes from Start, or from Lease in a test. A Release on it is what the Helm chart
// installs. Its Pods are API objects whose status the caller sets in the kubelet's stead, and a
// Replica is the Traefik process of one Pod.
//
// A step that fails ends its Owner, so steps return no errors, and belong on the Owner's goroutine.
package harness

import (
	"context"
	"fmt"
)

// Owner is the test or program that a cluster works for. A *testing.T is one; Run makes one.
type Owner interface {
	Helper()
	Context() context.Context
	Cleanup(func())
	// Fatalf does not return.
	Fatalf(format string, args ...any)
}

// Run gives a program an Owner. It returns the first failure, once every clean-up has run.
func Run(ctx context.Context, body func(Owner)) error {
	p := &program{ctx: ctx}
	defer func() {
		for i := len(p.cleanups) - 1; i >= 0; i-- {
			p.attempt(p.cleanups[i])
		}
	}()
	p.attempt(func() { body(p) })
	return p.failure
}

type program struct {
	ctx      context.Context
	cleanups []func()
	failure  error
}

func (p *program) Helper()                  {}
func (p *program) Context() context.Context { return p.ctx }
func (p *program) Cleanup(f func())         { p.cleanups = append(p.cleanups, f) }

func (p *program) Fatalf(format string, args ...any) {
	if p.failure == nil {
		p.failure = fmt.Errorf(format, args...)
	}
	panic(p)
}

// attempt absorbs the panic of Fatalf and no other.
func (p *program) attempt(step func()) {
	defer func() {
		if cause := recover(); cause != nil && cause != any(p) {
			panic(cause)
		}
	}()
	step()
}
