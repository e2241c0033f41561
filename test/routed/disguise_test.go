package routed_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"regexp"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// unseenVersion is what a disguised Traefik calls itself.
const unseenVersion = "4.2.0"

// listed is a router as Traefik's API has it.
type listed = map[string]any

// disguise makes the routers of Ingresses look as those of a Traefik that nobody has seen.
type disguise struct {
	name string
	// opaque means that the check cannot know what the routers do.
	opaque  bool
	changes []func(listed)
}

var disguises = []disguise{
	{name: "origin moved", changes: []func(listed){moveOrigin, renameRouter, respell}},
	{name: "origin renamed", changes: []func(listed){renameOrigin, respell}},
	{name: "origin dropped", changes: []func(listed){dropOrigin, renameRouter}},
	{name: "rules respelled", changes: []func(listed){respell, renameRouter}},
	{name: "a new matcher", opaque: true, changes: []func(listed){addMatcher}},
	{name: "a new matcher, no origin", opaque: true, changes: []func(listed){addMatcher, dropOrigin, renameRouter}},
	{name: "services renamed", opaque: true, changes: []func(listed){renameService}},
}

func dropOrigin(r listed) {
	delete(r, "metadata")
	delete(r, "observability")
}

func moveOrigin(r listed) {
	r["provenance"] = []any{r["metadata"], r["observability"]}
	r["metadata"], r["observability"] = []any{"a list"}, "a text"
}

func renameOrigin(r listed) {
	for _, field := range []string{"metadata", "observability"} {
		text, _ := json.Marshal(r[field])
		r[field] = json.RawMessage(strings.NewReplacer(`"name"`, `"object"`, `"ingressName"`, `"object"`).Replace(string(text)))
	}
}

func hashed(name any) string {
	return fmt.Sprintf("%.6x", sha256.Sum256(fmt.Append(nil, name)))
}

func renameRouter(r listed) { r["name"] = hashed(r["name"]) }

func renameService(r listed) { r["service"] = hashed(r["service"]) }

func addMatcher(r listed) { r["rule"] = fmt.Sprintf("(%s) && Tenant(`any`)", r["rule"]) }

var plainMatcher = regexp.MustCompile("\\b(Host|Path|PathPrefix)\\([\"`]([\\w./-]+)[\"`]\\)")

// respell writes a rule in other words of the same meaning.
func respell(r listed) {
	rule, _ := r["rule"].(string)
	r["rule"] = "!(!(" + plainMatcher.ReplaceAllStringFunc(rule, func(matcher string) string {
		parts := plainMatcher.FindStringSubmatch(matcher)
		text := regexp.QuoteMeta(parts[2])
		return map[string]string{"Host": "HostRegexp( `^" + text + "$` )", "Path": "(PathRegexp(`^" + text + "$`))", "PathPrefix": "pathregexp(`^" + text + ".*`)"}[parts[1]]
	}) + "))"
}

// standIn takes Traefik's own entry point on 127.0.0.1, where the plugin asks. Traefik has it on all
// addresses, so it is still reached on 127.0.0.2. It returns the flags for that.
func (r *round) standIn(port int) []string {
	shared := net.ListenConfig{Control: func(_, _ string, socket syscall.RawConn) error {
		return socket.Control(func(fd uintptr) { r.Must(unix.SetsockoptInt(int(fd), unix.SOL_SOCKET, unix.SO_REUSEPORT, 1)) })
	}}
	listener, err := shared.Listen(r.Context(), "tcp", "127.0.0.1:"+strconv.Itoa(port))
	r.Must(err)
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: &httputil.ReverseProxy{
		Rewrite: func(request *httputil.ProxyRequest) {
			request.Out.URL.Scheme, request.Out.URL.Host = "http", "127.0.0.2:"+strconv.Itoa(port)
			request.Out.Header["Keep-Alive"] = request.In.Header["Keep-Alive"]
		},
		ModifyResponse: r.disguise.apply,
		ErrorHandler:   func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
	}}}
	server.Start()
	r.t.Cleanup(server.Close)
	return []string{"--entryPoints.traefik.address=:" + strconv.Itoa(port), "--entryPoints.traefik.reusePort=true"}
}

func (d *disguise) apply(reply *http.Response) error {
	var answer any
	switch path := reply.Request.URL.Path; {
	case reply.StatusCode != http.StatusOK || reply.Request.Method != http.MethodGet:
		return nil
	case path == "/api/version":
		answer = listed{"Version": unseenVersion}
	case strings.HasSuffix(path, "/routers"):
		routers := []listed{}
		body := json.NewDecoder(reply.Body)
		body.UseNumber()
		if err := body.Decode(&routers); err != nil {
			return err
		}
		for _, router := range routers {
			for _, change := range d.changes {
				if provider, _ := router["provider"].(string); strings.HasPrefix(provider, "kubernetes") {
					change(router)
				}
			}
		}
		answer = routers
	default:
		return nil
	}
	text, err := json.Marshal(answer)
	_ = reply.Body.Close()
	reply.Body, reply.ContentLength = io.NopCloser(bytes.NewReader(text)), -1
	reply.Header.Del("Content-Length")
	return err
}
