package harness

import (
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

// enterPod runs in mount and hostname namespaces of its own, so the host sees none of it. Each step
// replaces the process, which leaves Traefik with the id that the harness started.
const enterPod = `set -e
mount -n -t tmpfs tmpfs /var/run
mkdir -p /var/run/secrets/kubernetes.io
ln -s "$1" /var/run/secrets/kubernetes.io/serviceaccount
hostname "$2"
shift 2
exec "$@"`

// inPod returns a command that finds the service account's files at their standard path, and the
// Pod's name as its hostname.
func (r *Replica) inPod(command []string) *exec.Cmd {
	args := []string{"--mount", "--uts"}
	if os.Geteuid() != 0 {
		args = append(args, "--map-root-user")
	}
	script := []string{"/bin/sh", "-c", enterPod, "enter-pod", filepath.Dir(r.TokenFile), r.Pod.Name}
	return exec.Command("unshare", slices.Concat(args, script, command)...)
}

func (r *Replica) inClusterEnv() []string {
	server, err := url.Parse(r.Endpoint)
	r.cluster.Must(err)
	return []string{"KUBERNETES_SERVICE_HOST=" + server.Hostname(), "KUBERNETES_SERVICE_PORT=" + server.Port()}
}
