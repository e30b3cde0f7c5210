//go:build unix

package tools

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

// keepOwner gives a draft the owner of the file that it replaces, where this user may.
// It matters to root in a container, whose drafts would otherwise take the file over.
func keepOwner(draft *os.File, old fs.FileInfo) {
	if stat, ok := old.Sys().(*syscall.Stat_t); ok {
		_ = draft.Chown(int(stat.Uid), int(stat.Gid))
	}
}

// mayWrite reports whether this user could write to a file in place, which a rename over it does not ask.
func mayWrite(path string) bool {
	const write = 2 // W_OK
	return !errors.Is(syscall.Access(path, write), fs.ErrPermission)
}
