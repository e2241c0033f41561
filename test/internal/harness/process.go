package harness

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// process is a program that the harness runs, with its output in a file.
type process struct {
	cmd     *exec.Cmd
	logFile string
	exited  chan struct{}
}

// start runs cmd in a process group of its own, so that Ctrl-C reaches only the harness.
func (w *workspace) start(cmd *exec.Cmd, logFile string) (*process, error) {
	output, err := os.Create(logFile)
	if err != nil {
		return nil, err
	}
	defer output.Close()
	cmd.Stdout, cmd.Stderr = output, output
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if cmd.Env == nil {
		cmd.Env = []string{}
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p := &process{cmd: cmd, logFile: logFile, exited: make(chan struct{})}
	pid := strconv.Itoa(cmd.Process.Pid)
	record := w.path(pid + ".pid")
	err = writeFile(record, pid)
	go func() {
		_ = cmd.Wait() // The outcome is in cmd.ProcessState.
		_ = os.Remove(record)
		close(p.exited)
	}()
	if err != nil {
		return nil, errors.Join(err, cmd.Process.Kill())
	}
	return p, nil
}

// alive returns nil while the process runs.
func (p *process) alive() error {
	select {
	case <-p.exited:
		return fmt.Errorf("%s ended with %s:\n%s", p.cmd.Path, p.cmd.ProcessState, tail(p.logFile))
	default:
		return nil
	}
}

func (p *process) kill() {
	_ = p.cmd.Process.Kill() // It may have ended already.
	<-p.exited
}

// tail returns the end of a log, for a failure message.
func tail(file string) string {
	const limit = 12 << 10
	text, err := os.ReadFile(file)
	if err != nil {
		return err.Error()
	}
	return colours.ReplaceAllString(string(text[max(0, len(text)-limit):]), "")
}
