package main

import (
	"slices"

	"github.com/combo-flows/combo/check"
	"github.com/combo-flows/combo/check/catalog"
	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/render"
	"github.com/combo-flows/combo/faults/styled"
)

// checkedFile is a flow or an agent in the JSON of check, flows and agents.
type checkedFile struct {
	Name   string         `json:"name"`
	File   string         `json:"file"`
	OK     bool           `json:"ok"`
	Faults []faults.Fault `json:"faults"`
	Bounds *flow.Bound    `json:"bounds,omitempty"`
}

// checkedFlowFile describes a result, with any faults that were found in it since.
func checkedFlowFile(result *check.Result, more []faults.Fault) checkedFile {
	file := checkedFile{Name: result.Name, Faults: append(append([]faults.Fault{}, result.Faults...), more...)}
	faults.Sort(file.Faults)
	if result.Entry != nil {
		file.File = faults.ShortPath(result.Entry.Path)
	}
	file.OK = len(file.Faults) == 0
	if file.OK {
		file.Bounds = new(result.Flow.Bound())
	}
	return file
}

func checkedAgentFile(agent *catalog.Agent) checkedFile {
	return checkedFile{
		Name:   agent.Name,
		File:   faults.ShortPath(agent.Entry.Path),
		OK:     len(agent.Faults) == 0,
		Faults: append([]faults.Fault{}, agent.Faults...),
	}
}

// listed is what `combo flows` and `combo agents` both say of a file.
type listed struct {
	checkedFile
	Description string         `json:"description,omitempty"`
	Origin      catalog.Origin `json:"origin"`
	// Shadows are the files of the same name that this one hides, the nearest first.
	Shadows []string `json:"shadows,omitempty"`
}

// rows returns the file's row in a listing, with the given cells in the middle, and the rows under it.
func (l listed) rows(cells ...string) [][]styled.Line {
	row := []styled.Line{styled.New(styled.Strong, l.Name), styled.New(styled.Faint, string(l.Origin))}
	if !l.OK {
		row[0], cells = styled.New(styled.Bad, l.Name), []string{"broken"}
	}
	for _, cell := range cells {
		row = append(row, styled.New(styled.Plain, cell))
	}
	rows := [][]styled.Line{append(row, styled.New(styled.Plain, styled.OneLine(l.Description)))}
	for _, path := range l.Shadows {
		rows = append(rows, []styled.Line{styled.New(styled.Warning, "  "+l.File+" shadows "+path)})
	}
	for _, fault := range l.Faults {
		rows = append(rows, []styled.Line{slices.Concat(styled.New(styled.Plain, "  "), render.Brief(fault))})
	}
	return rows
}

// headings returns the first row of a listing.
func headings(names ...string) [][]styled.Line {
	var row []styled.Line
	for _, name := range names {
		row = append(row, styled.New(styled.Faint, name))
	}
	return [][]styled.Line{row}
}
