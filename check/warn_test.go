package check_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/combo-flows/combo/check"
	"github.com/combo-flows/combo/check/checktest"
	"github.com/combo-flows/combo/faults"
)

// Each archive's `want` holds the warnings of its flow f, then the lines that their fixes write, however the file is saved.
func TestWarnings(t *testing.T) {
	const name = ".pi/flows/f.md"
	eachCase(t, "testdata/warnings/*.txtar", func(t *testing.T, path string, files checktest.Files) {
		if *update {
			files["want"] = warningsAndFixes(t, files[name])
			rewriteWant(t, path, files["want"])
		}
		saved := map[string]string{
			"LF":           files[name],
			"CR":           strings.ReplaceAll(files[name], "\n", "\r"),
			"BOM and CRLF": "\ufeff" + strings.ReplaceAll(files[name], "\n", "\r\n"),
		}
		for how, text := range saved {
			if diff := cmp.Diff(files["want"], warningsAndFixes(t, text)); diff != "" {
				t.Errorf("with %s (-want +got)\n%s", how, diff)
			}
		}
	})
}

func checkSound(t *testing.T, text string) *check.Result {
	t.Helper()
	result := checktest.Checker(t, checktest.Files{".pi/flows/f.md": text}).Flow("f")
	if result.Flow == nil {
		t.Fatalf("%sin\n%s", describe(result.Faults), text)
	}
	return result
}

func warningsAndFixes(t *testing.T, text string) string {
	t.Helper()
	lines := func(text string) []string {
		return strings.FieldsFunc(text, func(r rune) bool { return r == '\r' || r == '\n' })
	}
	result := checkSound(t, text)
	before := lines(result.Flow.File.Text)
	var out strings.Builder
	out.WriteString(describe(result.Warnings))
	for range 20 {
		fixed, applied := faults.Apply(result.Flow.File, result.Warnings)
		if len(applied) == 0 {
			break
		}
		result = checkSound(t, fixed)
	}
	for _, line := range lines(result.Flow.File.Text) {
		if !slices.Contains(before, line) {
			fmt.Fprintf(&out, "+%s\n", line)
		}
	}
	fmt.Fprintf(&out, "%d left\n", len(result.Warnings))
	return out.String()
}

func TestShippedFlowsHaveNoWarning(t *testing.T) {
	checker := checktest.Checker(t, nil)
	for _, entry := range checker.Catalog.Flows() {
		if warnings := checker.Entry(entry).Warnings; len(warnings) > 0 {
			t.Errorf("%s:\n%s", entry.Name, describe(warnings))
		}
	}
}

func TestAnyNumberOfWarningsLeavesAFlowSound(t *testing.T) {
	result := checkSound(t, flowOf("f", "string", "- { id: a, agent: reader }\n", "## a\n"+strings.Repeat("{{input}} ", 60_000)))
	if len(result.Warnings) != 1000 {
		t.Errorf("got %d warnings", len(result.Warnings))
	}
}
