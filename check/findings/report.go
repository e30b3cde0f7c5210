package findings

import (
	"fmt"
	"slices"
	"strings"

	"github.com/combo-flows/combo/check/syntax"
	"github.com/combo-flows/combo/check/types"
	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/source"
)

// Report is the findings in one file so far. It is not safe for concurrent use.
type Report struct {
	File   *source.File
	Faults []*faults.Fault
	// Refs is filled only while Recording is set, since only an editor needs it.
	Refs      []Ref
	Recording bool
	// Limit is the first limit that the file is past. It replaces all other faults.
	Limit *faults.Fault
	// Muted drops faults, for text that an earlier mistake has already condemned. Names are still recorded.
	Muted bool
	// Types remembers the comparisons made in this file.
	Types types.Memo

	suggestions int
}

// maxFaults bounds the memory and the output of one file's faults. It leaves room for two in every node.
const maxFaults = 50_000

// Add adds a fault, and returns it so that the caller can give it a hint or a fix.
func (r *Report) Add(code faults.Code, at string, span source.Span, format string, args ...any) *faults.Fault {
	fault := &faults.Fault{Code: code, At: at, Location: r.File.At(span), Message: fmt.Sprintf(format, args...)}
	switch {
	case r.Muted:
	case len(r.Faults) < maxFaults:
		r.Faults = append(r.Faults, fault)
	default:
		r.Exceed(r.Faults[0].Span, "the file has more than 50,000 faults, such as this one: %s", r.Faults[0].Message)
	}
	return fault
}

// Exceed notes that the file is past a limit.
func (r *Report) Exceed(span source.Span, format string, args ...any) {
	if r.Limit == nil {
		r.Limit = syntax.TooBig(r.File.At(span), format, args...)
	}
}

// Mute drops faults if mute is set, until the function that it returns is called.
func (r *Report) Mute(mute bool) (restore func()) {
	was := r.Muted
	r.Muted = was || mute
	return func() { r.Muted = was }
}

// Record notes a name.
func (r *Report) Record(ref Ref) {
	if !r.Recording {
		return
	}
	if r.Refs == nil {
		const bytesPerName, most = 12, 1 << 14
		r.Refs = make([]Ref, 0, min(len(r.File.Text)/bytesPerName, most))
	}
	r.Refs = append(r.Refs, ref)
}

// Sorted returns the file's faults by position.
func (r *Report) Sorted() []faults.Fault {
	if r.Limit != nil {
		return []faults.Fault{*r.Limit}
	}
	var sorted []faults.Fault
	for _, fault := range r.Faults {
		sorted = append(sorted, *fault)
	}
	faults.Sort(sorted)
	return sorted
}

// SortedRefs returns the file's names by position.
func (r *Report) SortedRefs() []Ref {
	// A ref is too large to move about, so each one's start and index are sorted in its place.
	order := make([]uint64, len(r.Refs))
	for i := range r.Refs {
		order[i] = uint64(r.Refs[i].Span.Start)<<32 | uint64(i)
	}
	slices.Sort(order)
	sorted := make([]Ref, 0, len(order))
	for _, place := range order {
		// An alias records its anchor's names again.
		if ref := &r.Refs[uint32(place)]; len(sorted) == 0 || sorted[len(sorted)-1].Span != ref.Span {
			sorted = append(sorted, *ref)
		}
	}
	r.Refs = sorted
	return r.Refs
}

// MaxSuggestions keeps a file with thousands of unknown names linear.
const MaxSuggestions = 100

// Suggest gives a fault about an unknown name the nearest of the name's choices
// as its hint and fix, and returns it. When none is near, a fault with no hint
// gets the first choices.
func (r *Report) Suggest(fault *faults.Fault, ref Ref) string {
	if r.suggestions >= MaxSuggestions || r.Muted && ref.Role != Key {
		return ""
	}
	r.suggestions++
	var names []string
	for _, choice := range ref.Choices() {
		names = append(names, choice.Name)
	}
	quote := "`"
	if ref.Role == EnumValue {
		quote = `"`
	}
	nearest, found := faults.Nearest(ref.Name, names)
	switch {
	case found:
		fault.Hint = "did you mean " + quote + nearest + quote + "?"
		if !strings.ContainsAny(nearest, "\"'\\#:,[]{}\n") {
			fault.Fix = faults.Replace("Change to "+quote+nearest+quote, ref.Span, nearest)
		}
		return nearest
	case fault.Hint == "" && len(names) > 0:
		fault.Hint = "expected " + Alternatives(names, quote)
	}
	return ""
}

// Alternatives writes names as "a, b or c", each between quotes, and stops after a dozen.
func Alternatives(names []string, quote string) string {
	most := 12
	if len(names) == most+1 {
		most++
	}
	var quoted []string
	for _, name := range names[:min(len(names), most)] {
		quoted = append(quoted, quote+syntax.Clip(name)+quote)
	}
	if len(names) > most {
		quoted = append(quoted, fmt.Sprintf("one of %d more", len(names)-most))
	}
	if last := len(quoted) - 1; last > 0 {
		return strings.Join(quoted[:last], ", ") + " or " + quoted[last]
	}
	return strings.Join(quoted, "")
}

// Relate adds another place to a fault, unless that place is nowhere.
func Relate(fault *faults.Fault, at source.Location, message string) {
	if at.File != nil {
		fault.Related = append(fault.Related, faults.Related{Message: message, Location: at})
	}
}

// ShareCause gives the fault of something missing the hint and the fix of the misspelling that left it out.
func ShareCause(missing, misspelt *faults.Fault) {
	missing.Hint = "`" + syntax.Clip(misspelt.Text()) + "` is probably meant as that"
	missing.Fix = misspelt.Fix
	if missing.Span != misspelt.Span {
		Relate(missing, misspelt.Location, "it is here")
	}
}
