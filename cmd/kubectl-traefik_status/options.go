package main

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/cli-runtime/pkg/genericiooptions"
)

var outputs = []string{"wide", "json"}

// options is the command line.
type options struct {
	config  *genericclioptions.ConfigFlags
	streams genericiooptions.IOStreams

	allNamespaces bool
	traefik       string
	configFile    string
	sets          []string
	valuesFiles   []string
	output        string
	selector      string
	manifests     []string
	check         bool
}

func (o *options) addFlags(command *cobra.Command) {
	flags := command.Flags()
	flags.BoolVarP(&o.allNamespaces, "all-namespaces", "A", false, "Show the Ingresses of all namespaces")
	flags.StringVarP(&o.selector, "selector", "l", "", "Show only the Ingresses with these labels")
	flags.BoolVar(&o.check, "check", false, "List what is wrong with the Ingresses, and exit with 1 if anything is")
	flags.StringArrayVar(&o.manifests, "manifests", nil, "Look at objects that are not applied yet: a file, a folder, or - for standard input")
	flags.StringVar(&o.traefik, "traefik", "", "The Traefik install to look at, as NAMESPACE/NAME, if there are several")
	flags.StringVar(&o.configFile, "traefik-config", "", "A copy of Traefik's static configuration, if its pod does not show that")
	flags.StringArrayVar(&o.sets, "set", nil, "Try an option of the plugin, as name=value")
	flags.StringArrayVarP(&o.valuesFiles, "values", "f", nil, "Try the plugin's options in a file of Helm values; its other values are not applied")
	flags.StringVarP(&o.output, "output", "o", "", "One of: "+strings.Join(outputs, ", "))
	o.config.CacheDir = nil // nothing is cached
	o.config.AddFlags(flags)

	for flag, complete := range map[string]cobra.CompletionFunc{
		"output": cobra.FixedCompletions(outputs, cobra.ShellCompDirectiveNoFileComp), "namespace": o.completeNamespaces,
		"traefik": o.completeInstalls, "context": o.completeContexts,
	} {
		cobra.CheckErr(command.RegisterFlagCompletionFunc(flag, complete))
	}
}

func (o *options) validate() error {
	namespace, name, _ := strings.Cut(o.traefik, "/")
	switch {
	case o.output != "" && !slices.Contains(outputs, o.output):
		return fmt.Errorf("there is no output %q; use -o wide or -o json", o.output)
	case o.traefik != "" && (namespace == "" || name == ""):
		return fmt.Errorf("--traefik %s names no namespace; write it as NAMESPACE/NAME", o.traefik)
	}
	return nil
}

// connect returns the API server, and the namespace to show, which is "" for all.
func (o *options) connect() (*api, string, error) {
	namespace, _, err := o.config.ToRawKubeConfigLoader().Namespace()
	if err != nil {
		return nil, "", badKubeconfig(err)
	}
	if o.allNamespaces {
		namespace = ""
	}
	config, err := o.config.ToRESTConfig()
	if err != nil {
		return nil, "", badKubeconfig(err)
	}
	server, err := newAPI(config, newProgress(o.streams.ErrOut))
	if err != nil {
		return nil, "", badKubeconfig(err)
	}
	return server, namespace, nil
}

func badKubeconfig(err error) error {
	return fmt.Errorf("cannot use the kubeconfig (%w); correct --kubeconfig or --context, and see that kubectl get ingress works", err)
}

func (o *options) run(ctx context.Context, names []string) (int, error) {
	if err := o.validate(); err != nil {
		return failed, err
	}
	tried, err := triedOptions(o.valuesFiles, o.sets)
	if err != nil {
		return failed, err
	}
	server, namespace, err := o.connect()
	if err != nil {
		return failed, err
	}
	asked := question{namespace: namespace, namespaceGiven: *o.config.Namespace != "", names: names, traefik: o.traefik, configFile: o.configFile, tried: tried, check: o.check}
	if asked.selector, err = labels.Parse(o.selector); err != nil {
		return failed, fmt.Errorf("-l is no label selector (%w); write it as for kubectl get, such as app=shop", err)
	}
	if len(o.manifests) > 0 {
		own, _, _ := o.config.ToRawKubeConfigLoader().Namespace() // connect has read it
		if asked.manifests, err = readManifests(o.manifests, own, o.streams.In); err != nil {
			return failed, err
		}
	}
	made, err := makeForecast(ctx, server, asked)
	server.progress.end()
	if err != nil {
		return failed, err
	}

	out := newPrinter(o.streams.Out)
	switch {
	case o.output == "json":
		out.json(made)
	case o.check:
		out.findings(made)
	case len(names) > 0 && o.output == "":
		out.stories(made)
	default:
		out.table(made, o.output == "wide", namespace == "" || asked.manifests != nil || len(names) > 0)
	}
	return made.status(), out.Flush()
}

func (o *options) completeNames(command *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
	return o.complete(func(server *api, namespace string) ([]string, error) {
		return server.names(command.Context(), ingresses, namespace)
	})
}

func (o *options) completeNamespaces(command *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
	return o.complete(func(server *api, _ string) ([]string, error) {
		return server.names(command.Context(), namespaces, "")
	})
}

func (o *options) completeInstalls(command *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
	return o.complete(func(server *api, _ string) ([]string, error) {
		found, err := listInstalls(command.Context(), server, "")
		return slices.Sorted(maps.Keys(found)), err
	})
}

func (o *options) completeContexts(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	config, _ := o.config.ToRawKubeConfigLoader().RawConfig()
	return slices.Sorted(maps.Keys(config.Contexts)), cobra.ShellCompDirectiveNoFileComp
}

func (o *options) complete(find func(server *api, namespace string) ([]string, error)) ([]string, cobra.ShellCompDirective) {
	server, namespace, err := o.connect()
	if err != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	found, err := find(server, namespace)
	if err != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	return found, cobra.ShellCompDirectiveNoFileComp
}
