package launch

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/combo-flows/combo/check/types"
	"github.com/combo-flows/combo/faults/styled"
	"github.com/combo-flows/combo/runner/agent"
)

// readOutput returns the value that a command's stdout stands for, under its node's type.
// Its error is an [agent.Schema] failure.
func readOutput(stdout string, t *types.Type) (any, error) {
	if !utf8.ValidString(stdout) {
		return nil, offSchema("its output is not UTF-8")
	}
	if t.Kind == types.KindText {
		return stdout, nil
	}
	value, err := decodeOutput(strings.TrimPrefix(stdout, "\uFEFF"), t)
	if err != nil {
		return nil, offSchema("its output %v: %q", err, styled.Clip(stdout, 200))
	}
	value, err = t.Accept(withoutStrays(value, t))
	if err != nil {
		return nil, offSchema("its output is not %s: %s", t.Noun(), styled.Clip(err.Error(), 1000))
	}
	return value, nil
}

// decodeOutput's error says what the text is or does.
func decodeOutput(text string, t *types.Type) (value any, err error) {
	if t.IsString() {
		return strings.TrimSpace(text), nil
	}
	err = json.Unmarshal([]byte(text), &value)
	_, isList := value.([]any)
	switch {
	case t.Kind == types.KindList && t.Elem.Kind == types.KindString && !isList:
		return linesOf(text)
	case err != nil:
		return nil, fmt.Errorf("is not JSON (%w)", err)
	}
	return value, nil
}

// linesOf refuses the other forms in which commands give lists, which would pass for odd lines.
func linesOf(text string) ([]any, error) {
	var first []string
	switch {
	case strings.ContainsRune(text, 0):
		return nil, errors.New("has NULs where a list needs line ends")
	case strings.HasPrefix(strings.TrimSpace(text), "[") && json.NewDecoder(strings.NewReader(text)).Decode(&first) == nil && len(first) > 0:
		return nil, errors.New("goes on after a JSON list")
	}
	items := []any{}
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) != "" {
			items = append(items, strings.TrimRight(line, "\r\n"))
		}
	}
	return items, nil
}

// withoutStrays takes out of a value, at any depth, each field that its type lacks.
func withoutStrays(value any, t *types.Type) any {
	switch value := value.(type) {
	case []any:
		for i := 0; i < len(value) && t.Kind == types.KindList; i++ {
			withoutStrays(value[i], t.Elem)
		}
	case map[string]any:
		for name, inner := range value {
			field, known := t.Field(name)
			if known {
				withoutStrays(inner, field.Type)
			} else if t.Kind == types.KindObject {
				delete(value, name)
			}
		}
	}
	return value
}

func offSchema(format string, args ...any) error {
	return &agent.Failure{Kind: agent.Schema, Message: fmt.Sprintf(format, args...)}
}
