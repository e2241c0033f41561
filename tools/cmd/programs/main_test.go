package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/traefikstatuspublisher/traefik-status-publisher/tools/internal/fixture"
)

const (
	etcdArchive = "github.com/etcd-io/etcd/releases/download/v3.4.16/etcd-v3.4.16-linux-amd64.tar.gz"
	etcdSums    = "github.com/etcd-io/etcd/releases/download/v3.4.16/SHA256SUMS"
)

// standIn plays every maker's host. Its transport sends all requests to loopback, whatever their URL.
type standIn struct {
	installer
	server   *httptest.Server
	files    map[string]string // by host and path
	serve    func(w http.ResponseWriter, name string)
	requests atomic.Int64
	bin      string // all of PATH
}

func newStandIn(t *testing.T) *standIn {
	s := &standIn{files: map[string]string{}, bin: t.TempDir()}
	t.Setenv("PATH", s.bin)
	t.Setenv("KUBEBUILDER_ASSETS", "")
	t.Setenv("TRAEFIK_BIN", "")
	s.serve = func(w http.ResponseWriter, name string) {
		text, ok := s.files[name]
		if !ok {
			w.WriteHeader(http.StatusNotFound)
		}
		_, _ = io.WriteString(w, text)
	}
	s.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.requests.Add(1)
		s.serve(w, r.Host+r.URL.Path)
	}))
	t.Cleanup(s.server.Close)
	s.installer = installer{root: t.TempDir(), platform: platform{"linux", "amd64"}, client: &http.Client{Transport: s}, progress: io.Discard}
	s.publish(etcdArchive, etcdSums, tarGz(t, "etcd-v3.4.16-linux-amd64/etcd"))
	return s
}

func (s *standIn) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.URL.Scheme, r.URL.Host = "http", s.server.Listener.Addr().String()
	return s.server.Client().Transport.RoundTrip(r)
}

func (s *standIn) publish(file, sums, content string) {
	s.files[file] = content
	s.files[sums] = fmt.Sprintf("%x", sha256.Sum256([]byte(content)))
	if !strings.HasSuffix(sums, ".sha256") {
		s.files[sums] = fmt.Sprintf("%064d  %[2]s.sbom\n%s  %[2]s\n", 0, path.Base(file), s.files[sums])
	}
}

func (s *standIn) run(ctx context.Context, args ...string) (string, error) {
	var out strings.Builder
	err := run(ctx, s.installer, args, &out)
	return strings.TrimSpace(out.String()), err
}

func (s *standIn) wantProgram(t *testing.T, arg, content string) {
	t.Helper()
	program, err := s.run(t.Context(), arg)
	if err != nil {
		t.Error(err)
		return
	}
	got, err := os.ReadFile(program)
	if err = errors.Join(err, checkExecutable(program)); err != nil || string(got) != content || !filepath.IsAbs(program) {
		t.Errorf("%s: %s holds %q (%v), want %q", arg, program, got, err, content)
	}
}

func (s *standIn) wantNothingKept(t *testing.T) {
	t.Helper()
	kept, _ := filepath.Glob(filepath.Join(s.root, ".programs", "*", "*"))
	if len(kept) != 1 || filepath.Base(kept[0]) != "lock" {
		t.Errorf("want only the lock file, found %q", kept)
	}
}

// tarGz holds a program whose content is "program", after a document of the same name.
func tarGz(t *testing.T, name string) string {
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	w := tar.NewWriter(zipped)
	err := errors.Join(
		w.WriteHeader(&tar.Header{Name: "docs/" + path.Base(name), Mode: 0o644}),
		w.WriteHeader(&tar.Header{Name: name, Mode: 0o755, Size: 7}))
	_, writeErr := io.WriteString(w, "program")
	if err := errors.Join(err, writeErr, w.Close(), zipped.Close()); err != nil {
		t.Fatal(err)
	}
	return archive.String()
}

// zipped is tarGz for a .zip.
func zipped(t *testing.T, name string) string {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	if err := errors.Join(w.AddFS(fstest.MapFS{"LICENSE.txt": {}, name: {Data: []byte("program")}}), w.Close()); err != nil {
		t.Fatal(err)
	}
	return archive.String()
}

func TestEveryProgramInstallsFromItsMakersRelease(t *testing.T) {
	const k8s = "dl.k8s.io/release/v1.34.3/bin/linux/amd64/"
	for _, c := range []struct{ arg, file, sums, member string }{
		{"etcd", etcdArchive, "SHA256SUMS", "etcd-v3.4.16-linux-amd64/etcd"},
		{"kube-apiserver", k8s + "kube-apiserver", "kube-apiserver.sha256", ""},
		{"kube-controller-manager", k8s + "kube-controller-manager", "kube-controller-manager.sha256", ""},
		{"kubectl", k8s + "kubectl", "kubectl.sha256", ""},
		{"helm", "get.helm.sh/helm-v4.2.0-linux-amd64.tar.gz", "helm-v4.2.0-linux-amd64.tar.gz.sha256sum", "linux-amd64/helm"},
		{"golangci-lint", "github.com/golangci/golangci-lint/releases/download/v2.12.2/golangci-lint-2.12.2-linux-amd64.tar.gz", "golangci-lint-2.12.2-checksums.txt", "golangci-lint-2.12.2-linux-amd64/golangci-lint"},
		{"actionlint", "github.com/rhysd/actionlint/releases/download/v1.7.12/actionlint_1.7.12_linux_amd64.tar.gz", "actionlint_1.7.12_checksums.txt", "actionlint"},
		{"prometheus", "github.com/prometheus/prometheus/releases/download/v2.34.0/prometheus-2.34.0.linux-amd64.tar.gz", "sha256sums.txt", "prometheus-2.34.0.linux-amd64/prometheus"},
		{"kustomize", "github.com/kubernetes-sigs/kustomize/releases/download/kustomize/v5.8.1/kustomize_v5.8.1_linux_amd64.tar.gz", "checksums.txt", "kustomize"},
		{"tofu", "github.com/opentofu/opentofu/releases/download/v1.11.5/tofu_1.11.5_linux_amd64.tar.gz", "tofu_1.11.5_SHA256SUMS", "tofu"},
		{"terraform-provider-helm", "releases.hashicorp.com/terraform-provider-helm/3.1.2/terraform-provider-helm_3.1.2_linux_amd64.zip", "terraform-provider-helm_3.1.2_SHA256SUMS", "terraform-provider-helm_v3.1.2_x5"},
		{"traefik@3.7.1", "github.com/traefik/traefik/releases/download/v3.7.1/traefik_v3.7.1_linux_amd64.tar.gz", "traefik_v3.7.1_checksums.txt", "traefik"},
		{"traefik@2.11.2", "github.com/traefik/traefik/releases/download/v2.11.2/traefik_v2.11.2_linux_amd64.tar.gz", "traefik_v2.11.2_checksums.txt", "traefik"},
	} {
		t.Run(c.arg, func(t *testing.T) {
			s, content := newStandIn(t), "program"
			if strings.HasSuffix(c.file, ".zip") {
				content = zipped(t, c.member)
			} else if c.member != "" {
				content = tarGz(t, c.member)
			}
			s.publish(c.file, path.Join(path.Dir(c.file), c.sums), content)
			s.wantProgram(t, c.arg, "program")
		})
	}
}

func TestABadReleaseInstallsNothing(t *testing.T) {
	for want, spoil := range map[string]func(*standIn){
		"but its maker published": func(s *standIn) { s.files[etcdArchive] = tarGz(t, "altered/etcd") },
		"no SHA-256 checksum":     func(s *standIn) { s.files[etcdSums] = "<html>Sign in</html>" },
		"SHA256SUMS: 404":         func(s *standIn) { delete(s.files, etcdSums) },
		"tar.gz: 404":             func(s *standIn) { delete(s.files, etcdArchive) },
		"no program called etcd":  func(s *standIn) { s.publish(etcdArchive, etcdSums, tarGz(t, "etcdctl")) },
		"not darwin/arm64":        func(s *standIn) { s.platform = platform{"darwin", "arm64"} },
		"unexpected EOF": func(s *standIn) {
			s.serve = func(w http.ResponseWriter, _ string) { w.Header().Set("Content-Length", "1000") }
		},
	} {
		t.Run(want, func(t *testing.T) {
			s := newStandIn(t)
			spoil(s)
			_, err := s.run(t.Context(), "etcd")
			fixture.WantError(t, err, "etcd@3.4.16", want)
			s.wantNothingKept(t)
		})
	}
}

func TestConcurrentCallsDownloadOnce(t *testing.T) {
	s := newStandIn(t)
	var calls sync.WaitGroup
	for range 8 {
		calls.Go(func() { s.wantProgram(t, "etcd", "program") })
	}
	calls.Wait()
	if got := s.requests.Load(); got != 2 {
		t.Errorf("%d requests, want one for the checksums and one for the archive", got)
	}
}

func TestAnInstalledProgramIsFoundWhileAnotherInstalls(t *testing.T) {
	s := newStandIn(t)
	s.wantProgram(t, "etcd", "program")
	lock, err := s.lock(t.Context(), filepath.Join(s.root, ".programs", "linux-amd64"))
	if err != nil {
		t.Fatal(err)
	}
	defer lock.Close()
	s.wantProgram(t, "etcd", "program")
}

func TestAnInterruptedDownloadKeepsNothing(t *testing.T) {
	s := newStandIn(t)
	ctx, interrupt := context.WithCancel(t.Context())
	serve := s.serve
	s.serve = func(w http.ResponseWriter, name string) {
		if name == etcdArchive {
			interrupt()
		}
		serve(w, name)
	}
	_, err := s.run(ctx, "etcd")
	fixture.WantError(t, err, "interrupted")
	s.wantNothingKept(t)
	s.wantProgram(t, "etcd", "program")
}

func TestWhatAKilledRunLeftIsReplaced(t *testing.T) {
	s := newStandIn(t)
	store := filepath.Join(s.root, ".programs", "linux-amd64")
	fixture.Write(t, filepath.Join(store, "staging", "1", "prefix", "bin", "etcd"), "prog")
	fixture.Write(t, filepath.Join(store, "etcd-3.4.16", "stray"), "")
	s.wantProgram(t, "etcd", "program")
	if _, err := os.Stat(filepath.Join(store, "staging")); err == nil {
		t.Error("the staging folder is still there")
	}
}

func TestCondaIsPreferredToTheMakersRelease(t *testing.T) {
	for _, tool := range []string{"micromamba", "mamba", "conda"} {
		t.Run(tool, func(t *testing.T) {
			s := newStandIn(t)
			fixture.Write(t, filepath.Join(s.bin, tool),
				"#!/bin/sh\nPATH=/bin:/usr/bin; p=$5/bin; shift 5; mkdir -p \"$p\"; echo \"$@\" >\"$p/prometheus\"; chmod +x \"$p/prometheus\"\n")
			s.wantProgram(t, "prometheus", "-c conda-forge --override-channels prometheus=2.34.0\n")
			_, err := s.run(t.Context(), "etcd")
			fixture.WantError(t, err, "etcd=3.4.16 holds no etcd")

			fixture.Write(t, filepath.Join(s.bin, tool), "#!/bin/sh\necho nothing provides it; exit 1\n")
			_, err = s.run(t.Context(), "etcd")
			fixture.WantError(t, err, tool+" could not install etcd=3.4.16", "nothing provides it")
			if s.requests.Load() != 0 {
				t.Error("a maker's host was asked too")
			}
		})
	}
}

func TestOverrides(t *testing.T) {
	s := newStandIn(t)
	fixture.Write(t, filepath.Join(s.root, "assets", "kubectl"), "own kubectl")
	fixture.Write(t, filepath.Join(s.root, "my-traefik"), "own traefik")
	t.Setenv("KUBEBUILDER_ASSETS", "assets")
	t.Setenv("TRAEFIK_BIN", filepath.Join(s.root, "my-traefik"))
	s.wantProgram(t, "etcd", "program")
	got, err := s.run(t.Context(), "traefik", "kubectl")
	if want := s.root + "/my-traefik\n" + s.root + "/assets/kubectl"; err != nil || got != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
	_, err = s.run(t.Context(), "traefik@3.0.0")
	fixture.WantError(t, err, "traefik_v3.0.0_checksums.txt: 404")
}

func TestBadInputIsRefusedBeforeAnythingIsFetched(t *testing.T) {
	for _, c := range []struct{ args, variable, value, want string }{
		{"", "TRAEFIK_BIN", "", "name one or more of etcd@3.4.16"},
		{"etcd helmet", "TRAEFIK_BIN", "", `"helmet" is not a pinned program`},
		{"etcd traefik@1.7", "TRAEFIK_BIN", "", "traefik@2.11.2"},
		{"etcd traefik", "TRAEFIK_BIN", "missing", "TRAEFIK_BIN: stat"},
		{"etcd traefik", "TRAEFIK_BIN", "assets", "not an executable file"},
		{"etcd", "KUBEBUILDER_ASSETS", "missing", "missing is not a folder"},
		{"etcd kubectl", "KUBEBUILDER_ASSETS", "assets", "kubectl is not an executable file"},
	} {
		t.Run(c.want, func(t *testing.T) {
			s := newStandIn(t)
			fixture.Write(t, filepath.Join(s.root, "assets", "kubectl", "folder"), "")
			t.Setenv(c.variable, c.value)
			out, err := s.run(t.Context(), strings.Fields(c.args)...)
			fixture.WantError(t, err, c.want)
			if out != "" || s.requests.Load() != 0 {
				t.Errorf("printed %q after %d requests, want neither", out, s.requests.Load())
			}
		})
	}
}

func TestEachCompiledTraefikIsTheOneThatItsModulePins(t *testing.T) {
	for _, p := range pins {
		if p.modfile == "" {
			continue
		}
		text, err := os.ReadFile(filepath.Join("../../../test/traefik", p.modfile))
		if want := "require github.com/traefik/traefik/v3 v" + p.version + "\n"; err != nil || !strings.Contains(string(text), want) {
			t.Errorf("%s does not have %q (%v)", p.modfile, want, err)
		}
	}
}
