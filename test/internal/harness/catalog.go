package harness

import (
	"bufio"
	"crypto/sha256"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"sync"
	"sync/atomic"

	"k8s.io/client-go/util/cert"
)

// catalogHost is fixed in Traefik.
const catalogHost = "plugins.traefik.io"

// Catalog stands in for Traefik's plugin catalog, with the release archive of the working tree. It is
// an HTTPS proxy on loopback that answers for the catalog itself, and forwards nothing.
type Catalog struct {
	// Version is the only one that it has.
	Version string
	// Env points a Traefik at it.
	Env []string
	// Downloads counts the times that it has served the archive.
	Downloads atomic.Int32
	// Down makes it answer 503.
	Down atomic.Bool

	archive []byte
	tls     *tls.Config
}

// Catalog starts one.
func (c *Cluster) Catalog() *Catalog {
	c.owner.Helper()
	released, err := releaseArchive()
	c.Must(err)
	chain, key, err := cert.GenerateSelfSignedCertKey(catalogHost, nil, nil)
	c.Must(err)
	pair, err := tls.X509KeyPair(chain, key)
	c.Must(err)
	trusted := filepath.Join(c.dir, fmt.Sprintf("catalog-%x.crt", sha256.Sum256(chain)))
	c.Must(writeFile(trusted, string(chain)))

	catalog := &Catalog{Version: released.version, archive: released.zip, tls: &tls.Config{Certificates: []tls.Certificate{pair}}}
	proxy := httptest.NewServer(http.HandlerFunc(catalog.connect))
	c.owner.Cleanup(proxy.Close)
	catalog.Env = []string{"HTTPS_PROXY=" + proxy.URL, "SSL_CERT_FILE=" + trusted}
	return catalog
}

// connect answers one request in each tunnel. A failure shows in Traefik, as a failed download.
func (k *Catalog) connect(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodConnect || r.Host != catalogHost+":443" {
		http.Error(w, "this proxy knows only "+catalogHost, http.StatusForbidden)
		return
	}
	raw, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	tunnel := tls.Server(raw, k.tls)
	defer tunnel.Close()
	_, _ = io.WriteString(raw, "HTTP/1.1 200 OK\r\n\r\n")
	request, err := http.ReadRequest(bufio.NewReader(tunnel))
	if err != nil {
		return
	}
	answer := httptest.NewRecorder()
	k.answer(answer, request)
	response := answer.Result()
	defer response.Body.Close()
	response.Close = true
	_ = response.Write(tunnel)
}

func (k *Catalog) answer(w http.ResponseWriter, r *http.Request) {
	release := Module + "/" + k.Version
	switch {
	case k.Down.Load():
		http.Error(w, "the catalog is down", http.StatusServiceUnavailable)
	case r.URL.Path == "/public/download/"+release:
		k.Downloads.Add(1)
		_, _ = w.Write(k.archive)
	case r.URL.Path == "/public/validate/"+release && r.Header.Get("X-Plugin-Hash") == fmt.Sprintf("%x", sha256.Sum256(k.archive)):
		w.WriteHeader(http.StatusOK)
	default:
		http.Error(w, "the catalog has only "+release, http.StatusNotFound)
	}
}

type archive struct {
	version string
	zip     []byte
}

var releaseArchive = sync.OnceValues(func() (archive, error) {
	root, err := Root()
	if err != nil {
		return archive{}, err
	}
	version, err := PluginVersion(root)
	if err != nil {
		return archive{}, err
	}
	dir, err := os.MkdirTemp("", "statuspublisher-release-")
	if err != nil {
		return archive{}, err
	}
	defer os.RemoveAll(dir)
	file := filepath.Join(dir, "plugin.zip")
	if _, err := outputOf(exec.Command("go", "run", "-C", filepath.Join(root, "tools"), "./cmd/release", version, file)); err != nil {
		return archive{}, err
	}
	zip, err := os.ReadFile(file)
	return archive{version: version, zip: zip}, err
})

var versionConstant = regexp.MustCompile(`(?m)^const Version = "(.+)"$`)

// PluginVersion returns the version that a copy of the repository declares.
func PluginVersion(root string) (string, error) {
	source, err := os.ReadFile(filepath.Join(root, "plugin", "plugin.go"))
	if err != nil {
		return "", err
	}
	match := versionConstant.FindSubmatch(source)
	if match == nil {
		return "", errors.New("plugin/plugin.go declares no const Version")
	}
	return string(match[1]), nil
}
