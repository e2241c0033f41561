package faultproxy_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/faultproxy"
)

const (
	ingresses = "/apis/networking.k8s.io/v1/namespaces/apps/ingresses"
	reply     = `{"kind":"Ingress"}`
	plugin    = "traefik-status-publisher/test"
)

// start puts a proxy before a server that sends one object, and then keeps a watch open.
func start(t *testing.T) *faultproxy.Proxy {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, reply)
		if r.URL.Query().Has("watch") {
			w.(http.Flusher).Flush()
			<-r.Context().Done()
		}
	}))
	t.Cleanup(server.Close)
	proxy, err := faultproxy.Start(server.URL, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	require.NoError(t, err)
	t.Cleanup(proxy.Close)
	return proxy
}

type client struct {
	url, userAgent string
	transport      *http.Transport
}

func connect(proxy *faultproxy.Proxy, userAgent string) client {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(proxy.CA())
	protocols := &http.Protocols{}
	protocols.SetHTTP2(true)
	return client{proxy.URL, userAgent, &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, Protocols: protocols}}
}

func (c client) open(ctx context.Context, method, path string) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.url+path, strings.NewReader("sent"))
	if err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", c.userAgent)
	response, err := c.transport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	return response.Body, nil
}

func (c client) read(ctx context.Context, method, path string) (string, error) {
	body, err := c.open(ctx, method, path)
	if err != nil {
		return "", err
	}
	defer body.Close()
	text, err := io.ReadAll(body)
	return string(text), err
}

func (c client) lists(t *testing.T, want string) {
	t.Helper()
	got, err := c.read(t.Context(), http.MethodGet, ingresses)
	require.NoError(t, err)
	require.Equal(t, want, got)
}

func TestFaultsHitOnlyThePluginUntilTheyEnd(t *testing.T) {
	proxy := start(t)
	end := proxy.Inject(faultproxy.Any, faultproxy.Reply(http.StatusBadGateway, "no"))
	connect(proxy, "traefik/3").lists(t, reply)
	connect(proxy, plugin).lists(t, "no")
	end()
	_, err := connect(proxy, plugin).read(t.Context(), http.MethodPut, ingresses+"/shop/status")
	require.NoError(t, err)

	got := proxy.Requests()
	require.Len(t, got, 2)
	require.Equal(t, []any{faultproxy.List, true, 502}, []any{got[0].Verb, got[0].Faulted, got[0].Code})
	require.Equal(t, []any{faultproxy.Update, false, 200}, []any{got[1].Verb, got[1].Faulted, got[1].Code})
	require.Equal(t, []string{"ingresses", "apps", "shop", "sent"}, []string{got[1].Resource, got[1].Namespace, got[1].Name, string(got[1].Body)})
}

func TestCutShortLeavesPartOfTheReply(t *testing.T) {
	proxy := start(t)
	proxy.Inject(faultproxy.Any, faultproxy.CutShort)
	got, err := connect(proxy, plugin).read(t.Context(), http.MethodGet, ingresses)
	require.Error(t, err)
	require.Equal(t, reply[:len(reply)/2], got)
}

// onCancel is a watch whose server reacts to the end of the request by calling last.
func onCancel(last faultproxy.Fault) faultproxy.Fault {
	return func(w http.ResponseWriter, r *http.Request, apiServer http.Handler) {
		w.WriteHeader(http.StatusOK)
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
		last(w, r, apiServer)
	}
}

// A server that is told of a watch's end may finish its reply or break it off, whichever comes first.
func TestTheProxyAloneDecidesHowAWatchEnds(t *testing.T) {
	for name, server := range map[string]faultproxy.Fault{
		"a real server":            faultproxy.Pass,
		"a server that finishes":   onCancel(func(http.ResponseWriter, *http.Request, http.Handler) {}),
		"a server that breaks off": onCancel(faultproxy.Abort),
	} {
		t.Run(name, func(t *testing.T) {
			proxy := start(t)
			proxy.Inject(faultproxy.Any, server)
			stopWith := func(stop func(faultproxy.Match) int) error {
				watch, err := connect(proxy, plugin).open(t.Context(), http.MethodGet, ingresses+"?watch=true")
				require.NoError(t, err)
				defer watch.Close()
				require.Zero(t, stop(faultproxy.Verbs(faultproxy.Watch).Of("services")))
				require.Equal(t, 1, stop(faultproxy.Any))
				_, err = io.ReadAll(watch)
				return err
			}
			require.Error(t, stopWith(proxy.CutWatches))
			require.NoError(t, stopWith(proxy.EndWatches))
		})
	}
}

func TestSilentConnectionNeitherAnswersNorCloses(t *testing.T) {
	proxy := start(t)
	silenced, traefik := connect(proxy, plugin), connect(proxy, "traefik/3")
	silenced.lists(t, reply)
	traefik.lists(t, reply)
	require.Equal(t, 1, proxy.Silence())

	ctx, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond)
	defer cancel()
	_, err := silenced.read(ctx, http.MethodGet, ingresses)
	require.ErrorIs(t, err, context.DeadlineExceeded)
	require.Len(t, proxy.Requests(), 1)
	traefik.lists(t, reply)
	connect(proxy, plugin).lists(t, reply)
}

func TestRotatedCAIsNeededForNewConnections(t *testing.T) {
	proxy := start(t)
	stale := connect(proxy, plugin)
	require.NoError(t, proxy.RotateCA())
	_, err := stale.read(t.Context(), http.MethodGet, ingresses)
	require.ErrorAs(t, err, &x509.UnknownAuthorityError{})
	require.Eventually(t, func() bool { return proxy.FailedHandshakes() == 1 }, time.Minute, 10*time.Millisecond)
	connect(proxy, plugin).lists(t, reply)
}
