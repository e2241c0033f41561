package routed_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

const (
	router = "traefik.ingress.kubernetes.io/router."
	nginx  = "nginx.ingress.kubernetes.io/"

	exact    = networkingv1.PathTypeExact
	prefix   = networkingv1.PathTypePrefix
	specific = networkingv1.PathTypeImplementationSpecific

	// elsewhere is where the redirects lead. No request follows one.
	elsewhere = "elsewhere"
	challenge = "/.well-known/acme-challenge/"
)

// shape is the outline of an Ingress.
type shape string

const (
	oneHost  shape = "one host"
	twoHosts shape = "two hosts"
	wildcard shape = "wildcard"
	noHost   shape = "no host"
	noPaths  shape = "no paths"
	// spareHost has a second host with no paths.
	spareHost   shape = "spare host"
	passthrough shape = "passthrough"
	// There is one catchAll in a round, and each canary follows the primary before it.
	catchAll shape = "only a default backend"
	primary  shape = "primary"
	canary   shape = "canary"
)

var freeShapes = []shape{oneHost, oneHost, oneHost, oneHost, twoHosts, wildcard, noHost, noPaths, spareHost, passthrough}

// tails end the paths. One that is meant as a pattern has a path that it should match.
var tails = map[string]string{
	"": "", "/": "", "/a-b": "", "/a/b": "", "/Up.per_case": "", "/c++": "", "/bücher": "", "/a b": "", `/q"uote`: "", "/back`tick": "",
	"/a%20b": "", "/a%2Cb": "", "/open(": "", "/$metadata": "", "/v/(.*)": "/v/x", "/item/{id}": "/item/7",
}

// breaks are Services, and stand-ins for them, that may not work.
var breaks = []string{absent, empty, fragile, wrongPort, bucket}

// twist is an annotation, or another change. It may break an Ingress, or only look as if it did.
type twist struct {
	key, value string
	// masks means that all paths then answer alike, or in no fixed order. hostWide ones act on the host's other Ingresses.
	masks, hostWide bool
	// tunes means that it only changes how ingress-nginx passes a request on.
	tunes bool
}

const (
	withTLS     = "spec.tls"
	withDefault = "spec.defaultBackend"
)

var twists = map[string][]twist{
	"traefik": {
		{key: withTLS}, {key: withDefault, value: "spare"}, {key: withDefault, value: absent},
		{key: router + "entrypoints", value: "web"}, {key: router + "entrypoints", value: "websecure"},
		{key: router + "entrypoints", value: "web, websecure"}, {key: router + "entrypoints", value: "web,nowhere"},
		{key: router + "entrypoints", value: "nowhere"},
		{key: router + "middlewares", value: "sound@file"}, {key: router + "middlewares", value: "fragile@file"},
		{key: router + "middlewares", value: "sound@file, absent@file"}, {key: router + "Middlewares", value: "apps-login@kubernetescrd"},
		{key: router + "middlewares", value: "bare"},
		{key: router + "tls", value: "true"}, {key: router + "tls.options", value: "absent@file"}, {key: router + "tls.certresolver", value: "absent"},
		{key: router + "colour", value: "blue"}, {key: router + "observability.metrics", value: "false"},
		{key: router + "respondingtimeouts.readtimeout", value: "30s"},
		{key: router + "pathmatcher", value: "PathRegexp"}, {key: router + "pathmatcher", value: "Path"},
		{key: router + "pathmatcher", value: "Near"}, {key: router + "pathmatcher", value: "\x02\x02"},
		{key: router + "rulesyntax", value: "v2"}, {key: router + "rulesyntax", value: "v3"},
		{key: router + "priority", value: "100", masks: true}, {key: router + "priority", value: "9223372036854775807"},
	},
	"nginx": {
		{key: withTLS}, {key: withTLS}, {key: withDefault, value: "spare"},
		{key: nginx + "ssl-redirect", value: "false", tunes: true}, {key: nginx + "force-ssl-redirect", value: "true", hostWide: true},
		{key: nginx + "use-regex", value: "true", hostWide: true, tunes: true}, {key: nginx + "rewrite-target", value: "/", hostWide: true},
		{key: nginx + "rewrite-target", value: "https://" + elsewhere + ".test/$1", masks: true, hostWide: true},
		{key: nginx + "permanent-redirect", value: "https://" + elsewhere + ".test", masks: true},
		{key: nginx + "temporal-redirect", value: "https://" + elsewhere + ".test", masks: true},
		{key: nginx + "app-root", value: "/" + elsewhere, masks: true, hostWide: true},
		{key: nginx + "server-snippet", value: `add_header X-Shop "1";`, hostWide: true}, {key: nginx + "server-snippet", value: "gzip off;", hostWide: true},
		{key: nginx + "configuration-snippet", value: `add_header X-Shop "1";`}, {key: nginx + "configuration-snippet", value: "gzip off;"},
		{key: nginx + "custom-headers", value: "apps/headers"}, {key: nginx + "custom-headers", value: "apps/absent"},
		{key: nginx + "whitelist-source-range", value: "127.0.0.0/8"}, {key: nginx + "whitelist-source-range", value: "office"},
		{key: nginx + "auth-secret", value: "users", masks: true}, {key: nginx + "auth-secret", value: absent, masks: true},
		{key: nginx + "auth-tls-secret", value: "apps/absent", hostWide: true},
		{key: nginx + "server-alias", hostWide: true}, {key: nginx + "from-to-www-redirect", value: "true", hostWide: true},
		{key: nginx + "enable-cors", value: "true"}, {key: nginx + "proxy-body-size", value: "8m", tunes: true},
		{key: nginx + "affinity", value: "cookie", tunes: true}, {key: nginx + "limit-rps", value: "1000", tunes: true},
		{key: nginx + "limit-whitelist", value: "192.0.2.0/24", tunes: true},
	},
}

type path struct {
	text     string
	pathType networkingv1.PathType
	service  string
	// instance is a path that it matches if it is taken as a pattern.
	instance string
}

// recipe is one version of an Ingress. It is never changed once it has been applied.
type recipe struct {
	name, class, host string
	shape             shape
	paths             []path
	twists            []twist
	// serial tells the versions apart, in a label.
	serial int
}

type cook struct {
	*rand.Rand
	serial int
	// onlyWeb means that no Service leads to websecure, so that an Ingress there would have no address.
	onlyWeb bool
}

func pick[T any](c *cook, from []T) T { return from[c.IntN(len(from))] }

func (c *cook) oneIn(n int) bool { return c.IntN(n) == 0 }

// until repeats a draw until requests can tell which paths of it work.
func (c *cook) until(draw func() recipe) recipe {
	r := draw()
	for !r.legible() || c.onlyWeb && r.twisted(router+"entrypoints") == "websecure " {
		r = draw()
	}
	c.serial++
	r.serial = c.serial
	return r
}

func (c *cook) fresh(name, host string, s shape) recipe {
	return c.until(func() recipe {
		r := recipe{name: name, host: host, shape: s, class: pick(c, []string{"traefik", "nginx"})}
		if r.onlyNginx() {
			r.class = "nginx"
		}
		r.paths = c.paths(r)
		for range c.IntN(3) {
			r.twists = append(r.twists, pick(c, twists[r.class]))
		}
		return r
	})
}

// racer waits for the fragile Service. Once spoiled, it has a fault that its earlier routers cannot show.
func (c *cook) racer(spoiled bool) recipe {
	r := recipe{name: "racer", host: "racer.test", class: "traefik", shape: oneHost, paths: []path{{text: "/", pathType: prefix, service: fragile}}}
	if spoiled {
		r.twists = []twist{{key: router + "colour", value: "blue"}}
	}
	return c.until(func() recipe { return r })
}

func (r recipe) onlyNginx() bool {
	return r.shape == passthrough || r.shape == primary || r.shape == canary
}

// paths gives each a Service of its own, so that an answer tells which path gave it.
func (c *cook) paths(r recipe) []path {
	switch r.shape {
	case noPaths:
		return nil
	case catchAll:
		return []path{{service: pick(c, []string{"fallback", "fallback", absent})}}
	case passthrough:
		return []path{{text: pick(c, []string{"/", "/", "/", "/ui"}), pathType: prefix, service: pick(c, []string{vault, vault, absent})}}
	case primary, canary:
		return []path{{text: pick(c, []string{"/app", "/app", "/app", "/other"}), pathType: prefix, service: map[shape]string{primary: "s0", canary: "s1"}[r.shape]}}
	}
	var paths []path
	for n := range 1 + c.IntN(3) {
		// Traefik prefers the longer rule, so the stem is longer than any matcher's name.
		stem, tail := fmt.Sprintf("/%s-front-%d", r.name, n), ""
		if c.oneIn(3) {
			tail = pick(c, slices.Sorted(maps.Keys(tails)))
		}
		p := path{text: stem + tail, pathType: pick(c, []networkingv1.PathType{prefix, exact, specific, specific}), service: fmt.Sprint("s", n)}
		switch {
		case tails[tail] != "":
			p.instance = stem + tails[tail]
		case n == 0 && r.shape != noHost && c.oneIn(3):
			p.text = "/"
			if p.pathType == specific && c.oneIn(3) {
				p.text = ""
			}
		case n == 0 && r.shape != noHost && c.oneIn(10):
			p.text = challenge + "token"
		case n > 0 && c.oneIn(5):
			p.text, p.pathType, p.instance = paths[n-1].text, paths[n-1].pathType, paths[n-1].instance
		}
		if c.oneIn(8) {
			p.service = pick(c, breaks)
		}
		paths = append(paths, p)
	}
	return paths
}

// edited makes one or two of the changes that a user makes in one step.
func (c *cook) edited(from recipe) recipe {
	return c.until(func() recipe {
		r := from
		r.paths, r.twists = slices.Clone(r.paths), slices.Clone(r.twists)
		for range 1 + c.IntN(2) {
			switch kind := c.IntN(10); {
			case kind < 3:
				r.twists = append(r.twists, pick(c, twists[r.class]))
			case kind < 6 && len(r.twists) > 0:
				r.twists = r.twists[1:]
			case kind == 6 && len(r.paths) > 1:
				r.paths = r.paths[:len(r.paths)-1]
			case kind == 7 && r.shape != primary && r.shape != canary:
				r.host = fmt.Sprintf("%s-%d.test", r.name, c.serial)
			case kind == 8 && !r.onlyNginx():
				r.class, r.twists = map[string]string{"traefik": "nginx", "nginx": "traefik"}[r.class], nil
			default:
				r.paths = c.paths(r)
			}
		}
		return r
	})
}

func (r recipe) twisted(key string) string {
	value := ""
	for _, t := range r.twists {
		if strings.EqualFold(t.key, key) {
			value = t.value + " "
		}
	}
	return value
}

func (r recipe) has(key string) bool { return r.twisted(key) != "" }

// legible reports whether an answer shows that its own path works, and not a neighbour.
func (r recipe) legible() bool {
	var masks, hostWide bool
	keys := map[string]bool{}
	for _, t := range r.twists {
		masks, hostWide = masks || t.masks, hostWide || t.hostWide
		if keys[strings.ToLower(t.key)] {
			return false
		}
		keys[strings.ToLower(t.key)] = true
	}
	dead := r.class == "nginx" && slices.ContainsFunc(r.paths, func(p path) bool { return slices.Contains(breaks, p.service) })
	overlaps := r.has(withDefault) || len(r.paths) > 1 && len(r.paths[0].text) < 2
	// Chance decides which of two hosts gets ingress-nginx's default backend, and whether it goes before an empty path.
	if r.class == "nginx" && r.has(withDefault) && (r.shape == spareHost || len(r.paths) > 0 && r.paths[0].text == "") {
		return false
	}
	switch r.shape {
	case catchAll:
		return !masks && !hostWide && !dead && !r.has(withDefault)
	case canary, passthrough:
		return len(r.twists) == 0
	case noHost:
		if hostWide || r.has(withDefault) {
			return false
		}
	}
	return (!overlaps || !masks && !dead) && (!dead || !r.has(nginx+"custom-headers"))
}

func backend(service string) networkingv1.IngressBackend {
	port := networkingv1.ServiceBackendPort{Name: "http"}
	switch service {
	case bucket:
		return networkingv1.IngressBackend{Resource: &corev1.TypedLocalObjectReference{APIGroup: new("example.org"), Kind: "Bucket", Name: "static"}}
	case wrongPort:
		service, port = empty, networkingv1.ServiceBackendPort{Number: 8443}
	case empty:
		port = networkingv1.ServiceBackendPort{Number: 80}
	}
	return networkingv1.IngressBackend{Service: &networkingv1.IngressServiceBackend{Name: service, Port: port}}
}

// hosts returns those of the rules with paths, and of the rules with none.
func (r recipe) hosts() (routed, bare []string) {
	switch r.shape {
	case catchAll:
		return nil, nil
	case noPaths:
		return nil, []string{r.host}
	case spareHost:
		return []string{r.host}, []string{"spare." + r.host}
	case twoHosts:
		return []string{r.host, "second." + r.host}, nil
	case wildcard:
		return []string{"*." + r.host}, nil
	case noHost:
		return []string{""}, nil
	}
	return []string{r.host}, nil
}

func (r recipe) object() *networkingv1.Ingress {
	i := &networkingv1.Ingress{ObjectMeta: metav1.ObjectMeta{Namespace: h.Apps, Name: r.name, Labels: map[string]string{serialLabel: fmt.Sprint(r.serial)}, Annotations: map[string]string{}}}
	i.Spec.IngressClassName = &r.class
	value := &networkingv1.HTTPIngressRuleValue{}
	for _, p := range r.paths {
		value.Paths = append(value.Paths, networkingv1.HTTPIngressPath{Path: p.text, PathType: &p.pathType, Backend: backend(p.service)})
	}
	routed, bare := r.hosts()
	for _, host := range routed {
		i.Spec.Rules = append(i.Spec.Rules, networkingv1.IngressRule{Host: host, IngressRuleValue: networkingv1.IngressRuleValue{HTTP: value}})
	}
	for _, host := range bare {
		i.Spec.Rules = append(i.Spec.Rules, networkingv1.IngressRule{Host: host})
	}
	switch r.shape {
	case catchAll:
		i.Spec.DefaultBackend = new(backend(r.paths[0].service))
	case passthrough:
		i.Annotations[nginx+"ssl-passthrough"] = "true"
	case canary:
		i.Annotations[nginx+"canary"], i.Annotations[nginx+"canary-by-header"] = "true", "X-Canary"
	}
	for _, t := range r.twists {
		switch t.key {
		case withTLS:
			i.Spec.TLS = []networkingv1.IngressTLS{{SecretName: absent}}
		case withDefault:
			i.Spec.DefaultBackend = new(backend(t.value))
		case nginx + "server-alias":
			i.Annotations[t.key] = "alias." + r.host
		case nginx + "auth-secret":
			i.Annotations[t.key], i.Annotations[nginx+"auth-type"] = t.value, "basic"
		default:
			i.Annotations[t.key] = t.value
		}
	}
	return i
}

func (r recipe) String() string {
	text := fmt.Sprintf("%s #%d (class %s, %s, %s)", r.name, r.serial, r.class, r.shape, r.host)
	for _, p := range r.paths {
		text += fmt.Sprintf(" [%s %q -> %s]", p.pathType, p.text, p.service)
	}
	for _, t := range r.twists {
		text += fmt.Sprintf(" %s=%q", t.key, t.value)
	}
	return text
}
