// Command kubectl-traefik_status shows what each Ingress has, what the plugin would give it, and why.
// It only reads, and judges with the plugin's own packages.
package main

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	_ "k8s.io/client-go/plugin/pkg/client/auth" // as in kubectl
	"k8s.io/klog/v2"

	"github.com/traefikstatuspublisher/traefik-status-publisher/plugin"
)

// The exit statuses are those of kubectl diff. With --check, a finding takes the place of a change.
const (
	noChange = iota
	changes
	failed
)

const about = `Shows the address that each Ingress has, the one that traefik-status-publisher would give it,
and why. It only reads, and needs nothing installed in the cluster.

It takes Traefik's configuration from its pods, and the plugin's options from there too if the
plugin is installed. The forecast is for when Traefik's own publisher is off.

The exit status is 0 if nothing would change, 1 if something would, and 2 for an error or a
forecast that is incomplete. With --check it is 0 if every Ingress is sound, 1 if one has a finding,
and 2 if the check could not be made.`

const examples = `  # What would change in the whole cluster?
  kubectl traefik-status -A

  # Why has this Ingress no address?
  kubectl traefik-status -n shop checkout
  kubectl traefik-status https://shop.example.org/cart

  # Would this chart's Ingresses work?
  helm template shop ./chart | kubectl traefik-status --check -n shop --manifests -

  # Try an option, or the options in a file of Helm values
  kubectl traefik-status -A --set source=nodes
  kubectl traefik-status -A -f values.yaml

  # Pick one of several Traefik installs
  kubectl traefik-status -A --traefik ingress/traefik-internal`

func main() {
	// A port-forward that fails would log in klog's own form, besides the note.
	klog.SetLogger(klog.Logger{})
	os.Exit(run(context.Background(), os.Args[1:], genericiooptions.IOStreams{In: os.Stdin, Out: os.Stdout, ErrOut: os.Stderr}))
}

func run(ctx context.Context, args []string, streams genericiooptions.IOStreams) int {
	o := &options{config: genericclioptions.NewConfigFlags(true), streams: streams}
	status := noChange
	command := &cobra.Command{
		Use:               "kubectl-traefik_status [NAME | HOST | URL]...",
		Annotations:       map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl traefik-status"},
		Long:              about,
		Example:           examples,
		Version:           plugin.Version,
		Args:              cobra.ArbitraryArgs,
		ValidArgsFunction: o.completeNames,
		SilenceErrors:     true,
		SilenceUsage:      true,
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
		RunE: func(command *cobra.Command, names []string) (err error) {
			status, err = o.run(command.Context(), names)
			return err
		},
	}
	command.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		return fmt.Errorf("%w; see kubectl traefik-status --help", err)
	})
	o.addFlags(command)
	command.SetArgs(args)
	command.SetOut(streams.Out)
	command.SetErr(streams.ErrOut)
	if err := command.ExecuteContext(ctx); err != nil {
		fmt.Fprintln(streams.ErrOut, "error:", plain(err.Error()))
		return failed
	}
	return status
}
