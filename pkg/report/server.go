// Package report serves the status page, its JSON form and the metrics. All
// three are read-only views of one snapshot.Snapshot.
package report

import (
	"context"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/snapshot"
)

const (
	// maxReaders is how many replies that list Ingresses are made at a time. Each
	// costs Traefik memory and processor time for as long as its reader takes.
	maxReaders = 4
	// stall is how long a reader may take over the page, or over a part of the JSON.
	stall       = 15 * time.Second
	rowsPerPart = 20
)

// Source gives the present state.
type Source func(withIngresses bool) *snapshot.Snapshot

// Serve answers on an address until ctx ends, and then returns nil. It calls
// listening once it has the port.
func Serve(ctx context.Context, address string, source Source, listening func()) error {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	listening()
	mux := http.NewServeMux()
	h := &handler{source: source}
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) { h.answer(w, r) })
	server := &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second, WriteTimeout: stall, IdleTimeout: 2 * time.Minute}
	stop := context.AfterFunc(ctx, func() { _ = server.Close() })
	err = server.Serve(listener)
	if stop() {
		return err
	}
	return nil
}

//bundle:single
type handler struct {
	source  Source
	readers atomic.Int64
	// counting makes scrapes take turns, where other readers are turned away.
	counting sync.Mutex
}

// answer runs in a goroutine of net/http, which recovers from its panics.
func (h *handler) answer(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Cache-Control", "no-store")
	header.Set("X-Content-Type-Options", "nosniff")
	switch {
	case r.Method != http.MethodGet && r.Method != http.MethodHead:
		header.Set("Allow", "GET, HEAD")
		http.Error(w, "this server is read-only", http.StatusMethodNotAllowed)
	case r.URL.Path == "/" || r.URL.Path == "/status.json":
		h.list(w, r)
	case r.URL.Path == "/metrics":
		header.Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
		_, _ = io.WriteString(w, h.metrics())
	default:
		http.Error(w, "not found; try /, /status.json or /metrics", http.StatusNotFound)
	}
}

func (h *handler) metrics() string {
	h.counting.Lock()
	defer h.counting.Unlock()
	return metrics(h.source(false))
}

func (h *handler) list(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	readers := h.readers.Add(1)
	defer h.readers.Add(-1)
	switch {
	case readers > maxReaders:
		header.Set("Retry-After", "1")
		http.Error(w, "four other readers are being served; try again in a moment", http.StatusServiceUnavailable)
	case r.URL.Path == "/":
		header.Set("Content-Type", "text/html; charset=utf-8")
		header.Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'self'; frame-ancestors 'none'")
		if err := writePage(w, h.source(true), r.URL.Query()); err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
		}
	default:
		header.Set("Content-Type", "application/json")
		writeJSON(w, h.source(true))
	}
}

// writeJSON sends the Ingresses, which are the last field, a part at a time.
func writeJSON(w http.ResponseWriter, s *snapshot.Snapshot) {
	rows := s.Ingresses
	s.Ingresses = []snapshot.Ingress{}
	head, _ := json.Marshal(s)
	_, err := w.Write(head[:len(head)-len("]}")])
	for i := 0; err == nil && i < len(rows); i += rowsPerPart {
		part := rows[i:]
		if len(part) > rowsPerPart {
			part = part[:rowsPerPart]
		}
		text, _ := json.Marshal(part)
		// Without its brackets, and after a comma unless it is the first.
		text[0] = ','
		if i == 0 {
			text = text[1:]
		}
		_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(stall))
		_, err = w.Write(text[:len(text)-1])
	}
	_, _ = io.WriteString(w, "]}\n")
}
