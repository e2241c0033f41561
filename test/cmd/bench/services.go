package main

import (
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

// services counts the CPU that edits of unrelated Services cost, where planning is dearest: the
// addresses are those of the nodes, in a large cluster, and the Services share Traefik's namespace.
func services(s *stage, results *report) {
	const edits = 20
	s.grow(100)
	s.service.Delete()
	s.release.Service("traefik", harness.NodePort)
	s.addNodesAndPods(1500, 150)
	var unrelated []*harness.Service
	for i := range 300 {
		unrelated = append(unrelated, s.release.Service(fmt.Sprint("unrelated-", i), func(service *corev1.Service) {
			service.Labels, service.Spec.Selector = nil, map[string]string{"app": service.Name}
		}))
	}
	with, without := s.startIn(s.pod, s.settings(plugin)), s.startAlone(s.settings(alone))
	s.awaitNone("")
	s.awaitSettled(with, without)

	used := s.cpuDuring(func() {
		s.annotate(unrelated, edits**rounds)
		s.awaitIdle(with, without)
	}, with, without)
	s.mustBeSound(with)
	results.table("20 edits of unrelated Services, among 1,500 nodes, 150 pods and 300 Services", []string{"Publisher", "CPU"}, [][]string{
		{string(alone), shown(used[1] / time.Duration(*rounds))},
		{string(plugin), shown(used[0] / time.Duration(*rounds))},
	})
	results.atMost("CPU for 20 edits of unrelated Services, against Traefik alone", ratio(used[0], used[1]), 1.5, "times")
	if *profileDir != "" {
		s.profileCPU(with, edits*editGap, "edits of Services")
		s.annotate(unrelated, edits)
	}
}

// editGap keeps edits too far apart to be handled as one.
const editGap = 300 * time.Millisecond

// annotate edits so many Services, one at a time.
func (s *stage) annotate(all []*harness.Service, edits int) {
	for i := range edits {
		service := all[i%len(all)]
		patch := fmt.Appendf(nil, `{"metadata":{"annotations":{"edited":"%d"}}}`, time.Now().UnixNano())
		_, err := s.Client.CoreV1().Services(service.Namespace).Patch(s.Context(), service.Name, types.MergePatchType, patch, metav1.PatchOptions{})
		s.Must(err)
		s.rest(editGap)
	}
}

// addNodesAndPods makes nodes, and brings the release to so many pods, each on a node of its own.
// The ExternalIPs are from the range set aside for benchmarks. Nothing is sent to them.
func (s *stage) addNodesAndPods(nodes, pods int) {
	s.progress("making %d nodes and %d pods", nodes, pods)
	for i := range nodes {
		host := fmt.Sprintf("%d.%d", i/250, i%250+1)
		node := s.Node(fmt.Sprint("node-", i), "10.1."+host, "198.18."+host)
		if i < pods-1 {
			s.release.Pod(harness.Placement{Node: node})
		}
	}
}
