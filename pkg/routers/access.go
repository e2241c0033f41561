package routers

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/static"
)

const (
	secretHeader = "X-Status-Publisher"
	entryPoint   = "traefik"
	timeout      = time.Minute
)

// paths are all that the plugin reads of the API.
var paths = []string{"version", "overview", "http/routers", "tcp/routers"}

// Access is the way to this Traefik's API.
type Access struct {
	// prefix is the path before each of paths, and origin the scheme and the host.
	prefix    string
	origin    string
	secret    string
	local     string
	transport *http.Transport
}

// NewAccess returns an error with its fix if Traefik's configuration leaves no way.
func NewAccess(traefik static.Config) (*Access, error) {
	var own static.EntryPoint
	for _, each := range traefik.EntryPoints {
		if each.Name == entryPoint && !each.UDP {
			own = each
		}
	}
	switch {
	case static.IsV2():
		return nil, tooOld("2")
	case len(traefik.EntryPoints) == 0:
		return nil, errors.New("the place of Traefik's API is unknown, since its configuration cannot be read; write the part that is refused plainly")
	case traefik.API == nil:
		return nil, errors.New("the API of Traefik is off; add --api=true, which opens no port, or with Helm set api.dashboard: true")
	case own.Port == 0:
		return nil, errors.New("there is no entry point named traefik; add --entryPoints.traefik.address=127.0.0.1:8080")
	}
	secret := make([]byte, 32)
	if _, err := rand.Read(secret); err != nil {
		return nil, err
	}

	a := &Access{prefix: strings.TrimRight(traefik.API.BasePath, "/") + "/api/", secret: hex.EncodeToString(secret), local: "127.0.0.1"}
	host, scheme := traefik.API.Host, "http://"
	if host == "" || host == "0.0.0.0" || host == "::" {
		host = a.local
	} else if strings.Contains(host, ":") {
		a.local = "::1"
	}
	if own.TLS {
		scheme = "https://"
	}
	a.origin = scheme + net.JoinHostPort(host, strconv.Itoa(own.Port))
	// The other end is this very process, and its certificate is made out to others.
	a.transport = &http.Transport{DialContext: dialer(a.local), DisableCompression: true, TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}
	return a, nil
}

func tooOld(version string) error {
	return errors.New("Traefik " + version + " does not tell which Ingress a router is for; upgrade to 3.7 or later")
}

// dialer connects from a loopback address, also to an entry point that is bound to another.
func dialer(local string) func(context.Context, string, string) (net.Conn, error) {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		var from net.Addr = &net.TCPAddr{IP: net.ParseIP(local)}
		d := &net.Dialer{LocalAddr: from}
		conn, err := d.DialContext(ctx, network, address)
		return conn, err
	}
}

// Configuration is the one router that Traefik is to be given. It opens nothing:
// it needs a loopback client, the secret, GET and one of the paths.
func (a *Access) Configuration() json.RawMessage {
	var matchers []string
	for _, path := range paths {
		matchers = append(matchers, fmt.Sprintf("Path(%q)", a.prefix+path))
	}
	rule, _ := json.Marshal(fmt.Sprintf(`ClientIP(%q) && Header(%q, %q) && Method("GET") && (%s)`, a.local, secretHeader, a.secret, strings.Join(matchers, " || ")))
	return json.RawMessage(`{"http":{"routers":{"route-check":{"entryPoints":["` + entryPoint + `"],"service":"api@internal","ruleSyntax":"default","priority":2000000000,"rule":` +
		string(rule) + `,"observability":{"accessLogs":false,"metrics":false,"tracing":false}}}}}`)
}

// get has read consume the reply to a request for a path of the API.
func (a *Access) get(ctx context.Context, path string, read func(body *json.Decoder) error) error {
	timed, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	request, err := http.NewRequestWithContext(timed, http.MethodGet, a.origin+a.prefix+path, http.NoBody)
	if err != nil {
		return err
	}
	request.Header.Set(secretHeader, a.secret)
	reply, err := a.transport.RoundTrip(request)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		return errors.New(reply.Status)
	}
	return read(json.NewDecoder(reply.Body))
}
