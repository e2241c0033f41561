package harness

import (
	"context"
	"os"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Cluster is etcd, a dual-stack kube-apiserver and the EndpointSlice controller, empty at first.
type Cluster struct {
	*controlPlane
	// Clock is the time of every replica that has FakeClock set.
	Clock *Clock
	// MorePatience is added to Patience, for a test whose waits take much CPU, which it shares with the others.
	MorePatience time.Duration

	owner    Owner
	dir      string
	audit    auditReader
	replicas []*Replica
	pods     int
	discard  bool
	// last runs once when the owner ends, before any replica is killed. ending is set meanwhile.
	last   func()
	ending bool
}

// Start makes a cluster that ends with its owner. Tests use Lease, which is much cheaper.
func Start(owner Owner) *Cluster {
	owner.Helper()
	plane, err := startControlPlane(false)
	if err != nil {
		owner.Fatalf("%v", err)
	}
	owner.Cleanup(func() {
		if err := plane.stop(); err != nil {
			owner.Fatalf("stopping the cluster: %v", err)
		}
	})
	c := &Cluster{controlPlane: plane, owner: owner}
	c.open()
	return c
}

func (c *Cluster) open() {
	c.owner.Helper()
	dir, err := os.MkdirTemp(c.space.dir, "owner-")
	c.Must(err)
	c.dir = dir
	c.owner.Cleanup(func() { _ = os.RemoveAll(dir) })
	c.Clock = newClock(c)
	c.ForgetRequests()
}

// Context ends when the owner does.
func (c *Cluster) Context() context.Context {
	if c.ending {
		return context.Background()
	}
	return c.owner.Context()
}

// AtLast has a check run when the owner ends, if a replica has been started, and while all still run.
func (c *Cluster) AtLast(check func()) { c.last = check }

func (c *Cluster) runLast() {
	if check := c.last; check != nil {
		c.last, c.ending = nil, true
		check()
	}
}

// Replicas returns those that run, the oldest first.
func (c *Cluster) Replicas() []*Replica {
	return slices.DeleteFunc(slices.Clone(c.replicas), func(r *Replica) bool { return r.Alive() != nil })
}

// CA returns the certificate, in PEM, that signed the API server's.
func (c *Cluster) CA() []byte { return c.Config.CAData }

// FreePort returns a loopback port that nothing else in any harness will take.
func (c *Cluster) FreePort() int32 {
	c.owner.Helper()
	port, err := c.space.freePort()
	c.Must(err)
	return port
}

// StopAPIServer kills the API server. Its data stays in etcd.
func (c *Cluster) StopAPIServer() {
	c.owner.Helper()
	c.Must(c.stopAPIServer())
}

// StartAPIServer brings it back with the same port, certificates and data.
func (c *Cluster) StartAPIServer() {
	c.owner.Helper()
	c.Must(c.plane.APIServer.Start())
	c.Must(c.startController())
}

// Namespace makes a namespace unless it exists.
func (c *Cluster) Namespace(name string) {
	c.owner.Helper()
	_, err := c.Client.CoreV1().Namespaces().Create(c.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}, metav1.CreateOptions{})
	c.mustExist(err)
}

// mustExist accepts the result of a create that found the object already there.
func (c *Cluster) mustExist(err error) {
	c.owner.Helper()
	if !apierrors.IsAlreadyExists(err) {
		c.Must(err)
	}
}
