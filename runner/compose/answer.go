package compose

import (
	"encoding/json"

	"github.com/combo-flows/combo/check/types"
	"github.com/combo-flows/combo/runner/agent"
)

// Schema returns the typed answer that a JSON Schema describes, as [agent.SubmitSchema] does.
// A value that does not fit is refused to the model, with the reason.
func Schema(jsonSchema []byte) (*agent.Answer, error) { return agent.SubmitSchema(jsonSchema) }

// judged returns the typed answer of a type, which must also pass judge once it is decoded.
func judged[T any](output *types.Type, listLimits map[string]int, judge func(T) error) *agent.Answer {
	answer := agent.Submit(output, listLimits)
	fits := answer.Accept
	answer.Accept = func(arguments json.RawMessage) (any, error) {
		value, err := fits(arguments)
		if err != nil {
			return nil, err
		}
		var decoded T
		if err := (Result{Value: value}).Decode(&decoded); err != nil {
			return nil, err
		}
		return value, judge(decoded)
	}
	return answer
}
