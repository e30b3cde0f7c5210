package rundir

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/combo-flows/combo/runner/agent"
)

const (
	stepsFile   = "steps.json"
	chainFormat = 1
)

// Step is one of a chain walked by hand. It holds its own output, so pruning its run leaves it whole.
type Step struct {
	// N counts the steps, from 1.
	N int `json:"n"`
	// Kind is "flow", "agent" or "swarm", and Name says which.
	Kind        string `json:"kind"`
	Name        string `json:"name"`
	Instruction string `json:"instruction"`
	// From is the number of the step, or the name of the run, whose output it was handed.
	From   string      `json:"from,omitempty"`
	Output string      `json:"output"`
	Usage  agent.Usage `json:"usage"`
	RunDir string      `json:"runDir"`
}

type chainFile struct {
	Format int    `json:"format"`
	Steps  []Step `json:"steps"`
}

// ChainDir returns the folder that holds the chain of the project at root.
func ChainDir(root string) string { return filepath.Join(Home(root), "chain") }

// ReadSteps returns the project's chain, which may be empty.
func ReadSteps(root string) ([]Step, error) {
	path := filepath.Join(ChainDir(root), stepsFile)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var chain chainFile
	err = json.Unmarshal(data, &chain)
	if chain.Format > chainFormat {
		return nil, fmt.Errorf("%s is in format %d, which needs a newer combo", path, chain.Format)
	}
	if err != nil {
		return nil, fmt.Errorf("%s is damaged, and `combo chain --reset` starts a new one: %w", path, err)
	}
	return chain.Steps, nil
}

// AppendStep numbers a step and adds it, after any that another process has added.
func AppendStep(root string, step Step) (Step, error) {
	err := changeChain(root, func(path string) error {
		steps, err := ReadSteps(root)
		if err != nil {
			return err
		}
		step.N = len(steps) + 1
		return replaceJSON(path, chainFile{chainFormat, append(steps, step)})
	})
	return step, err
}

// ResetSteps empties the chain. Its runs stay.
func ResetSteps(root string) error {
	if _, err := os.Stat(ChainDir(root)); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return changeChain(root, func(path string) error { return replaceJSON(path, chainFile{chainFormat, []Step{}}) })
}

func changeChain(root string, change func(path string) error) error {
	dir := ChainDir(root)
	lock := flock.New(filepath.Join(dir, lockFile))
	if err := makeInHome(dir); err != nil {
		return err
	}
	if err := lock.Lock(); err != nil {
		return err
	}
	return errors.Join(change(filepath.Join(dir, stepsFile)), lock.Unlock())
}
