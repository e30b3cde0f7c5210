package runner

import (
	"strings"
	"testing"
)

func TestOnlyAFenceAroundTheWholeMessageIsLost(t *testing.T) {
	const same = "="
	// A quote stands for a backtick.
	for text, want := range map[string]string{
		"'''\nFix it\n'''":                           "Fix it",
		"\n'''text\r\nFix it\r\n\r\nWhy.\r\n'''\r\n": "Fix it\r\n\r\nWhy.",
		"~~~\nFix it\n~~~~":                          "Fix it",
		"''''\nFix it\n\n'''\nx\n'''\n''''":          "Fix it\n\n'''\nx\n'''",
		"'''\nFix it\n\n'''go\nx\n'''\n'''":          "Fix it\n\n'''go\nx\n'''",
		"'''Fix it'''":                               "Fix it",
		"'''\n'''":                                   "",
		"Fix it\n\n'''\nx\n'''":                      same,
		"'''\na\n'''\nand\n'''\nb\n'''":              same,
		"'''\nFix it\n~~~":                           same,
		"'''a''' and '''b'''":                        same,
		"'x' is fixed":                               same,
	} {
		if want == same {
			want = text
		}
		ticks := strings.NewReplacer("'", "`")
		if got := unfenced(ticks.Replace(text)); got != ticks.Replace(want) {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}
