// Bench measures the plugin beside Traefik alone, Traefik's own publisher and a compiled writer,
// and sets each figure against its target. It reads /proc, so it needs Linux.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

var (
	only       = flag.String("only", "", "run only these parts, from "+strings.Join(partNames(), ","))
	skip       = flag.String("skip", "", "leave out these parts")
	noBuiltin  = flag.Bool("no-builtin", false, "the same as -skip builtin")
	fromSource = flag.Bool("source", false, "load the plugin from its packages, not from the bundle that the README installs")
	features   = flag.String("features", "events=true", "the options that the parts memory and limit turn on, besides listen")
	rounds     = flag.Int("rounds", 5, "how often to repeat a figure that varies")
	large      = flag.Int("large", 10000, "the number of Ingresses in the parts scale, scalecheck, onehost and kubectl")
	profileDir = flag.String("profile", "", "write CPU and heap profiles of Traefik into this folder")
)

func main() {
	if os.Getenv(floorEndpoint) != "" {
		exitOn(runFloor())
		return
	}
	flag.Parse()
	exitOn(bench())
}

func bench() error {
	if flag.NArg() > 0 {
		return fmt.Errorf("%q is no flag; name parts with -only, separated by commas", flag.Arg(0))
	}
	if *rounds < 1 || *large < pageIngresses {
		return fmt.Errorf("-rounds must be at least 1, and -large at least %d", pageIngresses)
	}
	left := list(*skip)
	if *noBuiltin {
		left = append(left, "builtin")
	}
	chosen, err := choose(list(*only), left)
	if err != nil {
		return err
	}
	if *profileDir != "" {
		if err := os.MkdirAll(*profileDir, 0o700); err != nil {
			return fmt.Errorf("making the folder for -profile: %w", err)
		}
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if err := checkBundle(ctx); err != nil {
		return err
	}
	fmt.Printf("%d cores, %s/%s, the plugin as %s, everything on loopback\n", runtime.NumCPU(), runtime.GOOS, runtime.GOARCH, form())
	return runGroups(ctx, chosen)
}

// noisyRounds is -rounds for the figures that vary most.
func noisyRounds() int { return 2**rounds - 1 }

func form() harness.Form {
	if *fromSource {
		return harness.Source
	}
	return harness.Bundle
}

// checkBundle keeps a run from measuring older code than that in the tree.
func checkBundle(ctx context.Context) error {
	root, err := harness.Root()
	if err != nil || *fromSource {
		return err
	}
	cmd := exec.CommandContext(ctx, "go", "run", "-C", filepath.Join(root, "tools"), "./cmd/bundle", "-check")
	cmd.Stderr = os.Stderr
	if cmd.Run() != nil {
		return errors.New("the bundle failed its check; run make bundle, or pass -source")
	}
	return nil
}

// list splits a comma-separated flag.
func list(value string) []string {
	return strings.FieldsFunc(value, func(r rune) bool { return r == ',' })
}

func exitOn(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}
