package faults

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/combo-flows/combo/faults/durable"
	"github.com/combo-flows/combo/faults/source"
)

// FixFiles makes the fixes that the faults carry, on disk, and returns the faults
// that it fixed. Fixes can clash or uncover other faults, so check again afterwards.
func FixFiles(list []Fault) (fixed []Fault, err error) {
	var files []*source.File
	byFile := map[*source.File][]Fault{}
	for _, fault := range list {
		switch {
		case !Fixable(fault):
		case fault.Fix.Create == nil:
			if byFile[fault.File] == nil {
				files = append(files, fault.File)
			}
			byFile[fault.File] = append(byFile[fault.File], fault)
		default:
			// Several faults may ask for one file.
			if failure := CreateFile(*fault.Fix.Create); failure == nil {
				fixed = append(fixed, fault)
			} else if !errors.Is(failure, os.ErrExist) {
				err = errors.Join(err, failure)
			}
		}
	}
	for _, file := range files {
		text, applied := Apply(file, byFile[file])
		if failure := rewrite(file, text); failure != nil {
			err = errors.Join(err, fmt.Errorf("cannot fix %s: %w", PathOf(file), failure))
		} else {
			fixed = append(fixed, applied...)
		}
	}
	return fixed, err
}

// Fixable reports whether [FixFiles] can fix a fault. It cannot edit a shipped file.
func Fixable(fault Fault) bool {
	return fault.Fix != nil && !fault.Fix.Manual && (fault.Fix.Create != nil || fault.File != nil && filepath.IsAbs(fault.File.Path))
}

// rewrite gives a file new text, in the encoding that it has.
func rewrite(file *source.File, text string) error {
	saved, err := os.ReadFile(file.Path)
	if err != nil {
		return err
	}
	if checked, err := source.Encode(saved, file.Text); err != nil || !bytes.Equal(checked, saved) {
		return errors.New("it changed while it was checked, or holds bytes that are not text")
	}
	data, err := source.Encode(saved, text)
	if err != nil {
		return err
	}
	return replaceContent(file.Path, data)
}

// replaceContent swaps a file's content all at once, so that a full disk loses nothing. Its mode and any link to it stay.
func replaceContent(path string, data []byte) error {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if info.Mode().Perm()&0o200 == 0 {
		return errors.New("it is read-only")
	}
	return durable.Replace(path, data, info.Mode().Perm())
}

// CreateFile adds a file and its folders. When the file exists, it changes nothing and fails with [os.ErrExist].
func CreateFile(file NewFile) error {
	if err := os.MkdirAll(filepath.Dir(file.Path), 0o777); err != nil {
		return err
	}
	mode := os.FileMode(0o666)
	if file.Executable {
		mode = 0o777
	}
	return durable.Create(file.Path, []byte(file.Text), mode)
}
