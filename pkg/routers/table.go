// Package routers asks Traefik which Ingresses it routes.
//
// The plugin gives Traefik one router to its own API (access.go), and reads the
// list of all routers through it (table.go) whenever that may have changed
// (poller.go). For each host and path of an Ingress (request.go) it makes up a few
// requests (probe.go), and works out which routers take them (rule.go, judge.go). The
// result counts once the list is as new as the Ingress (checker.go). Why one is not routed
// is for the routers (explain.go) or the Kubernetes API to show (lookups.go, foresee.go). causes.go has the words.
//
// Traefik changes the names of its routers, the spelling of their rules and its record
// of their origin from one release to the next, so none of those is worked out in advance.
package routers

import (
	"encoding/json"
	"hash/crc32"
	"strings"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/static"
)

const (
	ingressProvider = "kubernetes"
	nginxProvider   = "kubernetesingressnginx"
)

// router is one of Traefik's, as its API lists it.
type router struct {
	Name, Provider, Rule, RuleSyntax, Service, Status string
	Priority                                          int64
	Using, Middlewares, Error                         []string
	TLS                                               *routerTLS
	// Traefik 3.7 has the origin in the first, and 3.8 in the second.
	Observability, Metadata json.RawMessage

	// Owner is the key of the Ingress that it says it was made from, if it does.
	Owner string `json:"-"`
	TCP   bool   `json:"-"`
}

type routerTLS struct {
	CertResolver, Options string
}

// origins has each shape that is known. They are decoded apart, so that a new one cannot fail the list.
type origins struct {
	Metadata   struct{ Ingress origin }
	Kubernetes struct{ Primary origin }
}

type origin struct {
	Namespace, Name, IngressName string
}

// rule is the routers that share one, as those of a path do on its entry points.
type rule struct {
	term    *term
	routers []*router
	sum     uint32
	// foundIn is the last search that has found it.
	foundIn int
}

// table is Traefik's routers at one moment. It is large, and so is not kept.
//
//bundle:serial
type table struct {
	rules map[string]*rule
	// A sum changes when any of its routers does. These are by the key of their Ingress, and by provider, with "" for all.
	sums, providers map[string]uint32
	// ofNGINX has the Ingresses for which the ingress-nginx provider has a router.
	ofNGINX map[string]bool
	// crdName is how an annotation names a Middleware.
	crdName string
	// accepted has the codes that the option accept dismisses.
	accepted string
	// get asks Traefik's API. Its other lists are fetched only if they are needed, and torn means that one has failed.
	get  func(path string, read func(body *json.Decoder) error) error
	torn bool
	// skims means that it stays empty, since only the sums of the lists are wanted.
	skims bool
	// types has that of each middleware in lower case, chains the members of those that are one, and servers the sum of each service's, by name.
	types   map[string]string
	chains  map[string][]string
	servers map[string]uint32

	// The rest is made by index. byStem is by host and stem, where the host is empty for any.
	// lengths has those of the stems, and near the sums, by host.
	byStem, byHost map[string][]*rule
	lengths        map[string]map[int]bool
	near           map[string]uint32
	// namesakes is made by rival.
	namesakes map[string]string
	searches  int
}

func newTable(options static.Routes, get func(path string, read func(body *json.Decoder) error) error) *table {
	t := &table{get: get, ofNGINX: map[string]bool{}, crdName: "namespace-name@kubernetescrd", rules: map[string]*rule{}, sums: map[string]uint32{}, providers: map[string]uint32{}, accepted: options.Accept}
	if options.SafeNaming {
		t.crdName = "namespace_name@kubernetescrd"
	}
	return t
}

func (t *table) fetch(list string) error {
	return t.get(list+whole, func(body *json.Decoder) error { return t.read(list, body) })
}

// read takes in one of Traefik's lists, an item at a time.
func (t *table) read(list string, body *json.Decoder) error {
	if t.skims {
		return nil
	}
	_, err := body.Token()
	text := new(json.RawMessage)
	for err == nil && body.More() {
		if list == middlewareList || list == serviceList {
			err = t.addPart(list, body)
		} else if err = body.Decode(text); err == nil {
			err = t.add(*text, list == tcpList)
		}
	}
	if err == nil {
		// Without its end, a list that was cut would pass for a short one.
		_, err = body.Token()
	}
	return err
}

// part is a middleware or a service. Nothing else is kept of those, which may hold a Secret's data.
type part struct {
	Name, Type   string
	Chain        struct{ Middlewares []string }
	LoadBalancer struct{ Servers []struct{ URL string } }
}

func (t *table) addPart(list string, body *json.Decoder) error {
	item := &part{}
	err := body.Decode(item)
	if list == middlewareList {
		t.types[item.Name] = strings.ToLower(item.Type)
	}
	for _, name := range item.Chain.Middlewares {
		if _, provider, _ := strings.Cut(item.Name, "@"); !strings.Contains(name, "@") {
			name += "@" + provider
		}
		t.chains[item.Name] = append(t.chains[item.Name], name)
	}
	for _, server := range item.LoadBalancer.Servers {
		t.servers[item.Name] += crc32.ChecksumIEEE([]byte(server.URL))
	}
	return err
}

// typesOf returns those of some middlewares, with the members of a chain in its place.
func (t *table) typesOf(middlewares []string) []string {
	if t.types == nil && len(middlewares) > 0 {
		t.types = map[string]string{}
		t.chains = map[string][]string{}
		t.torn = t.fetch(middlewareList) != nil || t.torn
	}
	var types []string
	seen := map[string]bool{}
	for line := append([]string{}, middlewares...); len(line) > 0; line = line[1:] {
		if name := line[0]; len(t.chains[name]) == 0 {
			types = append(types, t.types[name])
		} else if !seen[name] {
			seen[name] = true
			line = append(line, t.chains[name]...)
		}
	}
	return types
}

func (t *table) serversOf(service string) uint32 {
	if t.servers == nil {
		t.servers = map[string]uint32{}
		t.torn = t.fetch(serviceList) != nil || t.torn
	}
	return t.servers[service]
}

func (t *table) add(text json.RawMessage, tcp bool) error {
	r, sum := &router{TCP: tcp}, crc32.ChecksumIEEE(text)
	err := json.Unmarshal(text, r)
	if r.Provider == ingressProvider || r.Provider == nginxProvider {
		shapes := &origins{}
		from := &shapes.Kubernetes.Primary
		if _ = json.Unmarshal(r.Metadata, shapes); from.Name == "" {
			_ = json.Unmarshal(r.Observability, shapes)
			from = &shapes.Metadata.Ingress
		}
		if from.Namespace != "" && from.Name+from.IngressName != "" {
			r.Owner = from.Namespace + "/" + from.Name + from.IngressName
			t.sums[r.Owner] += sum
			if r.Provider == nginxProvider {
				t.ofNGINX[r.Owner] = true
			}
		}
	}
	var none json.RawMessage
	r.Metadata = none
	r.Observability = none
	t.providers[r.Provider] += sum
	t.providers[""] += sum
	shared := t.rules[r.Rule]
	if shared == nil {
		shared = &rule{}
		t.rules[r.Rule] = shared
	}
	shared.routers = append(shared.routers, r)
	shared.sum += sum
	return err
}

// index parses the rules. Most tables are like the one before, and need none.
func (t *table) index() {
	if t.near != nil {
		return
	}
	t.byStem = map[string][]*rule{}
	t.byHost = map[string][]*rule{}
	t.lengths = map[string]map[int]bool{}
	t.near = map[string]uint32{}
	for text, each := range t.rules {
		each.term = parseRule(text)
		hosts := each.term.hosts
		if len(hosts) == 0 {
			hosts = []string{""}
		}
		for _, host := range hosts {
			if t.lengths[host] == nil {
				t.lengths[host] = map[int]bool{}
			}
			key := host + " " + each.term.stem
			t.byStem[key] = append(t.byStem[key], each)
			t.byHost[host] = append(t.byHost[host], each)
			t.lengths[host][len(each.term.stem)] = true
			t.near[host] += each.sum
		}
	}
}

// candidates returns the rules that may take what a probe asks, in a time that does not grow with the others.
func (t *table) candidates(p *probe) []*rule {
	var found []*rule
	t.searches++
	paths := p.paths[:1]
	if p.paths[1] != p.paths[0] {
		paths = p.paths[:2]
	}
	for _, written := range paths {
		path := strings.ToLower(written)
		for _, host := range []string{p.host, wildcardOf(p.host), ""} {
			for length := range t.lengths[host] {
				if length <= len(path) {
					for _, each := range t.byStem[host+" "+path[:length]] {
						if each.foundIn != t.searches {
							each.foundIn = t.searches
							found = append(found, each)
						}
					}
				}
			}
		}
	}
	return found
}

// sumNear changes when any router does that may take requests for these hosts.
func (t *table) sumNear(hosts []string) uint32 {
	t.index()
	sum := t.near[""]
	for _, host := range hosts {
		sum += t.near[host] + t.near[wildcardOf(host)]
	}
	return sum
}
