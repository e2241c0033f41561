package kube

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// maxRetryAfter bounds the pause that a server can ask for.
const maxRetryAfter = 5 * time.Minute

// Failure is a request that did not succeed. It is not an error value, because
// Yaegi cannot match error types that interpreted code declares.
type Failure struct {
	// Code is the HTTP status, or 0 when no whole and valid reply came.
	Code    int
	Message string
	// RetryAfter is the pause that the server asked for.
	RetryAfter time.Duration

	request *request
	server  string
	// silent means that the server did not even end the request on time.
	silent bool
}

// NewFailure describes the failure of a request with that verb, such as "update".
func NewFailure(verb string, source Source, code int, message string) *Failure {
	return &Failure{Code: code, Message: message, request: &request{verb: verb, resource: source.Resource, namespace: source.Namespace}}
}

// apiStatus is the API's description of an error.
type apiStatus struct {
	Code    int
	Message string
	Details struct{ RetryAfterSeconds int }
}

func (f *Failure) readReply(reply *http.Response) {
	status := &apiStatus{}
	_ = json.NewDecoder(io.LimitReader(reply.Body, maxErrorBody)).Decode(status)
	status.Code = reply.StatusCode
	if seconds, err := strconv.Atoi(reply.Header.Get("Retry-After")); err == nil {
		status.Details.RetryAfterSeconds = seconds
	}
	f.setStatus(status)
}

func (f *Failure) setStatus(status *apiStatus) {
	f.Code = status.Code
	f.Message = firstSet(status.Message, http.StatusText(status.Code))
	if len(f.Message) > 500 {
		f.Message = strings.ToValidUTF8(f.Message[:500], "") + "..."
	}
	f.RetryAfter = maxRetryAfter
	if seconds := status.Details.RetryAfterSeconds; seconds < int(maxRetryAfter/time.Second) {
		f.RetryAfter = time.Duration(seconds) * time.Second
	}
}

// Unavailable reports whether the API server, or the way to it, is at fault.
func (f *Failure) Unavailable() bool {
	return f.Code < 400 || f.Code == http.StatusTooManyRequests || f.Code >= 500
}

// Outdated reports whether a write met another version of the Ingress, or none.
func (f *Failure) Outdated() bool {
	return f.request.verb == "update" && (f.Code == http.StatusConflict || f.Code == http.StatusNotFound)
}

// Refused reports whether the server objects to this one request, as an
// admission policy does, rather than to the client or to all like it.
func (f *Failure) Refused() bool {
	if f.Code == http.StatusForbidden {
		return (f.request.verb == "update" || f.request.verb == "create") && !strings.Contains(f.Message, "cannot "+f.request.verb+" resource")
	}
	return !f.Unavailable() && !f.Outdated() && f.Code != http.StatusUnauthorized
}

// Cause is equal for failures that one fix cures.
func (f *Failure) Cause() string {
	switch {
	case f.Unavailable():
		return "unavailable"
	case f.Code == http.StatusUnauthorized:
		return "unauthorized"
	case f.request.verb == "update":
		return fmt.Sprintf("%d update %t", f.Code, f.Refused())
	}
	return fmt.Sprintf("%d %s %s", f.Code, string(f.request.resource), f.request.namespace)
}

// Explain says what happened and what to do.
func (f *Failure) Explain() string {
	r := f.request
	resource, verbs := string(r.resource), "list, watch"
	switch r.verb {
	case "update":
		resource, verbs = resource+"/status", "update"
	case "get", "create":
		verbs = r.verb
	}
	what := "cannot " + r.verb + " " + resource
	if r.namespace != "" {
		what += " in namespace " + r.namespace
	}
	// Without the object's name, one cause reads the same for every Ingress.
	said := strings.Replace(f.Message, ` "`+r.name+`"`, "", 1)
	said = strings.ReplaceAll(said, "; ", ", ") // a semicolon starts the advice
	if f.Code != 0 {
		said = strconv.Itoa(f.Code) + " " + said
	}
	switch {
	case f.Unavailable():
		return fmt.Sprintf("the Kubernetes API at %s is failing: %s (%s); addresses stay and requests are retried; if it lasts, check the API server, its CA and the network path to it", f.server, what, said)
	case f.Code == http.StatusUnauthorized:
		return "the Kubernetes API rejects Traefik's token (401); addresses stay and the token is read again for each retry; check that the service account exists and its token is current"
	case f.Outdated():
		return fmt.Sprintf("its status cannot be written, because the watch shows a version of the Ingress that the API server no longer has (%d); it is retried; if it lasts, restart Traefik", f.Code)
	case r.verb == "update" && f.Refused():
		return fmt.Sprintf("the API server refuses the status (%s); it is retried; if an admission policy refuses it, exempt ingresses/status, or annotate the Ingress %s: \"true\"", said, IgnoreAnnotation)
	case f.Code == http.StatusForbidden:
		return fmt.Sprintf("%s (403 Forbidden); add to Traefik's role the rule {apiGroups: [%q], resources: [%s], verbs: [%s]}", what, groups[r.resource], resource, verbs)
	case f.Code == http.StatusBadRequest && r.selector != "":
		return fmt.Sprintf("%s with labelSelector %q (%s); correct the labelSelector option", what, r.selector, said)
	}
	return fmt.Sprintf("%s (%s); it is retried; check that %s is the API server of Kubernetes 1.21 or later", what, said, f.server)
}

// Denied reports whether the object is forbidden or absent, which a retry
// alone does not cure.
func (f *Failure) Denied() bool {
	return f.Code == http.StatusForbidden || f.Code == http.StatusNotFound
}
