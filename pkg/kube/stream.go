package kube

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"math/rand"
	"net/http"
	"net/url"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/routine"
)

const (
	// A watch lasts between minWatch and twice that. client-go's last minutes,
	// but it pings idle connections. Go 1.22's net/http cannot, so a watch that
	// the server fails to end on time is how a silent connection shows.
	minWatch = 45 * time.Second
	// steadyWatch is how long a watch must last for earlier failures to be
	// forgotten. Less would let lists that expire at once follow with no pause.
	steadyWatch = 30 * time.Second
	// optionalBackoff is the longest pause before asking again for something
	// that the role does not grant and the plugin can do without.
	optionalBackoff = 10 * time.Minute
)

var errNotAPI = errors.New("the reply is not a Kubernetes object")

// Stream follows one collection by list and watch, and hands on one object at a
// time, so that no list is ever held whole. Its callbacks run in the goroutine
// that calls Step.
type Stream struct {
	Client   *Client
	Source   Source
	Selector string
	// Optional marks a collection that some roles do not grant.
	Optional bool

	// Begin starts a list, Item is given each of its objects, and End comes only
	// if the list is complete.
	Begin func()
	Item  func(object json.RawMessage) error
	End   func() error
	// Event is given each change, and returns the object's version. A deleted
	// object may only have left the selector, and then its metadata is stale: it
	// must never be written.
	Event func(object json.RawMessage, deleted bool) (string, error)
	// Health is given each failure, and nil when a watch opens.
	Health func(failure *Failure)

	// version is where the next watch resumes; empty when a list is due.
	version  string
	listed   bool
	failures int
}

// Step lists if that is due, watches once, and pauses after a failure.
func (s *Stream) Step() {
	resumed := s.version != ""
	failure := s.listAndWatch()
	if failure == nil || s.Client.ctx.Err() != nil {
		return
	}
	s.failures++
	// That an old version is refused is routine, as after every restart of the
	// API server. So is an expired watch, unless a new list does not cure it.
	if (resumed && s.version == "" && failure.Code != 0) || (failure.Code == http.StatusGone && s.failures == 1) {
		return
	}
	s.Health(failure)
	s.Client.Pause(failure, s.failures, s.Optional && !s.listed)
}

// Pause sleeps before the retry of a read that has failed so many times in a row.
func (c *Client) Pause(failure *Failure, failures int, optional bool) {
	limit, denied := routine.MaxBackoff, failure.Denied()
	c.mu.Lock()
	if denied && !optional {
		c.lastDenied = time.Now()
	}
	// While even what is required is denied, the whole role is yet to come.
	if denied && time.Since(c.lastDenied) > time.Minute {
		limit = optionalBackoff
	}
	c.mu.Unlock()
	pause := routine.Backoff(failures, limit)
	if failure.RetryAfter > pause {
		pause = failure.RetryAfter
	}
	routine.Sleep(c.ctx, pause)
}

func (s *Stream) listAndWatch() *Failure {
	// Cleared while in use, so that a panic in a callback leads to a new list.
	version := s.version
	s.version = ""
	if version == "" {
		all := &listing{begin: s.Begin, item: s.Item}
		if failure := s.Client.list(s.request("list"), all); failure != nil {
			return failure
		}
		if err := s.End(); err != nil {
			return &Failure{Message: err.Error(), request: s.request("list"), server: s.Client.server}
		}
		s.listed = true
		version = all.metadata.ResourceVersion
	}

	w := &watch{stream: s, version: version}
	failure := w.run()
	s.version = w.version
	return failure
}

func (s *Stream) request(verb string) *request {
	r := &request{verb: verb, resource: s.Source.Resource, namespace: s.Source.Namespace, query: url.Values{}}
	if s.Selector != "" {
		r.query.Set("labelSelector", s.Selector)
	}
	return r
}

// watch is one watch request.
type watch struct {
	stream *Stream
	// version is that of the last event applied; empty when there is a gap.
	version string
	events  int
	// status is that of an ERROR event.
	status apiStatus
}

type watchEvent struct {
	Type   string
	Object json.RawMessage
}

func (w *watch) run() *Failure {
	s := w.stream
	r := s.request("watch")
	r.timeout = minWatch + time.Duration(rand.Int63n(int64(minWatch)))
	r.query.Set("watch", "true")
	r.query.Set("allowWatchBookmarks", "true")
	r.query.Set("resourceVersion", w.version)
	var opened time.Time
	failure := s.Client.send(r, func(body *json.Decoder) error {
		opened = time.Now()
		s.Health(nil)
		err := w.next(body)
		for err == nil {
			err = w.next(body)
		}
		if !errors.Is(err, io.EOF) {
			return err
		}
		if w.events == 0 && time.Since(opened) < time.Second {
			return errors.New("the watch was closed at once")
		}
		return nil
	})
	if failure == nil {
		s.failures = 0
		return nil
	}
	var lasted time.Duration
	if !opened.IsZero() {
		lasted = time.Since(opened)
	}
	if w.status.Code != 0 {
		failure.setStatus(w.status)
	}
	// The server may refuse the version itself: 410 for an old one, 504 for one
	// from the future, as after a restore of etcd.
	if failure.Refused() || failure.Code == http.StatusGatewayTimeout {
		w.version = ""
	}
	// Load balancers cut long requests. A watch that worked just resumes.
	if failure.Code == 0 && !failure.silent && w.version != "" && (w.events > 0 || lasted >= time.Second) {
		s.failures = 0
		return nil
	}
	if lasted >= steadyWatch {
		s.failures = 0
	}
	return failure
}

func (w *watch) next(body *json.Decoder) error {
	var event watchEvent
	if err := body.Decode(&event); err != nil {
		// Unlike a cut, garbage may come again from the same version.
		var garbage *json.SyntaxError
		if errors.As(err, &garbage) {
			w.version = ""
		}
		return err
	}
	if event.Type == "ERROR" {
		_ = json.Unmarshal(event.Object, &w.status)
		if w.status.Code != http.StatusTooManyRequests {
			w.version = ""
		}
		return errNotAPI
	}
	var version string
	var err error
	if event.Type == "MODIFIED" || event.Type == "ADDED" || event.Type == "DELETED" {
		version, err = w.stream.Event(event.Object, event.Type == "DELETED")
	} else {
		version = VersionOf(event.Object)
	}
	if err != nil || version == "" {
		w.version = ""
		return errNotAPI
	}
	w.version = version
	w.events++
	return nil
}

// VersionOf finds an object's resourceVersion without decoding it. The API server writes that before any label or annotation.
func VersionOf(object json.RawMessage) string {
	_, rest, _ := bytes.Cut(object, []byte(`"resourceVersion":"`))
	version, _, _ := bytes.Cut(rest, []byte(`"`))
	return string(version)
}
