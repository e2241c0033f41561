package kube

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"math/rand"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/routine"
)

const (
	// A watch lasts between minWatch seconds and twice that. client-go's last minutes,
	// but it pings idle connections. Go 1.22's net/http cannot, so a watch that
	// the server fails to end on time is how a silent connection shows.
	minWatch = 45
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
	End   func()
	// Event is given each change. A deleted object may only have left the
	// selector, and then its metadata is stale: it must never be written.
	Event func(object json.RawMessage, version string, deleted bool) error
	// Health is given each failure, and nil when a watch opens.
	Health func(failure *Failure)

	// version is where the next watch resumes; empty when a list is due.
	version  string
	listed   bool
	failures int
	// These are of the present watch: the version and the number of its events, and the status in an ERROR event.
	reached string
	events  int
	status  *apiStatus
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
	s.reached = s.version
	s.version = ""
	r := &request{resource: s.Source.Resource, namespace: s.Source.Namespace, selector: s.Selector}
	if s.reached == "" {
		all := &listing{begin: s.Begin, item: s.Item}
		if failure := s.Client.list(r, all); failure != nil {
			return failure
		}
		s.End()
		s.listed = true
		s.reached = all.metadata.ResourceVersion
	}
	failure := s.watch(r)
	s.version = s.reached
	return failure
}

func (s *Stream) watch(r *request) *Failure {
	var opened time.Time
	s.events = 0
	s.status = &apiStatus{}
	r.verb = "watch"
	r.seconds = minWatch + rand.Intn(minWatch)
	r.query = "&watch=true&allowWatchBookmarks=true&timeoutSeconds=" + strconv.Itoa(r.seconds) + "&resourceVersion=" + url.QueryEscape(s.reached)
	r.read = func(body *json.Decoder) error {
		opened = time.Now()
		s.Health(nil)
		var err error
		for err == nil {
			err = s.next(body)
		}
		if !errors.Is(err, io.EOF) {
			return err
		}
		if s.events == 0 && time.Since(opened) < time.Second {
			return errors.New("the watch was closed at once")
		}
		return nil
	}
	failure := s.Client.send(r)
	lasted := time.Since(opened)
	if opened.IsZero() {
		lasted = 0
	}
	if s.status.Code != 0 {
		failure.setStatus(s.status)
	}
	// Load balancers cut long requests. A watch that worked just resumes.
	if failure == nil || (failure.Code == 0 && !failure.silent && s.reached != "" && (s.events > 0 || lasted >= time.Second)) {
		s.failures = 0
		return nil
	}
	// The server may refuse the version itself: 410 for an old one, 504 for one
	// from the future, as after a restore of etcd.
	if failure.Refused() || failure.Code == http.StatusGatewayTimeout {
		s.reached = ""
	}
	if lasted >= steadyWatch {
		s.failures = 0
	}
	return failure
}

type watchEvent struct {
	Type   string
	Object json.RawMessage
}

func (s *Stream) next(body *json.Decoder) error {
	event := &watchEvent{}
	err := body.Decode(event)
	version := VersionOf(event.Object)
	if err == nil && (event.Type == "MODIFIED" || event.Type == "ADDED" || event.Type == "DELETED") && s.Event(event.Object, version, event.Type == "DELETED") != nil {
		version = ""
	}
	if err != nil || version == "" || event.Type == "ERROR" {
		return s.breakOff(event, err)
	}
	s.reached = version
	s.events++
	return nil
}

// breakOff ends a watch, which can be resumed only after a cut or a request to slow down. Garbage may come again from the same version.
//
//bundle:apart
func (s *Stream) breakOff(event *watchEvent, err error) error {
	var garbage *json.SyntaxError
	if err != nil && !errors.As(err, &garbage) {
		return err
	}
	if event.Type == "ERROR" {
		_ = json.Unmarshal(event.Object, s.status)
	}
	if s.status.Code != http.StatusTooManyRequests {
		s.reached = ""
	}
	return errNotAPI
}

// VersionOf finds an object's resourceVersion without decoding it. The API server writes that before any label or annotation.
func VersionOf(object json.RawMessage) string {
	_, rest, _ := bytes.Cut(object, []byte(`"resourceVersion":"`))
	version, _, _ := bytes.Cut(rest, []byte(`"`))
	return string(version)
}
