package render_test

import (
	"encoding/json"
	"flag"
	"os"
	"strings"
	"testing"
	"unicode"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/render"
	"github.com/combo-flows/combo/faults/source"
	"github.com/combo-flows/combo/faults/styled"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// between returns the text of file from the start of first to the end of the last after it.
func between(file *source.File, first, last string) source.Location {
	start := strings.Index(file.Text, first)
	return file.At(source.Span{Start: start, End: start + strings.Index(file.Text[start:], last) + len(last)})
}

func samples() []faults.Fault {
	ship := source.NewFile(".pi/flows/ship.md", strings.Repeat("\n", 8)+"    output: { status: approved | rejected }"+
		strings.Repeat("\n", 5)+`      - when: review.output.status == "aproved"`+"\n")
	odd := source.NewFile("my flows/a,b: é.md", "\tname: 漢字 😀 \x1b[2J bad tail\r\n"+
		"long: "+strings.Repeat("x", 300)+" here "+strings.Repeat("y", 300)+
		"\r\nblock:\r\n  one\r\n\r\n  three\r\n  four\r\n  five\r\n")
	typo := between(ship, `"aproved`, `d"`)
	return []faults.Fault{
		{
			Code: faults.ConditionEnumValue, At: "gate.choice[0].when", Message: `"aproved" is not a value of review.output.status`,
			Hint: `did you mean "approved"?`, Location: typo, Fix: faults.Replace(`Change to "approved"`, typo.Span, `"approved"`),
			Related: []faults.Related{{Message: "its values", Location: between(ship, "approved", "rejected")}},
		},
		{
			Code: faults.KeyType, Message: "100% <bad>\n::error::forged [link](x)", Location: between(odd, "bad", "bad"),
			Related: []faults.Related{
				{Message: "in another file", Location: between(ship, "output", "output")},
				{Message: "wide", Location: between(odd, "漢", "字")},
				{Message: "nowhere"},
			},
		},
		{Code: faults.KeyType, Message: "on a long line", Hint: "short", Location: between(odd, "here", "here")},
		{Code: faults.KeyType, Message: "a long span", Hint: strings.Repeat("a long hint ", 5) + "below", Location: between(odd, "xx", "here")},
		{Code: faults.KeyType, Message: "a few lines", Hint: "ends here", Location: between(odd, "one", "three\r\n")},
		{Code: faults.KeyType, Message: "many lines", Location: between(odd, "block", "five")},
		{Code: faults.SectionMissing, Message: "at the end", Location: odd.At(source.Span{Start: len(odd.Text), End: len(odd.Text)})},
		{Code: faults.UnknownFlow, Message: "with no file", Hint: "see `combo flows`"},
	}
}

func TestFormats(t *testing.T) {
	asJSON := func(value any) string {
		data, err := json.MarshalIndent(value, "", "  ")
		if err != nil {
			t.Fatal(err)
		}
		return string(data) + "\n"
	}
	list := samples()
	for name, got := range map[string]string{
		"testdata/text.txt":     styled.Join(render.Text(list)),
		"testdata/github.txt":   render.GitHub(list),
		"testdata/faults.json":  asJSON([]faults.Fault{list[0], list[7]}),
		"testdata/faults.sarif": asJSON(render.SARIF([]faults.Fault{list[0], list[1], list[7]}, "1.2.3")),
	} {
		if *update {
			if err := os.WriteFile(name, []byte(got), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		want, _ := os.ReadFile(name)
		if diff := cmp.Diff(string(want), got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestAnySpanOfAnyTextIsDrawnSafely(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pieces := rapid.SampledFrom([]string{"a", " ", "\t", "\n", "\r", "\r\n", "漢", "\xff", "\x1b", strings.Repeat("é", 200)})
		file := source.NewFile("f.md", strings.Join(rapid.SliceOf(pieces).Draw(t, "text"), ""))
		start := rapid.IntRange(0, len(file.Text)).Draw(t, "start")
		span := source.Span{Start: start, End: rapid.IntRange(start, len(file.Text)).Draw(t, "end")}
		lines := render.Text([]faults.Fault{{Location: file.At(span)}})
		if text := styled.Join(lines); !strings.Contains(text, "^") || len(lines) > 13 ||
			strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && unicode.IsControl(r) }) {
			t.Fatalf("drawn as\n%s", text)
		}
	})
}
