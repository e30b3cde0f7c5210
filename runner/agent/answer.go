package agent

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/combo-flows/combo/check/types"
)

// A typed answer follows two rules, whether it comes from a flow's type or from a JSON Schema, and on every backend:
//
//   - A tool's arguments must be an object, so any other answer is wrapped in one, under [ValueField].
//   - A null in an optional field means that the field is absent. Models write it unasked, and a strict schema makes them.

// ValueField holds an answer that is not an object.
const ValueField = "value"

// Submit returns the tool through which a turn gives a value of the output type.
// listLimits is as for [types.Type.JSONSchema]: the model is told of them, and a longer list is still accepted.
func Submit(output *types.Type, listLimits map[string]int) *Answer {
	return submit(output.JSONSchema(listLimits), output.Accept)
}

// SubmitSchema returns the tool through which a turn gives a value that fits a JSON Schema. The schema
// may refer to itself, and to nothing else. An answer that is null is given as a [json.RawMessage],
// since a nil value stands for a turn that is not typed.
func SubmitSchema(schema json.RawMessage) (*Answer, error) {
	compiled, err := types.CompileSchema(schema)
	if err != nil {
		return nil, err
	}
	root, err := decodeSchema(schema)
	if err != nil {
		return nil, err
	}
	if !root.saysType() {
		if !root.has("properties") {
			return nil, errors.New("the schema has no `type`, so any answer would fit it")
		}
		// Providers want a tool's schema to say that it is an object.
		typed := readMembers(schema)
		typed.set("type", json.RawMessage(`"object"`))
		schema = typed.encode()
	}
	return submit(schema, func(value any) (any, error) {
		dropOptionalNulls(root, []keywords{root}, value)
		if err := compiled.Validate(value); err != nil {
			return nil, err
		}
		if value == nil {
			return json.RawMessage("null"), nil
		}
		return value, nil
	}), nil
}

// submit returns the `submit` tool for values of a schema. accept is given the value without its wrapping.
func submit(schema json.RawMessage, accept func(value any) (any, error)) *Answer {
	wrapped := string(readMembers(schema).get("type")) != `"object"`
	if wrapped {
		schema = wrap(schema)
	}
	return &Answer{
		Tool:        "submit",
		Description: "Give your answer. An accepted call ends your turn.",
		Schema:      schema,
		Accept: func(arguments json.RawMessage) (any, error) {
			value, err := submitted(arguments, wrapped)
			if err != nil {
				return nil, err
			}
			return accept(value)
		},
	}
}

// wrap returns the schema of an object whose one field, [ValueField], has the given schema.
func wrap(schema json.RawMessage) json.RawMessage {
	field := readMembers(rewriteSchemas(schema, referIntoField))
	// What belongs to the whole document stays at its root.
	var document members
	for _, keyword := range []string{"$schema", "$id", "$defs", "definitions"} {
		if value := field.get(keyword); value != nil {
			document.set(keyword, value)
			field.remove(keyword)
		}
	}
	document.set("type", json.RawMessage(`"object"`))
	document.set("properties", members{{ValueField, field.encode()}}.encode())
	document.set("required", encodeStrings([]string{ValueField}))
	document.set("additionalProperties", json.RawMessage("false"))
	return document.encode()
}

// referIntoField makes a reference to the root, or to a part that [wrap] moves, follow it.
func referIntoField(schema *members) {
	var ref string
	if json.Unmarshal(schema.get("$ref"), &ref) != nil {
		return
	}
	isPointer := ref == "#" || strings.HasPrefix(ref, "#/")
	isDefinition := strings.HasPrefix(ref, "#/$defs/") || strings.HasPrefix(ref, "#/definitions/")
	if isPointer && !isDefinition {
		schema.set("$ref", encodeStrings("#/properties/"+ValueField+ref[1:]))
	}
}

// submitted returns the answer in the arguments of a call.
func submitted(arguments json.RawMessage, wrapped bool) (any, error) {
	value, err := decodeArguments(arguments)
	if err != nil {
		return nil, err
	}
	fields, isObject := value.(map[string]any)
	if !isObject {
		return nil, errors.New("the arguments are not a JSON object")
	}
	if !wrapped {
		return fields, nil
	}
	value, given := fields[ValueField]
	if !given || len(fields) > 1 {
		return nil, fmt.Errorf("the answer goes in `%s`, with nothing beside it", ValueField)
	}
	return value, nil
}

// Arguments returns the arguments of a call as a value of type t, or the reason to give the model.
func Arguments(arguments json.RawMessage, t *types.Type) (any, error) {
	value, err := decodeArguments(arguments)
	if err != nil {
		return nil, err
	}
	return t.Accept(value)
}

func decodeArguments(arguments json.RawMessage) (any, error) {
	var value any
	if err := json.Unmarshal(arguments, &value); err != nil {
		return nil, fmt.Errorf("the arguments are not JSON: %w", err)
	}
	return value, nil
}
