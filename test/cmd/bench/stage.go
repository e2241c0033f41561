package main

import (
	"fmt"
	"os"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	typednetworkingv1 "k8s.io/client-go/kubernetes/typed/networking/v1"

	"github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

// Addresses from a range set aside for documentation. Nothing is sent to them.
const (
	firstIP = "192.0.2.53"
	movedIP = "192.0.2.54"

	longestWait = 5 * time.Minute
)

// stage is a cluster with the chart, a LoadBalancer Service, and a watch that times each status.
type stage struct {
	*harness.Cluster
	owner   harness.Owner
	release *harness.Release
	service *harness.Service
	// address is the Service's.
	address string
	// pod is the release's only one, unless a part adds more. otherPod is of another release.
	pod, otherPod *harness.Pod
	ingresses     []*harness.Ingress
	singles       int
	watch         *watch

	// part is the name of the one that has the stage.
	part     string
	running  []*harness.Replica
	profiled map[string]bool
	profiles sync.WaitGroup
}

func newStage(owner harness.Owner) *stage {
	s := &stage{Cluster: harness.Start(owner), owner: owner, address: firstIP, profiled: map[string]bool{}}
	s.release = s.Install(harness.Chart{})
	s.grantEvents()
	s.service = s.release.Service("traefik", harness.LoadBalancer(s.address))
	s.pod = s.release.Pod(harness.Placement{})
	s.otherPod = s.Install(harness.Chart{Namespace: "alone"}).Pod(harness.Placement{})
	s.ServeBackend(harness.Apps)
	s.startWatch()
	return s
}

// tidy readies the stage for the next part. The Ingresses that grow has made stay.
func (s *stage) tidy() {
	s.stopAll()
	s.removeNewOnes()
}

func (s *stage) progress(format string, args ...any) {
	fmt.Fprintf(os.Stderr, "  %s: %s\n", s.part, fmt.Sprintf(format, args...))
}

func (s *stage) api() typednetworkingv1.IngressInterface {
	return s.Client.NetworkingV1().Ingresses(harness.Apps)
}

// grow adds Ingresses until there are so many.
func (s *stage) grow(total int) {
	if more := total - len(s.ingresses); more > 0 {
		s.progress("bringing the Ingresses to %s", counted(total))
		s.ingresses = append(s.ingresses, s.Ingresses(fmt.Sprint("to", total), more)...)
		s.await("", more)
	}
}

// clear empties every status, and lets the API server come to rest.
func (s *stage) clear() {
	var writes errgroup.Group
	writes.SetLimit(16)
	for _, ingress := range s.ingresses {
		if s.watch.status(ingress.Name).address != "" {
			writes.Go(func() error {
				_, err := s.api().Patch(s.Context(), ingress.Name, types.MergePatchType, []byte(`{"status":{"loadBalancer":null}}`), metav1.PatchOptions{}, "status")
				return err
			})
		}
	}
	s.Must(writes.Wait())
	s.awaitAll("")
	s.rest(time.Second)
	s.ForgetRequests()
}

func (s *stage) rest(d time.Duration) {
	select {
	case <-time.After(d):
	case <-s.Context().Done():
		s.Must(s.Context().Err())
	}
}

// statusWrites returns those since ForgetRequests, refused ones too.
func (s *stage) statusWrites() harness.Requests {
	s.rest(250 * time.Millisecond) // The audit log lags.
	return s.Requests().Writes().Where(func(r harness.Request) bool { return r.Resource == "ingresses/status" })
}
