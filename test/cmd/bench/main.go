// Bench measures the plugin beside Traefik alone, Traefik's own publisher and a compiled writer,
// and sets each figure against its target. It reads /proc, so it needs Linux.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

// part is a group of measurements that share a cluster.
type part struct {
	name string
	run  func(*stage, *report)
}

var parts = []part{{"compare", compare}, {"replicas", replicas}, {"scale", scale}, {"soak", soak}}

var (
	noBuiltin  = flag.Bool("no-builtin", false, "leave out Traefik's own publisher, which takes minutes")
	profileDir = flag.String("profile", "", "write CPU and heap profiles of Traefik into this folder")
)

func main() {
	if os.Getenv(floorEndpoint) != "" {
		exitOn(runFloor())
		return
	}
	only := flag.String("only", "compare,replicas,scale,soak", "the parts to run")
	flag.Parse()
	chosen := strings.Split(*only, ",")
	for _, name := range chosen {
		if !slices.ContainsFunc(parts, func(p part) bool { return p.name == name }) {
			exitOn(fmt.Errorf("-only names no part %q; use compare, replicas, scale or soak", name))
		}
	}
	exitOn(runParts(chosen))
}

func runParts(chosen []string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	fmt.Printf("%d cores, %s/%s, everything on loopback\n", runtime.NumCPU(), runtime.GOOS, runtime.GOARCH)
	results := &report{}
	for _, p := range parts {
		if !slices.Contains(chosen, p.name) {
			continue
		}
		if err := harness.Run(ctx, func(owner harness.Owner) { p.run(newStage(owner), results) }); err != nil {
			return fmt.Errorf("%s: %w", p.name, err)
		}
	}
	return results.printTargets()
}

func exitOn(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func progress(format string, args ...any) {
	fmt.Fprintf(os.Stderr, "  "+format+"\n", args...)
}
