package external

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/pelletier/go-toml/v2"

	"github.com/combo-flows/combo/check/types"
)

func TestStrictSchema(t *testing.T) {
	row := types.Object(types.Required("z", types.Number), types.Optional("items", types.String))
	got, err := strictSchema(types.Object(types.Required("why", types.String), types.Optional("rows", types.List(row))).JSONSchema(nil), false)
	want := `{"additionalProperties":false,"properties":{"why":{"type":"string"},"rows":{"anyOf":[{"items":
		{"additionalProperties":false,"properties":{"z":{"type":"number"},"items":{"anyOf":[{"type":"string"},{"type":"null"}]}},"required":["z","items"],"type":"object"}
		,"type":"array"},{"type":"null"}]}},"required":["why","rows"],"type":"object"}`
	if diff := cmp.Diff(strings.Join(strings.Fields(want), ""), string(got)); diff != "" || err != nil {
		t.Error(diff, err)
	}
}

func TestTOMLValueReadsBack(t *testing.T) {
	want := map[string]any{"a.b": []any{int64(1), true, 0.5}, "text": "%PATH% & \"q\" \\ \x00\x7f\r\n\té🌹"}
	var got struct{ V any }
	text := tomlValue(want)
	if err := toml.Unmarshal([]byte("v="+text), &got); err != nil || !cmp.Equal(got.V, want) || strings.ContainsAny(text, "%&\n") {
		t.Errorf("%s reads as %v, %v", text, got.V, err)
	}
}
