// Demo shows an Ingress table before the plugin, the forecast, and the table after, in a cluster of its own on loopback.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

func main() {
	stay := flag.Bool("stay", false, "stay up until Ctrl-C, and print a kubeconfig to play with")
	flag.Parse()
	if flag.NArg() > 0 {
		fmt.Fprintf(os.Stderr, "demo: unexpected argument %q; the only option is -stay\n", flag.Arg(0))
		os.Exit(2)
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := harness.Run(ctx, func(owner harness.Owner) { demo(owner, *stay) })
	interrupted := ctx.Err() != nil
	stop()
	switch {
	case err == nil:
		fmt.Println("Stopped everything and removed its files.")
	case interrupted:
		fmt.Println("Interrupted. Stopped everything and removed its files.")
		os.Exit(130)
	default:
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func demo(owner harness.Owner, stay bool) {
	step("Starting etcd and kube-apiserver on loopback (the first run fetches them)")
	cluster := harness.Start(owner)

	step("Installing Traefik behind an IPv6 ClusterIP Service, beside an Ingress of ingress-nginx")
	setup := cluster.InstallBesideNginx()
	broken := cluster.Ingress("admin", harness.BackendNamed("admin"))
	pods := setup.Pods
	if runtime.GOOS != "linux" {
		// A second pod needs a second loopback address, which only Linux has ready.
		pods[1].Delete()
		pods = pods[:1]
	}

	step("Before: Traefik with its own publisher, as the Helm chart sets it up")
	builtIn := harness.Traefik{Version: harness.PrebuiltTraefik, Plugin: harness.NoPlugin, Flags: []string{
		"--providers.kubernetesingress.ingressendpoint.publishedservice=" + setup.Service.Namespace + "/" + setup.Service.Name,
	}}
	before := startAll(pods, builtIn, setup.Served)
	printTable(cluster, before[0])

	step("Look: kubectl traefik-status --all-namespaces --set routeCheck=require")
	forecast := cluster.TraefikStatus("--all-namespaces", "--set=routeCheck=require")
	fmt.Printf("\n%s%s\n", forecast.Out, forecast.Err)
	for _, replica := range before {
		replica.Stop()
	}

	step("After: that publisher off, and --providers.plugin.statuspublisher.routeCheck=require")
	withPlugin := harness.Traefik{Version: harness.PrebuiltTraefik, Listen: stay, Options: []string{"routeCheck=require"}}
	for i, pod := range pods {
		pods[i] = pod.Replace(harness.Placement{Args: setup.Release.Args(withPlugin)})
	}
	after := startAll(pods, withPlugin, setup.Served)
	for _, ingress := range setup.Served {
		ingress.Gets(setup.Service.Spec.ClusterIP)
	}
	fmt.Printf("\n%s\n", after[0].Logs(harness.Info, setup.Service.Spec.ClusterIP))
	printTable(cluster, after[0])

	step("Held back: an address would turn apps/admin Healthy while Traefik answers it with 404")
	fmt.Printf("\n%s\n\n", after[0].Logs(harness.Warn, broken.Namespace+"/"+broken.Name))

	if stay {
		printInvitation(cluster, after[0])
		<-owner.Context().Done()
	}
}

func step(text string) { fmt.Println("==> " + text) }

// startAll returns once every replica routes the Ingresses.
func startAll(pods []*harness.Pod, traefik harness.Traefik, served []*harness.Ingress) []*harness.Replica {
	var replicas []*harness.Replica
	for _, pod := range pods {
		replica := pod.Start(traefik)
		replica.Routes(served...)
		replicas = append(replicas, replica)
	}
	return replicas
}

func printInvitation(cluster *harness.Cluster, replica *harness.Replica) {
	kubectl, err := harness.Programs("kubectl")
	cluster.Must(err)
	fmt.Printf(`The status page is at http://%[1]s/. To play, in another terminal:

  export KUBECONFIG=%[2]s
  %[3]s -n %[4]s create ingress mine --class=traefik --rule='mine.test/*=%[5]s:http'
  %[3]s get ingress --all-namespaces

Press Ctrl-C to stop.
`, replica.Listen, cluster.Kubeconfig, kubectl[0], harness.Apps, harness.Backend)
}
