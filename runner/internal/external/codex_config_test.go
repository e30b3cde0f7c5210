package external

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/pelletier/go-toml/v2"
)

func TestTOMLValueReadsBack(t *testing.T) {
	want := map[string]any{"a.b": []any{int64(1), true, 0.5}, "text": "%PATH% & \"q\" \\ \x00\x7f\r\n\té🌹"}
	var got struct{ V any }
	text := tomlValue(want)
	if err := toml.Unmarshal([]byte("v="+text), &got); err != nil || !cmp.Equal(got.V, want) || strings.ContainsAny(text, "%&\n") {
		t.Errorf("%s reads as %v, %v", text, got.V, err)
	}
}
