package harness

import (
	"cmp"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"math/big"
	"time"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Certificate is one that has signed itself, in PEM. It suits a server, a client and an authority.
type Certificate struct{ Cert, Key string }

// Certificate makes one for these names, which expires after a time that may be negative.
func (c *Cluster) Certificate(lasts time.Duration, names ...string) Certificate {
	c.owner.Helper()
	made, err := NewCertificate(lasts, names...)
	c.Must(err)
	return made
}

// NewCertificate is Certificate with no cluster.
func NewCertificate(lasts time.Duration, names ...string) (Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return Certificate{}, err
	}
	template := &x509.Certificate{
		SerialNumber: big.NewInt(time.Now().UnixNano()), Subject: pkix.Name{CommonName: names[0]}, DNSNames: names,
		NotBefore: time.Now().Add(-48 * time.Hour), NotAfter: time.Now().Add(lasts), IsCA: true, BasicConstraintsValid: true,
	}
	cert, err := x509.CreateCertificate(rand.Reader, template, template, &key.PublicKey, key)
	private, keyErr := x509.MarshalPKCS8PrivateKey(key)
	return Certificate{
		Cert: string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert})),
		Key:  string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})),
	}, errors.Join(err, keyErr)
}

// Data is what its Secret holds.
func (c Certificate) Data() map[string]string {
	return map[string]string{"tls.crt": c.Cert, "tls.key": c.Key, "ca.crt": c.Cert}
}

// Secret makes or replaces one in Apps.
func (c *Cluster) Secret(name string, data map[string]string) {
	c.owner.Helper()
	c.Namespace(Apps)
	secrets, secret := c.Client.CoreV1().Secrets(Apps), &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: name}, StringData: data}
	_, err := secrets.Create(c.Context(), secret, metav1.CreateOptions{})
	if apierrors.IsAlreadyExists(err) {
		_, err = secrets.Update(c.Context(), secret, metav1.UpdateOptions{})
	}
	c.Must(err)
}

// TLS gives an Ingress spec.tls for the hosts of its rules.
func TLS(secret string) IngressOption {
	return func(i *networkingv1.Ingress) {
		entry := networkingv1.IngressTLS{SecretName: secret}
		for _, rule := range i.Spec.Rules {
			entry.Hosts = append(entry.Hosts, cmp.Or(rule.Host, (&Ingress{Namespace: i.Namespace, Name: i.Name}).Host()))
		}
		i.Spec.TLS = []networkingv1.IngressTLS{entry}
	}
}
