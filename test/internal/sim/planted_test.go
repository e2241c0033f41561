package sim

import (
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var plant = flag.Bool("plant", false, "plant each fault in the plugin, and want the simulator to catch it")

// faults are mistakes that are easy to make. Each replaces some text in a file of pkg.
// Its seed must pass without it, so that no other fault is taken for it.
var faults = []struct{ name, file, right, wrong string }{
	{"an Ingress that goes is not counted out", "engine/sync.go", "found.group != nil || f.Ingress.Status != \"\" || !f.Group.Used", "f.Group != nil && !f.Group.Used"},
	{"a queued write is not decided on again", "engine/jobs.go", "if e.marked.Remove(found.key) || e.peers", "if e.peers"},
	{"a write follows a decision that has been reversed", "engine/jobs.go", "if found.outcome.Write {\n\t\t\tjob", "if true {\n\t\t\tjob"},
	{"replicas do not take turns", "peers/turn.go", "if rank == 0 {", "if rank >= 0 {"},
	{
		"Stale is left out when plans are compared", "plan/groups.go",
		"!reflect.DeepEqual(made, group.Plan)", "!reflect.DeepEqual(func() *Plan { p := *made; p.Stale = group.Plan.Stale; return &p }(), group.Plan)",
	},
	{"a first vote causes no new plan", "plan/groups.go", "g.votes[vote] == 0", "false"},
	{"held retries are not released together", "queue/retries.go", "for through && r.releaseOne(o) {", "for false {"},
	{"a plan that comes back renews a contest", "decide/memory.go", " && hosts != kube.HostList(f.Past.ours) && hosts != f.Past.undone", ""},
	{"no wait starts while the next rule is being read", "decide/wait.go", "return present.FallsBackFrom", "return !present.Loading && present.FallsBackFrom"},
	{"the wait follows the Ingress's group", "decide/wait.go", "if m.source == nil {", "if f.Group != nil {"},
	{"other nodes count under the policy Local", "address/nodes.go", " && !q.Service.Local", ""},
	{"a node port is published in both families", "address/nodes.go", "len(q.Service.Families) != 1", "true"},
	{"a risk holds nothing", "decide/decide.go", "case f.Move && f.Current && f.Finding.Risk:", "case false:"},
	{"a move does not wait until it is known who holds its host", "engine/moves.go", "e.install.Entangled = e.install.Entangled || entangled", ""},
	{"a held move holds only the Ingresses of its own hosts", "engine/moves.go", "if other.mover.leads {", "if false {"},
	{"a host is never released", "engine/moves.go", "own.holds != (own.leads && held) {", "!own.holds && own.leads && held {"},
	{"each replica sets the error", "decide/route.go", "case standing.Rank > 0:", "case false:"},
	{"a replica with no finding takes the error out", "decide/route.go", "if flagged {", "if flagged && f.Current {"},
	{"the next replica does not look at the error when the first has crashed", "engine/plans.go", "(was.Rank == 0) != (e.peers.Standing.Rank == 0) || ", ""},
	{"the error stays when the plugin goes", "peers/peers.go", "s.Unplugged || m.publishers.unplugged", "false"},
	{"each name in an annotation makes a group", "plan/groups.go", "group.service = NoService", ""},
	{"an edit starts the eight seconds anew", "engine/routes.go", "found.subject = s\n", "found.subject = s\nif found.outcome.Cause == nil {\nfound.finding = nil\n}\n"},
	{"an edit starts the check's wait anew", "routers/checker.go", "r.faultyAt = last.faultyAt", ""},
	{"the class annotation starts no wait", "routers/finding.go", "last.Sum == next.Sum && last.Verdict.NGINX == next.Verdict.NGINX && ", ""},
	{"the check does not wait for Traefik's throttle", "routers/checker.go", "c.wait = c.throttle + loading", "c.wait = loading"},
	{"a router is trusted though an earlier version may have had the same", "routers/checker.go", "r.moved && !r.opaque && !r.subject.Move", "!r.subject.Move"},
	{"any number of writes replace an address", "engine/jobs.go", "e.replacing >= mostReplacing", "false"},
	{"writes start during the first list", "engine/engine.go", "e.opened = e.opened || e.Known.Listing+e.marked.Length == 0", "e.opened = true\ne.review(true)"},
	{"a reply replaces a later version", "engine/jobs.go", "stored.Version == job.Ingress.Version && !found.unwatched", "!found.unwatched"},
}

func TestPlantedFaults(t *testing.T) {
	caught := regexp.MustCompile(`seed (\d+) \{.*?\}: broken: ([^:]*)`)
	for _, fault := range faults {
		t.Run(fault.name, func(t *testing.T) {
			file, err := filepath.Abs(filepath.Join("../../../pkg", fault.file))
			require.NoError(t, err)
			source, err := os.ReadFile(file)
			require.NoError(t, err)
			require.Equal(t, 1, strings.Count(string(source), fault.right), "the code has changed; write the same mistake anew")
			if !*plant {
				return
			}

			faulty, overlay := filepath.Join(t.TempDir(), "faulty.go"), filepath.Join(t.TempDir(), "overlay.json")
			replace, err := json.Marshal(map[string]map[string]string{"Replace": {file: faulty}})
			require.NoError(t, err)
			require.NoError(t, os.WriteFile(overlay, replace, 0o600))
			require.NoError(t, os.WriteFile(faulty, []byte(strings.Replace(string(source), fault.right, fault.wrong, 1)), 0o600))
			output, _ := exec.CommandContext(t.Context(), "go", "test", "-overlay", overlay, "-vet=off", "-timeout=0", "-run", "TestSimulation", "-steps=10000000", "-failures=1").CombinedOutput()
			found := caught.FindStringSubmatch(string(output))
			require.NotNil(t, found, "the simulator has missed it:\n%s", output)
			seed, err := strconv.ParseInt(found[1], 10, 64)
			require.NoError(t, err)
			require.Empty(t, Run(seed).Failure)
			t.Logf("seed %d: %s", seed, found[2])
		})
	}
}
