package render

import (
	"os"
	"path/filepath"

	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/source"
)

// repository is the top folder of a git repository, or empty for none. A code host knows a file by its path from there.
type repository string

// enclosingRepository returns the repository that holds the working directory.
func enclosingRepository() repository {
	dir, err := os.Getwd()
	if err != nil {
		return ""
	}
	for {
		// In a worktree and in a submodule, .git is a file.
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return repository(dir)
		}
		if filepath.Dir(dir) == dir {
			return ""
		}
		dir = filepath.Dir(dir)
	}
}

// pathOf returns a file's path from the top. A file outside the repository has the path that any report gives it.
func (r repository) pathOf(file *source.File) string {
	path, err := filepath.Rel(string(r), file.Path)
	if r == "" || err != nil || !filepath.IsLocal(path) {
		return faults.PathOf(file)
	}
	return filepath.ToSlash(path)
}
