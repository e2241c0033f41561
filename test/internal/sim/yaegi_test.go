package sim

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/traefik/yaegi/interp"
	"github.com/traefik/yaegi/stdlib"
)

const module = "github.com/traefikstatuspublisher/traefik-status-publisher"

// The same seed must give the same writes at the same times, so any place where Yaegi
// or the bundler departs from Go shows, even if no rule is broken by it.
func TestTheInterpretedControllerDoesWhatTheCompiledOneDoes(t *testing.T) {
	root, err := filepath.Abs("../../..")
	require.NoError(t, err)
	const single = 1 + freshEvery

	t.Run("from its packages", func(t *testing.T) {
		gopath := t.TempDir()
		home := filepath.Join(gopath, "src", module)
		require.NoError(t, os.MkdirAll(filepath.Dir(home), 0o755))
		require.NoError(t, os.Symlink(root, home))
		compare(t, gopath, module+"/test/internal/sim", "Summary", 2)
	})
	// A process has one replica's globals, so that rewrite is for one run with one replica.
	t.Run("bundled, with several replicas", func(t *testing.T) {
		compare(t, bundled(t, root, "-without=dissolveSingles"), "plugin", "New", 5, 6)
	})
	t.Run("bundled, with one", func(t *testing.T) {
		compare(t, bundled(t, root), "plugin", "New", single)
	})
}

// bundled returns a GOPATH with the package plugin, which is the bundle of this one.
func bundled(t *testing.T, root string, flags ...string) string {
	dir, gopath := t.TempDir(), t.TempDir()
	require.NoError(t, os.CopyFS(filepath.Join(dir, "pkg"), os.DirFS(filepath.Join(root, "pkg"))))
	files := map[string][]byte{"go.mod": []byte("module " + module + "\n\ngo 1.22\n"), ".traefik.yml": nil}
	files["plugin/entry.go"] = []byte("package plugin\n\nfunc New(seed int64) string { return Summary(seed) }\n")
	sources, err := filepath.Glob("*.go")
	require.NoError(t, err)
	for _, name := range sources {
		if !strings.HasSuffix(name, "_test.go") {
			text, err := os.ReadFile(name)
			require.NoError(t, err)
			files["plugin/"+name] = bytes.Replace(text, []byte("package sim\n"), []byte("package plugin\n"), 1)
		}
	}
	require.NoError(t, os.Mkdir(filepath.Join(dir, "plugin"), 0o755))
	for name, text := range files {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), text, 0o600))
	}

	bundler := filepath.Join(t.TempDir(), "bundle")
	output, err := exec.CommandContext(t.Context(), "go", "build", "-C", filepath.Join(root, "tools"), "-o", bundler, "./cmd/bundle").CombinedOutput()
	require.NoError(t, err, "%s", output)
	command := exec.CommandContext(t.Context(), bundler, append(flags, "-go")...)
	command.Dir, command.Stderr = dir, t.Output()
	source, err := command.Output()
	require.NoError(t, err)
	require.NoError(t, os.MkdirAll(filepath.Join(gopath, "src", "plugin"), 0o755))
	require.NoError(t, os.WriteFile(filepath.Join(gopath, "src", "plugin", "plugin.go"), source, 0o600))
	return gopath
}

func compare(t *testing.T, gopath, path, function string, seeds ...int64) {
	yaegi := interp.New(interp.Options{GoPath: gopath})
	require.NoError(t, yaegi.Use(stdlib.Symbols))
	_, err := yaegi.Eval(`import sim "` + path + `"`)
	require.NoError(t, err)
	summary, err := yaegi.Eval("sim." + function)
	require.NoError(t, err)

	for _, seed := range seeds {
		compiled := Run(seed)
		require.Equal(t, fmt.Sprint("", compiled.Steps, compiled.Writes, compiled.Digest), summary.Interface().(func(int64) string)(seed), "seed %d", seed)
	}
}
