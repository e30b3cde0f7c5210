package docs

import (
	"go/ast"
	"go/types"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/combo-flows/combo/check"
	"github.com/combo-flows/combo/check/flow"
)

// These lists of the kinds of node are data, so no linter can hold them.

// constants returns the constants of a named type in a package: each one's value as written, by its name.
func (s sources) constants(pkg, typeName string) map[string]string {
	values := map[string]string{}
	for _, file := range s.files {
		if file.Name.Name != pkg {
			continue
		}
		for node := range ast.Preorder(file) {
			if block, ok := node.(*ast.GenDecl); ok {
				addConstants(values, block, typeName)
			}
		}
	}
	return values
}

func addConstants(values map[string]string, block *ast.GenDecl, typeName string) {
	ofType := false
	for _, spec := range block.Specs {
		constant, ok := spec.(*ast.ValueSpec)
		if !ok {
			return
		}
		value := ""
		// A constant with no value, as after iota, has the type of the one before it.
		if len(constant.Values) > 0 {
			value = types.ExprString(constant.Values[0])
			ofType = constant.Type != nil && types.ExprString(constant.Type) == typeName
		}
		if ofType {
			values[constant.Names[0].Name] = value
		}
	}
}

func contentOf(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestEveryKindIsInTheTableOfKeysAndTheManual(t *testing.T) {
	kinds := moduleSources(t).constants("flow", "Kind")
	if specs := specTypes(t); len(kinds) != len(specs) {
		t.Errorf("check/flow/kinds.go has %d kinds and %d types of Spec", len(kinds), len(specs))
	}
	_, nodes, _ := strings.Cut(contentOf(t, "language.md"), "\n## Nodes\n")
	for name, quoted := range kinds {
		kind := flow.Kind(strings.Trim(quoted, `"`))
		if !slices.ContainsFunc(check.Language().Variants, func(v check.Variant) bool { return v.Kind == kind }) {
			t.Errorf("check/language.go has no variant of flow.%s", name)
		}
		if !strings.Contains(nodes, "\n| `"+string(kind)+"` |") {
			t.Errorf("docs/language.md has no row for `%s` in the table under Nodes", kind)
		}
	}
}

func TestEveryKindIsAKeywordInVSCode(t *testing.T) {
	const path = "editors/vscode/syntaxes/flow.tmLanguage.json"
	// The rule for a key is "(?:(keyword|keyword…)|(any other key)):".
	rule := regexp.MustCompile(`"\(\?:(\(agent.*?\))\|\(\[`).FindStringSubmatch(contentOf(t, "../"+path))
	if rule == nil {
		t.Fatalf("%s has no rule for a key", path)
	}
	keyword := regexp.MustCompile("^" + rule[1] + "$")
	for _, variant := range check.Language().Variants {
		if key := variant.Key().Name; !keyword.MatchString(key) {
			t.Errorf("%s does not have `%s` among the keywords of its rule for a key", path, key)
		}
	}
}
