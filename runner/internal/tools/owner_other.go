//go:build !unix

package tools

import (
	"io/fs"
	"os"
)

// keepOwner has nothing to do where a new file inherits access from its folder.
func keepOwner(*os.File, fs.FileInfo) {}

func mayWrite(string) bool { return true }
