package types

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// Schema is a compiled JSON Schema. It is safe for concurrent use.
type Schema struct{ compiled *jsonschema.Schema }

// CompileSchema compiles a JSON Schema that refers to nothing outside itself.
func CompileSchema(raw json.RawMessage) (*Schema, error) {
	const url = "combo:///schema.json"
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(raw))
	if err != nil {
		return nil, fmt.Errorf("the schema is not JSON: %w", err)
	}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	if err := compiler.AddResource(url, document); err != nil {
		return nil, err
	}
	compiled, err := compiler.Compile(url)
	if outside, ok := errors.AsType[*jsonschema.LoadURLError](err); ok {
		return nil, fmt.Errorf("the schema refers to %q, but must hold all that it needs", strings.TrimPrefix(outside.URL, "combo:///"))
	}
	if err != nil {
		return nil, err
	}
	return &Schema{compiled}, nil
}

// Problem is one way in which a value is off its schema.
type Problem struct {
	// Path leads to the part at fault, through field names and indexes from 0.
	Path    []string
	Message string
}

// Mismatch is the error for a value that is off its schema. Its problems are sorted by path.
type Mismatch []Problem

func (m Mismatch) Error() string {
	const shown = 5
	var parts []string
	for _, problem := range m[:min(len(m), shown)] {
		if len(problem.Path) == 0 {
			parts = append(parts, problem.Message)
		} else {
			parts = append(parts, strings.Join(problem.Path, ".")+": "+problem.Message)
		}
	}
	if len(m) > shown {
		parts = append(parts, fmt.Sprintf("and %d more", len(m)-shown))
	}
	return strings.Join(parts, "; ")
}

// Validate returns nil, or a [Mismatch] that says why the value does not fit.
func (s *Schema) Validate(value any) error {
	err := s.compiled.Validate(value)
	invalid, ok := errors.AsType[*jsonschema.ValidationError](err)
	if !ok {
		return err
	}
	mismatch := problems(nil, invalid, message.NewPrinter(language.English))
	slices.SortStableFunc(mismatch, func(a, b Problem) int { return slices.Compare(a.Path, b.Path) })
	return mismatch
}

func problems(found Mismatch, err *jsonschema.ValidationError, printer *message.Printer) Mismatch {
	if extra, ok := err.ErrorKind.(*kind.AdditionalProperties); ok {
		slices.Sort(extra.Properties)
	}
	if len(err.Causes) == 0 {
		return append(found, Problem{err.InstanceLocation, err.ErrorKind.LocalizedString(printer)})
	}
	for _, cause := range err.Causes {
		found = problems(found, cause, printer)
	}
	return found
}

// Accept returns the value as one of type t, or a [Mismatch]. A null in an
// optional field means that the field is absent. The value given is not changed.
func (t *Type) Accept(value any) (any, error) {
	schema := t.schema.Load()
	if schema == nil {
		var err error
		if schema, err = CompileSchema(t.JSONSchema(nil)); err != nil {
			return nil, err
		}
		t.schema.Store(schema)
	}
	value = t.withoutNulls(value)
	if err := schema.Validate(value); err != nil {
		return nil, err
	}
	return value, nil
}

func (t *Type) withoutNulls(value any) any {
	switch value := value.(type) {
	case []any:
		if t.Kind != KindList {
			return value
		}
		list := make([]any, len(value))
		for i, item := range value {
			list[i] = t.Elem.withoutNulls(item)
		}
		return list
	case map[string]any:
		object := make(map[string]any, len(value))
		for name, member := range value {
			switch field, known := t.Field(name); {
			case !known:
				object[name] = member
			case member != nil || !field.Optional:
				object[name] = field.Type.withoutNulls(member)
			}
		}
		return object
	default:
		return value
	}
}
