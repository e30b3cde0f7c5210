// Package durable writes files so that a kill, a crash or a full disk leaves each one whole.
package durable

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
)

// Create writes a file that must not exist. It leaves none behind when it fails.
func Create(path string, data []byte, mode fs.FileMode) error {
	return create(anywhere{}, path, mode, func(file *os.File) error {
		_, err := file.Write(data)
		return err
	})
}

// Replace writes a file with exactly that mode. A reader sees the old one or the new one, whole.
func Replace(path string, data []byte, mode fs.FileMode) error {
	return ReplaceWith(path, mode, func(content io.Writer) error {
		_, err := content.Write(data)
		return err
	})
}

// ReplaceWith is [Replace] for content that need not fit in memory. If write fails, the old file stays.
func ReplaceWith(path string, mode fs.FileMode, write func(content io.Writer) error) error {
	draft := Draft{In: anywhere{}, Name: path + "." + rand.Text()[:8] + ".tmp", Mode: mode}
	draft.Fill = func(file *os.File) error {
		_ = file.Chmod(mode) // It undoes the umask, on a file system that has modes.
		return write(file)
	}
	if err := draft.Replace(path); err != nil {
		return err
	}
	return SyncDir(filepath.Dir(path))
}

// Draft is a file that is written under one name, and takes the place of another only once it is whole.
type Draft struct {
	// In is where both names are looked up.
	In Folder
	// Name must not exist, and must be on the file system of the file that it will replace.
	Name string
	// Mode is what it is created with, before the umask.
	Mode fs.FileMode
	// Fill writes its content.
	Fill func(*os.File) error
	// LastCheck, unless nil, is called just before the rename, which its error prevents.
	LastCheck func() error
}

// Replace writes the draft and renames it. It leaves no draft behind when it fails.
// Until [SyncDir] is called, a crash of the machine may bring back the old file.
func (d Draft) Replace(name string) error {
	if err := create(d.In, d.Name, d.Mode, d.Fill); err != nil {
		return err
	}
	var err error
	if d.LastCheck != nil {
		err = d.LastCheck()
	}
	if err == nil {
		err = d.In.Rename(d.Name, name)
	}
	if err != nil {
		_ = d.In.Remove(d.Name)
	}
	return err
}

// Folder is what a [Draft] needs of an [*os.Root].
type Folder interface {
	OpenFile(name string, flag int, mode fs.FileMode) (*os.File, error)
	Rename(from, to string) error
	Remove(name string) error
}

// anywhere is the [Folder] in which a name is any path.
type anywhere struct{}

func (anywhere) OpenFile(name string, flag int, mode fs.FileMode) (*os.File, error) {
	return os.OpenFile(name, flag, mode)
}
func (anywhere) Rename(from, to string) error { return os.Rename(from, to) }
func (anywhere) Remove(name string) error     { return os.Remove(name) }

func create(in Folder, name string, mode fs.FileMode, fill func(*os.File) error) error {
	file, err := in.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	err = fill(file)
	if err == nil {
		err = file.Sync()
	}
	err = errors.Join(err, file.Close())
	if err != nil {
		_ = in.Remove(name)
	}
	return err
}

// SyncDir makes the names in a folder durable, on a system that can be asked to.
func SyncDir(path string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	err = dir.Sync()
	if errors.Is(err, syscall.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		err = nil
	}
	return errors.Join(err, dir.Close())
}
