package syntax_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/combo-flows/combo/check/syntax"
	"github.com/combo-flows/combo/faults/source"
)

func TestScalarsFollowTheCoreSchema(t *testing.T) {
	for text, want := range map[string]string{
		"[yes, No, on, 2027-01-02, 1_000, 0b1, 1:30, <<, .inf]": `["yes","No","on","2027-01-02","1_000","0b1","1:30","<<",".inf"]`,
		"[True, FALSE, ~, Null, 010, 0o10, 0x1F, -1.5e1, .5]":   `[true,false,null,null,10,8,31,-15,0.5]`,
		"{ note?: a ? b, c: what? }":                            `{"note?":"a ? b","c":"what?"}`,
		"? a\n: b\n":                                            `{"a":"b"}`,
		"a: \"\\ud83d\\ude00 \\\\ud83d\\\\ude00\"":              `{"a":"😀 \\ud83d\\ude00"}`,
		`a: \ud83d\ude00`:                                       `{"a":"\\ud83d\\ude00"}`,
		"a: x\u2028y\U00100000?":                                "{\"a\":\"x\u2028y\U00100000?\"}",
		"{\n\t\"a\":[1,\n\t\t\"\\/\"]\n}":                       `{"a":[1,"/"]}`,
		"a: &x { b: 1 }\rc: *x\r":                               `{"a":{"b":1},"c":{"b":1}}`,
		"a: |\n  \tb\n  c\nd: >- # e\n\n    \tf\n    g\n    h":  `{"a":"\tb\nc\n","d":"\n\tf\ng h"}`,
		"- a: |\n    x\n  b: &c |+\r\n    \ty\r\n- |\n \tz\n":   `[{"a":"x\n","b":"\ty\n"},"\tz\n"]`,
		"a:\n  |\n  \tb\nc: |1\n  \td\ne: f |\n  \tg\n":         `{"a":"\tb\n","c":" \td\n","e":"f | g"}`,
		"# nothing\n": `null`,
	} {
		var wanted any
		if err := json.Unmarshal([]byte(want), &wanted); err != nil {
			t.Fatal(err)
		}
		v, fault := syntax.ParseYAML(source.NewFile("test", text))
		if fault != nil {
			t.Errorf("%s: %s", text, fault.Message)
		} else if diff := cmp.Diff(wanted, v.Data()); diff != "" {
			t.Errorf("%s (-want +got)\n%s", text, diff)
		}
	}
}

func TestWrittenStringsReadBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.StringOf(rapid.RuneFrom([]rune("ab1 -.?:#,[]{}'\"\\\n\té😀\u2028"))).Draw(t, "text")
		file := source.NewFile("test", "{ key: ["+syntax.Scalar(want)+"] }")
		v, fault := syntax.ParseYAML(file)
		if fault != nil {
			t.Fatalf("%s: %s", file.Text, fault.Message)
		}
		got := v.Get("key").Items[0]
		if got.Kind != syntax.String || got.Text != want || file.At(got.Span).Text() != syntax.Scalar(want) {
			t.Fatalf("%s reads as %q at %v", file.Text, got.Text, got.Span)
		}
		for i, r := range want {
			if written := file.At(got.Offsets(file).Span(i, i+1)).Text(); strings.ContainsRune("ab1#", r) && written != string(r) {
				t.Fatalf("in %s, %q is placed at %q", file.Text, r, written)
			}
		}
	})
}

func TestSections(t *testing.T) {
	const text = "\n--- \na: b\n---\t\nbefore\n## one\n<task>\n## two \ntitle\n---\n" +
		"~~~\n## fenced\n```\n~~~\n ## indented\n## three\n```\n## open"
	want := [][2]string{{"one", "<task>"}, {"two", "title\n---\n~~~\n## fenced\n```\n~~~\n ## indented"}, {"three", "```\n## open"}}
	for _, newline := range []string{"\n", "\r\n", "\r"} {
		doc, fault := syntax.ParseDocument(source.NewFile("test", strings.ReplaceAll(text, "\n", newline)))
		if fault != nil {
			t.Fatal(fault.Message)
		}
		preamble, sections := doc.Sections()
		var got [][2]string
		for _, section := range sections {
			got = append(got, [2]string{section.Name, doc.Prose(section.Prose)})
		}
		if diff := cmp.Diff(want, got); diff != "" || doc.Prose(preamble) != "before" {
			t.Errorf("with %q, the preamble is %q (-want +got)\n%s", newline, doc.Prose(preamble), diff)
		}
	}
}

func TestTabsThatIndentNothing(t *testing.T) {
	const text = "\t\na: 1\n  \t\n\t# note\nb: | # kept\n  x\n  \t# text\n\n  \t\n  y\n\t\t\t# note\nc: [d]\r\n\t\r\n\t"
	v, fault := syntax.ParseYAML(source.NewFile("test", text))
	if fault != nil {
		t.Fatal(fault.Message)
	}
	if b, c := v.Get("b").Text, v.Get("c").Span; b != "x\n\t# text\n\n\t\ny\n" || text[c.Start:c.End] != "[d]" {
		t.Errorf("got %q and %v", b, c)
	}
}
