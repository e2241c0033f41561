package main

import (
	"archive/zip"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/mod/module"
	modzip "golang.org/x/mod/zip"

	"github.com/traefikstatuspublisher/traefik-status-publisher/tools/internal/repo"
)

// moduleZip packs the files as the Go module proxy does, without the nested modules.
func moduleZip(out io.Writer, root repo.Root, version string, tracked []string) error {
	var files []modzip.File
	for _, name := range tracked {
		files = append(files, workingFile{root.Dir, name})
	}
	return modzip.Create(out, module.Version{Path: root.Module, Version: version}, files)
}

// zipball packs them as GitHub does: all of them, in one folder, whose name Traefik drops.
func zipball(out io.Writer, root repo.Root, version string, tracked []string) error {
	_, repository, _ := strings.Cut(root.Module, "/")
	folder := strings.ReplaceAll(repository, "/", "-") + "-" + version + "/"
	archive := zip.NewWriter(out)
	if _, err := archive.Create(folder); err != nil {
		return err
	}
	for _, name := range tracked {
		if strings.Contains(name, "..") {
			return fmt.Errorf("the name %s holds two dots in a row, for which Traefik refuses the whole archive; rename it", name)
		}
		content, err := os.ReadFile(filepath.Join(root.Dir, name))
		if err != nil {
			return err
		}
		entry, err := archive.Create(folder + name)
		if err != nil {
			return err
		}
		if _, err := entry.Write(content); err != nil {
			return err
		}
	}
	return archive.Close()
}

// workingFile is a modzip.File.
type workingFile struct{ dir, name string }

func (f workingFile) Path() string                 { return f.name }
func (f workingFile) Lstat() (fs.FileInfo, error)  { return os.Lstat(filepath.Join(f.dir, f.name)) }
func (f workingFile) Open() (io.ReadCloser, error) { return os.Open(filepath.Join(f.dir, f.name)) }
