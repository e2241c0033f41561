package harness

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"syscall"
)

// sweep waits for its input to close, which happens however this process ends, a panic or SIGKILL
// included. It then kills the processes on record and removes the folder.
const sweep = `trap '' INT TERM HUP
read -r _
for record in "$1"/*.pid; do [ -f "$record" ] && kill -KILL "$(cat "$record")"; done
rm -rf "$1" || { sleep 1; rm -rf "$1"; }`

// workspace holds one cluster's files, ports and processes. A *.pid file in dir exists only while
// its process runs, so the sweeper never signals an id that was given out again.
type workspace struct {
	dir      string
	sweeper  *exec.Cmd
	lifeline io.Closer

	mu     sync.Mutex
	claims []io.Closer
}

func newWorkspace() (*workspace, error) {
	dir, err := os.MkdirTemp("", "statuspublisher-")
	if err != nil {
		return nil, err
	}
	w := &workspace{dir: dir, sweeper: exec.Command("/bin/sh", "-c", sweep, "sweep", dir)}
	w.sweeper.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if w.lifeline, err = w.sweeper.StdinPipe(); err == nil {
		err = w.sweeper.Start()
	}
	if err != nil {
		return nil, errors.Join(err, os.Remove(dir))
	}
	return w, nil
}

func (w *workspace) close() error {
	err := errors.Join(w.lifeline.Close(), w.sweeper.Wait())
	for _, claim := range w.claims {
		err = errors.Join(err, claim.Close())
	}
	return err
}

func (w *workspace) path(name string) string { return filepath.Join(w.dir, name) }

// freePort picks a TCP port below the range that outgoing connections draw from. Holding the UDP
// port of the same number keeps other test programs off it while nothing listens there.
func (w *workspace) freePort() (int32, error) {
	for range 1000 {
		port := 10000 + rand.Int32N(20000)
		claim, err := net.ListenPacket("udp4", hostPort(loopback, port))
		if err != nil {
			continue
		}
		probe, err := net.Listen("tcp4", hostPort(loopback, port))
		if err != nil {
			_ = claim.Close()
			continue
		}
		w.mu.Lock()
		w.claims = append(w.claims, claim)
		w.mu.Unlock()
		return port, probe.Close()
	}
	return 0, errors.New("no free port on 127.0.0.1 between 10000 and 30000")
}

// recorded returns a launcher that puts a program on record, for those that envtest starts.
func (w *workspace) recorded(name, program, env string) (string, error) {
	script := fmt.Sprintf("#!/bin/sh\n[ \"$1\" = --help ] || echo $$ >%q\n%s exec %q \"$@\"\n", w.path(name+".pid"), env, program)
	// A child forked while the file is open for writing would make it "text file busy".
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return w.path(name), os.WriteFile(w.path(name), []byte(script), 0o700)
}

// killRecorded ends the process of a launcher, if it runs.
func (w *workspace) killRecorded(name string) error {
	record := w.path(name + ".pid")
	text, err := os.ReadFile(record)
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	var pid int
	if _, scanErr := fmt.Sscan(string(text), &pid); scanErr != nil {
		return errors.Join(err, scanErr)
	}
	return errors.Join(os.Remove(record), syscall.Kill(pid, syscall.SIGKILL))
}

const loopback = "127.0.0.1"

func hostPort(host string, port int32) string {
	return net.JoinHostPort(host, strconv.Itoa(int(port)))
}

// writeFile replaces a file in one step, so that a running process never reads half of it.
func writeFile(path, content string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(path+".new", []byte(content), 0o600); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}
