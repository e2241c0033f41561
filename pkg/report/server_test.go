package report

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/snapshot"
)

func TestAnswers(t *testing.T) {
	for _, test := range []struct {
		method, path string
		code         int
		mediaType    string
		// asked is what the source is asked for: the metrics must not cost a list of all Ingresses.
		asked string
		body  string
	}{
		{"GET", "/", 200, "text/html", "true", "<h1>"},
		{"HEAD", "/", 200, "text/html", "true", ""},
		{"GET", "/status.json", 200, "application/json", "true", `{"version":"v1.2.3",`},
		{"GET", "/metrics", 200, "text/plain; version=0.0.4", "false", "# TYPE"},
		{"GET", "/status", 404, "text/plain", "", "/status.json"},
		{"POST", "/", 405, "text/plain", "", "read-only"},
		{"DELETE", "/status.json", 405, "text/plain", "", "read-only"},
	} {
		asked := ""
		reply := httptest.NewRecorder()
		h := &handler{source: func(withIngresses bool) *snapshot.Snapshot {
			asked += fmt.Sprint(withIngresses)
			return emptySnapshot()
		}}
		h.answer(reply, httptest.NewRequest(test.method, test.path, nil))
		header, body := reply.Header(), reply.Body.String()
		if reply.Code != test.code || asked != test.asked || !strings.HasPrefix(header.Get("Content-Type"), test.mediaType) || !strings.Contains(body, test.body) {
			t.Errorf("%s %s: status %d, source asked %q, headers %v, body %q", test.method, test.path, reply.Code, asked, header, body)
		}
	}
}

func TestReadersPastTheLimitAreTurnedAwayButNotScrapes(t *testing.T) {
	h := &handler{source: func(_ bool) *snapshot.Snapshot { return emptySnapshot() }}
	for busy, want := range map[int64]string{maxReaders - 1: "200 200 200 ", maxReaders: "503 503 200 "} {
		h.readers.Store(busy)
		got := ""
		for _, path := range []string{"/", "/status.json", "/metrics"} {
			reply := httptest.NewRecorder()
			h.answer(reply, httptest.NewRequest("GET", path, nil))
			got += fmt.Sprint(reply.Code, " ")
		}
		if got != want || h.readers.Load() != busy {
			t.Errorf("beside %d readers: got %s, want %s, and %d readers are left", busy, got, want, h.readers.Load())
		}
	}
}

func TestJSONInPartsIsTheJSONOfTheWhole(t *testing.T) {
	for _, count := range []int{0, 1, rowsPerPart, rowsPerPart + 1, 3 * rowsPerPart} {
		s := emptySnapshot()
		s.Ingresses = []snapshot.Ingress{}
		for i := 0; i < count; i++ {
			s.Ingresses = append(s.Ingresses, snapshot.Ingress{Name: fmt.Sprint(i)})
		}
		whole, _ := json.Marshal(s)
		reply := httptest.NewRecorder()
		writeJSON(reply, s)
		if got := reply.Body.String(); got != string(whole)+"\n" {
			t.Errorf("%d Ingresses give %s", count, got)
		}
	}
}

func noSource(bool) *snapshot.Snapshot { return nil }

func TestServeReportsATakenPortAndEndsWithItsContext(t *testing.T) {
	holder, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer holder.Close()
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	listened := 0
	listening := func() {
		listened++
		cancel()
	}

	if err := Serve(ctx, holder.Addr().String(), noSource, listening); err == nil || listened != 0 {
		t.Errorf("on a taken port: error %v, listened %d times", err, listened)
	}
	if err := Serve(ctx, "127.0.0.1:0", noSource, listening); err != nil || listened != 1 {
		t.Errorf("on a free port: error %v, listened %d times", err, listened)
	}
}
