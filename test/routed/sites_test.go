package routed_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	networkingv1 "k8s.io/api/networking/v1"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

// lack is what a visitor comes without.
type lack string

const (
	nothingAtAll lack = ""
	password     lack = "a password"
	goodAddress  lack = "an allowed address"
	clientCert   lack = "a client certificate"

	allowedAddress, deniedAddress = "127.0.0.2", "127.0.0.3"
	// defaultDomain is that of Traefik's default certificate.
	defaultDomain = "default.test"
	// authServer stands for the URL of one that wants the password.
	authServer = "AUTH"
	inner      = "/inner"
)

// feature is what an Ingress asks for besides its paths.
type feature struct {
	annotations map[string]string
	// keepsOut is whom it is meant to.
	keepsOut lack
	// replacements are what a user may put beside it under the ordinary provider, rightly or not.
	replacements []map[string]string
	// secure means that its backend takes only TLS, and rewrites that it wants another path.
	secure, rewrites bool
}

func middleware(names ...string) (choices []map[string]string) {
	for _, name := range names {
		choices = append(choices, map[string]string{router + "middlewares": name + "@file"})
	}
	return append(choices, nil)
}

var features = []feature{
	{}, {}, {}, {}, {}, {}, {}, {}, {}, {},
	{annotations: map[string]string{nginx + "auth-type": "basic", nginx + "auth-secret": "users"}, keepsOut: password, replacements: middleware("login", "locked", "sound", "dressed", "office")},
	{annotations: map[string]string{nginx + "auth-type": "basic", nginx + "auth-secret": absent}, keepsOut: password, replacements: middleware("login")},
	{annotations: map[string]string{nginx + "auth-url": authServer}, keepsOut: password, replacements: middleware("login", "sound")},
	{annotations: map[string]string{nginx + "whitelist-source-range": allowedAddress + "/32"}, keepsOut: goodAddress, replacements: middleware("office", "office", "login", "locked")},
	{annotations: map[string]string{nginx + "allowlist-source-range": allowedAddress + "/32"}, keepsOut: goodAddress, replacements: middleware("office")},
	{annotations: map[string]string{nginx + "denylist-source-range": deniedAddress + "/32"}, keepsOut: goodAddress, replacements: middleware("office", "sound")},
	{annotations: map[string]string{nginx + "auth-tls-secret": "apps/clients"}, keepsOut: clientCert, replacements: []map[string]string{{router + "tls.options": "mutual@file"}, nil}},
	{annotations: map[string]string{nginx + "auth-tls-secret": "apps/" + absent}, keepsOut: clientCert},
	{annotations: map[string]string{nginx + "force-ssl-redirect": "true"}},
	{annotations: map[string]string{nginx + "backend-protocol": "HTTPS"}, secure: true},
	{annotations: map[string]string{"traefik.ingress.kubernetes.io/service.serversscheme": "https"}, secure: true},
	{annotations: map[string]string{nginx + "rewrite-target": inner}, rewrites: true, replacements: middleware("inner")},
}

// tenant is an Ingress that has the address of the old controller.
type tenant struct {
	name, class string
	hosts       []string
	paths       []path
	feature     feature
	annotations map[string]string
	// secret is that of its spec.tls, if it has one.
	secret string
}

// site is a host, and the Ingresses that share it.
type site struct {
	host, certificate string
	tenants           []*tenant
	// rival is the backend of an IngressRoute that takes the whole host, if there is one.
	rival string
}

var (
	certificates = []string{"right", "right", "right", "wildcard", "default", "plain", "plain", "another name", "expired", "none"}
	backends     = []string{"s0", "s1", "s2", "spare"}
)

func (c *cook) sites(count int) []*site {
	var all []*site
	for n := range count {
		s := &site{host: fmt.Sprintf("www.site%02d.test", n), certificate: pick(c, certificates)}
		if s.certificate == "default" {
			s.host = fmt.Sprintf("site%02d.%s", n, defaultDomain)
		}
		for i := range pick(c, []int{1, 1, 1, 2, 2, 3}) {
			t := c.tenant(fmt.Sprintf("site%02d-%d", n, i), s)
			if n > 0 && c.oneIn(10) {
				t.hosts = append(t.hosts, all[n-1].host)
			}
			s.tenants = append(s.tenants, t)
		}
		if c.oneIn(8) {
			s.rival = pick(c, []string{"fallback", s.tenants[0].paths[0].service})
		}
		all = append(all, s)
	}
	return all
}

func (c *cook) tenant(name string, s *site) *tenant {
	t := &tenant{name: name, class: pick(c, []string{"traefik", "nginx", "nginx"}), hosts: []string{s.host}, feature: pick(c, features), annotations: map[string]string{}}
	maps.Copy(t.annotations, t.feature.annotations)
	if t.class == "traefik" && t.feature.replacements != nil {
		maps.Copy(t.annotations, pick(c, t.feature.replacements))
	}
	if t.class == "traefik" && t.feature.annotations == nil && c.oneIn(4) {
		t.annotations[router+"middlewares"], t.feature.keepsOut = "login@file", password
	}
	if s.certificate != "plain" && (len(s.tenants) == 0 || c.oneIn(2)) || t.feature.keepsOut == clientCert {
		t.secret = s.secret()
	}
	for _, n := range c.Perm(4)[:pick(c, []int{1, 1, 2})] {
		p := path{text: []string{"/", "/shop", "/shop/cart", "/shopping-list"}[n], pathType: pick(c, []networkingv1.PathType{prefix, prefix, prefix, exact}), service: pick(c, backends)}
		if t.feature.secure {
			p.service = vault
		}
		t.paths = append(t.paths, p)
	}
	return t
}

func (s *site) secret() string { return strings.ReplaceAll(s.host, ".", "-") }

func (t *tenant) options(auth string) []h.IngressOption {
	options := []h.IngressOption{h.Class(t.class), func(i *networkingv1.Ingress) {
		value := &networkingv1.HTTPIngressRuleValue{}
		for _, p := range t.paths {
			value.Paths = append(value.Paths, networkingv1.HTTPIngressPath{Path: p.text, PathType: &p.pathType, Backend: backend(p.service)})
		}
		i.Spec.Rules = nil
		for _, host := range t.hosts {
			i.Spec.Rules = append(i.Spec.Rules, networkingv1.IngressRule{Host: host, IngressRuleValue: networkingv1.IngressRuleValue{HTTP: value}})
		}
	}}
	for key, value := range t.annotations {
		options = append(options, h.Annotation(key, strings.Replace(value, authServer, auth, 1)))
	}
	if t.secret != "" {
		options = append(options, h.TLS(t.secret))
	}
	return options
}

func (t *tenant) String() string {
	text := fmt.Sprintf("%s (class %s, hosts %s, TLS %q) %v", t.name, t.class, t.hosts, t.secret, t.annotations)
	for _, p := range t.paths {
		text += fmt.Sprintf(" [%s %s -> %s]", p.pathType, p.text, p.service)
	}
	return text
}

// together returns the Ingresses in groups that share no host with each other.
func together(tenants []*tenant) (groups [][]*tenant) {
	for _, t := range tenants {
		joined := []*tenant{t}
		groups = slices.DeleteFunc(groups, func(group []*tenant) bool {
			shares := slices.ContainsFunc(group, func(other *tenant) bool {
				return slices.ContainsFunc(other.hosts, func(host string) bool { return slices.Contains(t.hosts, host) })
			})
			if shares {
				joined = append(joined, group...)
			}
			return shares
		})
		groups = append(groups, joined)
	}
	return groups
}

// byChance reports whether two of them have the same path and backend, and ask for different things.
// Which one gets its way is then up to Traefik, anew at each load.
func byChance(group []*tenant) bool {
	for n, t := range group {
		for _, other := range group[:n] {
			if !maps.Equal(t.annotations, other.annotations) && slices.ContainsFunc(t.paths, func(p path) bool {
				return slices.ContainsFunc(other.paths, func(q path) bool { return p.text == q.text && p.service == q.service })
			}) {
				return true
			}
		}
	}
	return false
}
