package html

import (
	"slices"
	"strconv"
	"strings"
)

// FileDiff is what a run, or one visit of it, did to one file.
type FileDiff struct {
	// Visit is empty for the whole run.
	Visit, Path string
	// Note says what the lines do not, such as "new" or "binary".
	Note           string
	Added, Removed int
	// Hunks are in git's format, with no header. Cut is set when some of them are left out.
	Hunks string
	Cut   bool
}

// changes are the files that the run, or one visit, changed.
type changes struct {
	Files          []file
	Added, Removed int
	// Writers are the visits that changed any. Only the run's changes have them.
	Writers []*row
}

type file struct {
	FileDiff
	// By are the visits that changed it. Only the run's files have them.
	By   []*row
	Open bool
}

// openLines is how many lines of some changes show unfolded.
const openLines = 150

// newChanges returns the run's changes, and gives each row its own.
func newChanges(diffs []FileDiff, t timeline) changes {
	byVisit := map[string][]FileDiff{}
	for _, diff := range diffs {
		byVisit[diff.Visit] = append(byVisit[diff.Visit], diff)
	}
	whole := changesOf(byVisit[""])
	byPath := map[string][]*row{}
	for _, r := range t.all {
		r.Changes = changesOf(byVisit[r.Path])
		if len(r.Changes.Files) > 0 {
			whole.Writers = append(whole.Writers, r)
		}
		for _, f := range r.Changes.Files {
			byPath[f.Path] = append(byPath[f.Path], r)
		}
	}
	for i, f := range whole.Files {
		whole.Files[i].By = slices.Compact(byPath[f.Path])
	}
	return whole
}

func changesOf(diffs []FileDiff) (c changes) {
	shown := 0
	for _, diff := range diffs {
		lines := strings.Count(diff.Hunks, "\n")
		open := lines > 0 && shown+lines <= openLines && len(diffs) <= longList
		if open {
			shown += lines
		}
		c.Files = append(c.Files, file{FileDiff: diff, Open: open})
		c.Added += diff.Added
		c.Removed += diff.Removed
	}
	return c
}

// diffLine is a line of a hunk. Number is its place in the new file, and 0 if it has none.
type diffLine struct {
	Class, Text string
	Number      int
}

// Lines returns the file's hunks.
func (f file) Lines() (lines []diffLine) {
	next := 0
	for text := range strings.Lines(f.Hunks) {
		line := diffLine{Text: strings.TrimSuffix(text, "\n")}
		switch text[0] {
		case '@':
			// "@@ -7,2 +9,3 @@" goes on from line 9.
			_, after, _ := strings.Cut(text, "+")
			next, _ = strconv.Atoi(after[:strings.IndexAny(after+" ", ", ")])
			line.Class = "hunk"
		case '\\':
			line.Class = "hunk"
		case '-':
			line.Class = "removed"
		case '+':
			line.Class = "added"
			fallthrough
		default:
			line.Number = next
			next++
		}
		lines = append(lines, line)
	}
	return lines
}
