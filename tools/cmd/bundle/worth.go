package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/traefikstatuspublisher/traefik-status-publisher/tools/internal/repo"
)

func nameOf(rewrite func(*program) error) string {
	return strings.TrimPrefix(path.Ext(runtime.FuncForPC(reflect.ValueOf(rewrite).Pointer()).Name()), ".")
}

func rewriteNames() []string {
	var names []string
	for _, rewrite := range rewrites {
		if !slices.Contains(names, nameOf(rewrite)) {
			names = append(names, nameOf(rewrite))
		}
	}
	return names
}

// printWorth leaves out each rewrite in turn, and prints how much more the bundle then weighs.
func printWorth(ctx context.Context, root repo.Root, out io.Writer) error {
	heap, size, err := weigh(ctx, root, "")
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "%-20s %6.2f MiB %7d bytes\n", "the bundle", heap, size)
	for _, name := range rewriteNames() {
		if more, larger, err := weigh(ctx, root, name); err != nil {
			fmt.Fprintf(out, "%-20s is needed by another\n", name)
		} else {
			fmt.Fprintf(out, "%-20s %+6.2f MiB %+7d bytes\n", name, more-heap, larger-size)
		}
	}
	return ctx.Err()
}

// weigh returns the MiB that the interpreter keeps for a bundle, and its length.
func weigh(ctx context.Context, root repo.Root, without string) (float64, int, error) {
	pkgs, err := load(ctx, root)
	if err != nil {
		return 0, 0, err
	}
	made, err := bundle(pkgs, without)
	if err != nil {
		return 0, 0, err
	}
	// It takes a process of its own, since reflect keeps each type that the interpreter has made.
	self, err := os.Executable()
	if err != nil {
		return 0, 0, err
	}
	command := exec.CommandContext(ctx, self, "-weigh")
	command.Stdin = bytes.NewReader(made.source)
	output, err := command.Output()
	if err != nil {
		return 0, 0, err
	}
	heap, err := strconv.ParseFloat(strings.TrimSpace(string(output)), 64)
	return heap, len(made.source), err
}

// printWeight prints the MiB that this process keeps once it has interpreted a bundle.
func printWeight(in io.Reader, out io.Writer) error {
	source, err := io.ReadAll(in)
	if err != nil {
		return err
	}
	yaegi, err := interpret(source, os.Stderr)
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	runtime.KeepAlive(yaegi)
	fmt.Fprintln(out, float64(stats.HeapAlloc)/(1<<20))
	return err
}
