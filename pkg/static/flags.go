package static

import (
	"fmt"
	"strings"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/rx"
)

// switches holds the ending of every flag that is complete without a value: Traefik's
// booleans and sections, and those of Traefik Hub that the Helm chart writes so.
const switches = `
abortonpluginfailure accesslog accesslogs addentrypointslabels addinternals addrouterslabels
addserviceslabels addxforwardedschemeheaders aigateway allowacmebypass allowcrossnamespace
allowcrossnamespaceresources allowemptyservices allowencodedbackslash allowencodedhash
allowencodednullcharacter allowencodedpercent allowencodedquestionmark allowencodedsemicolon
allowencodedslash allowexternalnameservices allowsnippetannotations api apimanagement asdefault
autodiscoverclusters cache caoptional casystemcertpool checknewversion cnameflattening compress
connectaware connectbydefault consul consulcatalog consulcatalog.endpoint consulcatalogenterprise
core dashboard datadog debug debugloggeneratedtemplate disableanschecks disableattemptreconnecting
disablechecks disableclusterscoperesources disablecommonname disabledashboardad
disableingressclasslookup disablenontlsrouters disablepropagationcheck disablesvcexternalname
dnschallenge docker dualoutput ec2 ecs ecsanywhere elastic enableautoprofile
enableservicehealthfilter encodequerysemicolons etcd experimental experimentalchannel
exposedbydefault fastproxy fields fields.headers file filemapping filters forcetaskhostname
forwardingtimeouts gen128bit global grpc haystack healthytasksonly hostresolver http http3 httpauth
httpchallenge id128bit influxdb influxdb2 ingressclassbyname ingressendpoint insecure
insecureskipverify instana intervalpoll jaeger knative kubernetescrd kubernetesgateway
kubernetesingress kubernetesingressnginx latencystrategy log manualrouting marathon mcpgateway
metrics microcks nativelbbydefault nocolor nomad nomad.endpoint notappendxforwardedfor
nutanixprismcentral ocsp otlp otlplogs permanent ping prioritysampling prometheus propagation
providers proxybuffering proxyprotocol proxyrequestbuffering rancher randomstrategy redis
replicastrategy reportnodeinternalips requireallrns requireconsistent respectreadinesschecks rest
retryattempts reuseport reuseprivatekey safenaming samespan sanitizepath securitygroupportdiscovery
sendanonymoususage sentinel serverstransport spiffe stale statsd statusaddress
stricthttpserverstransport strictprefixmatching stricttlsoptions strictvalidatepathtype swarm
swarmmode tailscale tcpserverstransport tls tlschallenge trace tracing usebindportip
usedisconnectedreplicas useunsafe watch watchingresswithoutclass zipkin zookeeper
`

const (
	flagSyntax rx.Pattern = `(?s)^--?([^-=][^=]*)(=.*)?$`
	flagLike   rx.Pattern = `^--?[A-Za-z]`
	// The patterns below match lower-case names.
	listFlag       rx.Pattern = `^providers\.kubernetesingress(nginx)?\.((crossprovider)?namespaces|publishstatusaddress)$`
	entryPointFlag rx.Pattern = `^entrypoints\.[^.]+$`
	// valueFlag takes a value whatever its ending, which is mostly the user's choice.
	valueFlag rx.Pattern = `^providers\.plugin\.|jaeger\.propagation$|\.(headers|headerlabels|names|[a-z]+attributes|additionallabels|globaltags|responderoverrides)\.[^.]+$`
	// Traefik types a flag below a named section by whichever pattern matches first,
	// in random order and anywhere in the name, so only a switch is certain there.
	namedSectionFlag rx.Pattern = `(entrypoints|certificatesresolvers)\.`
	neededFlag       rx.Pattern = `^(configfile|entrypoints|api|ping|log|metrics\.prometheus|providers\.(kubernetesingress|rest))`
)

// parseFlags returns the flags' values, each under the first spelling of its name.
// Like Traefik, it stops at the first argument that is not a flag.
func parseFlags(args []string) (map[string]string, error) {
	values := map[string]string{}
	spelled := map[string]string{}
	for i := 0; i < len(args); i++ {
		match := rx.Find(flagSyntax, args[i])
		if match == nil {
			break
		}
		name := strings.ToLower(match[1])
		value := "true"
		if match[2] != "" {
			value = match[2][1:]
		} else if i+1 < len(args) && !isSwitch(name) {
			i++
			value = args[i]
			if !takesValue(name, value) {
				return nil, fmt.Errorf("cannot tell whether the argument after --%s is its value; write it as --%s=VALUE", match[1], match[1])
			}
		}
		if spelled[name] == "" {
			spelled[name] = match[1]
		} else if rx.Has(listFlag, name) {
			value = values[spelled[name]] + "," + value
		}
		values[spelled[name]] = value
	}
	return values, nil
}

func isSwitch(name string) bool {
	known := rx.Has(entryPointFlag, name)
	for _, ending := range strings.Fields(switches) {
		known = known || strings.HasSuffix("."+name, "."+ending)
	}
	return known && !rx.Has(valueFlag, name)
}

// takesValue reports whether next can be consumed as the value of a flag that is
// no known switch. When next looks like a flag, name may be a switch of a newer
// Traefik, so that is safe only if both readings give us the same options.
func takesValue(name, next string) bool {
	if rx.Has(namedSectionFlag, name) {
		return false
	}
	if !rx.Has(flagLike, next) {
		return true
	}
	return strings.Contains(next, "=") && !rx.Has(neededFlag, name) &&
		!rx.Has(neededFlag, strings.ToLower(strings.TrimLeft(next, "-")))
}
