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

func TestWhatEachLookAsks(t *testing.T) {
	traefik := &api{proof: "mark", counts: "1", routers: listed(shopRule, "")}
	mux := http.NewServeMux()
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) { traefik.serve(w, r) })
	server := httptest.NewServer(mux)
	defer server.Close()
	s := newStory(t, static.Routes{})
	s.edit("")
	access := &Access{origin: server.URL, prefix: "/api/", secret: "secret", proof: "mark", transport: &http.Transport{}}
	p := &Poller{Access: access, Checker: s.checker, Context: context.Background(), Counts: func() (int, int) { return 1, 0 }}
	look := func(what string, later time.Duration, change func(), want string) error {
		traefik.change(change)
		err := p.look(clock() + later)
		if got := traefik.change(func() {}); got != want {
			t.Errorf("%s: asked for %q, want %q", what, got, want)
		}
		return err
	}
	const counts, list = "greeting overview", "greeting overview http/routers"
	_ = look("at first", 0, func() {}, "greeting version overview http/routers")
	_ = look("settled", 30*time.Second, func() {}, counts)
	_ = look("in case two changes have cancelled out", 24*time.Hour, func() {}, list)
	_ = look("with other counts", 0, func() { traefik.counts = "2" }, list)
	if look("when something else answers", 0, func() { traefik.proof = "" }, "greeting") == nil || strings.Join(s.told, ",") != "routed" {
		t.Errorf("that was believed, or the Findings were %q", s.told)
	}
}
