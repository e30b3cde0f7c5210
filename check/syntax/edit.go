package syntax

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/source"
)

// Quote returns text as a quoted YAML scalar on one line.
func Quote(text string) string {
	unprintable := func(r rune) bool { return !strconv.IsPrint(r) }
	if strings.ContainsAny(text, `"\`) && utf8.ValidString(text) && !strings.ContainsFunc(text, unprintable) {
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	}
	return strconv.Quote(text)
}

// Scalar returns text as a YAML string that is safe anywhere, quoted only if it must be.
func Scalar(text string) string {
	if IsName(strings.NewReplacer("-", "_", " ", "_", ".", "_").Replace(text)) && !strings.ContainsAny(text[:1], "- .") &&
		!strings.HasSuffix(text, " ") && plainKind(text) == String {
		return text
	}
	return Quote(text)
}

// AddPair returns the edit that writes `entry` as the last line of a mapping of file.
func AddPair(file *source.File, mapping *Value, entry string) faults.Edit {
	at := mapping.Span.Start + len("{")
	if len(mapping.Pairs) > 0 {
		at = mapping.Pairs[len(mapping.Pairs)-1].Value.Span.End
	}
	switch {
	case mapping.Style == Block:
		indent := strings.Repeat(" ", file.Position(mapping.Pairs[0].Key.Span.Start).Column-1)
		at, entry = file.Line(file.LineOf(at)).End, file.Newline()+indent+entry
	case len(mapping.Pairs) > 0:
		entry = ", " + entry
	}
	return faults.Edit{Span: source.Span{Start: at, End: at}, Text: entry}
}

// RemovePair returns the fix that takes an entry out of a mapping of file that has others.
func RemovePair(file *source.File, mapping *Value, pair Pair) *faults.Fix {
	edits := RemovePairs(file, mapping, func(other Pair) bool { return other == pair })
	return &faults.Fix{Title: "Remove `" + Clip(pair.Key.Text) + "`", Edits: edits}
}

// RemovePairs returns the edits that take some entries out of a mapping of file that has others.
func RemovePairs(file *source.File, mapping *Value, unwanted func(Pair) bool) (edits []faults.Edit) {
	for i, pair := range mapping.Pairs {
		span := pair.Span()
		switch noneKept := len(edits) == i; {
		case !unwanted(pair):
			continue
		case noneKept && i+1 < len(mapping.Pairs):
			// The next key takes its place, which may be after a `- ` or a `{`.
			span.End = mapping.Pairs[i+1].Key.Span.Start
		case mapping.Style == Block:
			span = source.Span{Start: file.Line(file.LineOf(span.Start) - 1).End, End: file.Line(file.LineOf(span.End)).End}
		case i > 0:
			span.Start = mapping.Pairs[i-1].Value.Span.End
		}
		edits = append(edits, faults.Edit{Span: span})
	}
	return edits
}
