// Package source holds the text of a file and the places in it.
//
// A place is a span of bytes in the decoded text. Lines, columns, UTF-16 units
// and terminal cells are derived from spans at the edge that needs them.
package source

import (
	"sort"
	"strings"
	"sync"
	"unicode/utf8"
)

// Span is the bytes [Start, End) of a file's text.
type Span struct{ Start, End int }

// Touches reports whether a cursor at offset is in the span or just after it.
func (s Span) Touches(offset int) bool { return s.Start <= offset && offset <= s.End }

// To returns the span from the start of s to the end of last.
func (s Span) To(last Span) Span { return Span{s.Start, last.End} }

// Location is a span of one file. Its zero value is nowhere.
type Location struct {
	File *File
	Span Span
}

// Text returns the text at the location.
func (l Location) Text() string { return l.File.Text[l.Span.Start:l.Span.End] }

// Position is a line and a column, both from 1. The column counts characters.
type Position struct{ Line, Column int }

// File is an immutable text. It is safe for concurrent use.
type File struct {
	// Path is where the file is, as its reader knew it.
	Path string
	// Text is UTF-8 with no byte order mark, and with line ends as they were saved.
	Text string

	indexOnce  sync.Once
	lineStarts []int
	// blockChars holds the number of characters before each block.
	blocksOnce sync.Once
	blockChars []int
}

// NewFile returns the file at path that holds text.
func NewFile(path, text string) *File { return &File{Path: path, Text: text} }

// At returns the location of span in f.
func (f *File) At(span Span) Location { return Location{f, span} }

// Lines returns the number of lines. A last line end starts an empty line.
func (f *File) Lines() int { return len(f.starts()) }

// LineOf returns the line, from 1, that holds offset.
func (f *File) LineOf(offset int) int { return sort.SearchInts(f.starts(), offset+1) }

// Line returns the span of a line, from 1, without its line end. A line past
// the last is the empty span at the end of the text.
func (f *File) Line(line int) Span {
	starts := f.starts()
	switch {
	case line > len(starts):
		return Span{len(f.Text), len(f.Text)}
	case line == len(starts):
		return Span{starts[line-1], len(f.Text)}
	}
	start := starts[line-1]
	return Span{start, start + len(strings.TrimRight(f.Text[start:starts[line]], "\r\n"))}
}

// Position returns the line and column of offset.
func (f *File) Position(offset int) Position {
	line := f.LineOf(offset)
	start := f.starts()[line-1]
	if offset-start > block {
		return Position{line, 1 + f.charsBefore(offset) - f.charsBefore(start)}
	}
	return Position{line, 1 + utf8.RuneCountInString(f.Text[start:offset])}
}

// block is the most bytes that finding a column reads, however long its line is.
const block = 1024

func (f *File) charsBefore(offset int) int {
	f.blocksOnce.Do(func() {
		f.blockChars = make([]int, len(f.Text)/block+1)
		for i := 1; i < len(f.blockChars); i++ {
			f.blockChars[i] = f.blockChars[i-1] + charsStarting(f.Text[(i-1)*block:i*block])
		}
	})
	return f.blockChars[offset/block] + charsStarting(f.Text[offset-offset%block:offset])
}

// charsStarting counts the characters that start in text, which may be cut in the middle of one.
func charsStarting(text string) (count int) {
	for i := range len(text) {
		if utf8.RuneStart(text[i]) {
			count++
		}
	}
	return count
}

// Newline returns the line end that text added to f should use.
func (f *File) Newline() string {
	if f.Lines() == 1 {
		return "\n"
	}
	return f.Text[f.Line(1).End:f.Line(2).Start]
}

// starts indexes the lines, which end at LF, CRLF or a lone CR.
func (f *File) starts() []int {
	f.indexOnce.Do(func() {
		text := f.Text
		f.lineStarts = make([]int, 1, strings.Count(text, "\n")+1)
		for i := range len(text) {
			if text[i] == '\n' || text[i] == '\r' && !strings.HasPrefix(text[i+1:], "\n") {
				f.lineStarts = append(f.lineStarts, i+1)
			}
		}
	})
	return f.lineStarts
}

// Head returns the first n characters of text, with "…" for any that it leaves out.
func Head(text string, n int) string {
	for i := range text {
		n--
		if n < 0 {
			return text[:i] + "…"
		}
	}
	return text
}
