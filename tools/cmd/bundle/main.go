// Command bundle writes the Helm values that install the plugin. The inline ones need no network: they hold
// the whole plugin as one Go file, since the chart puts it in a ConfigMap, which has no folders.
// Those for the catalog are written beside them.
//
//	bundle [-check] [-o FILE]
//	bundle -go [-without REWRITE] > plugin.go
//	bundle -worth
//	bundle -trace < traefik.log
//
// The names in the bundle are short, so -trace finds the functions that a panic's log lines stand for.
package main

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"go/format"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/traefikstatuspublisher/traefik-status-publisher/tools/internal/repo"
)

func main() {
	repo.Main("bundle", func(ctx context.Context, root repo.Root, args []string) error {
		return run(ctx, root, args, os.Stdin, os.Stdout)
	})
}

func run(ctx context.Context, root repo.Root, args []string, in io.Reader, out io.Writer) error {
	flags := flag.NewFlagSet("bundle", flag.ContinueOnError)
	check := flags.Bool("check", false, "write nothing, and fail if a file is stale")
	trace := flags.Bool("trace", false, "write nothing, and name the functions of each panic in the log on standard input")
	plain := flags.Bool("go", false, "write nothing, and print the plugin's one file, formatted")
	worth := flags.Bool("worth", false, "write nothing, and print what each rewrite saves")
	weight := flags.Bool("weigh", false, "write nothing, and print the MiB that the interpreter keeps for the bundle on standard input")
	without := flags.String("without", "", "with -go, leave out the `rewrite` of that name")
	name := flags.String("o", "examples/helm/inline.values.yaml", "the `file` of the inline values, relative to the repository's root")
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

	if *weight {
		return printWeight(in, out)
	}
	if *worth {
		return printWorth(ctx, root, out)
	}
	if *without != "" && (!*plain || !slices.Contains(rewriteNames(), *without)) {
		return fmt.Errorf("-without needs -go, and one of %s", strings.Join(rewriteNames(), ", "))
	}
	pkgs, err := load(ctx, root)
	if err != nil {
		return err
	}
	if *plain {
		return printFormatted(pkgs, *without, out)
	}
	version, err := repo.Version(pkgs[len(pkgs)-1].Types)
	if err != nil {
		return err
	}
	template, err := installTemplate(pkgs)
	if err != nil {
		return err
	}
	plugin, err := bundle(pkgs, "")
	if err != nil {
		return err
	}
	if *trace {
		return plugin.trace(in, out)
	}
	// These come first, since they say where to cut if the file is too large.
	plugin.printNodes(out)
	source := plugin.source
	values, err := inlineValues(root, template, source)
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

	step := write
	if *check {
		step = checkFresh
	}
	if err := errors.Join(step(path, values), step(filepath.Join(filepath.Dir(path), "catalog.values.yaml"), catalogValues(root, template, version))); err != nil {
		return err
	}
	fmt.Fprintf(out, "%s: %d bytes of Go; as kubectl apply records it, %d of the %d allowed\n", *name, len(source), size, sizeLimit)
	return nil
}

func printFormatted(pkgs []*packages.Package, without string, out io.Writer) error {
	plugin, err := bundle(pkgs, without)
	if err != nil {
		return err
	}
	formatted, err := format.Source(plugin.source)
	if err == nil {
		_, err = out.Write(formatted)
	}
	return err
}

func write(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o644)
}

func checkFresh(path string, content []byte) error {
	if current, err := os.ReadFile(path); err != nil || !bytes.Equal(current, content) {
		return fmt.Errorf("%s is missing or stale; run `make bundle` and commit it", path)
	}
	return nil
}
