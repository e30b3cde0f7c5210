// Package build tells both programs how they were built.
package build

import (
	"cmp"
	"runtime/debug"
)

// version is stamped into a release by .ci/release, with the linker's -X.
var version string

// Version returns the release's version, else the one that the Go toolchain recorded.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return cmp.Or(info.Main.Version, "(devel)")
	}
	return version
}
