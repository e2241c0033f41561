package routers

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/static"
)

// api stands in for Traefik's, behind the plugin's router.
type api struct {
	mu                     sync.Mutex
	proof, counts, routers string
	asked                  []string
}

func (a *api) serve(w http.ResponseWriter, r *http.Request) {
	a.mu.Lock()
	defer a.mu.Unlock()
	path := strings.TrimPrefix(r.URL.Path, "/api/")
	body := map[string]string{"version": `{"Version":"3.7.1"}`, "overview": a.counts, "http/routers": "[" + a.routers + "]"}[path]
	if r.Header.Get(secretHeader) == greeting {
		path = "greeting"
	}
	a.asked = append(a.asked, path)
	w.Header().Set(proofHeader, a.proof)
	_, _ = io.WriteString(w, body)
}

func (a *api) change(change func()) string {
	a.mu.Lock()
	defer a.mu.Unlock()
	change()
	asked := strings.Join(a.asked, " ")
	a.asked = []string{}
	return asked
}

// polled is a Poller that looks at an api, for the one Ingress of a story.
type polled struct {
	story   *story
	traefik *api
	poller  *Poller
	checks  int
}

const (
	asksCounts = "greeting overview"
	asksList   = asksCounts + " http/routers"
	aDay       = 24 * time.Hour
)

func newPolled(t *testing.T, annotations string) *polled {
	traefik := &api{proof: "mark", counts: "1", routers: listed(shopRule, "")}
	mux := http.NewServeMux()
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) { traefik.serve(w, r) })
	server := httptest.NewServer(mux)
	t.Cleanup(func() { server.Close() })
	s := newStory(t, static.Routes{})
	s.edit(annotations)
	p := &polled{story: s, traefik: traefik}
	s.checker.subjects = func() []*Subject {
		p.checks++
		s.current[0].Ingress = s.ingress
		return s.current
	}
	access := &Access{origin: server.URL, prefix: "/api/", secret: "secret", proof: "mark", transport: &http.Transport{}}
	p.poller = &Poller{Access: access, Checker: s.checker, Context: context.Background(), Counts: func() (int, int) { return 1, 0 }}
	_ = p.look("at first", 0, func() {}, "greeting version overview http/routers", 1)
	return p
}

// look compares what it asks for, and the number of checks so far.
func (p *polled) look(what string, later time.Duration, change func(), want string, checks int) error {
	p.traefik.change(change)
	err := p.poller.look(clock() + later)
	if got := p.traefik.change(func() {}); got != want || p.checks != checks {
		p.story.t.Errorf("%s: asked for %q after %d checks, want %q after %d", what, got, p.checks, want, checks)
	}
	return err
}

func TestWhatEachLookAsks(t *testing.T) {
	p := newPolled(t, "")
	_ = p.look("at rest", 30*time.Second, func() {}, asksCounts, 1)
	_ = p.look("with other counts", 0, func() { p.traefik.counts = "2" }, asksList, 2)
	if p.look("when something else answers", 0, func() { p.traefik.proof = "" }, "greeting", 2) == nil || strings.Join(p.story.told, ",") != "routed" {
		t.Errorf("that was believed, or the Findings were %q", p.story.told)
	}
}

func TestAListIsCheckedAgainOnlyIfThatCouldFindSomethingElse(t *testing.T) {
	p := newPolled(t, "")
	_ = p.look("the same list", aDay, func() {}, asksList, 1)
	_ = p.look("soon after that", 30*time.Second, func() {}, asksCounts, 1)
	_ = p.look("two changes that cancel out", aDay, func() { p.traefik.routers = listed(shopRule, `,"priority":31`) }, asksList+" http/routers", 2)
	_ = p.look("that list again", aDay, func() {}, asksList, 2)
	_ = p.look("a finding is open", aDay, func() { p.story.checker.open = true }, asksList, 3)
	_ = p.look("an Ingress is not routed", aDay, func() { p.story.checker.bad = true }, asksList, 4)

	doubted := newPolled(t, `"N/ssl-passthrough":"true"`)
	_ = doubted.look("a doubt, which a middleware may end", aDay, func() {}, asksList, 2)
	if told := strings.Join(doubted.story.told, ","); told != "routed annotation-ignored" {
		t.Errorf("the Findings were %q", told)
	}
}
