// Package experiment runs one flow on one input with several models, several
// times each, and tells how often each model succeeded and what that took.
//
//	e, err := experiment.Start(ctx, p, experiment.Request{
//		Request: launch.Request{Flow: "build", Input: "add a cache"},
//		Models:  []string{"ollama/qwen3", "ollama/gemma3"}, Repeat: 5,
//	})
//	table, err := e.Run(ctx, experiment.Watch{})
//
// A cell is one run, in its own copy of the repository as that stood at the
// start. A cell that has ended is a measurement, however it ended, and never runs
// again. The experiment's folder holds:
//
//	experiment.json            what it was started with
//	table.json                 the [Table], as of the last cell that ended
//	cells/<model>.<repeat>/    cell.json, the run directory run/, and work.patch
//
// [Start] and [Resume] spend nothing, and their errors are as those of [launch.Start].
package experiment

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/combo-flows/combo/runner/rundir"
)

// Format is the version of the files that this package writes, and the newest that it reads.
const Format = 1

// MaxCells is the most cells in one experiment.
const MaxCells = 10_000

// Design is all that makes two cells comparable. It is the same in every shard, on any machine.
type Design struct {
	Flow   string   `json:"flow"`
	Input  any      `json:"input"`
	Models []string `json:"models"`
	Repeat int      `json:"repeat"`
	// Require is the condition on a run's output that success takes, beyond ending ok.
	Require   string `json:"require,omitempty"`
	TimeoutMs int64  `json:"timeoutMs,omitempty"`
	// Tree is git's id of the files that each cell starts from, and Base the commit that `diff` is taken against.
	Tree string `json:"tree"`
	Base string `json:"base,omitempty"`
	// Files holds the SHA-256 of each flow, agent, skill and script, by its name in a run's snapshot.
	Files map[string]string `json:"files"`
}

// ID is a digest of the design.
func (d Design) ID() string {
	data, _ := json.Marshal(d) // Its input was read from JSON.
	return fmt.Sprintf("%.6x", sha256.Sum256(data))
}

func (d Design) check() error {
	switch {
	case len(d.Models) == 0:
		return errors.New("it needs at least one model")
	case d.Repeat < 1:
		return errors.New("it repeats each model at least once")
	case d.Repeat > MaxCells/len(d.Models):
		return fmt.Errorf("it may have %d cells at most", MaxCells)
	}
	for i, model := range d.Models {
		if strings.TrimSpace(model) == "" {
			return errors.New("one of its models is empty")
		}
		if slices.Contains(d.Models[:i], model) {
			return fmt.Errorf("it names the model %s twice", model)
		}
	}
	return nil
}

// differences names what is not the same in another design, or nothing.
func (d Design) differences(other Design) string {
	var names []string
	for name, same := range map[string]bool{
		"flow": d.Flow == other.Flow, "input": reflect.DeepEqual(d.Input, other.Input), "models": slices.Equal(d.Models, other.Models),
		"repeat": d.Repeat == other.Repeat, "require": d.Require == other.Require, "timeout": d.TimeoutMs == other.TimeoutMs,
		"the repository's files": d.Tree == other.Tree, "base": d.Base == other.Base,
	} {
		if !same {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	if d.Flow == other.Flow {
		names = append(names, changedFiles(d.Files, other.Files)...)
	}
	return strings.Join(names, ", ")
}

func filesOf(sources []rundir.Source) map[string]string {
	files := map[string]string{}
	for _, source := range sources {
		files[source.Name] = source.SHA256
	}
	return files
}

func changedFiles(a, b map[string]string) []string {
	names := slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))))
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return a[name] == b[name] })
}

// Shard is part Index, from 1, of Count. Its zero value is the whole.
type Shard struct {
	Index int `json:"index"`
	Count int `json:"count"`
}

// ParseShard reads "2/4".
func ParseShard(text string) (Shard, error) {
	before, after, _ := strings.Cut(text, "/")
	index, errIndex := strconv.Atoi(before)
	count, errCount := strconv.Atoi(after)
	if s := (Shard{index, count}); errIndex == nil && errCount == nil && s.valid() {
		return s, nil
	}
	return Shard{}, errors.New("it is i/n, where i counts from 1 to n, as in 2/4")
}

func (s Shard) valid() bool { return 1 <= s.Index && s.Index <= s.Count }

func (s Shard) String() string { return fmt.Sprintf("%d/%d", s.Index, s.Count) }

// cells returns a shard's cells, pending, in the order in which they run. Each
// model's repeats are dealt round the shards, so that no model has one machine to
// itself; and the models take turns, so that a budget cuts them all alike.
func (d Design) cells(shard Shard) []Cell {
	var cells []Cell
	for repeat := range d.Repeat {
		for m, model := range d.Models {
			if (m*d.Repeat+repeat)%cmp.Or(shard.Count, 1) == cmp.Or(shard.Index, 1)-1 {
				cells = append(cells, Cell{Model: model, Repeat: repeat + 1, State: Pending})
			}
		}
	}
	return cells
}
