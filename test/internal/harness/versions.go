package harness

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io/fs"
	"os/exec"
	"strings"
)

// Version is a release of the plugin.
type Version struct{ Name, Commit string }

// Versions are all releases, the oldest first. Every test of an upgrade runs from each.
var Versions = []Version{
	{"v0.1.0", "2977f79"},
	{"v0.2.0", "6cbcead"},
	{"v0.3.0", "9af1d94"},
}

// Last is the last release.
var Last = Versions[len(Versions)-1]

// Form is the release's source.
func (v Version) Form() Form { return Form(v.Name) }

// Bundle is the release's inline values.
func (v Version) Bundle() Form { return Form(v.Name + " " + string(Bundle)) }

// Files returns the release's files, from git's history.
func (v Version) Files() (fs.FS, error) {
	root, err := Root()
	if err != nil {
		return nil, err
	}
	var problem strings.Builder
	cmd := exec.Command("git", "archive", "--format=zip", "-0", v.Commit)
	cmd.Dir, cmd.Stderr = root, &problem
	archive, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("cannot read %s, commit %s, from git's history (%w: %s); work in a full clone: "+
			"run git fetch --unshallow in a shallow one, and give actions/checkout fetch-depth: 0", v.Name, v.Commit, err, strings.TrimSpace(problem.String()))
	}
	return zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
}

func (v Version) load(read func(fs.FS) (pluginCopy, error)) (pluginCopy, error) {
	files, err := v.Files()
	if err != nil {
		return pluginCopy{}, err
	}
	return read(files)
}
