package harness

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

const defaultAlias = "statuspublisher"

// Traefik says how to run a replica. The zero value is the Traefik under test, with the chart's flags,
// the built-in publisher off and the plugin on with no options.
type Traefik struct {
	// Version is another than the one under test. 3.0.0 and 2.11.2 need Release.Grant("endpoints").
	Version string
	Plugin  Form
	// Alias is "statuspublisher" if empty.
	Alias string
	// Options are the plugin's, such as "source=clusterIP".
	Options []string
	// Listen adds the plugin's listen option, which Replica.Outcome needs.
	Listen bool
	// FakeClock gives the plugin the cluster's Clock.
	FakeClock bool

	// Flags follow the chart's, and replace any of the same name.
	Flags []string
	// Without drops those of the chart's flags that start like one of these. "--" drops them all.
	Without []string
	// ByEnv turns all flags into TRAEFIK_* variables.
	ByEnv bool
	// Files go into the working directory, where Traefik finds a traefik.yaml or traefik.toml by
	// itself. Each is a text/template over the Replica, as in {{.Pod.Address "web"}}.
	Files map[string]string
	// Env adds NAME=value to an environment that is otherwise just a pod's.
	Env []string
	// NoPodEnv leaves out POD_NAME and POD_NAMESPACE.
	NoPodEnv bool

	// InCluster connects as in a pod, in place of the endpoint, token and certAuthFilePath flags.
	InCluster bool
	// Endpoint replaces the API server's URL, and CA its certificate authority: for a proxy.
	Endpoint string
	CA       []byte
	// Token replaces the one bound to the Pod.
	Token string
	// Prepare runs when the files are in place, just before Traefik starts.
	Prepare func(*Replica)
}

func (t Traefik) program() string {
	return strings.TrimSuffix("traefik@"+t.Version, "@")
}

// Args returns the flags that the replica was configured with.
func (r *Replica) Args() []string {
	replaced := func(flag string) bool {
		return slices.ContainsFunc(r.traefik.Flags, func(own string) bool { return flagName(own) == flagName(flag) }) ||
			slices.ContainsFunc(r.traefik.Without, func(prefix string) bool { return strings.HasPrefix(flagName(flag), strings.ToLower(prefix)) })
	}
	stock := slices.DeleteFunc(slices.Concat(r.chartFlags(), r.connectionFlags(), r.pluginFlags()), replaced)
	return slices.Concat([]string{"--global.checknewversion=false"}, stock, r.traefik.Flags)
}

// Args returns the arguments that the chart would put into the spec of a Pod with these settings.
func (r *Release) Args(traefik Traefik) []string {
	traefik.InCluster, traefik.Listen = true, false
	return (&Replica{Pod: &Pod{release: r}, Module: Module, traefik: traefik}).Args()
}

func flagName(flag string) string {
	name, _, _ := strings.Cut(flag, "=")
	return strings.ToLower(name)
}

func (r *Replica) chartFlags() []string {
	release := r.Pod.release
	var flags []string
	for _, entryPoint := range slices.Sorted(maps.Keys(release.Ports)) {
		flags = append(flags, "--entryPoints."+entryPoint+".address="+r.Pod.Address(entryPoint)+"/tcp")
	}
	flags = append(flags,
		"--api.dashboard=true",
		"--ping=true",
		"--metrics.prometheus=true",
		"--metrics.prometheus.entrypoint=metrics",
		"--providers.kubernetesingress",
		"--providers.kubernetesingress.allowEmptyServices=true",
		"--entryPoints.websecure.http.tls=true",
		"--log.level=INFO",
		// Not the chart's: they let an Ingress reach the Backend, and without a two-second delay.
		"--providers.kubernetesingress.allowExternalNameServices=true",
		"--providers.providersThrottleDuration=100ms",
	)
	if r.readsDynamicDir() {
		flags = append(flags, "--providers.file.directory="+dynamicDir)
	}
	if release.namespaced() {
		flags = append(flags,
			"--providers.kubernetesingress.disableClusterScopeResources=true",
			"--providers.kubernetesingress.namespaces="+strings.Join(release.chart.Namespaced, ","),
		)
	}
	return flags
}

func (r *Replica) connectionFlags() []string {
	if r.traefik.InCluster {
		return nil
	}
	token := r.TokenFile
	if strings.HasPrefix(r.traefik.Version, "2.") {
		token = r.Token // Traefik 2 takes no path here.
	}
	return []string{
		"--providers.kubernetesingress.endpoint=" + r.Endpoint,
		"--providers.kubernetesingress.token=" + token,
		"--providers.kubernetesingress.certAuthFilePath=" + r.CAFile,
	}
}

func (r *Replica) pluginFlags() []string {
	if r.traefik.Plugin == NoPlugin {
		return nil
	}
	alias := cmp.Or(r.traefik.Alias, defaultAlias)
	flags := []string{"--experimental.localPlugins." + alias + ".moduleName=" + r.Module}
	options := slices.Clone(r.traefik.Options)
	if r.traefik.Listen {
		options = append(options, "listen="+r.Listen)
	}
	if len(options) == 0 {
		return append(flags, "--providers.plugin."+alias+"=true")
	}
	for _, option := range options {
		flags = append(flags, "--providers.plugin."+alias+"."+option)
	}
	return flags
}

// Env returns the replica's whole environment.
func (r *Replica) Env() []string {
	env := []string{}
	if !r.traefik.NoPodEnv {
		env = append(env, "POD_NAME="+r.Pod.Name, "POD_NAMESPACE="+r.Pod.release.Namespace)
	}
	if r.traefik.InCluster {
		env = append(env, r.inClusterEnv()...)
	}
	if r.traefik.ByEnv {
		for _, flag := range r.Args() {
			name, value, _ := strings.Cut(strings.TrimPrefix(flag, "--"), "=")
			env = append(env, "TRAEFIK_"+strings.ToUpper(strings.ReplaceAll(name, ".", "_"))+"="+cmp.Or(value, "true"))
		}
	}
	return append(env, r.traefik.Env...)
}
