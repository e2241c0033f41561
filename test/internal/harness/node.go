package harness

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Node is a ready node that exists only in the API.
type Node struct {
	Name, InternalIP string
	cluster          *Cluster
}

// Node makes a node, unless one of that name exists.
func (c *Cluster) Node(name, internalIP string, externalIPs ...string) *Node {
	c.owner.Helper()
	n := &Node{Name: name, InternalIP: internalIP, cluster: c}
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name}, Status: n.status(externalIPs)}
	_, err := c.Client.CoreV1().Nodes().Create(c.Context(), node, metav1.CreateOptions{})
	c.mustExist(err)
	return n
}

// SetExternalIPs replaces the node's ExternalIP addresses.
func (n *Node) SetExternalIPs(ips ...string) {
	c := n.cluster
	c.owner.Helper()
	node := n.get()
	node.Status = n.status(ips)
	_, err := c.Client.CoreV1().Nodes().UpdateStatus(c.Context(), node, metav1.UpdateOptions{})
	c.Must(err)
}

// Edit changes the node's metadata or spec.
func (n *Node) Edit(change func(*corev1.Node)) {
	c := n.cluster
	c.owner.Helper()
	node := n.get()
	change(node)
	_, err := c.Client.CoreV1().Nodes().Update(c.Context(), node, metav1.UpdateOptions{})
	c.Must(err)
}

func (n *Node) get() *corev1.Node {
	c := n.cluster
	c.owner.Helper()
	node, err := c.Client.CoreV1().Nodes().Get(c.Context(), n.Name, metav1.GetOptions{})
	c.Must(err)
	return node
}

func (n *Node) status(externalIPs []string) corev1.NodeStatus {
	addresses := []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: n.InternalIP}, {Type: corev1.NodeHostName, Address: n.Name}}
	for _, ip := range externalIPs {
		addresses = append(addresses, corev1.NodeAddress{Type: corev1.NodeExternalIP, Address: ip})
	}
	return corev1.NodeStatus{Addresses: addresses, Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}}}
}
