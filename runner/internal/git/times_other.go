//go:build !unix

package git

import (
	"os"
	"time"
)

// changedAt returns when a file was last written. It is zero when there is no file.
func changedAt(path string) time.Time {
	info, err := os.Lstat(path)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}
