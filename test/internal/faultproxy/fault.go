package faultproxy

import (
	"encoding/json"
	"io"
	"net/http"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Fault answers a request in the API server's place, and may consult the API server.
type Fault func(w http.ResponseWriter, r *http.Request, apiServer http.Handler)

// Pass changes nothing.
func Pass(w http.ResponseWriter, r *http.Request, apiServer http.Handler) { apiServer.ServeHTTP(w, r) }

// Abort breaks the request off with no answer.
func Abort(http.ResponseWriter, *http.Request, http.Handler) { panic(http.ErrAbortHandler) }

// Reply answers with exactly that code and body.
func Reply(code int, body string) Fault {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.WriteHeader(code)
		_, _ = io.WriteString(w, body) // A client that has gone is its own affair.
	}
}

// Status answers with an error as the API server writes one.
func Status(code int) Fault { return Reply(code, encode(failure(code))) }

// ErrorEvent opens a watch, and ends it with an ERROR event.
func ErrorEvent(code int) Fault {
	return Reply(http.StatusOK, `{"type":"ERROR","object":`+encode(failure(code))+"}\n")
}

// RetryAfter is Status with a Retry-After header.
func RetryAfter(code, seconds int) Fault {
	return func(w http.ResponseWriter, r *http.Request, apiServer http.Handler) {
		w.Header().Set("Retry-After", strconv.Itoa(seconds))
		Status(code)(w, r, apiServer)
	}
}

func failure(code int) metav1.Status {
	return metav1.Status{
		TypeMeta: metav1.TypeMeta{Kind: "Status", APIVersion: "v1"},
		Status:   metav1.StatusFailure,
		Message:  http.StatusText(code),
		Code:     int32(code),
	}
}

func encode(status metav1.Status) string {
	text, _ := json.Marshal(status) // A Status always encodes.
	return string(text)
}

// SetQuery passes the request on with one query parameter replaced.
func SetQuery(name, value string) Fault {
	return func(w http.ResponseWriter, r *http.Request, apiServer http.Handler) {
		r = r.Clone(r.Context())
		query := r.URL.Query()
		query.Set(name, value)
		r.URL.RawQuery = query.Encode()
		apiServer.ServeHTTP(w, r)
	}
}

// SpoilToken passes the request on with a token that the API server rejects.
func SpoilToken(w http.ResponseWriter, r *http.Request, apiServer http.Handler) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer expired")
	apiServer.ServeHTTP(w, r)
}

// Hold keeps the request waiting until release is closed, and then gives it to the next fault.
func Hold(release <-chan struct{}, next Fault) Fault {
	return func(w http.ResponseWriter, r *http.Request, apiServer http.Handler) {
		select {
		case <-release:
			next(w, r, apiServer)
		case <-r.Context().Done():
			panic(http.ErrAbortHandler)
		}
	}
}

// Delay passes the request on after a while.
func Delay(by time.Duration) Fault {
	return func(w http.ResponseWriter, r *http.Request, apiServer http.Handler) {
		time.Sleep(by)
		apiServer.ServeHTTP(w, r)
	}
}

// CutShort lets the API server act, and breaks its reply off within the first object.
func CutShort(w http.ResponseWriter, r *http.Request, apiServer http.Handler) {
	apiServer.ServeHTTP(cutter{w}, r)
}

type cutter struct{ http.ResponseWriter }

func (c cutter) Write(data []byte) (int, error) {
	const shorterThanAnyObject = 60
	_, _ = c.ResponseWriter.Write(data[:min(len(data)/2, shorterThanAnyObject)])
	_ = http.NewResponseController(c.ResponseWriter).Flush()
	panic(http.ErrAbortHandler)
}

func (c cutter) Unwrap() http.ResponseWriter { return c.ResponseWriter }
