package routers

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/pkg/static"
)

const (
	// secretHeader is one that Traefik matches, and like every proxy never passes on.
	secretHeader = "Keep-Alive"
	// greeting stands in the secret's place until it is certain who answers.
	greeting    = "status-publisher"
	proofHeader = "X-Status-Publisher"
	entryPoint  = "traefik"
	timeout     = time.Minute

	// configuration takes the rule, the priority, the proof and its header. The
	// proof names its middleware too, so that no Ingress can ask for that.
	configuration = `{"http":{"routers":{"route-check":{"entryPoints":["traefik"],"service":"api@internal","ruleSyntax":"default","rule":%s,"priority":%d,"middlewares":["%[3]s"],` +
		`"observability":{"accessLogs":false,"metrics":false,"tracing":false}}},"middlewares":{"%[3]s":{"headers":{"customResponseHeaders":{"%s":"%[3]s"}}}}}}`
	// ownRule takes the client, the header, the greeting, the secret and the API's prefix.
	ownRule = `ClientIP(%q) && (Header(%[2]q, %q) && Method("HEAD") && Path("%[5]sversion") || Header(%[2]q, %[4]q) && Method("GET") && ` +
		`(Path("%[5]sversion") || Path("%[5]soverview") || Path("%[5]shttp/routers") || Path("%[5]stcp/routers") || ` +
		`Path("%[5]shttp/middlewares") || Path("%[5]shttp/services") || Path("%[5]scertificates")))`

	httpList       = "http/routers"
	tcpList        = "tcp/routers"
	middlewareList = "http/middlewares"
	serviceList    = "http/services"
	// whole asks for a list in one page, since Traefik may reload between two.
	whole = "?per_page=10000000"
)

// Access is the way to this Traefik's API.
//
//bundle:single
type Access struct {
	// prefix is the path before each of the API's, and origin the scheme and the host.
	prefix string
	origin string
	// secret opens the plugin's router, and proof marks that router's answers. Both
	// are empty with api.insecure, whose router outranks all that can be given to Traefik.
	secret    string
	proof     string
	local     string
	transport *http.Transport
	// sum changes with each byte of the replies since it was last reset.
	sum uint32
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
		return nil, errors.New("it does not work on Traefik 2; upgrade to 3.6 or later")
	case len(traefik.EntryPoints) == 0 || traefik.Routes.Unread:
		return nil, errors.New("a part of Traefik's configuration cannot be read; write its entry points and the options of its providers plainly")
	case traefik.API == nil:
		return nil, errors.New("the API of Traefik is off; add --api=true, which opens no port, or with Helm set api.dashboard: true")
	case own.Port == 0:
		return nil, errors.New("there is no entry point named traefik; add --entryPoints.traefik.address=127.0.0.1:8080")
	}
	random := make([]byte, 48)
	if _, err := rand.Read(random); err != nil {
		return nil, err
	}

	a := &Access{prefix: strings.TrimRight(traefik.API.BasePath, "/") + "/api/", local: "127.0.0.1"}
	if !traefik.API.Insecure || a.prefix != "/api/" {
		a.secret = hex.EncodeToString(random[:32])
		a.proof = hex.EncodeToString(random[32:])
	}
	scheme := "http://"
	if strings.HasPrefix(addressOf(own), "[") {
		a.local = "::1"
	}
	if own.TLS {
		scheme = "https://"
	}
	a.origin = scheme + addressOf(own)
	// The other end is this very process, and its certificate is made out to others.
	a.transport = &http.Transport{DialContext: dialer(a.local), DisableCompression: true, TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}
	return a, nil
}

// addressOf returns where an entry point is reached from within this process.
func addressOf(each static.EntryPoint) string {
	host := each.Host
	if host == "" || host == "0.0.0.0" || host == "::" {
		host = "127.0.0.1"
	}
	return net.JoinHostPort(host, strconv.Itoa(each.Port))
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

// Configuration is the one router that Traefik is to be given, or empty if it needs
// none. It opens nothing: it needs a loopback client, the secret, GET and one of its few paths.
func (a *Access) Configuration() string {
	if a.secret == "" {
		return ""
	}
	rule, _ := json.Marshal(fmt.Sprintf(ownRule, a.local, secretHeader, greeting, a.secret, a.prefix))
	// Traefik keeps the last thousand priorities to itself. Yaegi's math.MaxInt is that of 64 bits everywhere.
	var none uint
	return fmt.Sprintf(configuration, string(rule), ^none>>1-1000, a.proof, proofHeader)
}

// greet finds out, without the secret, whether the plugin's router answers. A
// request that misses it may be written to the access log, with all its headers.
func (a *Access) greet(ctx context.Context) error {
	if a.secret == "" {
		return nil
	}
	return a.send(ctx, http.MethodHead, "version", greeting, func(_ *http.Response) error { return nil })
}

// get has read consume as much as it likes of the reply to a request for a path of the API.
func (a *Access) get(ctx context.Context, path string, read func(body *json.Decoder) error) error {
	return a.send(ctx, http.MethodGet, path, a.secret, func(reply *http.Response) error {
		if reply.StatusCode != http.StatusOK {
			return errors.New("status " + strconv.Itoa(reply.StatusCode))
		}
		sum := crc32.NewIEEE()
		body := io.TeeReader(reply.Body, sum)
		err := read(json.NewDecoder(body))
		if err == nil {
			_, err = io.Copy(io.Discard, body)
		}
		a.sum += sum.Sum32()
		return err
	})
}

func (a *Access) send(ctx context.Context, method, path, secret string, use func(reply *http.Response) error) error {
	timed, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	request, err := http.NewRequestWithContext(timed, method, a.origin+a.prefix+path, http.NoBody)
	if err != nil {
		return err
	}
	request.Header.Set(secretHeader, secret)
	reply, err := a.transport.RoundTrip(request)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	if reply.Header.Get(proofHeader) != a.proof {
		return errors.New("status " + strconv.Itoa(reply.StatusCode) + ", and not from the plugin's router")
	}
	return use(reply)
}
