package dryrun_test

import (
	"encoding/json"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/combo-flows/combo/check/checktest"
	"github.com/combo-flows/combo/dryrun"
	"github.com/combo-flows/combo/dryrun/answers"
	"github.com/combo-flows/combo/faults/source"
	"github.com/combo-flows/combo/runner"
	"github.com/combo-flows/combo/runner/journal"
	"github.com/combo-flows/combo/runner/sites"
)

// eachCase runs a test on the files of each archive that matches a pattern.
func eachCase(t *testing.T, pattern string, test func(*testing.T, checktest.Files)) {
	t.Helper()
	paths, _ := filepath.Glob(pattern)
	if len(paths) == 0 {
		t.Fatalf("no case matches %s", pattern)
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
			test(t, checktest.FromArchive(must(txtar.ParseFile(path))))
		})
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func fromJSON(text string) (value any) {
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		panic(err)
	}
	return value
}

func TestConformance(t *testing.T) {
	for _, pattern := range []string{"../testdata/conformance/dryrun/*.txtar", "testdata/run/*.txtar"} {
		eachCase(t, pattern, func(t *testing.T, files checktest.Files) {
			want := fromJSON(files["want.json"]).(map[string]any)
			if list, ok := want["faults"].([]any); ok {
				slices.SortFunc(list, func(a, b any) int { return strings.Compare(a.(string), b.(string)) })
			}
			got := fromJSON(string(must(json.Marshal(runCase(t, files)))))
			if diff := cmp.Diff(any(want), got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func runCase(t *testing.T, files checktest.Files) map[string]any {
	t.Helper()
	tree := sites.Of(checktest.Flow(t, files, "f"))
	given, found := answers.Parse(tree, source.NewFile("answers.json", files["answers.json"]))
	if found != nil {
		var lines []string
		for _, fault := range found {
			lines = append(lines, string(fault.Code)+" "+fault.At)
		}
		return map[string]any{"ok": false, "faults": slices.Sorted(slices.Values(lines))}
	}
	from, _, err := journal.Parse([]byte(files["from.jsonl"]))
	if err != nil {
		t.Fatal(err)
	}
	result, err := dryrun.Run(t.Context(), tree, dryrun.Options{Input: fromJSON(files["input.json"]), Answers: given, From: from})
	if errors.As(err, new(*runner.Refusal)) {
		return map[string]any{"ok": false, "refused": true}
	}
	return summary(must(result, err))
}

func summary(result *dryrun.Result) map[string]any {
	visits := map[string]any{}
	for _, entry := range result.Journal {
		if end, ok := entry.(*journal.VisitEnd); ok && end.OK {
			visits[end.Path] = "ok"
		} else if ok {
			visits[end.Path] = end.Error.Kind
		}
	}
	got := map[string]any{"ok": result.End.OK, "visits": visits}
	switch {
	case result.Unscripted != "":
		got["unscripted"] = result.Unscripted
	case !result.End.OK:
		got["kind"], got["path"] = result.End.Error.Kind, result.End.Path
	case result.End.Output != nil:
		got["output"] = withoutMessages(result.End.Output)
	}
	return got
}

func withoutMessages(value any) any {
	switch v := value.(type) {
	case []any:
		list := make([]any, len(v))
		for i, item := range v {
			list[i] = withoutMessages(item)
		}
		return list
	case map[string]any:
		object := map[string]any{}
		for name, field := range v {
			if name != "message" || v["kind"] == nil {
				object[name] = withoutMessages(field)
			}
		}
		return object
	}
	return value
}
