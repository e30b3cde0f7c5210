package types_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/combo-flows/combo/check/types"
	"github.com/combo-flows/combo/faults/source"
)

var finding = types.Object(
	types.Required("risk", types.Enum(source.Location{}, "low", "high")),
	types.Required(
		"files",
		types.List(types.Object(types.Required("path", types.String), types.Optional("line", types.Number))).Described("Where."),
	),
)

func decode(t *testing.T, text string) any {
	t.Helper()
	var value any
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func TestAccept(t *testing.T) {
	for given, want := range map[string]string{
		`{"files": [{"line": null, "path": "<a>"}], "risk": "low"}`: `{"risk":"low","files":[{"path":"<a>"}]}`,
		`{"files": [{"path": null}], "risk": "mid"}`: `files.0.path: got null, want string; ` +
			`risk: value must be one of 'low', 'high'`,
		`{"files": [], "risk": "low", "z": null, "a": 1}`: `additional properties 'a', 'z' not allowed`,
		`[]`: `got array, want object`,
	} {
		value, err := finding.Accept(decode(t, given))
		got := string(types.Marshal(value, finding, ""))
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s\n got %s\nwant %s", given, got, want)
		}
	}
}

func TestFieldsThatTheTypeLacksComeLast(t *testing.T) {
	got := types.Show(decode(t, `{"b": "{", "files": [], "a": {}, "risk": "low"}`), finding)
	if want := "{\n  \"risk\": \"low\",\n  \"files\": [],\n  \"a\": {},\n  \"b\": \"{\"\n}"; got != want {
		t.Errorf("got %s", got)
	}
}

func TestJSONSchemaDescribesAListLimit(t *testing.T) {
	const want = `{"type":"object","properties":{"risk":{"type":"string","enum":["low","high"]},"files":{"type":"array","items":` +
		`{"type":"object","properties":{"path":{"type":"string"},"line":{"type":"number"}},"required":["path"],"additionalProperties":false},` +
		`"description":"Where.\nHolds at most 4 items."}},"required":["risk","files"],"additionalProperties":false}`
	if got := string(finding.JSONSchema(map[string]int{"files": 4})); got != want {
		t.Errorf("got %s", got)
	}
}

func TestASchemaLoadsNoFile(t *testing.T) {
	path := t.TempDir() + "/other.json"
	if err := os.WriteFile(path, []byte(`{"type": "string"}`), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := types.CompileSchema([]byte(`{"$ref": "file://` + filepath.ToSlash(path) + `"}`)); err == nil {
		t.Error("the reference was followed")
	}
}
