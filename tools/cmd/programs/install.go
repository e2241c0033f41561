package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// installer fills .programs. An installation is made in a staging folder and renamed into place
// whole, so a program that is there is complete, and finding it takes no lock.
type installer struct {
	root     string
	platform platform
	client   *http.Client
	progress io.Writer
}

func (in installer) ensure(ctx context.Context, p pin) (string, error) {
	store := filepath.Join(in.root, ".programs", in.platform.os+"-"+in.platform.arch)
	home := filepath.Join(store, p.name+"-"+p.version)
	program := filepath.Join(home, "bin", p.name)
	if checkExecutable(program) == nil {
		return program, nil
	}

	lock, err := in.lock(ctx, store)
	if err != nil {
		return "", err
	}
	defer lock.Close()
	if checkExecutable(program) == nil {
		return program, nil
	}

	// Whatever is in staging now was left by a killed run. That run's package manager may
	// still be writing there, hence a new name, and no error if the folder will not go.
	staging := filepath.Join(store, "staging")
	_ = os.RemoveAll(staging)
	if err := os.MkdirAll(staging, 0o755); err != nil {
		return "", err
	}
	defer os.RemoveAll(staging)
	scratch, err := os.MkdirTemp(staging, "")
	if err != nil {
		return "", err
	}
	prefix := filepath.Join(scratch, "prefix")
	if p.modfile != "" {
		err = in.fromModule(ctx, p, prefix)
	} else if conda := findConda(); conda != "" {
		err = in.fromConda(ctx, conda, p, prefix)
	} else {
		err = in.fromRelease(ctx, p, prefix)
	}
	if ctx.Err() != nil {
		return "", fmt.Errorf("interrupted, and nothing was kept: %w", ctx.Err())
	}
	if err != nil {
		return "", err
	}
	if err := os.RemoveAll(home); err != nil {
		return "", err
	}
	return program, os.Rename(prefix, home)
}

// lock waits for the store's lock, which the system releases however its holder ends.
func (in installer) lock(ctx context.Context, store string) (*flock.Flock, error) {
	if err := os.MkdirAll(store, 0o755); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(store, "lock"))
	held, err := lock.TryLock()
	if err == nil && !held {
		fmt.Fprintln(in.progress, "Waiting for another installation into", store)
		_, err = lock.TryLockContext(ctx, 100*time.Millisecond)
	}
	return lock, err
}
