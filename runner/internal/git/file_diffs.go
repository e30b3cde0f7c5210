package git

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/combo-flows/combo/runner/journal"
)

// FileDiff is what a run, or one visit of it, did to one file, for a person to read.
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

// The most bytes of hunks that [Record.FileDiffs] keeps: of a line, of a file, and in all.
const (
	longestLine     = 2000
	longestFileDiff = 200 << 10
	longestDiffs    = 4 << 20
)

// lineWeight is what a line counts for beyond its bytes, since showing many short lines costs more than a few long ones.
const lineWeight = 50

// FileDiffs returns the changes that [Record.Patch] has: the whole run's, and then each visit's.
// It runs git as often for a thousand visits as for one.
func (r *Record) FileDiffs(ctx context.Context) ([]FileDiff, error) {
	byVisit := r.shownByVisit()
	byVisit[""] = r.shownSteps("")
	var diffs []FileDiff
	var changes []change
	err := r.repo.own.withObjects(func(scratch tree) error {
		if err := scratch.borrowing(r.objects()); err != nil {
			return err
		}
		for _, visit := range slices.Sorted(maps.Keys(byVisit)) {
			parts, err := scratch.combineSteps(ctx, byVisit[visit])
			if err != nil {
				return err
			}
			for _, part := range parts {
				diffs = append(diffs, FileDiff{Visit: visit, Path: part.Path, Note: part.note()})
			}
			changes = append(changes, parts...)
		}
		return scratch.fillHunks(ctx, diffs, changes)
	})
	return diffs, err
}

// shownByVisit returns the steps that a diff may show, each under the one visit that made it.
func (r *Record) shownByVisit() map[string][]step {
	r.mu.Lock()
	trees := slices.Clone(r.order)
	r.mu.Unlock()
	byVisit := map[string][]step{}
	for _, key := range trees {
		ofTree := map[string][]step{}
		for _, s := range r.watched(key).shown("") {
			ofTree[s.Visit] = append(ofTree[s.Visit], s)
		}
		// A copy that was lost has its visits again in a later one.
		maps.Copy(byVisit, ofTree)
	}
	// A landing only repeats the steps of the visits under it.
	for _, visit := range slices.Collect(maps.Keys(byVisit)) {
		for around := journal.Parent(visit); around != ""; around = journal.Parent(around) {
			delete(byVisit, around)
		}
	}
	return byVisit
}

// combineSteps returns what some steps add up to, in the order of their paths.
func (t tree) combineSteps(ctx context.Context, steps []step) (changes []change, err error) {
	ofPath := byPath(steps, isByRun)
	for _, name := range slices.Sorted(maps.Keys(ofPath)) {
		parts, err := t.combine(ctx, ofPath[name])
		if err != nil {
			return nil, err
		}
		changes = append(changes, parts...)
	}
	return slices.DeleteFunc(changes, func(c change) bool { return c.Before.same(c.After) }), nil
}

func (c change) note() string {
	switch {
	case c.After.Stamp != "":
		return "its content is not in the record"
	case !c.Before.exists():
		return "new"
	case !c.After.exists():
		return "deleted"
	case c.Before.Mode != c.After.Mode:
		return "mode " + c.Before.Mode + " → " + c.After.Mode
	}
	return ""
}

// fillHunks gives each diff the lines of the change at its index.
func (t tree) fillHunks(ctx context.Context, diffs []FileDiff, changes []change) error {
	if len(changes) == 0 {
		return nil
	}
	hidden, err := t.neverDiffed(ctx, pathsOf(changes))
	if err != nil {
		return err
	}
	// Named by their indexes, all the changes fit in one pair of trees, however many of them are to one file.
	var numbered []change
	for i, c := range changes {
		if hidden[c.Path] {
			diffs[i].markBinary()
			continue
		}
		c.Path = fmt.Sprintf("%09d", i)
		numbered = append(numbered, c)
	}
	return withTempDir(func(dir string) error {
		patch, err := os.Create(filepath.Join(dir, "patch"))
		if err != nil {
			return err
		}
		defer func() { _ = patch.Close() }()
		if err := t.writePatch(ctx, numbered, patch, "--patch", "--no-renames"); err != nil {
			return err
		}
		return readHunks(io.NewSectionReader(patch, 0, math.MaxInt64), diffs)
	})
}

// neverDiffed returns those of some paths whose attributes tell git not to show them as text.
func (t tree) neverDiffed(ctx context.Context, names []string) (map[string]bool, error) {
	out, err := t.inRepo().feed(ctx, strings.Join(names, "\x00")+"\x00", "check-attr", "-z", "--stdin", "diff")
	hidden := map[string]bool{}
	// Each answer is a path, the attribute and its value.
	for fields := strings.Split(out, "\x00"); len(fields) >= 3; fields = fields[3:] {
		hidden[fields[0]] = fields[2] == "unset"
	}
	return hidden, err
}

func (d *FileDiff) markBinary() { d.Note = strings.TrimPrefix(d.Note+", binary", ", ") }

// readHunks shares out a patch whose files are named by their indexes in diffs. It counts every line, and keeps those that fit.
func readHunks(patch io.Reader, diffs []FileDiff) error {
	in := bufio.NewReaderSize(patch, longestLine)
	hunks := make([]strings.Builder, len(diffs))
	// kept is the weight of all the lines so far, and keptBefore was that at the start of this file.
	var index, kept, keptBefore int
	inHunk := false
	for {
		line, err := readClippedLine(in)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if names, isHeader := strings.CutPrefix(line, "diff --git "); isHeader {
			if index, err = strconv.Atoi(newName(names)); err != nil {
				return err
			}
			inHunk = false
			keptBefore = kept
			continue
		}
		diff := &diffs[index]
		inHunk = inHunk || strings.HasPrefix(line, "@@")
		switch {
		case strings.HasPrefix(line, "Binary files "):
			diff.markBinary()
		case inHunk && strings.HasPrefix(line, "+"):
			diff.Added++
		case inHunk && strings.HasPrefix(line, "-"):
			diff.Removed++
		}
		diff.Cut = diff.Cut || inHunk && (kept-keptBefore >= longestFileDiff || kept >= longestDiffs)
		if inHunk && !diff.Cut {
			hunks[index].WriteString(line + "\n")
			diff.Hunks = hunks[index].String()
			kept += len(line) + lineWeight
		}
	}
}

// readClippedLine returns the next line. Of one that is longer than the reader's buffer, it says how much it has left out.
func readClippedLine(in *bufio.Reader) (string, error) {
	start, more, err := in.ReadLine()
	line := string(start)
	skipped := 0
	for more && err == nil {
		var rest []byte
		rest, more, err = in.ReadLine()
		skipped += len(rest)
	}
	if skipped > 0 {
		line = fmt.Sprintf("%s… [%d more bytes]", strings.ToValidUTF8(line, ""), skipped)
	}
	return line, err
}
