package harness

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
)

// Root returns the top of the repository that holds the working directory.
var Root = sync.OnceValues(func() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, ".traefik.yml")); err == nil {
			return dir, nil
		}
	}
	return "", errors.New("no .traefik.yml above the working directory; run this inside the repository")
})

// installed remembers the answers of Programs. Its lock also keeps installs from overlapping.
var installed = struct {
	sync.Mutex
	paths map[string][]string
}{paths: map[string][]string{}}

// Programs returns the paths of pinned programs, such as "etcd" or "traefik@2.11.2", and installs
// those that are missing.
func Programs(names ...string) ([]string, error) {
	installed.Lock()
	defer installed.Unlock()
	key := strings.Join(names, " ")
	if paths, ok := installed.paths[key]; ok {
		return paths, nil
	}
	root, err := Root()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command("go", append([]string{"run", "-C", filepath.Join(root, "tools"), "./cmd/programs"}, names...)...)
	cmd.Stderr = os.Stderr
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("installing %s: %w", key, err)
	}
	paths := strings.Split(strings.TrimSpace(string(output)), "\n")
	if len(paths) != len(names) {
		return nil, fmt.Errorf("installing %s: want %d paths, got %q", key, len(names), output)
	}
	installed.paths[key] = paths
	return paths, nil
}
