package experiment

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/combo-flows/combo/faults/source"
)

// Merge joins the tables at some paths, each a JSON file or an experiment's folder,
// into that of the whole matrix. A cell that none of them has finished is [Table.Missing].
// It refuses tables of different designs, and two runs of one cell, of which it would have to pick.
func Merge(paths ...string) (*Table, error) {
	var first *Table
	found, from := map[string]Cell{}, map[string]string{}
	for _, path := range paths {
		t, err := readTable(path)
		if err != nil {
			return nil, err
		}
		if first == nil {
			first = t
		} else if differ := first.Design.differences(t.Design); differ != "" {
			return nil, fmt.Errorf("%s and %s are of different experiments; they differ in: %s", paths[0], path, differ)
		}
		for _, cell := range t.Cells {
			switch name, had := cell.Name(), found[cell.Name()]; {
			case had.State.Finished() && cell.State.Finished() && had.RunID != cell.RunID:
				return nil, fmt.Errorf("%s and %s each have their own run of the cell %s: leave one of them out", from[name], path, name)
			case !had.State.Finished() && cell.State != Pending:
				found[name], from[name] = cell, path
			}
		}
	}
	if first == nil {
		return nil, errors.New("there is no table to merge")
	}
	cells := first.Design.cells(Shard{})
	for i := range cells {
		if cell, ok := found[cells[i].Name()]; ok {
			cells[i] = cell
		}
	}
	return tabulate(first.Design, Shard{}, cells), nil
}

func readTable(path string) (*Table, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, tableFile)
	}
	t := &Table{}
	err := readJSON(path, t)
	switch {
	case t.Format > Format:
		return nil, fmt.Errorf("%s is in format %d, which needs a newer combo", path, t.Format)
	case err != nil:
		return nil, err
	case t.Format == 0 || t.Cells == nil || t.Design.check() != nil:
		return nil, fmt.Errorf("%s is not a table from `combo experiment --format json`", path)
	}
	return t, nil
}

func readJSON(path string, into any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal([]byte(source.Decode(path, data).Text), into); err != nil {
		return fmt.Errorf("%s is not the JSON that `combo experiment` writes: %w", path, err)
	}
	return nil
}
