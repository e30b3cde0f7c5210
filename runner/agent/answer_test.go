package agent_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/combo-flows/combo/check/types"
	"github.com/combo-flows/combo/runner/agent"
)

// accepted returns the value as JSON, or the reason for refusing it.
func accepted(answer *agent.Answer, arguments string) string {
	value, err := answer.Accept([]byte(arguments))
	if err != nil {
		return err.Error()
	}
	encoded, _ := json.Marshal(value)
	return string(encoded)
}

func submitSchema(t *testing.T, schema string) *agent.Answer {
	t.Helper()
	answer, err := agent.SubmitSchema([]byte(schema))
	if err != nil {
		t.Fatal(err)
	}
	return answer
}

func TestATypeAndItsSchemaAcceptTheSame(t *testing.T) {
	row := types.Object(types.Required("n", types.Number), types.Optional("note", types.String))
	table := types.Object(types.Optional("rows", types.List(row)))
	for _, c := range []struct {
		output          *types.Type
		arguments, want string
	}{
		{row, `{"n": 1, "note": null}`, `{"n":1}`},
		{row, `{"n": null}`, "n: got null, want number"},
		{row, `{"n": 1, "other": null}`, "additional properties 'other' not allowed"},
		{row, `[]`, "the arguments are not a JSON object"},
		{table, `{"rows": null}`, `{}`},
		{table, `{"rows": [{"n": 1, "note": null}]}`, `{"rows":[{"n":1}]}`},
		{types.List(row), `{"value": [{"n": 1, "note": null}]}`, `[{"n":1}]`},
		{types.List(row), `{"value": [], "rows": [{"n": 1}]}`, "the answer goes in `value`, with nothing beside it"},
		{types.String, `{"value": null}`, "got null, want string"},
	} {
		for _, answer := range []*agent.Answer{agent.Submit(c.output, nil), submitSchema(t, string(c.output.JSONSchema(nil)))} {
			if got := accepted(answer, c.arguments); got != c.want {
				t.Errorf("%s with %s gives %s, want %s", answer.Schema, c.arguments, got, c.want)
			}
		}
	}
}

// Each case's arguments are what a model that is held to the strict schema writes.
func TestWhatAStrictSchemaAsksForIsAccepted(t *testing.T) {
	const note = `{"type": "object", "properties": {"note": {"type": "string"}}}`
	const union = `[
		{"properties": {"kind": {"const": "a"}, "x": {"type": ["string", "null"]}}, "required": ["kind", "x"]},
		{"properties": {"kind": {"enum": ["b"]}, "x": {"type": "string"}}, "required": ["kind"]}]`
	for _, c := range []struct{ schema, arguments, want string }{
		{note, `{"note": null}`, `{}`},
		{`{"properties": {"a": ` + note + `}}`, `{"a": {"note": null}}`, `{"a":{}}`},
		{`{"properties": {"a": {"type": ["string", "null"]}}, "required": ["a"]}`, `{"a": null}`, `{"a":null}`},
		{`{"type": "array", "items": {"$ref": "#/$defs/a~1b"}, "$defs": {"a/b": ` + note + `}}`, `{"value": [{"note": null}]}`, `[{}]`},
		{`{"type": "array", "prefixItems": [` + note + `]}`, `{"value": [{"note": null}]}`, `[{}]`},
		{`{"type": "object", "properties": {"next": {"$ref": "#"}}}`, `{"next": {"next": null}}`, `{"next":{}}`},
		{`{"type": "array", "items": {"$ref": "#"}}`, `{"value": [[], [[]]]}`, `[[],[[]]]`},
		{`{"allOf": [` + note + `]}`, `{"value": {"note": null}}`, `{}`},
		{
			`{"type": "array", "items": {"oneOf": ` + union + `}}`,
			`{"value": [{"kind": "a", "x": null}, {"kind": "b", "x": null}]}`, `[{"kind":"a","x":null},{"kind":"b"}]`,
		},
	} {
		answer := submitSchema(t, c.schema)
		if got := accepted(answer, c.arguments); got != c.want {
			t.Errorf("%s with %s gives %s, want %s", c.schema, c.arguments, got, c.want)
		}
		strict, err := types.CompileSchema(answer.StrictSchema())
		if err != nil {
			t.Fatal(err)
		}
		var arguments any
		if err := json.Unmarshal([]byte(c.arguments), &arguments); err != nil {
			t.Fatal(err)
		}
		if err := strict.Validate(arguments); err != nil {
			t.Errorf("%s does not fit %s: %v", c.arguments, answer.StrictSchema(), err)
		}
	}
}

func TestARewrittenSchemaIsStrictAndKeepsItsOrder(t *testing.T) {
	answer := submitSchema(t, `{"type": "object", "required": ["why"],
		"properties": {"why": {"type": "string"}, "items": {"type": "array", "items": {"$ref": "#/$defs/row"}}},
		"$defs": {"row": {"type": "object", "properties": {"z": {"type": "number"}}}}}`)
	want := `{"type":"object","required":["why","items"],
		"properties":{"why":{"type":"string"},"items":{"anyOf":[{"type":"array","items":{"$ref":"#/$defs/row"}},{"type":"null"}]}},
		"$defs":{"row":{"type":"object","properties":{"z":{"anyOf":[{"type":"number"},{"type":"null"}]}},
		"required":["z"],"additionalProperties":false}},"additionalProperties":false}`
	if diff := cmp.Diff(strings.Join(strings.Fields(want), ""), string(answer.StrictSchema())); diff != "" {
		t.Error(diff)
	}
	if _, err := agent.SubmitStrict(answer.StrictSchema()); err != nil {
		t.Error(err)
	}
}
