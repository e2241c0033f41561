package faultproxy

import (
	"context"
	"crypto/tls"
	"maps"
	"net"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
)

// Silence makes the plugin's open connections go silent for good, and returns how many there were.
// This happens below TLS: no byte passes either way, not even an HTTP/2 ping, and the socket stays
// open. New connections work.
func (p *Proxy) Silence() int {
	return p.eachOfPlugin(func(c *conn) { c.silent.Store(true) })
}

// Disconnect closes the plugin's open connections, and returns how many there were.
func (p *Proxy) Disconnect() int { return p.eachOfPlugin((*conn).drop) }

func (p *Proxy) eachOfPlugin(do func(*conn)) int {
	count := 0
	for _, c := range p.connections() {
		if c.plugin.Load() && !c.silent.Load() {
			do(c)
			count++
		}
	}
	return count
}

func (p *Proxy) connections() []*conn {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Collect(maps.Keys(p.conns))
}

type listener struct {
	net.Listener
	proxy *Proxy
}

func (l listener) Accept() (net.Conn, error) {
	socket, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	c := &conn{Conn: socket, proxy: l.proxy, dropped: make(chan struct{})}
	l.proxy.mu.Lock()
	defer l.proxy.mu.Unlock()
	l.proxy.conns[c] = true
	return c, nil
}

// conn is a client's TCP connection.
type conn struct {
	net.Conn
	proxy *Proxy
	// plugin is set by the first request that the plugin sends on it.
	plugin, silent atomic.Bool
	dropping       sync.Once
	dropped        chan struct{}
}

func (c *conn) Read(data []byte) (int, error) {
	count, err := c.Conn.Read(data)
	if c.silent.Load() {
		<-c.dropped
		return 0, net.ErrClosed
	}
	return count, err
}

func (c *conn) Write(data []byte) (int, error) {
	if c.silent.Load() {
		return len(data), nil
	}
	return c.Conn.Write(data)
}

func (c *conn) Close() error {
	if !c.silent.Load() {
		c.drop()
	}
	return nil
}

func (c *conn) drop() {
	c.dropping.Do(func() {
		_ = c.Conn.Close() // Nothing more is wanted of it.
		close(c.dropped)
		c.proxy.mu.Lock()
		defer c.proxy.mu.Unlock()
		delete(c.proxy.conns, c)
	})
}

type connKey struct{}

func withConn(ctx context.Context, c net.Conn) context.Context {
	return context.WithValue(ctx, connKey{}, c.(*tls.Conn).NetConn())
}

func connOf(ctx context.Context) *conn { return ctx.Value(connKey{}).(*conn) }

func (p *Proxy) noteState(c net.Conn, state http.ConnState) {
	if state == http.StateClosed && !c.(*tls.Conn).ConnectionState().HandshakeComplete {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.distrusted++
	}
}
