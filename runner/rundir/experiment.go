package rundir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/combo-flows/combo/faults/durable"
	"github.com/combo-flows/combo/faults/source"
)

// An experiment's folder has one folder for each cell in cellsDir, with that cell's run in cellRunDir.
const (
	cellsDir   = "cells"
	cellRunDir = "run"
)

// Experiment is the folder of an experiment, held by this process.
type Experiment struct {
	// Path is absolute.
	Path string
	lock *flock.Flock
}

// ExperimentsDir returns the folder that holds the experiments of the project at root.
func ExperimentsDir(root string) string { return filepath.Join(Home(root), "experiments") }

// CreateExperiment makes an experiment's folder, by the rules of [Create].
func CreateExperiment(root, path string) (_ *Experiment, err error) {
	if path != "" {
		path, err = claim(path)
	} else if err = makeInHome(ExperimentsDir(root)); err == nil {
		path, err = claimInHome(ExperimentsDir(root), time.Now().UTC())
	}
	if err != nil {
		return nil, fmt.Errorf("cannot make the experiment's folder: %w", err)
	}
	return LockExperiment(path)
}

// LockExperiment takes an experiment's folder. Its error may wrap [ErrLive].
func LockExperiment(path string) (*Experiment, error) {
	lock, err := acquire(filepath.Join(path, lockFile), "the experiment "+filepath.Base(path))
	if err != nil {
		return nil, err
	}
	return &Experiment{Path: path, lock: lock}, nil
}

// ProcessesDir is as [Dir.ProcessesDir].
func (e *Experiment) ProcessesDir() string { return filepath.Join(e.Path, processesDir) }

// CellDir returns the folder of a cell, and the run directory in it.
func (e *Experiment) CellDir(name string) (cell, run string) {
	cell = filepath.Join(e.Path, cellsDir, name)
	return cell, filepath.Join(cell, cellRunDir)
}

// Close lets go of the folder.
func (e *Experiment) Close() error { return e.lock.Unlock() }

// SaveFile durably replaces a private file, and makes its folder if need be.
func SaveFile(path string, data []byte) error {
	err := durable.Replace(path, data, 0o600)
	if errors.Is(err, fs.ErrNotExist) && os.MkdirAll(filepath.Dir(path), 0o700) == nil {
		err = durable.Replace(path, data, 0o600)
	}
	return err
}

// SaveJSON is [SaveFile] for a value.
func SaveJSON(path string, value any) error {
	data, err := source.JSON(value, "  ")
	if err != nil {
		return err
	}
	return SaveFile(path, data)
}

// LiveRuns returns the runs of the project at root that a process holds now, experiments' cells included.
func LiveRuns(root string) []*Dir {
	runs, _ := List(Home(root))
	cells, _ := fs.Glob(os.DirFS(ExperimentsDir(root)), "*/"+cellsDir+"/*/"+cellRunDir)
	for _, cell := range cells {
		if dir, err := Open(filepath.Join(ExperimentsDir(root), cell)); err == nil {
			runs = append(runs, dir)
		}
	}
	return slices.DeleteFunc(runs, func(dir *Dir) bool { return !dir.Live() })
}
