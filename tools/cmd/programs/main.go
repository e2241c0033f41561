// Command programs installs the pinned programs that the tests, the demo and the checks run,
// and prints the absolute path of each, one to a line.
//
//	programs NAME[@VERSION]...
//
// They go into .programs at the repository's root: from conda-forge when micromamba, mamba or conda
// is on PATH, else from the makers' releases. A Traefik after 3.7.1 is compiled from the module
// test/traefik. For a name without a version, a program of that name
// in the folder KUBEBUILDER_ASSETS is taken instead, and TRAEFIK_BIN stands for traefik. Both may
// be relative to the repository's root.
package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"runtime"

	"github.com/traefikstatuspublisher/traefik-status-publisher/tools/internal/repo"
)

func main() {
	repo.Main("programs", func(ctx context.Context, root repo.Root, args []string) error {
		in := installer{root: root.Dir, platform: platform{runtime.GOOS, runtime.GOARCH}, client: http.DefaultClient, progress: os.Stderr}
		return run(ctx, in, args, os.Stdout)
	})
}

// run checks every name and override before it installs anything, and prints all paths or none.
func run(ctx context.Context, in installer, args []string, out io.Writer) error {
	if len(args) == 0 {
		return fmt.Errorf("name one or more of %s", pinNames())
	}
	wanted, paths := make([]pin, len(args)), make([]string, len(args))
	var err error
	for i, arg := range args {
		if wanted[i], err = findPin(arg); err != nil {
			return err
		}
		if paths[i], err = override(in.root, arg); err != nil {
			return err
		}
	}
	for i, p := range wanted {
		if paths[i] != "" {
			continue
		}
		if paths[i], err = in.ensure(ctx, p); err != nil {
			return fmt.Errorf("installing %s: %w", p, err)
		}
	}
	for _, path := range paths {
		fmt.Fprintln(out, path)
	}
	return nil
}
