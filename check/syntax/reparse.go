package syntax

import (
	"slices"
	"sort"
	"strings"

	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/source"
)

// Reparse gives just what [ParseDocument] does, sooner when file is an edit of
// an earlier document, which may be nil. The items of that one's longest list are
// reused where their text is the same: the parser sees empty lines in their place.
//
// It saves about 3 ms at 2,000 lines, without which completion there would pass its budget of 10 ms.
func Reparse(earlier *Document, file *source.File) (*Document, *faults.Fault) {
	if e, ok := compare(earlier, file); ok {
		if doc, _ := e.parse(); doc != nil {
			return doc, nil
		}
		// An open quote or bracket runs on into the later items, so a fault is looked for with those.
		e.resume = len(e.items)
		if doc, fault := e.parse(); doc != nil || fault != nil && fault.Code == faults.YAMLSyntax {
			return doc, fault
		}
	}
	return ParseDocument(file)
}

// reparse is an edit of a document.
type reparse struct {
	earlier *Document
	file    *source.File
	// items is the earlier list under key. Those before changed have the same text and
	// place. Those from resume on have the same text, moved by shift.
	key                    string
	items                  []*Value
	changed, resume, shift int
}

func compare(earlier *Document, file *source.File) (reparse, bool) {
	// A file this small cannot be past the limit on values, unless it has aliases.
	const mostBytes, fewestItems = maxValues / 3, 4
	if earlier == nil || earlier.anchored || len(file.Text) > mostBytes || strings.Count(file.Text, "\r") != strings.Count(file.Text, "\r\n") {
		return reparse{}, false
	}
	e := reparse{earlier: earlier, file: file, shift: len(file.Text) - len(earlier.File.Text)}
	for _, pair := range earlier.Root.Pairs {
		if pair.Value.Style == Block && len(pair.Value.Items) > len(e.items) {
			e.key, e.items = pair.Key.Text, pair.Value.Items
		}
	}
	if len(e.items) < fewestItems || slices.ContainsFunc(e.items, e.offItsDash) {
		return reparse{}, false
	}
	from, to := difference(earlier.File.Text, file.Text)
	// The item before the edited one counts too: its last comment has a say in which error yaml.v3 gives.
	e.changed = max(sort.Search(len(e.items), func(i int) bool { return e.items[i].Span.Start >= from })-2, 0)
	e.resume = sort.Search(len(e.items), func(i int) bool { return e.lineStart(i) > to })
	return e, true
}

// difference returns the part of before that after lacks, between their common start and end.
func difference(before, after string) (from, to int) {
	for from < min(len(before), len(after)) && before[from] == after[from] {
		from++
	}
	to = len(before)
	for end := len(after); min(to, end) > from && before[to-1] == after[end-1]; end-- {
		to--
	}
	return from, to
}

// offItsDash reports whether an item starts anywhere but just after its dash.
func (e reparse) offItsDash(item *Value) bool {
	file := e.earlier.File
	lead := strings.TrimLeft(file.Text[file.Line(file.LineOf(item.Span.Start)).Start:item.Span.Start], " ")
	return lead != "- " && (lead != "-" || item.Kind != Null)
}

func (e reparse) lineStart(item int) int {
	return e.earlier.File.Line(e.earlier.File.LineOf(e.items[item].Span.Start)).Start
}

// parse returns nothing when the earlier items do not fit. The first and the last are
// always parsed, since they give the list its span, and so is the one at resume,
// to see that the edit has left the parser where it was.
func (e reparse) parse() (*Document, *faults.Fault) {
	last := len(e.items) - 1
	var skipped []source.Span
	if e.changed > 1 {
		skipped = append(skipped, source.Span{Start: e.lineStart(1), End: e.lineStart(e.changed)})
	}
	if e.resume+1 < last {
		skipped = append(skipped, source.Span{Start: e.lineStart(e.resume+1) + e.shift, End: e.lineStart(last) + e.shift})
	}
	doc, fault := parseDocument(e.file, skipped)
	if doc == nil {
		return nil, fault
	}
	list := doc.Root.Get(e.key)
	if doc.anchored || list == nil || e.resume+1 < last && !e.restoreLater(list) || e.changed > 1 && !e.restoreEarlier(list) {
		return nil, nil
	}
	return doc, nil
}

func (e reparse) restoreEarlier(list *Value) bool {
	if len(list.Items) < 2 {
		return false
	}
	// The values of one parse are allocated together, so sharing a few would keep every earlier tree alive.
	list.Items = append(movedAll(e.items[:e.changed], 0), list.Items[1:]...)
	return true
}

func (e reparse) restoreLater(list *Value) bool {
	at := len(list.Items) - 2
	if list.Style != Block || at < 0 || list.Items[at].Span.Start != e.items[e.resume].Span.Start+e.shift {
		return false
	}
	list.Items = slices.Concat(list.Items[:at], movedAll(e.items[e.resume:len(e.items)-1], e.shift), list.Items[at+1:])
	return true
}

func movedAll(values []*Value, by int) []*Value {
	values = slices.Clone(values)
	for i, v := range values {
		values[i] = moved(v, by)
	}
	return values
}

// moved returns a copy of a value, as it is when some bytes are added before it.
func moved(v *Value, by int) *Value {
	v = new(*v)
	v.Span = source.Span{Start: v.Span.Start + by, End: v.Span.End + by}
	if v.content != (source.Span{}) {
		v.content = source.Span{Start: v.content.Start + by, End: v.content.End + by}
	}
	v.Items, v.Pairs = movedAll(v.Items, by), slices.Clone(v.Pairs)
	for i, pair := range v.Pairs {
		v.Pairs[i] = Pair{moved(pair.Key, by), moved(pair.Value, by)}
	}
	return v
}

// withoutLines returns a part of a file, with the lines of some sorted spans in it emptied.
func withoutLines(file *source.File, part source.Span, skipped []source.Span) string {
	var kept []string
	for _, span := range skipped {
		if part.Start <= span.Start && span.End <= part.End {
			kept = append(kept, file.Text[part.Start:span.Start], strings.Repeat("\n", strings.Count(file.At(span).Text(), "\n")))
			part.Start = span.End
		}
	}
	return strings.Join(append(kept, file.At(part).Text()), "")
}
