//go:build unix

package git

import (
	"time"

	"golang.org/x/sys/unix"
)

// changedAt returns when a file was last written, moved or given a mode. Unlike
// its modification time, no program can set that. It is zero when there is no file.
func changedAt(path string) time.Time {
	var stat unix.Stat_t
	if unix.Lstat(path, &stat) != nil {
		return time.Time{}
	}
	return time.Unix(stat.Ctim.Unix())
}
