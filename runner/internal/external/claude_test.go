package external

import (
	"maps"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/combo-flows/combo/check/catalog"
)

func TestClaudeCodeHasEachToolThatItsAgentsMayHold(t *testing.T) {
	var allowed []string
	for _, tool := range catalog.Tools() {
		if !catalog.ToolCan(tool.Name, catalog.Delegates|catalog.Posts) {
			allowed = append(allowed, tool.Name)
		}
	}
	slices.Sort(allowed)
	if diff := cmp.Diff(allowed, slices.Sorted(maps.Keys(claudeToolNames))); diff != "" {
		t.Error(diff)
	}
}
