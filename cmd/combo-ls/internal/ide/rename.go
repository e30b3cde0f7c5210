package ide

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/combo-flows/combo/check"
	"github.com/combo-flows/combo/check/cond"
	"github.com/combo-flows/combo/check/findings"
	"github.com/combo-flows/combo/check/project"
	"github.com/combo-flows/combo/check/syntax"
	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/source"
)

// Change is what an editor should do to some files: first the edits, then the moves.
type Change struct {
	Files []FileEdits
	Moves []Move
	// MustMove is set when the edits are wrong without the moves.
	MustMove bool
}

// FileEdits is edits to one file, sorted, that do not overlap.
type FileEdits struct {
	File  *source.File
	Edits []faults.Edit
}

// Move gives a file or a folder another path.
type Move struct{ From, To string }

// Renamable returns the name at offset, or says why it cannot be renamed.
func (d *Document) Renamable(offset int) (findings.Ref, error) {
	ref, sym, found := d.symbolAt(offset)
	roles := []findings.Role{findings.Node, findings.Field, findings.Variable, findings.EnumValue, findings.Agent, findings.Flow}
	switch {
	case d.kind.isScript() && d.tree == nil:
		return ref, errors.New(d.faults[0].Message)
	case !d.parsed():
		return ref, errors.New("this file does not parse, so its names cannot all be found")
	case ref.Name == "":
		return ref, errors.New("there is no name here")
	case !found || !slices.Contains(roles, ref.Role):
		return ref, fmt.Errorf("`%s` is not a name that a flow or an agent declares", syntax.Clip(ref.Name))
	case isShipped(sym.path):
		return ref, fmt.Errorf("`%s` is shipped with combo, so it cannot be renamed", syntax.Clip(ref.Name))
	}
	return ref, nil
}

// Rename returns the change that gives the name at offset another, wherever it is
// written, or says why that would not leave every flow meaning the same.
func (d *Document) Rename(ctx context.Context, offset int, name string) (Change, error) {
	ref, err := d.Renamable(offset)
	if err != nil || name == ref.Name {
		return Change{}, err
	}
	if err := wellFormed(ref.Role, name); err != nil {
		return Change{}, err
	}
	sym, _ := d.snapshot.symbolOf(ref)
	hunt := d.newSearch(ctx)
	hunt.find(ref, sym)
	// The values of an `agent-from` enum are agents' names too.
	for _, value := range hunt.enums {
		valueSym, _ := d.snapshot.symbolOf(value)
		if isShipped(valueSym.path) {
			return Change{}, fmt.Errorf("`%s` is also a value of an enum in the shipped flow %s", sym.name, filepath.Base(valueSym.path))
		}
		hunt.find(value, valueSym)
	}
	switch {
	case hunt.err != nil:
		return Change{}, hunt.err
	case hunt.obstacle != nil:
		return Change{}, hunt.obstacle
	}
	change := Change{Files: d.snapshot.editsOf(hunt.uses, name)}
	if sym.isFile() {
		change.MustMove = sym.role == findings.Flow || ref.Decl.Span == source.Span{}
		change.Moves, err = hunt.movesOf(sym, name)
	} else {
		err = hunt.conflict(ref, name, change)
	}
	if err != nil {
		return Change{}, err
	}
	return change, nil
}

// wellFormed refuses a name that could not be written, unquoted, wherever the old one is.
func wellFormed(role findings.Role, name string) error {
	free := role == findings.Agent || role == findings.Flow || role == findings.EnumValue
	switch {
	case role == findings.Node && check.ReservedID(name), !free && cond.Reserved(name), role == findings.Flow && name == "resume":
		return fmt.Errorf("`%s` is a reserved word", name)
	case !free && !syntax.IsName(name):
		return fmt.Errorf("`%s` is not a name: use %s", syntax.Clip(name), syntax.NameRule)
	case syntax.Scalar(name) != name, role != findings.EnumValue && strings.Contains(name, " "), role == findings.Flow && project.IsPath(name):
		return fmt.Errorf("`%s` cannot be written as a plain name: start with a letter, and use letters, digits, `_` and `-`", syntax.Clip(name))
	}
	return nil
}

// editsOf leaves the shipped flows alone: they fall back on the shipped agent or flow of the old name.
func (s *Snapshot) editsOf(uses []Use, name string) []FileEdits {
	var files []FileEdits
	places := map[string]int{}
	for _, use := range uses {
		path := s.canonical(use.File.Path)
		if isShipped(path) {
			continue
		}
		if _, known := places[path]; !known {
			places[path] = len(files)
			files = append(files, FileEdits{File: use.File})
		}
		file := &files[places[path]]
		file.Edits = append(file.Edits, faults.Edit{Span: use.Span, Text: name})
	}
	for _, file := range files {
		slices.SortFunc(file.Edits, func(a, b faults.Edit) int { return cmp.Compare(a.Span.Start, b.Span.Start) })
	}
	return files
}

// movesOf refuses a name that is taken, and moves the files that are named after an agent or a flow.
func (h *search) movesOf(sym symbol, name string) ([]Move, error) {
	for _, sc := range h.scans {
		if path := sc.winner(sym.role, name); path != "" {
			return nil, fmt.Errorf("the name `%s` is taken by the %s in %s", name, sym.role, path)
		}
	}
	if filepath.Base(sym.path) != sym.name+".md" {
		if sym.role == findings.Flow {
			return nil, errors.New("the flow's name and its file's differ: make them agree first")
		}
		return nil, nil
	}
	var moves []Move
	for _, path := range h.namedAfter(sym) {
		move := Move{path, filepath.Join(filepath.Dir(path), name+strings.TrimPrefix(filepath.Base(path), sym.name))}
		switch {
		case !h.snapshot.exists(move.From):
		case h.snapshot.exists(move.To) && !h.snapshot.same(move.From, move.To):
			return nil, fmt.Errorf("%s already exists", move.To)
		default:
			moves = append(moves, move)
		}
	}
	return moves, nil
}

// namedAfter returns the file of an agent and the folder of its skills, or the file of a flow and its tests and answers.
func (h *search) namedAfter(sym symbol) []string {
	if sym.role == findings.Agent {
		return []string{sym.path, strings.TrimSuffix(sym.path, ".md")}
	}
	paths := []string{sym.path}
	for _, sc := range h.scans {
		if entry := sc.view.checker.Catalog.Flow(sym.name); entry != nil && h.snapshot.canonical(entry.Path) == sym.path {
			for _, script := range sc.scriptsOf(entry) {
				paths = append(paths, h.snapshot.canonical(script.Path))
			}
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
