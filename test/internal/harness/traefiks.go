package harness

import (
	"fmt"
	"go/version"
	"os/exec"
	"regexp"
	"strings"
	"sync"
)

const (
	// NewestTraefik is the one under test, unless TRAEFIK_BIN names another.
	NewestTraefik = "3.8.3"
	// traefikToolchain is the Go that compiles it.
	traefikToolchain = "go1.27.3"
	// PrebuiltTraefik is the newest that needs no compiling.
	PrebuiltTraefik = "3.7.1"
)

// OtherTraefiks are the releases on which make test runs the main case and a short test/routed.
var OtherTraefiks = []string{"3.7.23", PrebuiltTraefik, "3.6.12"}

var versionLine = regexp.MustCompile(`(?m)^Version:\s+v?(\S+)`)

// TestedTraefik returns the version of the Traefik under test.
var TestedTraefik = sync.OnceValue(func() string {
	return versionLine.FindStringSubmatch(output("traefik", "version"))[1]
})

var helps sync.Map

// HasFlag reports whether a version of Traefik knows a flag, given as --name=value.
func HasFlag(traefik, flag string) bool {
	help, _ := helps.LoadOrStore(traefik, sync.OnceValue(func() string { return output(Traefik{Version: traefik}.program(), "--help") }))
	return strings.Contains(help.(func() string)(), "    "+flagName(flag)+" ")
}

func output(program, argument string) string {
	paths, err := Programs(program)
	if err != nil {
		panic(err)
	}
	cmd := exec.Command(paths[0], argument)
	cmd.Env = []string{}
	text, err := cmd.Output()
	if err != nil {
		panic(fmt.Sprintf("%s %s: %v", paths[0], argument, err))
	}
	return string(text)
}

// Since reports whether a version of Traefik is that release or a later one. The empty one is
// the one under test, and a build that has no number counts as the latest.
func Since(traefik, release string) bool {
	if traefik == "" {
		traefik = TestedTraefik()
	}
	return !version.IsValid("go"+traefik) || version.Compare("go"+traefik, "go"+release) >= 0
}
