package traefiktypes

import (
	"cmp"
	"encoding/json"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/static"
	"github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

// logged is the part of the configuration that Traefik logs at its start, and that the plugin reads too.
type logged struct {
	API *struct {
		BasePath string
		Insecure bool
	}
	EntryPoints map[string]struct {
		Address          string
		AsDefault        bool
		HTTP             struct{ TLS *struct{} }
		ForwardedHeaders struct {
			Insecure   bool
			TrustedIPs []string
		}
	}
	Experimental struct{ DefaultRuntimeVersion string }
	Providers    struct {
		ProvidersThrottleDuration string
		KubernetesCRD             struct{ SafeNaming bool }
		KubernetesIngress         *loggedIngress
		KubernetesIngressNGINX    *loggedNGINX
	}
}

type loggedIngress struct {
	Endpoint, CertAuthFilePath, LabelSelector, IngressClass, ThrottleDuration string
	Namespaces, CrossProviderNamespaces                                       []string
	DisableIngressClassLookup, DisableClusterScopeResources                   bool
	AllowEmptyServices, AllowExternalNameServices, NativeLBByDefault          bool
	ReportNodeInternalIPs                                                     bool
	IngressEndpoint                                                           *struct{ PublishedService, IP, Hostname string }
}

type loggedNGINX struct {
	Endpoint, CertAuthFilePath, WatchNamespace, WatchNamespaceSelector, ThrottleDuration string
	IngressClass, ControllerClass, HTTPEntryPoint, HTTPSEntryPoint, PublishService       string
	WatchIngressWithoutClass, IngressClassByName, DisableNonTLSRouters                   bool
	AllowSnippetAnnotations, StrictValidatePathType                                      bool
	PublishStatusAddress                                                                 []string
}

// effective states Traefik's configuration in our terms.
func (c logged) effective() static.Config {
	want := static.Config{Routes: static.Routes{Throttle: unless(c.Providers.ProvidersThrottleDuration, "2s"), SafeNaming: c.Providers.KubernetesCRD.SafeNaming}}
	want.Log.Captured = c.Experimental.DefaultRuntimeVersion == "v2"
	if p := c.Providers.KubernetesIngress; p != nil {
		want.Ingress = &static.IngressProvider{
			Connection: static.Connection{Endpoint: p.Endpoint, CertAuthFilePath: p.CertAuthFilePath},
			Namespaces: p.Namespaces, LabelSelector: p.LabelSelector, IngressClass: p.IngressClass, CrossProviderNamespaces: p.CrossProviderNamespaces,
			NoClassLookup: p.DisableIngressClassLookup || p.DisableClusterScopeResources, NoClusterScope: p.DisableClusterScopeResources,
		}
		want.Routes.IngressThrottle = p.ThrottleDuration
		want.Routes.EmptyServices, want.Routes.ExternalNames, want.Routes.NativeLB = p.AllowEmptyServices, p.AllowExternalNameServices, p.NativeLBByDefault
		if e := p.IngressEndpoint; e != nil {
			want.Ingress.PublishedService, want.Ingress.PublishedIP, want.Ingress.PublishedHostname = e.PublishedService, e.IP, e.Hostname
			want.Ingress.Publisher = "providers.kubernetesIngress.ingressEndpoint"
		} else if p.ReportNodeInternalIPs {
			want.Ingress.Publisher = "providers.kubernetesIngress.reportNodeInternalIPs"
		}
	}
	if p := c.Providers.KubernetesIngressNGINX; p != nil {
		want.NGINX = &static.NGINXProvider{
			Connection:     static.Connection{Endpoint: p.Endpoint, CertAuthFilePath: p.CertAuthFilePath},
			WatchNamespace: p.WatchNamespace, WatchNamespaceSelector: p.WatchNamespaceSelector,
			IngressClass: p.IngressClass, ControllerClass: p.ControllerClass, HTTPEntryPoint: p.HTTPEntryPoint, HTTPSEntryPoint: p.HTTPSEntryPoint,
			WatchIngressWithoutClass: p.WatchIngressWithoutClass, IngressClassByName: p.IngressClassByName, OnlyTLS: p.DisableNonTLSRouters,
		}
		want.Routes.NGINXThrottle, want.Routes.Snippets, want.Routes.LaxPaths = p.ThrottleDuration, p.AllowSnippetAnnotations, !p.StrictValidatePathType
		if p.PublishService != "" {
			want.NGINX.Publisher = "providers.kubernetesIngressNGINX.publishService"
		} else if len(p.PublishStatusAddress) > 0 {
			want.NGINX.Publisher = "providers.kubernetesIngressNGINX.publishStatusAddress"
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.EntryPoints)) {
		e := c.EntryPoints[name]
		address, protocol, _ := strings.Cut(e.Address, "/")
		host, service, _ := net.SplitHostPort(address)
		port, _ := strconv.Atoi(service)
		want.EntryPoints = append(want.EntryPoints, static.EntryPoint{
			Name: name, Host: host, Port: port, UDP: protocol == "udp", AsDefault: e.AsDefault, TLS: e.HTTP.TLS != nil,
			Auxiliary: name == "traefik", Trusting: e.ForwardedHeaders.Insecure || len(e.ForwardedHeaders.TrustedIPs) > 0,
		})
	}
	if c.API != nil {
		want.API = &static.API{BasePath: unless(c.API.BasePath, "/"), Insecure: c.API.Insecure}
	}
	return want
}

// unless leaves a default of Traefik's to the reader of the option.
func unless(value, unset string) string {
	if value == unset {
		return ""
	}
	return value
}

// always has Traefik log its configuration, and then stop at an address that is none, before it opens any connection.
var always = map[string]string{
	"global.checknewversion": "false", "log.level": "DEBUG", "log.format": "json",
	"entrypoints.web.address": "nowhere", "entrypoints.traefik.address": "nowhere",
}

// forms give options to Traefik in each way that it takes them.
var forms = []func(dir string, options map[string]string) (args, environ []string, err error){
	func(_ string, options map[string]string) (args, _ []string, _ error) {
		for name, value := range options {
			args = append(args, "--"+name+"="+value)
		}
		return args, []string{}, nil
	},
	func(_ string, options map[string]string) (_, environ []string, _ error) {
		for name, value := range options {
			environ = append(environ, "TRAEFIK_"+strings.ToUpper(strings.ReplaceAll(name, ".", "_"))+"="+value)
		}
		return nil, environ, nil
	},
	func(dir string, options map[string]string) (_, _ []string, _ error) {
		text, path := "", filepath.Join(dir, "traefik.toml")
		for name, value := range options {
			text += name + " = " + strconv.Quote(value) + "\n"
		}
		return []string{"--configFile=" + path}, []string{}, os.WriteFile(path, []byte(text), 0o600)
	},
}

// other returns a value for an option that is not its default.
func other(name, unset string) string {
	switch {
	case strings.HasSuffix(name, "duration"):
		return "7s"
	case strings.HasSuffix(name, "runtimeversion"):
		return "v2"
	case strings.HasSuffix(name, "trustedips"):
		return "192.0.2.0/24"
	}
	return cmp.Or(map[string]string{"true": "false", "false": "true"}[unset], "/given")
}

func TestEachOptionThatIsReadHasTheEffectThatItHasInTraefik(t *testing.T) {
	program, err := harness.Programs("traefik")
	require.NoError(t, err)
	load := func(options map[string]string) static.Config {
		args, _, _ := forms[0]("", options)
		config, err := static.Load(args, nil)
		require.NoError(t, err, options)
		return config
	}
	defaults, compared := helpDefaults(t, "traefik"), 0
	for _, listed := range slices.Sorted(maps.Keys(defaults)) {
		name := strings.ReplaceAll(listed, "<name>", "web")
		options, sibling := maps.Clone(always), maps.Clone(always)
		options[name] = other(name, defaults[listed])
		// An option also turns its section on, as one that does not exist would.
		sibling[name[:strings.LastIndex(name, ".")+1]+"unread"] = "1"
		// Traefik does not log a token, and the tests of the log and of ping and metrics are elsewhere.
		skipped := always[name] != "" || strings.HasSuffix(name, ".token") || strings.HasPrefix(name, "log") || strings.HasPrefix(name, "ping") ||
			strings.HasPrefix(name, "metrics") || name == "configfile" || name == "entrypoints.web"
		if skipped || reflect.DeepEqual(load(options), load(sibling)) {
			continue
		}
		compared++
		dir := t.TempDir()
		args, environ, err := forms[compared%len(forms)](dir, options)
		require.NoError(t, err)
		traefik := exec.Command(program[0], args...)
		traefik.Dir, traefik.Env = dir, environ
		output, _ := traefik.CombinedOutput()
		_, text, found := strings.Cut(string(output), `"staticConfiguration":`)
		require.True(t, found, "%s: %s", name, output)
		var theirs logged
		require.NoError(t, json.NewDecoder(strings.NewReader(text)).Decode(&theirs))

		got, err := static.Load(args, environ)
		require.NoError(t, err, name)
		want := theirs.effective()
		want.Source, want.Log.Level, want.Log.Format = got.Source, "DEBUG", "json"
		if want.NGINX != nil {
			// Traefik 3.6 does not have this option.
			want.Routes.LaxPaths = want.Routes.LaxPaths && defaults["providers.kubernetesingressnginx.strictvalidatepathtype"] != ""
		}
		assert.Equal(t, want, got, name)
	}
	t.Logf("%d of %d options and sections are read", compared, len(defaults))
	require.Greater(t, compared, 30)
}
