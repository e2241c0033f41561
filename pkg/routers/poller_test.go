package routers

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/routine"
	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/static"
)

// bench is a Poller, and a stand-in for Traefik's API under the base path /base.
type bench struct {
	poller *Poller
	// delivered has a word for each delivery: "table" or the error.
	delivered []string
	// editAfter is the number of calls of Demand after which there has been an edit.
	editAfter int

	mu      sync.Mutex
	replies map[string]string
}

func newBench(t *testing.T, version string) *bench {
	b := &bench{editAfter: 1000, replies: map[string]string{"version": `{"Version":"` + version + `"}`, "overview": "1", "http/routers": "[]"}}
	mux := http.NewServeMux()
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) { b.serve(w, r) })
	server := httptest.NewServer(mux)
	t.Cleanup(func() { server.Close() })
	port := server.Listener.Addr().(*net.TCPAddr).Port
	access, err := NewAccess(static.Config{API: &static.API{BasePath: "/base/"}, EntryPoints: []static.EntryPoint{{Name: "traefik", Port: port}}})
	if err != nil {
		t.Fatal(err)
	}
	ctx := context.Background()
	b.poller = &Poller{Access: access, Context: ctx, Alarm: routine.NewAlarm(ctx), Demand: b.demand, Deliver: b.deliver}
	return b
}

func (b *bench) serve(w http.ResponseWriter, r *http.Request) {
	b.mu.Lock()
	defer b.mu.Unlock()
	reply := b.replies[strings.TrimPrefix(r.URL.Path, "/base/api/")]
	if reply == "" || r.Header.Get(secretHeader) == "" {
		w.WriteHeader(http.StatusNotFound)
	}
	_, _ = io.WriteString(w, reply)
}

func (b *bench) set(path, reply string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.replies[path] = reply
}

func (b *bench) demand() (time.Duration, int, bool) {
	b.editAfter--
	if b.editAfter < 0 {
		return 0, 1, true
	}
	return 0, 0, true
}

func (b *bench) deliver(_ *Table, err error) {
	if err != nil {
		b.delivered = append(b.delivered, err.Error())
	} else {
		b.delivered = append(b.delivered, "table")
	}
}

// step fails unless one Step delivers something with that text, or nothing if it is empty.
func (b *bench) step(t *testing.T, what, want string) bool {
	b.delivered = []string{}
	b.poller.Alarm.Set(0)
	again := b.poller.Step()
	if got := strings.Join(b.delivered, ", "); (got == "") != (want == "") || !strings.Contains(got, want) || strings.Contains(got, b.poller.Access.secret) {
		t.Errorf("%s: delivered %q, want %q", what, got, want)
	}
	return again
}

// settle puts the start of Traefik long ago.
func (b *bench) settle() {
	b.poller.editedAt = time.Now().Add(-time.Hour)
}

func TestTheListIsReadOnlyWhenItMayHaveChanged(t *testing.T) {
	b := newBench(t, "3.7.1")
	b.step(t, "at the start", "table")
	b.settle()
	b.step(t, "with the same counts", "")
	b.set("overview", "2")
	b.step(t, "with other counts", "table")
	b.poller.listedAt = time.Now().Add(-30 * time.Minute)
	b.step(t, "long after", "table")
}

func TestOnlyALastingFailureIsDelivered(t *testing.T) {
	b := newBench(t, "3.10.0")
	b.set("http/routers", "")
	b.step(t, "at the first failure", "")
	b.poller.failingSince = time.Now().Add(-patience)
	b.step(t, "when it has lasted", "404")
	b.set("http/routers", "[]")
	b.step(t, "when it ends", "table")
}

func TestAnOldTraefikIsNotAskedAgain(t *testing.T) {
	if newBench(t, "3.6.12").step(t, "3.6.12", "upgrade to 3.7") {
		t.Error("it goes on")
	}
}

func TestAnEditDuringAStepIsNoticed(t *testing.T) {
	b := newBench(t, "3.7.1")
	b.step(t, "at the start", "table")
	b.settle()
	b.editAfter = 1
	b.step(t, "while the edit comes", "")
	if b.editAfter >= 0 {
		t.Fatal("the Step set its next time without a look at the edits")
	}
	b.poller.Step()
	if time.Since(b.poller.editedAt) > time.Minute {
		t.Error("the next Step did not take the edit in")
	}
}

func TestAccessGoesWhereTheEntryPointListens(t *testing.T) {
	for host, want := range map[string]string{
		"":         "http://127.0.0.1:8080 from 127.0.0.1",
		"::":       "http://127.0.0.1:8080 from 127.0.0.1",
		"10.0.0.7": "http://10.0.0.7:8080 from 127.0.0.1",
		"fd00::7":  "http://[fd00::7]:8080 from ::1",
	} {
		a, err := NewAccess(static.Config{API: &static.API{Host: host}, EntryPoints: []static.EntryPoint{{Name: "traefik", Port: 8080}}})
		if err != nil {
			t.Fatal(err)
		}
		if got := a.origin + " from " + a.local; got != want || !strings.Contains(string(a.Configuration()), fmt.Sprintf(`ClientIP(\"%s\") \u0026\u0026`, a.local)) {
			t.Errorf("%q: got %s, want %s, and only that client in %s", host, got, want, string(a.Configuration()))
		}
	}
}
