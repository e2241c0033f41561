package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// traefikToolchain is the Go that the module test/traefik asks for.
const traefikToolchain = "go1.27.3"

// fromModule compiles a Traefik that conda-forge does not have. All versions are
// built with the same flags, so that they share most of their compiled packages.
func (in installer) fromModule(ctx context.Context, p pin, prefix string) error {
	const traefik = "github.com/traefik/traefik/v3"
	fmt.Fprintf(in.progress, "Compiling %s: on two cores, about 12 minutes for the first version and 4 for each other\n", p)
	cmd := exec.CommandContext(ctx, "go", "build", "-modfile="+p.modfile, "-trimpath", "-gcflags=all=-dwarf=false",
		"-ldflags=-s -w -X "+traefik+"/pkg/version.Version="+p.version, "-o", filepath.Join(prefix, "bin", p.name), traefik+"/cmd/traefik")
	cmd.Dir = filepath.Join(in.root, "test", "traefik")
	cmd.Env = append(os.Environ(), "GOTOOLCHAIN="+traefikToolchain, "CGO_ENABLED=0", "GOGC=400")
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("go build failed in test/traefik (%w); set TRAEFIK_BIN to use a Traefik of your own:\n%s", err, output)
	}
	return nil
}
