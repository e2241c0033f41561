package main

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"

	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

// printTable shows what the API server holds now, and which hosts the replica really serves.
func printTable(cluster *harness.Cluster, replica *harness.Replica) {
	list, err := cluster.Client.NetworkingV1().Ingresses("").List(cluster.Context(), metav1.ListOptions{})
	cluster.Must(err)
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, "\nINGRESS\tCLASS\tTRAEFIK ROUTES IT\tADDRESS\tBY ARGO CD'S RULE")
	for _, ingress := range list.Items {
		routed := "no"
		if replica.Routing("web", ingress.Spec.Rules[0].Host) == nil {
			routed = "yes"
		}
		address := cmp.Or(strings.Join(harness.Addresses(&ingress), ","), "<none>")
		fmt.Fprintf(table, "%s/%s\t%s\t%s\t%s\t%s\n", ingress.Namespace, ingress.Name, *ingress.Spec.IngressClassName, routed, address, health(&ingress))
	}
	fmt.Fprintln(table)
	cluster.Must(table.Flush())
}

// health is Argo CD's rule for an Ingress.
func health(ingress *networkingv1.Ingress) string {
	if len(ingress.Status.LoadBalancer.Ingress) == 0 {
		return "Progressing"
	}
	return "Healthy"
}
