package harness

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

const dynamicDir = "dynamic"

// DynamicFile is a name in Traefik.Files that a leased cluster's Traefik reads with its file provider, and watches.
const DynamicFile = dynamicDir + "/routes.yaml"

// readsDynamicDir is false where Traefik is measured or shown, and where a test sets up the file provider itself.
func (r *Replica) readsDynamicDir() bool {
	own := func(flag string) bool { return strings.HasPrefix(flagName(flag), "--providers.file.") }
	return r.cluster != nil && r.cluster.pooled && !slices.ContainsFunc(r.traefik.Flags, own)
}

// stageDefaultCertificate gives Traefik one that covers no test's host. With none, it makes an RSA key at each change of its routes.
func (r *Replica) stageDefaultCertificate() {
	r.cluster.owner.Helper()
	if r.readsDynamicDir() {
		made := r.cluster.Certificate(24*time.Hour, "default.invalid")
		r.WriteFile(dynamicDir+"/certificate.yaml", fmt.Sprintf("tls: {stores: {default: {defaultCertificate: {certFile: %q, keyFile: %q}}}}\n", made.Cert, made.Key))
	}
}
