package main

import (
	"archive/zip"
	"cmp"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/mod/module"
	modzip "golang.org/x/mod/zip"

	"github.com/traefikstatuspublisher/traefik-status-publisher/tools/internal/fixture"
	"github.com/traefikstatuspublisher/traefik-status-publisher/tools/internal/repo"
)

const releasable = `
-- plugin/plugin.go --
package plugin
import _ "example.com/demo/pkg/a"
const Version = "v0.1.0"
-- pkg/a/a.go --
package a
-- tools/go.mod --
module example.com/demo/tools
-- tools/tool.go --
package tools
`

// clone makes a repository in which all files are tracked, and then runs more git commands in it.
func clone(t *testing.T, files string, commands ...string) repo.Root {
	t.Helper()
	root := fixture.New(t, releasable+files)
	for _, command := range append([]string{"init", "add ."}, commands...) {
		cmd := exec.CommandContext(t.Context(), "git", strings.Fields(command)...)
		cmd.Dir, cmd.Env = root.Dir, []string{"GIT_CONFIG_NOSYSTEM=1"}
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("git %s: %v\n%s", command, err, output)
		}
	}
	return root
}

func TestTheArchiveHoldsTheModulesTrackedFilesAsTheyAreNow(t *testing.T) {
	const prefix, edited = fixture.Module + "@v0.1.0/", "package a // edited\n"
	root := clone(t, "")
	fixture.Write(t, filepath.Join(root.Dir, "untracked.txt"), "")
	fixture.Write(t, filepath.Join(root.Dir, "pkg", "a", "a.go"), edited)
	if err := run(t.Context(), root, []string{"v0.1.0", "out/plugin.zip"}); err != nil {
		t.Fatal(err)
	}
	name := filepath.Join(root.Dir, "out", "plugin.zip")
	checked, err := modzip.CheckZip(module.Version{Path: fixture.Module, Version: "v0.1.0"}, name)
	want := []string{prefix + ".traefik.yml", prefix + "go.mod", prefix + "pkg/a/a.go", prefix + "plugin/plugin.go"}
	if err != nil || !slices.Equal(checked.Valid, want) {
		t.Fatalf("got %q, %v; want %q", checked.Valid, err, want)
	}
	archive, err := zip.OpenReader(name)
	if err != nil {
		t.Fatal(err)
	}
	defer archive.Close()
	if got, err := fs.ReadFile(archive, prefix+"pkg/a/a.go"); string(got) != edited {
		t.Errorf("got %q, %v; want the working tree's %q", got, err, edited)
	}
}

const requiring = `
-- go.mod --
module example.com/demo
go 1.22
require example.com/demo/tools v0.0.0
replace example.com/demo/tools => ./tools
`

func TestAModuleWithRequirementsIsPackedAsGitHubDoes(t *testing.T) {
	root := clone(t, requiring)
	if err := run(t.Context(), root, []string{"v0.1.0", "plugin.zip"}); err != nil {
		t.Fatal(err)
	}
	archive, err := zip.OpenReader(filepath.Join(root.Dir, "plugin.zip"))
	if err != nil {
		t.Fatal(err)
	}
	defer archive.Close()
	var got []string
	for _, file := range archive.File {
		got = append(got, strings.TrimPrefix(file.Name, "demo-v0.1.0"))
	}
	if want := []string{"/", "/.traefik.yml", "/go.mod", "/pkg/a/a.go", "/plugin/plugin.go", "/tools/go.mod", "/tools/tool.go"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWhatTheCatalogWouldRefuseMakesNoArchive(t *testing.T) {
	const goMod = "-- go.mod --\nmodule example.com/demo\n"
	for name, c := range map[string]struct {
		version, files string
		git, want      []string
	}{
		"no v":            {version: "0.1.0", want: []string{"vX.Y.Z"}},
		"two numbers":     {version: "v0.1", want: []string{"vX.Y.Z"}},
		"a pre-release":   {version: "v0.1.0-rc.1", want: []string{"vX.Y.Z"}},
		"a leading zero":  {version: "v0.01.0", want: []string{"vX.Y.Z"}},
		"another version": {version: "v0.2.0", want: []string{`v0.2.0, but plugin.Version is "v0.1.0"`}},
		"no constant":     {files: "-- plugin/plugin.go --\npackage plugin\nvar Version = \"v0.1.0\"", want: []string{"add const Version"}},
		"a bad manifest": {
			files: "-- .traefik.yml --\ntestData: {}\nruntime: wasm\nbasePkg: demo",
			want:  []string{"displayName", "summary", "type to provider", "runtime", "import to example.com/demo/plugin", "basePkg", "testData"},
		},
		"a manifest that is not YAML": {files: "-- .traefik.yml --\n[", want: []string{"reading .traefik.yml"}},
		"a newer Go":                  {files: goMod + "go 1.23", want: []string{"write go 1.22"}},
		"Traefik in go.mod": {
			files: goMod + "go 1.22\nrequire github.com/traefik/traefik/v3 v3.6.12 // indirect\nrequire github.com/traefik/yaegi v0.16.1",
			want:  []string{"names github.com/traefik/traefik/v3", "names github.com/traefik/yaegi"},
		},
		"an untracked source": {git: []string{"rm --cached pkg/a/a.go"}, want: []string{"pkg/a/a.go is not tracked"}},
		"two dots in a name":  {files: requiring + "-- tools/a..b --\n", want: []string{"tools/a..b holds two dots"}},
		"an odd tag": {
			git:  []string{"-c user.name=test -c user.email=test@example.com commit -m start", "tag v0.0.1", "tag nightly"},
			want: []string{"delete the tag nightly"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("GOPROXY", "off")
			root := clone(t, c.files, c.git...)
			fixture.WantError(t, run(t.Context(), root, []string{cmp.Or(c.version, "v0.1.0"), "plugin.zip"}), c.want...)
			if _, err := os.Stat(filepath.Join(root.Dir, "plugin.zip")); err == nil {
				t.Error("an archive was written")
			}
		})
	}
}
