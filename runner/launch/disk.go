package launch

import (
	"slices"
	"strings"
	"syscall"
)

// diskFull goes by the words, since those are all that git gives, and it does not always give the cause.
func diskFull(err error) bool {
	message := strings.ToLower(err.Error())
	return slices.ContainsFunc([]string{
		syscall.ENOSPC.Error(), syscall.EDQUOT.Error(), "out of diskspace", "not enough space", "couldn't write", "unable to write",
	}, func(words string) bool { return strings.Contains(message, words) })
}
