package static

import (
	"net"
	"sort"
	"strings"
)

// internalEntryPoint is where Traefik serves its API, ping and metrics by default.
const internalEntryPoint = "traefik"

// configFrom picks our options out of a source's tree.
func configFrom(source, text string, tree *node) (Config, error) {
	root := section{nodes: []*node{tree}, doubt: &doubt{}}
	distrust(root, "the top level", tree, tree.doubt)
	providers := subsection(root, "providers")
	log := optionalSection(root, "log")
	config := Config{
		Source:      source,
		Ingress:     ingressProvider(optionalSection(providers, "kubernetesIngress")),
		NGINX:       nginxProvider(optionalSection(providers, "kubernetesIngressNGINX")),
		EntryPoints: entryPoints(root, providers),
		API:         api(root),
		Routes:      routes(providers),
		Log: Log{
			Level:    stringOption(log, "level", ""),
			Format:   stringOption(log, "format", ""),
			FilePath: stringOption(log, "filePath", ""),
			NoColor:  boolOption(log, "noColor"),
			Captured: stringOption(subsection(lenient(root), "experimental"), "defaultRuntimeVersion", "") == "v2",
		},
	}
	if root.doubt.what != "" {
		return Config{Source: source}, refusal(source, text, root.doubt.offset, root.doubt.what)
	}
	return config, nil
}

func api(root section) *API {
	s := optionalSection(root, "api")
	if !isOn(s) {
		return nil
	}
	return &API{BasePath: stringOption(s, "basePath", ""), Insecure: boolOption(s, "insecure")}
}

// lenient gives a section a doubt of its own, so that an option that is read in it cannot stop the publishing.
func lenient(s section) section {
	return section{nodes: s.nodes, doubt: &doubt{}}
}

func routes(providers section) Routes {
	s := lenient(providers)
	ingress, nginx := optionalSection(s, "kubernetesIngress"), optionalSection(s, "kubernetesIngressNGINX")
	found := Routes{
		Throttle:        stringOption(s, "providersThrottleDuration", ""),
		IngressThrottle: stringOption(ingress, "throttleDuration", ""),
		NGINXThrottle:   stringOption(nginx, "throttleDuration", ""),
		EmptyServices:   boolOption(ingress, "allowEmptyServices"),
		ExternalNames:   boolOption(ingress, "allowExternalNameServices"),
		NativeLB:        boolOption(ingress, "nativeLBByDefault"),
		Snippets:        boolOption(nginx, "allowSnippetAnnotations"),
		SafeNaming:      boolOption(optionalSection(lenient(s), "kubernetesCRD"), "safeNaming"),
		LaxPaths:        len(lookup(nginx, "strictValidatePathType")) > 0 && !boolOption(nginx, "strictValidatePathType"),
	}
	found.Unread = s.doubt.what != ""
	return found
}

func connection(s section) Connection {
	return Connection{
		Endpoint:         stringOption(s, "endpoint", ""),
		Token:            stringOption(s, "token", ""),
		CertAuthFilePath: stringOption(s, "certAuthFilePath", ""),
	}
}

func ingressProvider(s section) *IngressProvider {
	if !isOn(s) {
		return nil
	}
	p := &IngressProvider{
		Connection:              connection(s),
		Namespaces:              listOption(s, "namespaces"),
		LabelSelector:           stringOption(s, "labelSelector", ""),
		IngressClass:            stringOption(s, "ingressClass", ""),
		NoClusterScope:          boolOption(s, "disableClusterScopeResources"),
		CrossProviderNamespaces: listOption(s, "crossProviderNamespaces"),
	}
	p.NoClassLookup = p.NoClusterScope || boolOption(s, "disableIngressClassLookup")
	if endpoint := subsection(s, "ingressEndpoint"); isOn(endpoint) {
		p.Publisher = s.prefix + "ingressEndpoint"
		p.PublishedService = stringOption(endpoint, "publishedService", "")
		p.PublishedIP = stringOption(endpoint, "ip", "")
		p.PublishedHostname = stringOption(endpoint, "hostname", "")
	} else if boolOption(s, "reportNodeInternalIPs") {
		p.Publisher = s.prefix + "reportNodeInternalIPs"
	}
	return p
}

func nginxProvider(s section) *NGINXProvider {
	if !isOn(s) {
		return nil
	}
	p := &NGINXProvider{
		Connection:               connection(s),
		WatchNamespace:           stringOption(s, "watchNamespace", ""),
		WatchNamespaceSelector:   stringOption(s, "watchNamespaceSelector", ""),
		IngressClass:             stringOption(s, "ingressClass", "nginx"),
		ControllerClass:          stringOption(s, "controllerClass", "k8s.io/ingress-nginx"),
		WatchIngressWithoutClass: boolOption(s, "watchIngressWithoutClass"),
		IngressClassByName:       boolOption(s, "ingressClassByName"),
		HTTPEntryPoint:           stringOption(s, "httpEntryPoint", ""),
		HTTPSEntryPoint:          stringOption(s, "httpsEntryPoint", ""),
		OnlyTLS:                  boolOption(lenient(s), "disableNonTLSRouters"),
	}
	if stringOption(s, "publishService", "") != "" {
		p.Publisher = s.prefix + "publishService"
	} else if len(listOption(s, "publishStatusAddress")) > 0 {
		p.Publisher = s.prefix + "publishStatusAddress"
	}
	return p
}

// declaredEntryPoints keeps their names' case, which unlike that of options matters in a file.
func declaredEntryPoints(all section) map[string]*node {
	declared := map[string]*node{}
	for _, parent := range all.nodes {
		for name, n := range parent.children {
			if !n.null || n.doubt != "" {
				declared[name] = n
			}
		}
	}
	return declared
}

func entryPoints(root, providers section) []EntryPoint {
	all := subsection(root, "entryPoints")
	declared := declaredEntryPoints(all)
	if len(declared) == 0 {
		declared["http"] = labelTree(map[string]string{"address": ":80"})
	}
	ping := servedOn(optionalSection(root, "ping"))
	metrics := servedOn(optionalSection(subsection(root, "metrics"), "prometheus"))
	insecure := boolOption(optionalSection(root, "api"), "insecure") || boolOption(optionalSection(providers, "rest"), "insecure")
	if declared[internalEntryPoint] == nil && (insecure || ping == internalEntryPoint || metrics == internalEntryPoint) {
		declared[internalEntryPoint] = labelTree(map[string]string{"address": ":8080"})
	}

	var names []string
	for name := range declared {
		names = append(names, name)
	}
	sort.Strings(names)
	var list []EntryPoint
	for _, name := range names {
		e := entryPoint(all, name, declared[name])
		e.Auxiliary = name != "" && (name == internalEntryPoint || name == ping || name == metrics)
		list = append(list, e)
	}
	return list
}

// servedOn names the entry point on which Traefik itself routes to ping or metrics.
func servedOn(s section) string {
	if !isOn(s) || boolOption(s, "manualRouting") {
		return ""
	}
	return stringOption(s, "entryPoint", internalEntryPoint)
}

func entryPoint(all section, name string, n *node) EntryPoint {
	distrust(all, name, n, n.doubt)
	s := section{prefix: all.prefix + name + ".", nodes: []*node{n}, doubt: all.doubt}
	address, protocol, _ := strings.Cut(stringOption(s, "address", ""), "/")
	// Traefik does not start on an address that fails here, but for the empty one,
	// which means any port.
	host, service, _ := net.SplitHostPort(address)
	port, _ := net.LookupPort("", service)
	forwarded := subsection(lenient(s), "forwardedHeaders")
	return EntryPoint{
		Trusting:  boolOption(forwarded, "insecure") || len(listOption(forwarded, "trustedIPs")) > 0,
		Name:      name,
		Host:      host,
		Port:      port,
		UDP:       strings.EqualFold(protocol, "udp"),
		AsDefault: boolOption(s, "asDefault"),
		TLS:       isOn(optionalSection(subsection(s, "http"), "tls")),
	}
}
