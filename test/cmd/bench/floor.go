package main

import (
	"context"
	"os"
	"os/exec"
	"strconv"
	"sync"

	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"

	"github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

// These variables make this program the floor.
const (
	floorEndpoint = "FLOOR_ENDPOINT"
	floorToken    = "FLOOR_TOKEN_FILE"
	floorCA       = "FLOOR_CA_FILE"
	floorInFlight = "FLOOR_IN_FLIGHT"
)

// floorWrites has each floor's writes in flight. The second has as many as the plugin allows itself.
var floorWrites = map[publisher]int{floor: 8, wideFloor: 32}

type floorProcess struct {
	pid  int
	stop func()
}

// startFloor runs the floor in a process of its own, with a replica's credentials.
func (s *stage) startFloor(beside *harness.Replica, inFlight int) *floorProcess {
	self, err := os.Executable()
	s.Must(err)
	cmd := exec.Command(self)
	cmd.Env = []string{floorEndpoint + "=" + beside.Endpoint, floorToken + "=" + beside.TokenFile, floorCA + "=" + beside.CAFile, floorInFlight + "=" + strconv.Itoa(inFlight)}
	cmd.Stderr = os.Stderr
	s.Must(cmd.Start())
	stop := sync.OnceFunc(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	s.owner.Cleanup(stop)
	return &floorProcess{cmd.Process.Pid, stop}
}

// runFloor is the least that a publisher can do: client-go, unthrottled, told its address, and
// with a fixed number of writes in flight.
func runFloor() error {
	inFlight, err := strconv.Atoi(os.Getenv(floorInFlight))
	if err != nil {
		return err
	}
	client, err := kubernetes.NewForConfig(&rest.Config{
		Host: os.Getenv(floorEndpoint), BearerTokenFile: os.Getenv(floorToken), QPS: -1,
		TLSClientConfig: rest.TLSClientConfig{CAFile: os.Getenv(floorCA)},
	})
	if err != nil {
		return err
	}
	ctx, queue := context.Background(), workqueue.NewTyped[*networkingv1.Ingress]()
	enqueue := func(object any) {
		if ingress := object.(*networkingv1.Ingress); len(ingress.Status.LoadBalancer.Ingress) == 0 {
			queue.Add(ingress.DeepCopy())
		}
	}
	informer := informers.NewSharedInformerFactory(client, 0).Networking().V1().Ingresses().Informer()
	if _, err := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{AddFunc: enqueue}); err != nil {
		return err
	}
	go informer.RunWithContext(ctx)

	failed := make(chan error)
	for range inFlight {
		go func() {
			for {
				ingress, _ := queue.Get()
				ingress.Status.LoadBalancer.Ingress = []networkingv1.IngressLoadBalancerIngress{{IP: firstIP}}
				if _, err := client.NetworkingV1().Ingresses(ingress.Namespace).UpdateStatus(ctx, ingress, metav1.UpdateOptions{}); err != nil {
					failed <- err
				}
				queue.Done(ingress)
			}
		}()
	}
	return <-failed
}
