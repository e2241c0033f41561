package harness

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"text/template"
	"time"
)

// Replica is a Pod's Traefik process. It is killed when the cluster's owner ends.
type Replica struct {
	Pod *Pod
	// Dir is its working directory.
	Dir string
	// Module is the plugin's module name.
	Module string
	// Endpoint is the URL at which it reaches the API server.
	Endpoint string
	// Token is what TokenFile held at the start.
	Token             string
	TokenFile, CAFile string
	// Listen is the host and port for the plugin's listen option.
	Listen string
	// Started is when the process was.
	Started time.Time

	cluster *Cluster
	traefik Traefik
	process *process
}

// Start runs Traefik in the Pod and waits until it has loaded the plugin and answers /ping.
func (p *Pod) Start(traefik Traefik) *Replica {
	c := p.release.cluster
	c.owner.Helper()
	c.Eventually(p.listed)
	r := p.Stage(traefik)
	r.Launch()
	r.WaitForPing()
	for line := range strings.Lines(r.Log()) {
		if strings.Contains(line, "Plugins are disabled") {
			c.owner.Fatalf("Traefik could not load the plugin: %s", line)
		}
	}
	return r
}

// Stage lays out a replica's files and starts nothing. Launch then needs no API server, and several
// replicas can be launched at the same moment.
func (p *Pod) Stage(traefik Traefik) *Replica {
	c := p.release.cluster
	c.owner.Helper()
	dir, err := os.MkdirTemp(c.dir, p.Name+"-")
	c.Must(err)
	account := filepath.Join(dir, "serviceaccount")
	r := &Replica{
		Pod:       p,
		Dir:       dir,
		Endpoint:  cmp.Or(traefik.Endpoint, c.URL),
		Token:     cmp.Or(traefik.Token, p.Token()),
		TokenFile: filepath.Join(account, "token"),
		CAFile:    filepath.Join(account, "ca.crt"),
		Listen:    hostPort(loopback, c.FreePort()),
		cluster:   c,
		traefik:   traefik,
	}
	r.WriteFile(r.TokenFile, r.Token)
	r.WriteFile(r.CAFile, cmp.Or(string(traefik.CA), string(c.CA())))
	r.WriteFile(filepath.Join(account, "namespace"), p.release.Namespace)
	r.stagePlugin()
	r.stageFiles()
	r.stageDefaultCertificate()
	_, err = Programs(traefik.program())
	c.Must(err)
	if traefik.Prepare != nil {
		traefik.Prepare(r)
	}
	return r
}

func (r *Replica) stagePlugin() {
	c := r.cluster
	c.owner.Helper()
	if r.traefik.Plugin == NoPlugin {
		return
	}
	plugin, err := r.traefik.Plugin.load()
	c.Must(err)
	r.Module = plugin.module
	for name, content := range plugin.files {
		r.WriteFile(name, content)
	}
	if r.traefik.FakeClock {
		r.WriteFile(filepath.Join(plugin.packageDir, "zz_clock.go"), c.Clock.source())
	}
}

func (r *Replica) stageFiles() {
	r.cluster.owner.Helper()
	for name, text := range r.traefik.Files {
		file, err := template.New(name).Parse(text)
		r.cluster.Must(err)
		var content strings.Builder
		r.cluster.Must(file.Execute(&content, r))
		r.WriteFile(name, content.String())
	}
}

// WriteFile replaces a file in one step, as the kubelet does with a token. A relative path is in Dir.
func (r *Replica) WriteFile(path, content string) {
	r.cluster.owner.Helper()
	if !filepath.IsAbs(path) {
		path = filepath.Join(r.Dir, path)
	}
	r.cluster.Must(writeFile(path, content))
}

// Launch starts a staged replica, or a stopped one again with an empty log, and does not wait for it.
func (r *Replica) Launch() {
	c := r.cluster
	c.owner.Helper()
	program, err := Programs(r.traefik.program())
	c.Must(err)
	r.LaunchProgram(program[0])
}

// LaunchProgram is Launch with another program in Traefik's place, given Traefik's arguments.
func (r *Replica) LaunchProgram(program string) {
	c := r.cluster
	c.owner.Helper()
	cmd := exec.Command(program)
	if !r.traefik.ByEnv {
		cmd.Args = append(cmd.Args, r.Args()...)
	}
	if r.traefik.InCluster {
		cmd = r.inPod(cmd.Args)
	}
	cmd.Dir, cmd.Env = r.Dir, r.Env()
	r.Started = time.Now()
	started, err := c.space.start(cmd, filepath.Join(r.Dir, "traefik.log"))
	c.Must(err)
	if r.process == nil {
		c.replicas = append(c.replicas, r)
	}
	r.process = started
	c.owner.Cleanup(started.kill)
	c.owner.Cleanup(c.runLast)
}

// WaitForPing waits until Traefik answers /ping, and fails at once if it ends.
func (r *Replica) WaitForPing() {
	r.cluster.owner.Helper()
	r.cluster.Eventually(func() error {
		r.cluster.Must(r.Alive())
		return r.Ping()
	})
}

// PID is Traefik's process id.
func (r *Replica) PID() int { return r.process.cmd.Process.Pid }

// Alive returns nil while the process runs.
func (r *Replica) Alive() error { return r.process.alive() }

// Stop ends Traefik as the kubelet does, and fails unless it exits cleanly.
func (r *Replica) Stop() {
	r.cluster.owner.Helper()
	r.signal(syscall.SIGTERM)
	r.cluster.Eventually(func() error {
		if r.Alive() == nil {
			return errors.New("still running after SIGTERM")
		}
		return nil
	})
	if !r.process.cmd.ProcessState.Success() {
		r.cluster.Must(r.Alive())
	}
}

// Kill ends Traefik at once. Its Pod stays as it is.
func (r *Replica) Kill() { r.process.kill() }

// Freeze suspends the process, with its connections open.
func (r *Replica) Freeze() { r.signal(syscall.SIGSTOP) }

// Thaw resumes a frozen process.
func (r *Replica) Thaw() { r.signal(syscall.SIGCONT) }

func (r *Replica) signal(signal syscall.Signal) {
	r.cluster.owner.Helper()
	r.cluster.Must(r.process.cmd.Process.Signal(signal))
}
