package syntax

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/combo-flows/combo/faults/source"
)

func TestReparseGivesWhatParsingAnewDoes(t *testing.T) {
	items := []string{
		"  - id: a\n    reads: [x, \"y\",\n      z]\n", "  - { id: b, o?: 'é' }\n", "  - id: c\n    text: |+\n      one\n\n",
		"  - id: d\n    do:\n      - id:\n",
		"  - when: a &&\n      b # why\n# more\n", "  - empty: >\n\n", "  -\n", "  - word\n", "  - - deep\n", "  - |\n    text\n",
	}
	typed := []string{
		"", "x", " ", "\n", "\r", "\t", "- ", "  - id: e\n", ": ", `"`, "'", "[", "]", "{", "}",
		"#", "|", "!", "? ", "&n ", "*n", "\n---\n", "\nother:\n", "\n...\n", "😀",
	}
	random, reused := rand.New(rand.NewPCG(1, 2)), 0
	for range 200 {
		text := "---\nname: f\nnodes:\n"
		for range 4 + random.IntN(6) {
			text += items[random.IntN(len(items))]
		}
		text = strings.ReplaceAll(text+"last: x\n---\nBody\n", "\n  ", []string{"\n  ", "\n", "\r\n  "}[random.IntN(3)])
		earlier, _ := ParseDocument(source.NewFile("f", text))
		for range 20 {
			from := random.IntN(len(text))
			to := min(from+[]int{0, 0, 1, random.IntN(60)}[random.IntN(4)], len(text))
			file := source.NewFile("f", text[:from]+typed[random.IntN(len(typed))]+text[to:])
			got, gotFault := Reparse(earlier, file)
			want, wantFault := ParseDocument(file)
			if !reflect.DeepEqual(got, want) || !reflect.DeepEqual(gotFault, wantFault) {
				t.Fatalf("from %q\nto   %q\nwant %+v %+v\ngot  %+v %+v", text, file.Text, want, wantFault, got, gotFault)
			}
			if got == nil {
				continue
			}
			if e, ok := compare(earlier, file); ok && (e.changed > 1 || e.resume+2 < len(e.items)) {
				if doc, _ := e.parse(); doc != nil {
					reused++
				}
			}
			earlier, text = got, file.Text
		}
	}
	if reused < 100 {
		t.Errorf("only %d edits reused an item", reused)
	}
}
