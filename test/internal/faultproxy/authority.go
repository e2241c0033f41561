package faultproxy

import (
	"crypto/tls"
	"fmt"

	"k8s.io/client-go/util/cert"
)

// authority is a certificate for 127.0.0.1, signed by a CA made for it alone.
type authority struct {
	certificate tls.Certificate
	// chain is the certificate and then the CA, in PEM.
	chain []byte
}

func newAuthority() (authority, error) {
	chain, key, err := cert.GenerateSelfSignedCertKey("127.0.0.1", nil, nil)
	if err != nil {
		return authority{}, fmt.Errorf("making the proxy's certificate: %w", err)
	}
	certificate, err := tls.X509KeyPair(chain, key)
	return authority{certificate, chain}, err
}

// CA returns, in PEM, what a client must trust to connect now.
func (p *Proxy) CA() []byte {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.authority.chain
}

// RotateCA gives new connections a certificate from another CA. Open ones go on: see Disconnect.
func (p *Proxy) RotateCA() error {
	next, err := newAuthority()
	if err != nil {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.authority = next
	return nil
}

// FailedHandshakes counts the connections, from anyone, that ended before TLS was set up.
func (p *Proxy) FailedHandshakes() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.distrusted
}

func (p *Proxy) certificate(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	current := p.authority.certificate
	return &current, nil
}
