package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/traefikstatuspublisher/traefik-status-publisher/tools/internal/fixture"
	"github.com/traefikstatuspublisher/traefik-status-publisher/tools/internal/repo"
)

const released = `
-- plugin/plugin.go --
package plugin
const Version = "v0.1.0"
-- pkg/a/a.go --
package a
const Version = 1
type Route struct{ Reason string }
func Parse(text string) Route { return Route{} }
-- pkg/b/b.go --
package b
-- internal/c/c.go --
package c
const Hidden = 1
`

func git(t *testing.T, dir string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
	cmd.Dir, cmd.Env = dir, []string{"GIT_CONFIG_NOSYSTEM=1"}
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("git %s: %v\n%s", args, err, output)
	}
	return strings.TrimSpace(string(output))
}

// release makes a repository with one commit, and returns that too.
func release(t *testing.T) (repo.Root, string) {
	t.Helper()
	root := fixture.New(t, released)
	git(t, root.Dir, "init")
	git(t, root.Dir, "add", ".")
	git(t, root.Dir, "commit", "-m", "release")
	return root, git(t, root.Dir, "rev-parse", "HEAD")
}

func TestOnlyIncompatibleChangesFail(t *testing.T) {
	for name, c := range map[string]struct {
		// In file, from becomes to. With neither, the file is removed.
		file, from, to string
		want           string
	}{
		"a new version":           {file: "plugin/plugin.go", from: "v0.1.0", to: "v0.2.0"},
		"a new field":             {file: "pkg/a/a.go", from: "Reason string", to: "Reason, Class string"},
		"an internal package":     {file: "internal/c/c.go"},
		"a renamed function":      {file: "pkg/a/a.go", from: "Parse", to: "Read", want: "Parse: removed"},
		"another parameter":       {file: "pkg/a/a.go", from: "text string", to: "text []byte", want: "Parse: changed"},
		"a removed field":         {file: "pkg/a/a.go", from: "Reason string", want: "Route.Reason: removed"},
		"a removed package":       {file: "pkg/b/b.go", want: "pkg/b: removed"},
		"another constant":        {file: "pkg/a/a.go", from: "= 1", to: "= 2", want: "pkg/a.Version: value changed"},
		"a version of other kind": {file: "plugin/plugin.go", from: "const", to: "var", want: "plugin.Version: changed"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("GOPROXY", "off")
			root, commit := release(t)
			file := filepath.Join(root.Dir, c.file)
			text, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			if c.from == "" {
				git(t, root.Dir, "rm", c.file)
			} else {
				fixture.Write(t, file, strings.Replace(string(text), c.from, c.to, 1))
			}
			if err := check(t.Context(), root, commit); c.want != "" {
				fixture.WantError(t, err, c.want)
			} else if err != nil {
				t.Fatal(err)
			}
		})
	}
}

func TestShallowCloneIsToldToFetchTheHistory(t *testing.T) {
	origin, commit := release(t)
	git(t, origin.Dir, "commit", "--allow-empty", "-m", "later")
	shallow := repo.Root{Dir: t.TempDir(), Module: origin.Module}
	git(t, shallow.Dir, "clone", "--depth=1", "file://"+origin.Dir, ".")
	fixture.WantError(t, check(t.Context(), shallow, commit), commit, "git fetch --unshallow", "fetch-depth: 0")

	git(t, shallow.Dir, "fetch", "--unshallow")
	if err := check(t.Context(), shallow, commit); err != nil {
		t.Fatal(err)
	}
}
