package cond

import (
	"iter"

	"github.com/combo-flows/combo/check/findings"
	"github.com/combo-flows/combo/check/syntax"
	"github.com/combo-flows/combo/faults/source"
)

// The roles of the parts of a condition that are not names.
const (
	Keyword  findings.Role = "keyword"
	Operator findings.Role = "operator"
	String   findings.Role = "string"
	Number   findings.Role = "number"
)

// Parts yields, for an editor to colour, the literals, operators and functions of the condition or the expression in a scalar of file.
func Parts(file *source.File, v *syntax.Value) iter.Seq2[source.Span, findings.Role] {
	return func(yield func(source.Span, findings.Role) bool) {
		tokens, _ := scan(v.Text, dialect{isExpression: true})
		offsets := v.Offsets(file)
		for i, t := range tokens {
			role := t.role()
			if t.kind == word && i+1 < len(tokens) && tokens[i+1].kind == "(" {
				role = findings.Function
			}
			if role != "" && !yield(offsets.Span(t.span.Start, t.span.End), role) {
				return
			}
		}
	}
}

func (t token) role() findings.Role {
	switch t.value.(type) {
	case string:
		return String
	case float64:
		return Number
	case bool:
		return Keyword
	}
	switch t.kind {
	case word, ".", ",", "(", ")", "[", "]", "{", "}":
		return ""
	case "in":
		return Keyword
	default:
		return Operator
	}
}
