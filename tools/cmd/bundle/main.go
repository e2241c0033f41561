// Command bundle writes the Helm values that install the plugin with no network: the whole plugin
// as one Go file, since the chart puts it in a ConfigMap, which has no folders.
//
//	bundle [-check] [-o FILE]
package main

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/traefikstatuspublisher/traefik-status-publisher/tools/internal/repo"
)

func main() {
	repo.Main("bundle", func(ctx context.Context, root repo.Root, args []string) error {
		return run(ctx, root, args, os.Stdout)
	})
}

func run(ctx context.Context, root repo.Root, args []string, out io.Writer) error {
	flags := flag.NewFlagSet("bundle", flag.ContinueOnError)
	check := flags.Bool("check", false, "write nothing, and fail if the file is stale")
	name := flags.String("o", "examples/helm/inline.values.yaml", "the `file`, relative to the repository's root")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if flags.NArg() > 0 {
		return fmt.Errorf("unexpected argument %q; name the output with -o", flags.Arg(0))
	}
	path := *name
	if !filepath.IsAbs(path) {
		path = filepath.Join(root.Dir, path)
	}

	source, err := bundle(ctx, root)
	if err != nil {
		return err
	}
	values, err := helmValues(root, source)
	if err != nil {
		return err
	}
	size, err := appliedSize(values)
	if err != nil {
		return err
	}
	if err := loadsUnderYaegi(source); err != nil {
		return err
	}

	if *check {
		if current, err := os.ReadFile(path); err != nil || !bytes.Equal(current, values) {
			return fmt.Errorf("%s is missing or stale; run `make bundle` and commit it", *name)
		}
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	if err := os.WriteFile(path, values, 0o644); err != nil {
		return err
	}
	fmt.Fprintf(out, "%s: %d bytes of Go; applied as a HelmChartConfig, %d of the %d allowed\n", *name, len(source), size, sizeLimit)
	return nil
}
