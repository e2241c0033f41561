package main

import (
	"context"
	"os"
	"os/exec"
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
)

// startFloor runs the floor in a process of its own, with a replica's credentials.
func (s *stage) startFloor(beside *harness.Replica) (pid int, stop func()) {
	self, err := os.Executable()
	s.Must(err)
	cmd := exec.Command(self)
	cmd.Env = []string{floorEndpoint + "=" + beside.Endpoint, floorToken + "=" + beside.TokenFile, floorCA + "=" + beside.CAFile}
	cmd.Stderr = os.Stderr
	s.Must(cmd.Start())
	stop = sync.OnceFunc(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	s.owner.Cleanup(stop)
	return cmd.Process.Pid, stop
}

// runFloor is the least that a publisher can do: client-go, unthrottled, told its address, and
// with eight writes in flight.
func runFloor() error {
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
	for range 8 {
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
