package routed_test

import (
	"crypto/tls"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	networkingv1 "k8s.io/api/networking/v1"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

const (
	sitesPerRound = 30
	// users has the password "password".
	users = "alice:{SHA}W6ph5Mm5Pz8GgiULbPgzG37mj9g="

	// guardsFile takes the default certificate, its key, whether SNI is strict and the clients' authority.
	guardsFile = middlewares + `    login: {basicAuth: {users: ["` + users + `"]}}
    office: {ipAllowList: {sourceRange: [` + allowedAddress + `/32]}}
    dressed: {chain: {middlewares: [sound]}}
    locked: {chain: {middlewares: [dressed, login]}}
    inner: {replacePath: {path: ` + inner + `}}
tls:
  stores: {default: {defaultCertificate: {certFile: %q, keyFile: %q}}}
  options:
    default: {sniStrict: %t}
    mutual: {clientAuth: {clientAuthType: RequireAndVerifyClientCert, caFiles: [%q]}}
`
	rivalRoutes = `
apiVersion: traefik.io/v1alpha1
kind: IngressRoute
metadata: {name: %s-%s}
spec:
  entryPoints: [%[2]s]
  routes: [{match: 'Host("%s")', priority: 1000, services: [{name: %s, port: http}]}]`
)

// move is a round in which all Ingresses have the address of another controller.
type move struct {
	*round
	client    tls.Certificate
	ingresses map[*tenant]*h.Ingress
	objects   []*networkingv1.Ingress
}

// moveTally counts what was compared: the Ingresses that have moved, and the held ones by cause.
type moveTally struct {
	sync.Mutex
	moved, either int
	// caught is how many of the harmed ones --check has found.
	harmed, caught int
	held           map[string]int
	requests       int64
}

func newMoveTally(t *testing.T) *moveTally {
	y := &moveTally{held: map[string]int{}}
	t.Cleanup(func() {
		t.Logf("seed %d: %d requests; %d Ingresses moved, %d were up to chance, and these were held: %v; --check has caught %d of %d", *seed, y.requests, y.moved, y.either, y.held, y.caught, y.harmed)
	})
	return y
}

// After a move the certificate covers the host, whoever the Ingress would keep out is kept out, and each
// path reaches its backend. An Ingress for which that holds, as for the others of its hosts, is never held.
func TestAMoveLeavesASiteAsItWas(t *testing.T) {
	t.Parallel()
	y := newMoveTally(t)
	t.Cleanup(func() {
		if y.requests > 2000 {
			assert.Greater(t, y.moved, 20, "too few have moved for the agreement to mean much")
			for _, cause := range []string{"wrong-certificate", "guard-dropped", "annotation-ignored", "shadowed", "shared-host"} {
				assert.Positive(t, y.held[cause], cause)
			}
		}
	})
	for number := range *rounds {
		t.Run(fmt.Sprintf("round-%03d", number), func(t *testing.T) { playMove(t, "", number, y) })
	}
}

func TestMovesOnTheOtherTraefiks(t *testing.T) {
	t.Parallel()
	for number, version := range h.OtherTraefiks {
		t.Run(version, func(t *testing.T) { playMove(t, version, 1000+number, newMoveTally(t)) })
	}
}

func playMove(t *testing.T, version string, number int, y *moveTally) {
	r := &round{Cluster: h.Lease(t), t: t, version: version, cook: &cook{Rand: rand.New(rand.NewPCG(*seed, uint64(3000+number)))}}
	m := &move{round: r, ingresses: map[*tenant]*h.Ingress{}}
	staying := m.settle(r.cook.sites(sitesPerRound))
	r.failed = r.gate(m.objects)
	// Each step deletes the Ingresses that would come to harm, which frees the others of their hosts.
	for step := 0; len(staying) > 0 && step < 3; step++ {
		m.awaitTraefik(step)
		var harmed []*tenant
		staying, harmed = m.compare(staying, y)
		r.failed = nil
		for _, each := range harmed {
			m.ingresses[each].Delete()
		}
	}
	y.Lock()
	defer y.Unlock()
	y.requests += r.requests.Load()
}

// settle makes the sites and starts Traefik. It returns their Ingresses.
func (m *move) settle(sites []*site) (all []*tenant) {
	m.furnish()
	m.InstallTraefikCRDs()
	auth := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, _, given := r.BasicAuth(); !given {
			w.WriteHeader(http.StatusUnauthorized)
		}
	}))
	m.t.Cleanup(auth.Close)
	client, fallback := m.Certificate(time.Hour, "alice"), m.Certificate(time.Hour, "*."+defaultDomain)
	pair, err := tls.X509KeyPair([]byte(client.Cert), []byte(client.Key))
	m.Must(err)
	m.client = pair
	m.Secret("clients", client.Data())
	m.Secret("users", map[string]string{"auth": users})

	var rivals []string
	for _, s := range sites {
		_, domain, _ := strings.Cut(s.host, ".")
		if name := map[string]string{"right": s.host, "expired": s.host, "wildcard": "*." + domain, "another name": domain}[s.certificate]; name != "" {
			m.Secret(s.secret(), m.Certificate(map[bool]time.Duration{true: -time.Hour, false: time.Hour}[s.certificate == "expired"], name).Data())
		}
		for _, t := range s.tenants {
			m.ingresses[t] = m.Ingress(t.name, t.options(auth.URL)...)
			m.objects = append(m.objects, h.NewIngress(t.name, t.options(auth.URL)...))
			m.ingresses[t].SetStatus("nginx-ingress-controller", h.NginxAddress)
			all = append(all, t)
		}
		for _, entryPoint := range []string{"web", "websecure"} {
			if s.rival != "" {
				rivals = append(rivals, fmt.Sprintf(rivalRoutes, s.secret(), entryPoint, s.host, s.rival))
			}
		}
	}
	if len(rivals) > 0 {
		m.Apply(m.Manifests(rivals...))
	}

	m.flags = []string{
		"--providers.file.filename=" + dynamicFile, "--providers.kubernetesingressnginx=true", "--providers.kubernetescrd.allowExternalNameServices=true",
		"--providers.kubernetesingress.strictPrefixMatching=" + fmt.Sprint(m.cook.oneIn(2)),
	}
	if m.cook.oneIn(5) {
		m.flags = append(m.flags, "--entryPoints.web.http.redirections.entryPoint.to=websecure")
	}
	release := m.Install(h.Chart{EntryPoints: []string{"inner"}})
	release.Grant(h.CRDs)
	release.Service("traefik", h.LoadBalancer(address))
	m.traefik = release.Run(h.Traefik{
		Version: m.version, InCluster: true, Listen: true, FakeClock: true, Flags: m.flags, Options: []string{"ingressNGINX=true"},
		Files: map[string]string{dynamicFile: fmt.Sprintf(guardsFile, fallback.Cert, fallback.Key, m.cook.oneIn(4), client.Cert)},
	})
	return all
}

// awaitTraefik returns once both providers have applied every change so far. Its marks are on an
// entry point that is never redirected, and need no certificate.
func (m *move) awaitTraefik(step int) {
	for _, class := range []string{"traefik", "nginx"} {
		mark := m.Ingress(fmt.Sprint("mark-", class, step), h.Class(class), h.Paths("/", "s0"), h.EntryPoints("inner"), h.Annotation("traefik-status-publisher/ignore", "true"))
		m.Eventually(func() error {
			if _, body, err := m.traefik.Get("inner", "http://"+mark.Host()); err != nil || body != "s0" {
				return fmt.Errorf("%s does not answer: %q (%w)", mark.Name, body, err)
			}
			return nil
		})
	}
}

// compare waits until just the groups have moved in which no Ingress comes to harm. It returns the Ingresses of the others.
func (m *move) compare(all []*tenant, y *moveTally) (waiting, harmed []*tenant) {
	var outcomes map[string]h.Outcome
	harms := map[*tenant]string{}
	visited := func(t *tenant, again bool) string {
		if _, known := harms[t]; again || !known {
			harms[t] = m.harm(t)
		}
		return harms[t]
	}
	agrees := func() error {
		listed, err := m.traefik.Outcomes()
		outcomes = map[string]h.Outcome{}
		for _, outcome := range listed {
			outcomes[outcome.Name] = outcome
		}
		faults := []error{err}
		for _, group := range together(all) {
			// Secrets come by other ways than the marks, so a difference is tried again.
			for _, again := range []bool{false, true} {
				sound := !slices.ContainsFunc(group, func(t *tenant) bool { return visited(t, again) != "" })
				wrong := slices.ContainsFunc(group, func(t *tenant) bool {
					outcome := outcomes[t.name]
					// The routers of Traefik 3.6 name no Ingress, so a neighbour's may stand where one is missing.
					unknown := !h.Since(m.version, "3.7") && strings.Contains(outcome.Reason, "does not understand")
					held := outcome.State == "waiting" && (outcome.Misconfigured || outcome.HeldBy == "shared-host" || unknown)
					right := sound && outcome.State == "published" || held && (!sound || byChance(group))
					return !right
				})
				if !wrong {
					break
				} else if again {
					faults = append(faults, m.describe(group, outcomes))
				}
			}
		}
		return errors.Join(faults...)
	}
	m.Clock.AdvanceUntil(2*time.Second, agrees)
	m.Holds(func() error {
		m.Clock.Advance(2 * time.Second)
		return agrees()
	})

	y.Lock()
	defer y.Unlock()
	for _, group := range together(all) {
		for _, t := range group {
			switch outcome := outcomes[t.name]; {
			case outcome.State == "published":
				y.moved++
				if finding, failed := m.failed[t.name]; failed && !byChance(group) {
					m.t.Errorf("--check fails an Ingress that works, with %+v: %s", finding, t)
				}
				m.Must(m.ingresses[t].Has(address))
			case !slices.ContainsFunc(group, func(t *tenant) bool { return visited(t, false) != "" }):
				y.either++
			default:
				y.held[outcome.HeldBy]++
				m.Must(m.ingresses[t].Has(h.NginxAddress))
				if visited(t, false) != "" {
					harmed = append(harmed, t)
					if m.failed != nil {
						y.harmed++
					}
					if _, failed := m.failed[t.name]; failed {
						y.caught++
					}
				} else {
					waiting = append(waiting, t)
				}
			}
		}
	}
	return waiting, harmed
}

func (m *move) describe(group []*tenant, outcomes map[string]h.Outcome) error {
	text := "the plugin and the visitors differ on these Ingresses:"
	for _, t := range group {
		text += fmt.Sprintf("\n  %s\n    harm: %q; plugin: %s, %q", t, m.harm(t), outcomes[t.name].State, outcomes[t.name].Reason)
	}
	return errors.New(text)
}
