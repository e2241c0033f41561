// Command mutate breaks each guard of some packages in turn, and fails unless a unit test notices.
//
//	mutate [-also pkg/dir] pkg/dir...
//
// A mutant has one condition of an if or of a tagless case forced to false, or one of <, >, <= and >=
// reversed. It must fail the tests of its own package, or else those of the package given by -also.
//
// All mutants are compiled into one test binary for each package, from an overlay that leaves the tree
// as it is. An environment variable then chooses the mutant of each run.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/traefikstatuspublisher/traefik-status-publisher/tools/internal/repo"
)

func main() {
	repo.Main("mutate", func(ctx context.Context, root repo.Root, args []string) error {
		return run(ctx, root, args, os.Stdout)
	})
}

func run(ctx context.Context, root repo.Root, args []string, out io.Writer) error {
	flags := flag.NewFlagSet("mutate", flag.ContinueOnError)
	also := flags.String("also", "", "a further `package` whose tests may catch a mutant")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if flags.NArg() == 0 {
		return errors.New("no package is named; give folders relative to the repository's root, such as pkg/decide")
	}
	work, err := os.MkdirTemp("", "mutate-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	overlay, mutants, err := instrument(root, flags.Args(), work)
	if err != nil {
		return err
	}

	suites := map[string]*suite{}
	for _, dir := range append(flags.Args(), *also) {
		if dir == "" {
			continue
		}
		if suites[dir], err = build(ctx, root, dir, overlay, filepath.Join(work, fmt.Sprint(len(suites), ".test"))); err != nil {
			return err
		}
	}

	own, further, survived := 0, 0, 0
	for _, m := range mutants {
		switch {
		case suites[m.dir].catches(ctx, m):
			own++
		case *also != "" && suites[*also].catches(ctx, m):
			further++
		default:
			survived++
			fmt.Fprintf(out, "%s: survives: %s\n", m.place, m.change)
		}
		if ctx.Err() != nil {
			return errors.New("interrupted")
		}
	}
	fmt.Fprintf(out, "%d mutants: %d caught in their own package, %d in another, %d survive\n", len(mutants), own, further, survived)
	if survived > 0 {
		return errors.New("a mutant survives; add a test that needs its guard, or remove the guard")
	}
	return nil
}

// suite is the compiled tests of one package.
type suite struct {
	binary, dir string
	// limit ends a mutant that loops for ever.
	limit time.Duration
}

// build compiles the tests of a package, and makes sure that they pass with no mutant.
func build(ctx context.Context, root repo.Root, dir, overlay, binary string) (*suite, error) {
	cmd := exec.CommandContext(ctx, "go", "test", "-c", "-vet=off", "-overlay", overlay, "-o", binary, "./"+dir)
	cmd.Dir = root.Dir
	if output, err := cmd.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("cannot compile the tests of %s: %w\n%s", dir, err, output)
	}
	if _, err := os.Stat(binary); err != nil {
		return nil, fmt.Errorf("%s has no tests; add some", dir)
	}
	s, start := &suite{binary: binary, dir: filepath.Join(root.Dir, dir), limit: 10 * time.Minute}, time.Now()
	if output, err := s.test(ctx, 0); err != nil {
		return nil, fmt.Errorf("the tests of %s fail with no mutant; mend them first: %w\n%s", dir, err, output)
	}
	s.limit = 20*time.Since(start) + 10*time.Second
	return s, nil
}

func (s *suite) test(ctx context.Context, id int) ([]byte, error) {
	cmd := exec.CommandContext(ctx, s.binary, "-test.failfast", "-test.timeout="+s.limit.String())
	cmd.Dir = s.dir
	cmd.Env = append(os.Environ(), fmt.Sprint(chooser, "=", id))
	return cmd.CombinedOutput()
}

// catches counts only tests that ran and failed, not a binary that could not start.
func (s *suite) catches(ctx context.Context, m mutant) bool {
	_, err := s.test(ctx, m.id)
	var failed *exec.ExitError
	return errors.As(err, &failed)
}
