package main

import (
	"context"
	"errors"
	"fmt"
	"go/version"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/tools/go/packages"

	"github.com/traefikstatuspublisher/traefik-status-publisher/tools/internal/repo"
)

// yaegiGo is the newest Go that Traefik's interpreter knows.
const yaegiGo = "go1.22"

var (
	releaseVersion = regexp.MustCompile(`^v(0|[1-9]\d*)\.(0|[1-9]\d*)\.(0|[1-9]\d*)$`)
	refusedModule  = regexp.MustCompile(`/traefik/(traefik|yaegi)(/|$)`)
)

func entryImport(root repo.Root) string { return root.Module + "/plugin" }

func checkManifest(root repo.Root) error {
	m, err := root.Manifest()
	if err != nil {
		return err
	}
	for _, rule := range []struct {
		holds bool
		fix   string
	}{
		{m.DisplayName != "", "give it a displayName"},
		{m.Summary != "", "give it a summary"},
		{m.Type == "provider", "set type to provider"},
		{m.Runtime == "" || m.Runtime == "yaegi", "remove runtime, since providers are always interpreted"},
		{m.Import == entryImport(root), "set import to " + entryImport(root)},
		{m.BasePkg == "" || m.BasePkg == "plugin", "remove basePkg"},
		{len(m.TestData) > 0, "give testData at least one option"},
	} {
		if !rule.holds {
			err = errors.Join(err, fmt.Errorf("the catalog would refuse %s; %s", repo.ManifestFile, rule.fix))
		}
	}
	return err
}

func readGoMod(root repo.Root) (*modfile.File, error) {
	text, err := os.ReadFile(filepath.Join(root.Dir, "go.mod"))
	if err != nil {
		return nil, err
	}
	return modfile.Parse("go.mod", text, nil)
}

func checkGoMod(file *modfile.File) error {
	var err error
	if file.Go == nil || version.Lang("go"+file.Go.Version) != yaegiGo {
		err = fmt.Errorf("go.mod must name the Go that Traefik interprets; write go %s", strings.TrimPrefix(yaegiGo, "go"))
	}
	for _, required := range file.Require {
		if refusedModule.MatchString(required.Mod.Path) {
			err = errors.Join(err, fmt.Errorf("the catalog refuses a go.mod that names %s; move what needs it to a nested module", required.Mod.Path))
		}
	}
	return err
}

func checkTags(ctx context.Context, root repo.Root) error {
	tags, err := git(ctx, root, "\n", "tag", "--list", "--no-column")
	for _, tag := range tags {
		if !releaseVersion.MatchString(tag) {
			err = errors.Join(err, fmt.Errorf("the catalog wants every tag to be vX.Y.Z; delete the tag %s", tag))
		}
	}
	return err
}

// checkCode fails unless the plugin reports this version, and all that it needs goes into the archive.
func checkCode(ctx context.Context, root repo.Root, want string, tracked []string) error {
	pkgs, err := root.Load(ctx, packages.NeedName|packages.NeedFiles|packages.NeedImports|packages.NeedDeps|packages.NeedTypes, entryImport(root))
	if err != nil {
		return err
	}
	got, err := repo.Version(pkgs[0].Types)
	if err == nil && got != want {
		err = fmt.Errorf("the version is %s, but plugin.Version is %q; make them equal, and run `make bundle`", want, got)
	}

	needed := []string{repo.ManifestFile, "go.mod"}
	for pkg := range packages.Postorder(pkgs) {
		if dir, own := strings.CutPrefix(pkg.PkgPath, root.Module+"/"); own {
			for _, file := range pkg.GoFiles {
				needed = append(needed, dir+"/"+filepath.Base(file))
			}
		}
	}
	for _, name := range needed {
		if !slices.Contains(tracked, name) {
			err = errors.Join(err, fmt.Errorf("%s is not tracked, so the archive would lack it; git add it", name))
		}
	}
	return err
}
