package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/packages"

	"github.com/traefikstatuspublisher/traefik-status-publisher/tools/internal/repo"
)

// newVersion starts apidiff's words for the one change that every release makes.
const newVersion = "./plugin.Version: value changed from "

// compare fails if code that compiles against the released module may not against the present one.
func compare(ctx context.Context, released, present repo.Root) error {
	before, err := exported(ctx, released)
	if err != nil {
		return fmt.Errorf("loading the release: %w", err)
	}
	after, err := exported(ctx, present)
	if err != nil {
		return err
	}
	var broken []string
	for _, change := range apidiff.ModuleChanges(before, after).Changes {
		if !change.Compatible && !strings.HasPrefix(change.Message, newVersion) {
			broken = append(broken, change.Message)
		}
	}
	if len(broken) == 0 {
		return nil
	}
	slices.Sort(broken)
	return fmt.Errorf("these changes break code that uses the release; keep each name as it was, and add a new one beside it:\n  %s", strings.Join(broken, "\n  "))
}

// exported loads the packages that another module can import.
func exported(ctx context.Context, root repo.Root) (*apidiff.Module, error) {
	pkgs, err := root.Load(ctx, packages.NeedName|packages.NeedTypes, "./...")
	if err != nil {
		return nil, err
	}
	module := &apidiff.Module{Path: root.Module}
	for _, pkg := range pkgs {
		if !strings.Contains(pkg.PkgPath+"/", "/internal/") {
			module.Packages = append(module.Packages, pkg.Types)
		}
	}
	return module, nil
}
