package check_test

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/combo-flows/combo/check/checktest"
	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/source"
)

var update = flag.Bool("update", false, "rewrite the expected faults")

func describeLocation(at source.Location) string {
	position := at.File.Position(at.Span.Start)
	return fmt.Sprintf("%d:%d «%s»", position.Line, position.Column, strings.NewReplacer("\r\n", "⏎", "\n", "⏎").Replace(at.Text()))
}

func describe(found []faults.Fault) string {
	var out strings.Builder
	for _, fault := range found {
		fmt.Fprintf(&out, "%s %s\n  %s\n", describeLocation(fault.Location), strings.TrimSpace(string(fault.Code)+" "+fault.At), fault.Message)
		if fault.Hint != "" {
			fmt.Fprintf(&out, "  hint: %s\n", fault.Hint)
		}
		for _, related := range fault.Related {
			fmt.Fprintf(&out, "  see %s: %s\n", describeLocation(related.Location), related.Message)
		}
		if fault.Fix != nil {
			fmt.Fprintf(&out, "  fix: %s\n", fault.Fix.Title)
		}
	}
	return out.String()
}

// Each archive's `want` holds the faults of all its flows, word for word. They must be the same under CRLF.
func TestRangesAndMessages(t *testing.T) {
	eachCase(t, "testdata/ranges/*.txtar", func(t *testing.T, path string, files checktest.Files) {
		report := func(newline string) string {
			saved := checktest.Files{}
			for name, text := range files {
				saved[name] = strings.ReplaceAll(text, "\n", newline)
			}
			var out strings.Builder
			checker := checktest.Checker(t, saved)
			for _, entry := range checker.Catalog.Flows() {
				if _, own := files[".pi/flows/"+entry.Name+".md"]; own {
					fmt.Fprintf(&out, "# %s\n%s", entry.Name, describe(checker.Entry(entry).Faults))
				}
			}
			return out.String()
		}
		if *update {
			files["want"] = report("\n")
			rewriteWant(t, path, files["want"])
		}
		for _, newline := range []string{"\n", "\r\n"} {
			if diff := cmp.Diff(files["want"], report(newline)); diff != "" {
				t.Errorf("with %q (-want +got)\n%s", newline, diff)
			}
		}
	})
}

func rewriteWant(t *testing.T, path, want string) {
	t.Helper()
	archive, err := txtar.ParseFile(path)
	if err != nil {
		t.Fatal(err)
	}
	archive.Files = slices.DeleteFunc(archive.Files, func(file txtar.File) bool { return file.Name == "want" })
	archive.Files = append(archive.Files, txtar.File{Name: "want", Data: []byte(want)})
	if err := os.WriteFile(path, txtar.Format(archive), 0o600); err != nil {
		t.Fatal(err)
	}
}
