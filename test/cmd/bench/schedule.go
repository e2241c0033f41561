package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

// part is one subject of measurement.
type part struct {
	name string
	run  func(*stage, *report)
}

// pace says what else may use the machine while a group runs.
type pace int

const (
	// exclusive groups have the machine to themselves.
	exclusive pace = iota
	// waiting groups use next to no CPU, so the groups after them start at once.
	waiting
	// untimed groups measure only memory, so they run beside the waiting ones.
	untimed
)

// group is parts that run one after another on the same cluster.
type group struct {
	pace  pace
	parts []part
}

var groups = []group{
	{exclusive, []part{{"compare", compare}, {"routecheck", routeCheck}, {"limit", limit}, {"replicas", replicas}}},
	{exclusive, []part{{"leastlimit", leastLimit}}},
	{exclusive, []part{{"paths", manyPaths}}},
	{exclusive, []part{{"names", manyNames}}},
	{exclusive, []part{{"moves", moves}}},
	{exclusive, []part{{"onehost", oneHost}}},
	{waiting, []part{{"builtin", builtinPublisher}}},
	{waiting, []part{{"idle", idle}}},
	{untimed, []part{{"few", few}, {"memory", addedMemory}, {"stalled", stalled}}},
	{untimed, []part{{"foreign", foreign}}},
	{exclusive, []part{{"services", services}}},
	{exclusive, []part{{"page", page}, {"scale", scale}, {"scalecheck", scaleCheck}, {"kubectl", kubectlPlugin}}},
	{exclusive, []part{{"soak", soak}}},
}

func partNames() []string {
	var names []string
	for _, g := range groups {
		for _, p := range g.parts {
			names = append(names, p.name)
		}
	}
	return names
}

// choose keeps the parts in only, or all if it is empty, less those in skip.
func choose(only, skip []string) ([]group, error) {
	names := partNames()
	for _, name := range slices.Concat(only, skip) {
		if !slices.Contains(names, name) {
			return nil, fmt.Errorf("there is no part %q; use %s", name, strings.Join(names, ", "))
		}
	}
	var chosen []group
	for _, g := range groups {
		g.parts = slices.DeleteFunc(slices.Clone(g.parts), func(p part) bool {
			return slices.Contains(skip, p.name) || len(only) > 0 && !slices.Contains(only, p.name)
		})
		if len(g.parts) > 0 {
			chosen = append(chosen, g)
		}
	}
	if len(chosen) == 0 {
		return nil, errors.New("no part is left to run; name fewer in -skip")
	}
	return chosen, nil
}

func runGroups(ctx context.Context, chosen []group) error {
	all := newSummary()
	var background sync.WaitGroup
	for _, g := range chosen {
		switch g.pace {
		case waiting:
			background.Go(func() { runParts(ctx, g.parts, all) })
		case untimed:
			runParts(ctx, g.parts, all)
		case exclusive:
			background.Wait()
			runParts(ctx, g.parts, all)
		}
	}
	background.Wait()
	return errors.Join(all.print(), ctx.Err())
}

// runParts gives the parts one cluster, and those after a part that fails a new one.
func runParts(ctx context.Context, parts []part, all *summary) {
	for len(parts) > 0 && ctx.Err() == nil {
		results := all.begin(parts[0].name)
		err := harness.Run(ctx, func(owner harness.Owner) {
			s := newStage(owner)
			for {
				s.part = parts[0].name
				parts[0].run(s, results)
				s.profiles.Wait()
				if len(parts) == 1 {
					return
				}
				s.tidy()
				all.end(results, nil)
				parts = parts[1:]
				results = all.begin(parts[0].name)
			}
		})
		all.end(results, err)
		parts = parts[1:]
	}
}
