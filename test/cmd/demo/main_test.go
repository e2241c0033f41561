package main

import (
	"bufio"
	"context"
	"net"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/traefikstatuspublisher/traefik-status-publisher/test/internal/harness"
)

// asDemo makes the test program run the demo's main, which spares a second link.
const asDemo = "RUN_AS_DEMO"

func TestMain(m *testing.M) {
	if os.Getenv(asDemo) != "" {
		main()
		return
	}
	m.Run()
}

// running is a demo process, with a temporary folder to itself.
type running struct {
	*exec.Cmd
	lines   *bufio.Scanner
	tempDir string
}

func start(t *testing.T, args ...string) running {
	t.Helper()
	t.Parallel()
	self, err := os.Executable()
	require.NoError(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), 8*time.Minute)
	t.Cleanup(cancel)
	r := running{Cmd: exec.CommandContext(ctx, self, args...), tempDir: t.TempDir()}
	// Anything that read the user's kubeconfig would fail on this one.
	r.Env = append(os.Environ(), asDemo+"=true", "TMPDIR="+r.tempDir, "KUBECONFIG="+self)
	r.Stderr = os.Stderr
	output, err := r.StdoutPipe()
	require.NoError(t, err)
	r.lines = bufio.NewScanner(output)
	require.NoError(t, r.Start())
	return r
}

// readTo returns the output up to the next line that holds mark.
func (r running) readTo(t *testing.T, mark string) string {
	t.Helper()
	var text strings.Builder
	for r.lines.Scan() {
		text.WriteString(r.lines.Text() + "\n")
		if strings.Contains(r.lines.Text(), mark) {
			return text.String()
		}
	}
	t.Fatalf("the demo ended without %q:\n%s", mark, &text)
	return ""
}

// leavesNothing waits until the demo's files are gone and nothing listens at the addresses.
func (r running) leavesNothing(t *testing.T, addresses ...string) {
	t.Helper()
	require.Eventually(t, func() bool {
		for _, address := range addresses {
			if conn, err := net.Dial("tcp", address); err == nil {
				_ = conn.Close()
				return false
			}
		}
		files, err := os.ReadDir(r.tempDir)
		return err == nil && len(files) == 0
	}, harness.Patience, 50*time.Millisecond)
}

func TestShowsTheTableBeforeAndAfter(t *testing.T) {
	demo := start(t)
	before, after := demo.readTo(t, "After"), demo.readTo(t, "Stopped everything")
	require.NoError(t, demo.Wait())

	require.Regexp(t, `apps/shop +traefik +yes +<none> +Progressing`, before)
	require.Regexp(t, `(?s)Look.*apps/shop +<none> +fd00:96::\w+ .*apps/admin +<none> +\(no change\).*2 would get a first address`, before)
	require.Regexp(t, `apps/shop +traefik +yes +fd00:96::\w+ +Healthy`, after)
	require.Regexp(t, `apps/admin +traefik +no +<none> +Progressing`, after)
	require.Regexp(t, `(?s)Held back.*apps/admin: misconfigured: its backend, Service apps/admin, does not exist`, after)
	require.Regexp(t, `apps/legacy +nginx +no +198\.51\.100\.7 +Healthy`, after)
	demo.leavesNothing(t)
}

func TestStaysUpUntilSignalled(t *testing.T) {
	for _, signal := range []os.Signal{os.Interrupt, os.Kill} {
		t.Run(signal.String(), func(t *testing.T) {
			demo := start(t, "-stay")
			invitation := regexp.MustCompile(`(?s)http://(\S+)/\..*KUBECONFIG=(\S+)`).FindStringSubmatch(demo.readTo(t, "Ctrl-C"))
			require.Len(t, invitation, 3)
			config, err := clientcmd.BuildConfigFromFlags("", invitation[2])
			require.NoError(t, err)
			shop, err := kubernetes.NewForConfigOrDie(config).NetworkingV1().Ingresses(harness.Apps).Get(t.Context(), "shop", metav1.GetOptions{})
			require.NoError(t, err)
			require.Equal(t, "Healthy", health(shop))
			program, err := harness.KubectlPlugin()
			require.NoError(t, err)
			look := exec.Command(program, "--kubeconfig="+invitation[2], "--namespace="+harness.Apps, "shop")
			look.Env = []string{}
			seen, err := look.CombinedOutput()
			require.NoError(t, err, string(seen))
			require.NotContains(t, string(seen), "not installed")

			require.NoError(t, demo.Process.Signal(signal))
			require.Equal(t, signal == os.Interrupt, demo.Wait() == nil)
			demo.leavesNothing(t, invitation[1], strings.Trim(strings.TrimPrefix(config.Host, "https://"), "/"))
		})
	}
}

func TestCleansUpWhenInterruptedMidway(t *testing.T) {
	demo := start(t)
	demo.readTo(t, "Before")
	require.NoError(t, demo.Process.Signal(os.Interrupt))
	demo.readTo(t, "Interrupted")
	require.Error(t, demo.Wait())
	demo.leavesNothing(t)
}
