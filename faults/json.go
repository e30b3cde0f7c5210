package faults

import (
	"bytes"
	"os"
	"path/filepath"

	"github.com/combo-flows/combo/faults/source"
)

// jsonRange counts lines and characters from 1, and its end is exclusive.
type jsonRange struct {
	Line      int `json:"line,omitempty"`
	Column    int `json:"column,omitempty"`
	EndLine   int `json:"endLine,omitempty"`
	EndColumn int `json:"endColumn,omitempty"`
}

type jsonFault struct {
	Code    Code   `json:"code"`
	File    string `json:"file"`
	At      string `json:"at"`
	Message string `json:"message"`
	Hint    string `json:"hint,omitempty"`
	jsonRange
	Related []jsonRelated `json:"related,omitempty"`
	Fix     *jsonFix      `json:"fix,omitempty"`
}

type jsonRelated struct {
	File    string `json:"file"`
	Message string `json:"message"`
	jsonRange
}

type jsonFix struct {
	Title  string     `json:"title"`
	Edits  []jsonEdit `json:"edits,omitempty"`
	Create string     `json:"create,omitempty"`
}

type jsonEdit struct {
	jsonRange
	Text string `json:"text"`
}

// MarshalJSON writes the fault as every command's JSON has it. A fault with no
// file has an empty "file" and no range.
func (f Fault) MarshalJSON() ([]byte, error) {
	out := jsonFault{Code: f.Code, File: PathOf(f.File), At: f.At, Message: f.Message, Hint: f.Hint, jsonRange: rangeOf(f.Location)}
	for _, related := range f.Related {
		out.Related = append(out.Related, jsonRelated{PathOf(related.File), related.Message, rangeOf(related.Location)})
	}
	if f.Fix != nil {
		out.Fix = &jsonFix{Title: f.Fix.Title}
		for _, edit := range f.Fix.Edits {
			out.Fix.Edits = append(out.Fix.Edits, jsonEdit{rangeOf(f.File.At(edit.Span)), edit.Text})
		}
		if f.Fix.Create != nil {
			out.Fix.Create = ShortPath(f.Fix.Create.Path)
		}
	}
	var data bytes.Buffer
	encoder := source.JSONEncoder(&data, "")
	err := encoder.Encode(out)
	return data.Bytes(), err
}

// PathOf returns a file's path as reports show it, or "" for no file.
func PathOf(file *source.File) string {
	if file == nil {
		return ""
	}
	return ShortPath(file.Path)
}

// ShortPath returns a path with slashes, from the working directory when that is shorter.
func ShortPath(path string) string {
	if dir, err := os.Getwd(); err == nil {
		if short, err := filepath.Rel(dir, path); err == nil && len(short) < len(path) {
			path = short
		}
	}
	return filepath.ToSlash(path)
}

func rangeOf(l source.Location) jsonRange {
	if l.File == nil {
		return jsonRange{}
	}
	start, end := l.File.Position(l.Span.Start), l.File.Position(l.Span.End)
	return jsonRange{start.Line, start.Column, end.Line, end.Column}
}
