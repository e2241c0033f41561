package plugin

import (
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/address"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/kube"
)

// option says what one option takes. `make bundle` copies the table of them into the Helm values, which
// refuse by the same rules, so a row may hold only constants.
type option struct {
	name string
	// words lists the values that it takes, in any letter case. If there are none, form and fix apply.
	words string
	// form is a regular expression for the whole of a value, and fix says how to meet it.
	form, fix string
	// most is how many values a list may have, or 0 for an option that is no list.
	most int
	// ofTarget means that a class or an entry point can set it too.
	ofTarget bool
	// hasTargets means that it holds a target for each name, and no value.
	hasTargets bool
}

const (
	anyNumber = 1 << 20

	booleanForm = `(?i)true|false|[tf10]`
	booleanFix  = "use true or false"
	addressFix  = "give IPs or hostnames, with no scheme, port, brackets or prefix length"

	// selectorForm is that of a part. The commas in a set split a selector like any other list.
	selectorForm = `!?\s*[-\w./]+|[-\w./]+\s*([=!]?=|[<>])\s*[-\w.]*|([-\w./]+\s+(in|notin)\s*\()?\s*[-\w.]*\s*\)?`
	selectorFix  = "write a label selector, such as tier=public,zone in (a,b)"

	labelForm = `[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?`
	// hostForm does not end in a number, which would be a mistyped IP.
	hostForm = `(` + labelForm + `\.)*(\d*[a-z]([-a-z0-9]*[a-z0-9])?|\d+-[-a-z0-9]*[a-z0-9])`
	ipv4Form = `((25[0-5]|(2[0-4]|1\d|[1-9])?\d)\.){3}(25[0-5]|(2[0-4]|1\d|[1-9])?\d)`
	ipv6Form = `([\da-f]{1,4}:){6}([\da-f]{1,4}:[\da-f]{1,4}|` + ipv4Form + `)|(([\da-f]{1,4}:){1,7}|:):(([\da-f]{1,4}:){0,6}([\da-f]{1,4}|` + ipv4Form + `))?`
)

var optionTable = []option{
	{name: "enabled", form: booleanForm, fix: booleanFix},
	{
		name: "service", most: anyNumber, ofTarget: true, form: `(` + labelForm + `/)?` + labelForm,
		fix: "write each Service as name or namespace/name, in lower case; a hostname goes into the option addresses",
	},
	{
		// The form leaves it to address.Parse to limit a hostname's length, and the groups around an IPv6's ::.
		name: "addresses", most: address.Limit, ofTarget: true, form: `(?i)(` + hostForm + `|` + ipv4Form + `|` + ipv6Form + `)\.?`,
		fix: addressFix,
	},
	{name: "source", ofTarget: true, words: "auto, loadBalancer, externalIPs, nodes, nodeInternalIPs, clusterIP, ingress"},
	{name: "ipFamily", words: "both, IPv4, IPv6"},
	{name: "classes", hasTargets: true},
	{name: "entryPoints", hasTargets: true},
	{name: "ingressNGINX", form: booleanForm, fix: booleanFix},
	{name: "ingressClass", form: `(?s).*`},
	{name: "namespaces", most: anyNumber, form: `\*|` + labelForm, fix: "list the names of namespaces, or give * for all"},
	{name: "labelSelector", most: anyNumber, form: selectorForm, fix: selectorFix},
	{name: "routeCheck", words: "off, report, require"},
	{
		name: "accept", most: anyNumber, form: `(?i)` + kube.Acceptable,
		fix: "list only wrong-certificate, guard-dropped, annotation-ignored, shadowed, literal-pattern, no-tls-router, no-scheme, unknown-entry-point or acme-solver",
	},
	{name: "moveSelector", most: anyNumber, form: selectorForm, fix: selectorFix},
	{name: "events", form: booleanForm, fix: booleanFix},
	{name: "dryRun", form: booleanForm, fix: booleanFix},
	{
		name: "listen", form: `(?i)|off|([^][:]*|\[[^][]*\]):0*([1-5]?\d{1,4}|6([0-4]\d{3}|5([0-4]\d\d|5([0-2]\d|3[0-5]))))`,
		fix: "write it as host:port, such as 127.0.0.1:9180",
	},
	{name: "workers", form: `\+?0*([1-9]|[1-5]\d|6[0-4])`, fix: "use a whole number from 1 to 64"},
}
