//go:build cluster

package cluster_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	h "github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

const (
	traefikNamespace = "ingress"
	appsNamespace    = "apps"
	chartRepository  = "https://traefik.github.io/charts"

	// patience allows for pulling the image.
	patience = 4 * time.Minute
)

// user is a shell in a folder that looks like a clone, with Helm and kubectl pointed at the cluster.
type user struct {
	t         *testing.T
	root, dir string
	env       []string
	// repository is where Traefik's chart comes from.
	repository string
}

func newUser(t *testing.T) *user {
	t.Helper()
	root, err := h.Root()
	require.NoError(t, err)
	programs, err := h.Programs("helm", "kubectl")
	require.NoError(t, err)
	u := &user{t: t, root: root, dir: t.TempDir(), repository: chartRepository}
	u.env = []string{"HOME=" + u.dir, "KUBECONFIG=" + *kubeconfig, "PATH=" + filepath.Dir(programs[0]) + ":" + filepath.Dir(programs[1]) + ":/usr/bin:/bin"}
	require.NoError(t, os.Symlink(filepath.Join(root, "examples"), filepath.Join(u.dir, "examples")))
	if *chart != "" {
		server := httptest.NewServer(http.FileServer(http.Dir(filepath.Join(u.dir, "repository"))))
		t.Cleanup(server.Close)
		u.repository = server.URL
		u.run(`helm package "$1" --destination repository && helm repo index repository`, *chart)
	}
	t.Cleanup(u.leave)
	u.run("kubectl apply -f -<<'END'\n" + backend + "\nEND")
	return u
}

// leave returns the cluster to how it was.
func (u *user) leave() {
	if u.t.Failed() {
		output, _ := u.try(`kubectl get pods,ingress --all-namespaces -o wide
			for pod in $(kubectl --namespace ingress get pods -o name); do kubectl --namespace ingress logs --tail 30 "$pod"; done`)
		u.t.Log(output)
	}
	u.run(`helm uninstall traefik --namespace ingress --ignore-not-found
		kubectl delete --ignore-not-found ingressclass/traefik clusterrole/traefik clusterrolebinding/traefik namespace/ingress namespace/apps`)
}

func (u *user) try(script string, args ...string) (string, error) {
	// The test's own context has ended by the time that it cleans up.
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	script = strings.ReplaceAll(script, chartRepository, u.repository)
	cmd := exec.CommandContext(ctx, "bash", append([]string{"-e", "-o", "pipefail", "-c", script, "bash"}, args...)...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = u.dir, u.env, time.Second
	output, err := cmd.CombinedOutput()
	return string(output), err
}

func (u *user) run(script string, args ...string) string {
	u.t.Helper()
	output, err := u.try(script, args...)
	require.NoError(u.t, err, "%s\n%s", script, output)
	return output
}

func (u *user) save(name, text string) {
	u.t.Helper()
	require.NoError(u.t, os.WriteFile(filepath.Join(u.dir, name), []byte(text), 0o600))
}

// block returns the first block of code in that language after a heading of a page.
func (u *user) block(page, heading, language string) string {
	u.t.Helper()
	return u.blocks(page, heading, language)[0]
}

// blocks returns all from there on.
func (u *user) blocks(page, heading, language string) (blocks []string) {
	u.t.Helper()
	text, err := os.ReadFile(filepath.Join(u.root, page))
	require.NoError(u.t, err)
	rest := regexp.MustCompile(`(?ms)^#+ ` + regexp.QuoteMeta(heading) + "$.*").Find(text)
	for _, found := range regexp.MustCompile("(?ms)^```"+language+"\n(.*?)^```").FindAllSubmatch(rest, -1) {
		blocks = append(blocks, string(found[1]))
	}
	require.NotEmpty(u.t, blocks, "%s has no %s under %q", page, language, heading)
	return blocks
}

// readme returns the commands that the README installs and checks with, or those of them that start so.
func (u *user) readme(start string) string {
	u.t.Helper()
	var commands []string
	for command := range strings.Lines(strings.ReplaceAll(u.block("README.md", "2. Install", "sh")+u.block("README.md", "3. Check", "sh"), "\\\n", "")) {
		if strings.HasPrefix(command, start) {
			commands = append(commands, strings.TrimSpace(command))
		}
	}
	require.NotEmpty(u.t, commands, "the README has no command %s", start)
	return strings.Join(commands, "\n")
}

func (u *user) eventually(check func(*assert.CollectT)) {
	u.t.Helper()
	require.EventuallyWithT(u.t, check, patience, 250*time.Millisecond)
}
