package git

import (
	"time"

	"golang.org/x/sys/unix"
)

// bornAt returns when a file was created. It is zero when there is no file.
func bornAt(path string) time.Time {
	var stat unix.Stat_t
	if unix.Lstat(path, &stat) != nil {
		return time.Time{}
	}
	return time.Unix(stat.Btim.Unix())
}
