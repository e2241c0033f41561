package kube

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"
)

const (
	// Each request tells the server how long it may take. One that is still
	// open after that and this grace is on a connection that has gone silent.
	grace        = 10 * time.Second
	callSeconds  = 20
	pageSeconds  = 60
	startTime    = 30 * time.Second
	maxErrorBody = 64 << 10
)

// Client talks to one API server. It is safe for concurrent use.
//
//bundle:single
type Client struct {
	Self Identity

	ctx       context.Context
	server    string
	userAgent []string
	tokenFile string
	caFile    string

	mu    sync.Mutex // guards the rest
	token string
	pool  *pool
	// lastDenied is when a read that the plugin needs was last denied.
	lastDenied time.Time
	// lastDown is when the server last could not be connected to.
	lastDown time.Time
}

// pool is one generation of connections. HTTP/2 puts all requests on one
// connection, so when one of them finds it silent, all must leave it.
type pool struct {
	transport *http.Transport
	ca        []byte
	ctx       context.Context
	cancel    context.CancelFunc
}

// request is one call to the API.
type request struct {
	// verb is the call's name in RBAC: get, list, watch, update or create.
	verb      string
	resource  Resource
	namespace string
	name      string
	selector  string
	// query has any further parameters, each with its &.
	query, body string
	seconds     int
	// read consumes the body of a successful reply. Without it, that is one object, which goes into reply.
	read  func(body *json.Decoder) error
	reply json.RawMessage
}

// methods has those of the verbs that are no GET.
var methods = map[string]string{"update": http.MethodPut, "create": http.MethodPost}

var asJSON = []string{"application/json"}

// readToken keeps the last token if the file cannot be read.
func (c *Client) readToken() error {
	if c.tokenFile == "" {
		return nil
	}
	content, err := os.ReadFile(c.tokenFile)
	if err != nil {
		return err
	}
	if token := strings.TrimSpace(string(content)); token != "" {
		c.mu.Lock()
		c.token = token
		c.mu.Unlock()
	}
	return nil
}

// redial replaces the pool old, if force is set or the CA file has changed.
func (c *Client) redial(old *pool, force bool) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.pool != old {
		return nil
	}
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	var ca []byte
	if c.caFile != "" {
		content, err := os.ReadFile(c.caFile)
		config.RootCAs = x509.NewCertPool()
		if err == nil && !config.RootCAs.AppendCertsFromPEM(content) {
			err = errors.New(c.caFile + " holds no PEM certificate")
		}
		ca = content
		if err != nil {
			if old == nil {
				return err
			}
			ca = old.ca
			config.RootCAs = old.transport.TLSClientConfig.RootCAs
		}
	}
	if old != nil {
		if !force && bytes.Equal(ca, old.ca) {
			return nil
		}
		old.cancel()
		old.transport.CloseIdleConnections()
	}
	transport := &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         dial,
		TLSClientConfig:     config,
		TLSHandshakeTimeout: grace,
		ForceAttemptHTTP2:   true,
		DisableCompression:  true,
		MaxIdleConnsPerHost: 25,
		IdleConnTimeout:     30 * time.Second,
	}
	ctx, cancel := context.WithCancel(c.ctx)
	c.pool = &pool{transport: transport, ca: ca, ctx: ctx, cancel: cancel}
	return nil
}

// dial is a function because Yaegi mistypes the method value of a net.Dialer.
func dial(ctx context.Context, network, address string) (net.Conn, error) {
	dialer := &net.Dialer{Timeout: grace, KeepAlive: 30 * time.Second}
	conn, err := dialer.DialContext(ctx, network, address)
	return conn, err
}

// send makes a request. It follows no redirect, so the token goes to the API server only.
func (c *Client) send(r *request) *Failure {
	_ = c.readToken() // it may have been rotated
	c.mu.Lock()
	token, conns := c.token, c.pool
	c.mu.Unlock()

	ctx, cancel := context.WithTimeout(conns.ctx, time.Duration(r.seconds)*time.Second+grace)
	defer cancel()
	var reply *http.Response
	req, err := http.NewRequestWithContext(ctx, methods[r.verb], c.server+r.target(), strings.NewReader(r.body))
	if err == nil {
		req.Header = http.Header{"Accept": asJSON, "Content-Type": asJSON, "User-Agent": c.userAgent}
		if token != "" {
			req.Header["Authorization"] = []string{"Bearer " + token}
		}
		reply, err = conns.transport.RoundTrip(req)
	}
	if err == nil {
		defer reply.Body.Close()
		if reply.StatusCode <= http.StatusCreated {
			if err = r.take(json.NewDecoder(reply.Body)); err == nil {
				// A connection is reused only if the reply is read to its end.
				_, _ = io.CopyN(io.Discard, reply.Body, 4096)
				return nil
			}
		}
	}
	return c.failed(ctx, conns, r, token, reply, err)
}

func (r *request) target() string {
	path := "/api/v1/"
	if group := groups[r.resource]; group != "" {
		path = "/apis/" + group + "/v1/"
	}
	if r.namespace != "" {
		path += "namespaces/" + r.namespace + "/"
	}
	if path += string(r.resource); r.name != "" {
		path += "/" + r.name
	}
	if r.verb == "update" {
		path += "/status"
	}
	if path += "?timeout=" + strconv.Itoa(r.seconds) + "s" + r.query; r.selector != "" {
		path += "&labelSelector=" + url.QueryEscape(r.selector)
	}
	return path
}

func (r *request) take(body *json.Decoder) error {
	if r.read != nil {
		return r.read(body)
	}
	err := body.Decode(&r.reply)
	if err == nil && VersionOf(r.reply) == "" {
		return errNotAPI
	}
	return err
}

// failed describes a request that has ended in an error, or else in a reply that is one.
//
//bundle:apart
func (c *Client) failed(ctx context.Context, conns *pool, r *request, token string, reply *http.Response, err error) *Failure {
	failure := &Failure{request: r, server: c.server}
	if err == nil {
		failure.readReply(reply)
	} else {
		failure.Message = err.Error()
		failure.silent = errors.Is(ctx.Err(), context.DeadlineExceeded)
		if failure.silent {
			failure.Message = "the connection went silent"
		}
		_ = c.redial(conns, failure.silent)
	}
	if len(token) >= 8 {
		failure.Message = strings.ReplaceAll(failure.Message, token, "[token]")
	}
	c.allowForStart(failure, reply == nil)
	return failure
}

// allowForStart counts a 403 soon after an outage as part of it: a starting API
// server forbids everything until it has read the roles.
func (c *Client) allowForStart(failure *Failure, unanswered bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if unanswered {
		c.lastDown = time.Now()
	} else if failure.Code == http.StatusForbidden && !failure.Refused() && time.Since(c.lastDown) < startTime {
		failure.Code = http.StatusServiceUnavailable
		failure.Message = "it may still be starting, and answers 403"
	}
}

// get reads the object of that name.
func (c *Client) get(resource Resource, namespace, name string) (json.RawMessage, *Failure) {
	r := &request{verb: "get", resource: resource, namespace: namespace, name: name, seconds: callSeconds}
	failure := c.send(r)
	if object, err := DecodeObject(r.reply); failure == nil && (err != nil || object.Name != name) {
		failure = &Failure{request: r, server: c.server, Message: errNotAPI.Error()}
	}
	return r.reply, failure
}
