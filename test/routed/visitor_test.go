package routed_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"time"
)

// met is what a visitor gets.
type met struct {
	// body is a backend's name and the path that it was asked for, if one has answered.
	body       string
	redirected bool
	// certificate is nil if there was no handshake.
	certificate *x509.Certificate
}

// visit sends a request to Traefik's own port, with all credentials but one.
func (m *move) visit(scheme, host, text string, without lack) met {
	var found met
	from, entryPoint := allowedAddress, map[string]string{"http": "web", "https": "websecure"}[scheme]
	if without == goodAddress {
		from = deniedAddress
	}
	config := &tls.Config{InsecureSkipVerify: true, CurvePreferences: []tls.CurveID{tls.X25519}, VerifyConnection: func(state tls.ConnectionState) error {
		found.certificate = state.PeerCertificates[0]
		return nil
	}}
	if without != clientCert {
		config.Certificates = []tls.Certificate{m.client}
	}
	transport := &http.Transport{DisableKeepAlives: true, TLSClientConfig: config, DialContext: func(ctx context.Context, network, _ string) (net.Conn, error) {
		dialer := net.Dialer{LocalAddr: &net.TCPAddr{IP: net.ParseIP(from)}}
		return dialer.DialContext(ctx, network, m.traefik.Pod.Address(entryPoint))
	}}
	ctx, cancel := context.WithTimeout(m.Context(), 20*time.Second)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, scheme+"://"+host+text, nil)
	m.Must(err)
	if without != password {
		request.SetBasicAuth("alice", "password")
	}
	m.requests.Add(1)
	response, err := transport.RoundTrip(request)
	if err != nil {
		return found
	}
	defer response.Body.Close()
	found.redirected = strings.HasPrefix(response.Header.Get("Location"), "https://"+host)
	if body, _ := io.ReadAll(response.Body); response.StatusCode == http.StatusOK {
		found.body = string(body) + " " + response.Header.Get("X-Path")
	}
	return found
}

// harm says how the visitors of an Ingress would fare worse at Traefik than it asks, if they would.
func (m *move) harm(t *tenant) string {
	for _, host := range t.hosts {
		for _, p := range t.paths {
			text := p.text
			if p.pathType == prefix {
				text = strings.TrimSuffix(text, "/") + "/page"
			}
			want := p.service + " " + text
			if t.feature.rewrites {
				want = p.service + " " + inner
			}
			plain, secure := m.visit("http", host, text, nothingAtAll), m.visit("https", host, text, nothingAtAll)
			// The old controller has sent all clients to HTTPS, if the Ingress asks for that.
			byHTTPS := t.secret != "" || plain.redirected || t.annotations[nginx+"force-ssl-redirect"] != ""
			shown := secure.certificate
			if byHTTPS && (shown == nil || shown.VerifyHostname(host) != nil || time.Now().After(shown.NotAfter)) {
				return "the certificate is wrong for " + host
			}
			for scheme, got := range map[string]met{"http": plain, "https": secure} {
				if scheme == "https" && shown == nil || scheme == "http" && (got.redirected || t.annotations[router+"tls.options"] != "") {
					continue
				}
				if !strings.HasPrefix(got.body, want) {
					return fmt.Sprintf("%s://%s%s gets %q", scheme, host, text, got.body)
				}
				if t.feature.keepsOut != nothingAtAll && m.visit(scheme, host, text, t.feature.keepsOut).body != "" && (scheme == "https" || t.feature.keepsOut != clientCert) {
					return fmt.Sprintf("%s://%s%s is open to a visitor without %s", scheme, host, text, t.feature.keepsOut)
				}
			}
		}
	}
	return ""
}
