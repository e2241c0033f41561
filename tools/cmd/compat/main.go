// Command compat holds the working tree to the last release, which it reads from git's history.
//
//	compat               fails on each incompatible change to the module's exported names
//	compat -source DIR   writes the release's source into DIR, for the tests of an upgrade
package main

import (
	"context"
	"flag"
	"fmt"
	"os"

	"github.com/traefikstatuspublisher/traefik-status-publisher/tools/internal/repo"
)

// releaseCommit is v0.1.0.
const releaseCommit = "2977f79a89ec8ec42169e7233bf7db00c89a2338"

func main() { repo.Main("compat", run) }

func run(ctx context.Context, root repo.Root, args []string) error {
	flags := flag.NewFlagSet("compat", flag.ContinueOnError)
	source := flags.String("source", "", "write the release's source into this `folder`, and check nothing")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if flags.NArg() > 0 {
		return fmt.Errorf("unexpected argument %q; give none, or -source DIR", flags.Arg(0))
	}
	if *source != "" {
		return extract(ctx, root, releaseCommit, *source)
	}
	return check(ctx, root, releaseCommit)
}

// check compares the working tree with a commit.
func check(ctx context.Context, root repo.Root, commit string) error {
	dir, err := os.MkdirTemp("", "compat-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := extract(ctx, root, commit, dir); err != nil {
		return err
	}
	return compare(ctx, repo.Root{Dir: dir, Module: root.Module}, root)
}
