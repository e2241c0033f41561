package routers

import (
	"context"
	"crypto/tls"
	"hash/crc32"
	"net"
	"strings"
	"time"
)

const (
	// A handshake is repeated after a pause that grows to calmest, and is at least spacing for each host.
	calmest = 30 * time.Second
	spacing = 200 * time.Millisecond
	// Traefik lists a certificate while it still builds the routers that will show it. switching is the time that it gets for that.
	switching = 10 * time.Second
)

// visit is how a client of a move would come by HTTPS.
type visit struct {
	host, entryPoint string
	// near is the sum of the routers of its hosts, since an Ingress that changes those may bring or take a certificate.
	near uint32
}

// handshake is what the last one for a visit has shown.
type handshake struct {
	// fault is empty if the certificate is right.
	fault string
	// due is zero until it has been made.
	due   time.Duration
	pause time.Duration
	// hinted means that it is due because of the list.
	hinted bool
}

// certificates finds out what the clients of moves would be shown. It reads no Secret, and sends no request.
//
//bundle:single
type certificates struct {
	lookups *Lookups
	doors   map[string]*door
	records []*record
	known   map[visit]*handshake
	// wrong means that some are, and pending that there may be a Finding to hand in.
	wrong, pending bool
	// listed is the sum of Traefik's last list of its certificates.
	listed uint32
}

// begin takes in the moves that lack only their certificates.
func (c *certificates) begin(records []*record) {
	earlier := c.known
	c.records = records
	c.known = map[visit]*handshake{}
	c.pending = true
	for _, r := range records {
		for _, v := range r.https {
			if c.known[v] = earlier[v]; c.known[v] == nil {
				c.known[v] = &handshake{}
			}
		}
	}
}

// take has those made again at once that a new list of Traefik's certificates may mend.
func (c *certificates) take(list string, now time.Duration) {
	if sum := crc32.ChecksumIEEE([]byte(list)); sum != c.listed {
		c.listed = sum
		for v, last := range c.known {
			if last.fault != "" && (strings.Contains(list, v.host) || strings.Contains(list, wildcardOf(v.host))) {
				last.due = now
				last.hinted = true
			}
		}
	}
}

// work makes the handshakes that are due, one by one for up to three seconds, and hands in what follows. It reports whether more are due.
// A write makes Traefik rebuild its routes, which slows handshakes, so nothing is handed in meanwhile.
func (c *certificates) work(ctx context.Context, now time.Duration) bool {
	more, wrong := false, false
	for v, last := range c.known {
		if last.due <= now {
			if more = clock()-now > 3*time.Second; !more {
				c.repeat(ctx, v, last, now)
			}
		}
		wrong = wrong || last.fault != ""
	}
	c.wrong = wrong
	if c.pending {
		c.pending = false
		for _, r := range c.records {
			c.tell(r)
		}
	}
	return more
}

func (c *certificates) repeat(ctx context.Context, v visit, last *handshake, now time.Duration) {
	fault := shake(ctx, c.doors[v.entryPoint].address, v.host)
	c.pending = c.pending || fault != last.fault || last.due == 0
	last.fault = fault
	last.pause = within(2*last.pause+time.Second, calmest)
	// Each host has its own share of the spacing, so that they do not all come together.
	last.due = now + last.pause + spacing*time.Duration(int(crc32.ChecksumIEEE([]byte(v.host))>>1)%(2*len(c.known)))
	if last.hinted {
		last.hinted = false
		last.due = now + switching
	}
}

func (c *certificates) tell(r *record) {
	finding := r.finding()
	for _, v := range r.https {
		if last := c.known[v]; last.due == 0 {
			return
		} else if last.fault != "" && !finding.Risk {
			finding = &Finding{Routed: true, Risk: true, Cause: newCause("wrong-certificate", v.host, last.fault)}
		}
	}
	c.lookups.tell(r, finding)
}

// shake returns what is wrong with the certificate that this Traefik shows for a host. Who has signed it does not matter.
func shake(ctx context.Context, address, host string) string {
	timed, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	plain, err := (&net.Dialer{}).DialContext(timed, "tcp", address)
	if err != nil {
		return "no connection"
	}
	conn := tls.Client(plain, &tls.Config{ServerName: host, InsecureSkipVerify: true, CurvePreferences: []tls.CurveID{tls.X25519, tls.CurveP256, tls.CurveP384, tls.CurveP521}})
	defer conn.Close()
	// It may fail for want of a client certificate, after Traefik has shown its own.
	_ = conn.HandshakeContext(timed)
	shown := conn.ConnectionState().PeerCertificates
	switch {
	case len(shown) == 0:
		return "a handshake that fails"
	case shown[0].VerifyHostname(host) != nil:
		return "a certificate for another name"
	case time.Now().After(shown[0].NotAfter) || time.Now().Before(shown[0].NotBefore):
		return "a certificate that has expired, or is not valid yet"
	}
	return ""
}
