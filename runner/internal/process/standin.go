package process

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
)

// standIns are the files and folders that are put in a tree for as long as a script needs them.
// Checks that run together share them, and the last to end removes them.
type standIns struct {
	mu    sync.Mutex
	users map[string]int
}

// hold makes the folders of dir that are missing and, unless name is empty, a file in it.
// release must be called, even after an error.
func (s *standIns) hold(dir, name, text string) (release func(), err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.users == nil {
		s.users = map[string]int{}
	}
	var held []string
	release = func() { s.release(held) }
	for _, folder := range s.lacking(dir) {
		if err := os.Mkdir(folder, 0o750); err != nil && !errors.Is(err, fs.ErrExist) {
			return release, err
		}
		held = append(held, folder)
		s.users[folder]++
	}
	if name == "" {
		return release, nil
	}
	file := filepath.Join(dir, name)
	if s.users[file] == 0 {
		_ = os.Remove(file) // A kill may have left one, and a link in its place must not be followed.
		if err := os.WriteFile(file, []byte(text), 0o700); err != nil {
			return release, errors.Join(err, os.RemoveAll(file))
		}
	}
	held = append(held, file)
	s.users[file]++
	return release, nil
}

// lacking returns the folders down to dir that the tree does not have of its own, outermost first.
func (s *standIns) lacking(dir string) (folders []string) {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(dir); s.users[dir] == 0 && !errors.Is(err, fs.ErrNotExist) {
			break
		}
		folders = append(folders, dir)
	}
	slices.Reverse(folders)
	return folders
}

func (s *standIns) release(held []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, path := range slices.Backward(held) {
		s.users[path]--
		if s.users[path] == 0 {
			delete(s.users, path)
			_ = os.Remove(path) // A folder in which something else has been put stays.
		}
	}
}
