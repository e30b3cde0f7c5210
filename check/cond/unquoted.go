package cond

import (
	"strings"

	"github.com/combo-flows/combo/check/findings"
	"github.com/combo-flows/combo/check/syntax"
	"github.com/combo-flows/combo/check/types"
	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/source"
)

// explainBareWords rewords the faults of a comparison in which a literal was written as a name, as in `kind == bug`.
func (t *typer) explainBareWords(e *Expr, found []*faults.Fault) {
	value, words := e.Args[0], e.Args[1:]
	switch {
	case e.Op == In && e.Args[1].Op == List:
		words = e.Args[1].Args
	case e.Op != Equal && e.Op != NotEqual:
		return
	case isBareWord(value):
		value, words = e.Args[1], e.Args[:1]
	}
	if value.Type == nil {
		return
	}
	for _, fault := range found {
		for _, word := range words {
			if isBareWord(word) && fault.Span.Touches(t.place(word.name).Start) {
				t.explainBareWord(fault, value, word)
				break
			}
		}
	}
}

// isBareWord reports whether a part is a name that is unknown, or is that of a node, which compares with nothing.
func isBareWord(e *Expr) bool {
	return e.Op == Name && (e.Type == nil || e.Type.Kind == types.KindObject)
}

func (t *typer) explainBareWord(fault *faults.Fault, value, word *Expr) {
	switch lower := strings.ToLower(word.Name); {
	case value.Type.Kind == types.KindBoolean && (lower == "true" || lower == "false"):
		fault.Hint = "write `" + lower + "`"
		fault.Fix = faults.ChangeTo(t.place(word.name), lower)
	case value.Type.Kind == types.KindEnum && value.Type.Has(word.Name):
		t.quoteValue(fault, value, word.name, word.Name)
	case fault.Fix != nil || fault.Hint != "" && word.Type != nil:
		// A name that is near, or one that is there, is the likelier meaning.
	case value.Type.Kind == types.KindEnum:
		fault.Hint = "expected " + findings.Alternatives(value.Type.Values, `"`)
		if meant, near := faults.Nearest(word.Name, value.Type.Values); near && syntax.IsName(meant) {
			t.offerString(fault, word.name, meant)
		}
	case value.Type.Kind == types.KindString && !value.Type.Free:
		t.offerString(fault, word.name, word.Name)
		if fault.Fix != nil {
			// Any word is a string, so nothing confirms that this one was meant as one.
			fault.Fix.Manual = true
		}
	}
}

// explainBareValue rewords a fault of syntax in a text, if it is at an enum's value that is no name,
// as in `kind == needs-work`. value is one of the addresses in that text.
func (t *typer) explainBareValue(fault *faults.Fault, text string, value *Expr) {
	rest := strings.TrimSpace(text[value.name.End:])
	if value.Type == nil || !strings.HasPrefix(rest, "==") && !strings.HasPrefix(rest, "!=") {
		return
	}
	rest = strings.TrimSpace(rest[len("=="):])
	word := strings.TrimSpace(rest[:strings.IndexAny(rest+")", `)&|?"'\`)])
	start := value.name.End + strings.Index(text[value.name.End:], rest)
	span := source.Span{Start: start, End: start + len(word)}
	if value.Type.Kind == types.KindEnum && value.Type.Has(word) && !syntax.IsName(word) && t.place(span).Touches(fault.Span.Start) {
		t.quoteValue(fault, value, span, word)
	}
}

func (t *typer) quoteValue(fault *faults.Fault, value *Expr, span source.Span, word string) {
	fault.Message = "`" + syntax.Clip(word) + "` is a value of " + quoted(value) + ", so it needs quotes"
	fault.Related = nil
	t.offerString(fault, span, word)
}

// offerString gives a fault the fix that writes a string in place of a word, in quotes that the YAML around it allows.
func (t *typer) offerString(fault *faults.Fault, word source.Span, text string) {
	before := t.File.Text[:t.place(source.Span{}).Start]
	literal := `"` + text + `"`
	if strings.HasSuffix(before, `"`) {
		literal = "'" + text + "'"
	}
	fault.Hint = "write `" + syntax.Clip(literal) + "`"
	fault.Fix = faults.ChangeTo(t.place(word), literal)
	if word.Start == 0 && strings.HasSuffix(before, " ") {
		// YAML would take the quote for the start of its own string.
		fault.Hint += ", on the right of the comparison"
		fault.Fix = nil
	}
}
