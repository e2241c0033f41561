// Package faultproxy stands between Traefik and a real API server, on loopback, with TLS and HTTP/2.
//
// Traefik and the plugin share one endpoint. The proxy knows the plugin by its User-Agent: it
// records and disturbs the plugin's traffic, and passes all else on untouched.
package faultproxy

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"
)

const pluginUserAgent = "traefik-status-publisher/"

var (
	errCut      = errors.New("the watch was cut")
	errTimeIsUp = errors.New("the watch's time is up")
)

// Proxy is safe for concurrent use.
type Proxy struct {
	// URL is the endpoint to give Traefik, along with CA.
	URL string

	server   *http.Server
	upstream *http.Transport
	forward  http.Handler
	blind    sync.RWMutex

	mu         sync.Mutex // guards everything below, and the records that requests point to
	authority  authority
	rules      []*rule
	requests   []*Request
	watches    map[*Request]context.CancelCauseFunc
	conns      map[*conn]bool
	distrusted int
}

type rule struct {
	match Match
	fault Fault
}

// Start listens on a free loopback port for the API server at that URL, whose CA is given in PEM.
func Start(apiServer string, ca []byte) (*Proxy, error) {
	target, err := url.Parse(apiServer)
	if err != nil {
		return nil, fmt.Errorf("reading the API server's URL: %w", err)
	}
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM(ca) {
		return nil, errors.New("the API server's CA holds no PEM certificate")
	}
	p := &Proxy{
		upstream: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, ForceAttemptHTTP2: true},
		watches:  map[*Request]context.CancelCauseFunc{},
		conns:    map[*conn]bool{},
	}
	if p.authority, err = newAuthority(); err != nil {
		return nil, err
	}
	socket, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	p.URL = "https://" + socket.Addr().String()
	quiet := log.New(io.Discard, "", 0)
	p.forward = &httputil.ReverseProxy{
		Rewrite:   func(r *httputil.ProxyRequest) { r.SetURL(target) },
		Transport: p.upstream,
		ErrorLog:  quiet,
		// An API server that is down gives no answer, so neither does the proxy.
		ErrorHandler: func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) },
	}
	p.server = &http.Server{
		Handler:     http.HandlerFunc(p.serve),
		TLSConfig:   &tls.Config{GetCertificate: p.certificate},
		ConnContext: withConn,
		ConnState:   p.noteState,
		ErrorLog:    quiet,
	}
	go p.server.ServeTLS(listener{socket, p}, "", "") //nolint:errcheck // It ends only through Close.
	return p, nil
}

// Close ends every connection, silent ones too.
func (p *Proxy) Close() {
	for _, c := range p.connections() {
		c.drop()
	}
	_ = p.server.Close() // Its only error is the listener's, which is of no further use.
	p.upstream.CloseIdleConnections()
}

// Inject gives the plugin's matching requests to the fault, from now until end is called. Where
// several match, the oldest applies. A watch that is open goes on: see CutWatches.
func (p *Proxy) Inject(match Match, fault Fault) (end func()) {
	added := &rule{match, fault}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.rules = append(p.rules, added)
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.rules = slices.DeleteFunc(p.rules, func(r *rule) bool { return r == added })
	}
}

// CutWatches breaks off the plugin's open watches that match, and returns how many there were.
func (p *Proxy) CutWatches(match Match) int { return p.stopWatches(match, errCut) }

// EndWatches is CutWatches with a clean end, as when a watch's time is up.
func (p *Proxy) EndWatches(match Match) int {
	return p.stopWatches(func(r Request) bool { return r.Code == http.StatusOK && match(r) }, errTimeIsUp)
}

func (p *Proxy) stopWatches(match Match, cause error) int {
	p.mu.Lock()
	defer p.mu.Unlock()
	count := 0
	for request, cut := range p.watches {
		if match(*request) {
			cut(cause)
			delete(p.watches, request)
			count++
		}
	}
	return count
}

// Requests returns all that the plugin has sent, in order of arrival, unanswered ones too.
func (p *Proxy) Requests() []Request {
	p.mu.Lock()
	defer p.mu.Unlock()
	all := make([]Request, len(p.requests))
	for i, request := range p.requests {
		all[i] = *request
	}
	return all
}

// BlindTraefik keeps all further events from Traefik's own watches, until end is called.
func (p *Proxy) BlindTraefik() (end func()) {
	p.blind.Lock()
	return sync.OnceFunc(p.blind.Unlock)
}

// delayed is a reply that waits while Traefik is blind.
type delayed struct {
	http.ResponseWriter
	blind *sync.RWMutex
}

func (d delayed) Write(data []byte) (int, error) {
	d.blind.RLock()
	defer d.blind.RUnlock()
	return d.ResponseWriter.Write(data)
}

func (d delayed) Unwrap() http.ResponseWriter { return d.ResponseWriter }

func (p *Proxy) serveTraefik(w http.ResponseWriter, r *http.Request) {
	p.forward.ServeHTTP(delayed{w, &p.blind}, r)
}

func (p *Proxy) serve(w http.ResponseWriter, r *http.Request) {
	if !strings.HasPrefix(r.UserAgent(), pluginUserAgent) {
		p.serveTraefik(w, r)
		return
	}
	connOf(r.Context()).plugin.Store(true)
	request, err := describe(r)
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	ctx, cut := context.WithCancelCause(r.Context())
	defer cut(nil)
	// Once its request is cancelled, the API server's reply may end cleanly or break off, by chance.
	defer func() {
		switch cause := context.Cause(ctx); {
		case errors.Is(cause, errCut):
			panic(http.ErrAbortHandler)
		case errors.Is(cause, errTimeIsUp):
			_ = recover()
		}
	}()
	fault := p.arrive(request, cut)
	defer p.depart(request)
	fault(&recorder{w, p, request}, r.WithContext(ctx), p.forward)
}

// arrive records a request, and returns what to do with it.
func (p *Proxy) arrive(request *Request, cut context.CancelCauseFunc) Fault {
	p.mu.Lock()
	defer p.mu.Unlock()
	request.Arrived = time.Now()
	p.requests = append(p.requests, request)
	if request.Verb == Watch {
		p.watches[request] = cut
	}
	for _, rule := range p.rules {
		if rule.match(*request) {
			request.Faulted = true
			return rule.fault
		}
	}
	return Pass
}

func (p *Proxy) depart(request *Request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	request.Ended = time.Now()
	delete(p.watches, request)
}
