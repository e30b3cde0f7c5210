package tools

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"

	"github.com/combo-flows/combo/faults/source"
)

// open opens a regular file. It goes through [os.Root], so a symlink made since
// the path was resolved cannot lead out, and it never waits on a FIFO.
func (p place) open() (*os.File, fs.FileInfo, error) {
	root, err := os.OpenRoot(p.base)
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = root.Close() }()
	return openRegular(root, p.rel)
}

var (
	errFolder  = errors.New("it is a folder, not a file")
	errSpecial = errors.New("it is not a regular file")
)

func openRegular(root *os.Root, rel string) (*os.File, fs.FileInfo, error) {
	file, err := root.OpenFile(rel, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	switch {
	case err != nil:
	case info.IsDir():
		err = errFolder
	case !info.Mode().IsRegular():
		err = errSpecial
	default:
		return file, info, nil
	}
	_ = file.Close()
	return nil, nil, err
}

// explain words an error for the model, with the path as it gave it.
func explain(asked string, err error) error {
	return fmt.Errorf("%s: %w", asked, source.Cause(err))
}
