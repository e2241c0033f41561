package harness

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"
)

const (
	auditLog    = "audit.log"
	auditPolicy = `apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules:
  - {level: None, userGroups: ["system:masters"]}
  - {level: Metadata}
`
	pluginUserAgent = "traefik-status-publisher/"
)

// Request is one request as the API server logged it.
type Request struct {
	Time      time.Time
	UserAgent string
	// Pod is the one that the request's token is bound to.
	Pod  string
	Verb string
	// Resource includes the subresource, as in "ingresses/status".
	Resource  string
	Namespace string
	Name      string
	URI       string
	Code      int
}

// Requests is in the order of the answers.
type Requests []Request

// Where keeps the requests that match.
func (all Requests) Where(match func(Request) bool) Requests {
	var kept Requests
	for _, request := range all {
		if match(request) {
			kept = append(kept, request)
		}
	}
	return kept
}

// Writes keeps the attempts to change anything, refused ones too.
func (all Requests) Writes() Requests {
	return all.Where(func(r Request) bool { return r.Verb != "get" && r.Verb != "list" && r.Verb != "watch" })
}

// Named keeps the requests for objects of that name.
func (all Requests) Named(name string) Requests {
	return all.Where(func(r Request) bool { return r.Name == name })
}

// WithCode keeps the requests answered with that HTTP status.
func (all Requests) WithCode(code int) Requests {
	return all.Where(func(r Request) bool { return r.Code == code })
}

// Count returns nil if there are exactly that many, and lists them otherwise.
func (all Requests) Count(want int) error {
	if len(all) == want {
		return nil
	}
	var list strings.Builder
	for _, r := range all[:min(len(all), 20)] {
		fmt.Fprintf(&list, "\n  %s: %s %s: %d", r.Pod, r.Verb, r.URI, r.Code)
	}
	return fmt.Errorf("want %d requests, got %d%s", want, len(all), &list)
}

// PluginRequests is the plugin's part of Requests.
func (c *Cluster) PluginRequests() Requests {
	c.owner.Helper()
	return c.Requests().Where(func(r Request) bool { return strings.HasPrefix(r.UserAgent, pluginUserAgent) })
}

// Requests returns what everyone but the administrator has sent. A request is logged just after its
// answer, so its effect can show a moment before it does. A watch counts once, when it starts.
func (c *Cluster) Requests() Requests {
	c.owner.Helper()
	c.Must(c.audit.read(c.space.path(auditLog)))
	return c.audit.requests
}

// ForgetRequests makes Requests start again from now.
func (c *Cluster) ForgetRequests() {
	c.owner.Helper()
	info, err := os.Stat(c.space.path(auditLog))
	c.Must(err)
	c.audit = auditReader{offset: info.Size()}
}

// auditReader has turned the log up to offset into requests.
type auditReader struct {
	offset   int64
	requests Requests
}

type auditEvent struct {
	Stage, Verb, UserAgent, RequestURI string
	RequestReceivedTimestamp           time.Time
	User                               struct{ Extra map[string][]string }
	ObjectRef                          struct{ Resource, Subresource, Namespace, Name string }
	ResponseStatus                     struct{ Code int }
}

func (a *auditReader) read(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := file.Seek(a.offset, io.SeekStart); err != nil {
		return err
	}
	for lines := bufio.NewReader(file); ; {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return nil // A line with no end is still being written.
		}
		var event auditEvent
		if err := errors.Join(err, json.Unmarshal(line, &event)); err != nil {
			return fmt.Errorf("reading the audit log: %w", err)
		}
		a.offset += int64(len(line))
		if event.Verb != "watch" || event.Stage == "ResponseStarted" {
			a.requests = append(a.requests, event.request())
		}
	}
}

func (e auditEvent) request() Request {
	return Request{
		Time:      e.RequestReceivedTimestamp,
		UserAgent: e.UserAgent,
		Pod:       strings.Join(e.User.Extra["authentication.kubernetes.io/pod-name"], ""),
		Verb:      e.Verb,
		Resource:  strings.TrimSuffix(e.ObjectRef.Resource+"/"+e.ObjectRef.Subresource, "/"),
		Namespace: e.ObjectRef.Namespace,
		Name:      e.ObjectRef.Name,
		URI:       e.RequestURI,
		Code:      e.ResponseStatus.Code,
	}
}
