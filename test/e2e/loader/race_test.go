//go:build race

package loader_test

import (
	"errors"
	"path"
	"testing"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

const racyFile = `package plugin

import "time"

var unguarded int

func bumpUnguarded() {
	for {
		unguarded++
		time.Sleep(time.Millisecond)
	}
}

func init() {
	go bumpUnguarded()
	go bumpUnguarded()
}
`

func TestRaceInInterpretedCodeIsReported(t *testing.T) {
	c := h.Lease(t)
	races := t.TempDir()
	replica := launch(t, c.Install(h.Chart{}).Pod(h.Placement{}), races, h.Traefik{Plugin: h.Source, Files: map[string]string{
		path.Join("plugins-local/src", h.Module, "plugin/zz_racy.go"): racyFile,
	}})
	defer replica.Kill()
	c.Eventually(func() error {
		if racesIn(t, races) == "" {
			return errors.New("no race was reported")
		}
		return nil
	})
}
