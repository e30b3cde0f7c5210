package ide

import (
	"strings"
	"testing"

	"github.com/combo-flows/combo/check"
)

func TestEveryKindOfNodeHasASnippet(t *testing.T) {
	for _, variant := range check.Language().Variants {
		key := variant.Key().Name
		if !strings.HasPrefix(string(variantText(key)), key+":") {
			t.Errorf("variantText, in snippets.go, has no snippet for `%s`", key)
		}
	}
}
