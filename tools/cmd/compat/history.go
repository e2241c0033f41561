package main

import (
	"archive/zip"
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/traefikstatuspublisher/traefik-status-publisher/tools/internal/repo"
)

// extract writes the files of a commit into dir, which must hold none of them yet.
func extract(ctx context.Context, root repo.Root, commit, dir string) error {
	var problem strings.Builder
	cmd := exec.CommandContext(ctx, "git", "archive", "--format=zip", "-0", commit)
	cmd.Dir, cmd.Stderr = root.Dir, &problem
	output, err := cmd.Output()
	if err != nil {
		return fmt.Errorf("cannot read the release, commit %s, from git's history (%w: %s); work in a full clone: "+
			"run git fetch --unshallow in a shallow one, and give actions/checkout fetch-depth: 0", commit, err, strings.TrimSpace(problem.String()))
	}
	archive, err := zip.NewReader(bytes.NewReader(output), int64(len(output)))
	if err != nil {
		return err
	}
	return os.CopyFS(dir, archive)
}
