package launch

import (
	"errors"
	"strings"
	"syscall"

	"github.com/combo-flows/combo/runner/internal/git"
)

// diskFull goes by the system's word or git's, never by what a script or a hook printed.
func diskFull(err error) bool {
	// Windows has other numbers for it.
	errno, isErrno := errors.AsType[syscall.Errno](err)
	onWindows := isErrno && strings.Contains(errno.Error(), "not enough space")
	return onWindows || errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) || git.DiskFull(err)
}
