package sim

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/traefik/yaegi/interp"
	"github.com/traefik/yaegi/stdlib"
)

const (
	module           = "github.com/traefikstatuspublisher/traefik-status-publisher"
	interpretedSteps = 20_000
)

// The same seed must give the same writes at the same times, so any place where
// Yaegi departs from Go shows, even if no rule is broken by it.
func TestTheInterpretedControllerDoesWhatTheCompiledOneDoes(t *testing.T) {
	root, err := filepath.Abs("../../..")
	require.NoError(t, err)
	gopath := t.TempDir()
	home := filepath.Join(gopath, "src", module)
	require.NoError(t, os.MkdirAll(filepath.Dir(home), 0o755))
	require.NoError(t, os.Symlink(root, home))

	yaegi := interp.New(interp.Options{GoPath: gopath})
	require.NoError(t, yaegi.Use(stdlib.Symbols))
	_, err = yaegi.Eval(`import ("fmt"; "` + module + `/test/internal/sim")`)
	require.NoError(t, err)
	_, err = yaegi.Eval(`func summary(seed int64) string { r := sim.Run(seed); return fmt.Sprint(r.Failure, r.Steps, r.Writes, r.Digest) }`)
	require.NoError(t, err)
	summary, err := yaegi.Eval("summary")
	require.NoError(t, err)

	for seed, done := *firstSeed, 0; done < interpretedSteps; seed++ {
		compiled := Run(seed)
		require.Equal(t, fmt.Sprint("", compiled.Steps, compiled.Writes, compiled.Digest), summary.Interface().(func(int64) string)(seed), "seed %d", seed)
		done += compiled.Steps
	}
}
