package kube

import "encoding/json"

// Pod is a Traefik pod.
type Pod struct {
	Labels map[string]string
	// Created is an RFC 3339 time in UTC.
	Created     string
	Terminating bool
	HostNetwork bool
	HostIPs     []string
	// Containers includes the native sidecars.
	Containers []Container
}

// Container is one container of a Pod.
type Container struct {
	Name    string
	Command []string
	Args    []string
	Ports   []ContainerPort
	// RestartPolicy is "Always" for a native sidecar.
	RestartPolicy string
}

// ContainerPort is a port that a Container declares.
type ContainerPort struct {
	Name          string
	Protocol      string
	ContainerPort int
	HostPort      int
}

type wirePod struct {
	Metadata wireMetadata
	Spec     struct {
		HostNetwork                bool
		Containers, InitContainers []Container
	}
	Status struct {
		HostIP  string
		HostIPs []Address
	}
}

// GetPod reads one Pod. Traefik's chart grants no list or watch of pods.
func (c *Client) GetPod(namespace, name string) (*Pod, *Failure) {
	object, failure := c.get(pods, namespace, name)
	pod := DecodePod(object, name)
	return pod, failure
}

// DecodePod reads the Pod of that name as the API server sends it. It returns nil for anything else.
func DecodePod(object json.RawMessage, name string) *Pod {
	var wire wirePod
	if json.Unmarshal(object, &wire) != nil || wire.Metadata.Name != name {
		return nil
	}
	pod := &Pod{
		Labels: wire.Metadata.Labels, Created: wire.Metadata.CreationTimestamp, Terminating: wire.Metadata.DeletionTimestamp != "",
		HostNetwork: wire.Spec.HostNetwork, Containers: wire.Spec.Containers, HostIPs: []string{wire.Status.HostIP},
	}
	for _, container := range wire.Spec.InitContainers {
		if container.RestartPolicy == "Always" {
			pod.Containers = append(pod.Containers, container)
		}
	}
	for _, host := range wire.Status.HostIPs {
		pod.HostIPs = append(pod.HostIPs, host.IP)
	}
	return pod
}
