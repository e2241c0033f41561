// Package static reads the part of Traefik's own static configuration that
// decides which Ingresses it serves, and where.
//
// Each source (flags.go, env.go, yaml.go, toml.go) becomes a tree of nodes, and
// options.go looks the options up in that tree by the rules of Traefik's parser.
// Whatever could be read in two ways is refused, never guessed.
package static

// Config is what Traefik was told.
type Config struct {
	// Source is Flags, Environment or the file's absolute path.
	Source string
	// Ingress and NGINX are nil when the provider is off.
	Ingress *IngressProvider
	NGINX   *NGINXProvider
	// EntryPoints is sorted by name, and includes those that Traefik adds itself.
	EntryPoints []EntryPoint
	// API is nil when Traefik's API is off.
	API    *API
	Routes Routes
	Log    Log
}

// Routes is what decides whether, and how soon, an Ingress that Traefik has taken on gets its routers.
type Routes struct {
	// Unread means that one of these could not be read. Only the route check needs them.
	Unread bool
	// Throttle is providersThrottleDuration, and the others are each provider's
	// throttleDuration. They are as given, and empty when unset.
	Throttle, IngressThrottle, NGINXThrottle string
	// These are allowEmptyServices, allowExternalNameServices and nativeLBByDefault.
	EmptyServices, ExternalNames, NativeLB bool
	// These are the ingress-nginx provider's: allowSnippetAnnotations, and that strictValidatePathType is off.
	Snippets, LaxPaths bool
	// SafeNaming is that of the kubernetesCRD provider.
	SafeNaming bool
	// Accept is no option of Traefik's, but the plugin's.
	Accept string
	// These tell of Traefik's version, and are set by whoever learns it.
	Before37, Before38 bool
}

// API says where Traefik's API can be reached.
type API struct {
	// BasePath is empty when it is not set.
	BasePath string
	// Insecure means that Traefik itself routes to it there.
	Insecure bool
}

// Connection says how a provider reaches the API server from outside a pod.
type Connection struct {
	Endpoint string
	// Token is the token itself or the path of a file that holds it.
	Token            string
	CertAuthFilePath string
}

// IngressProvider is providers.kubernetesIngress.
type IngressProvider struct {
	Connection    Connection
	Namespaces    []string
	LabelSelector string
	IngressClass  string
	// NoClassLookup is disableIngressClassLookup or disableClusterScopeResources.
	NoClassLookup bool
	// NoClusterScope is disableClusterScopeResources.
	NoClusterScope bool
	// CrossProviderNamespaces is nil exactly when Traefik's is: no restriction.
	CrossProviderNamespaces []string
	// Publisher names the option that turns Traefik's own publisher on, if any.
	Publisher string
	// PublishedService, PublishedIP and PublishedHostname are those of ingressEndpoint.
	PublishedService  string
	PublishedIP       string
	PublishedHostname string
}

// NGINXProvider is providers.kubernetesIngressNGINX, with its defaults applied.
type NGINXProvider struct {
	Connection               Connection
	WatchNamespace           string
	WatchNamespaceSelector   string
	IngressClass             string
	ControllerClass          string
	WatchIngressWithoutClass bool
	IngressClassByName       bool
	HTTPEntryPoint           string
	HTTPSEntryPoint          string
	// OnlyTLS is disableNonTLSRouters.
	OnlyTLS bool
	// Publisher names the option that turns Traefik's own publisher on, if any.
	Publisher string
}

// EntryPoint is one of Traefik's listeners.
type EntryPoint struct {
	Name string
	// Host is empty for all addresses.
	Host string
	// Port is 0 when the address names none.
	Port      int
	UDP       bool
	AsDefault bool
	// TLS reports whether http.tls is set.
	TLS bool
	// Trusting means that it believes the X-Forwarded headers of some clients.
	Trusting bool
	// Auxiliary marks "traefik" and the entry points of ping and Prometheus metrics.
	Auxiliary bool
}

// Log holds Traefik's log options as given: a string is empty when unset.
type Log struct {
	Level    string
	Format   string
	FilePath string
	NoColor  bool
	// Captured means that Traefik's second interpreter runs plugins, which keeps their output from them.
	Captured bool
}
