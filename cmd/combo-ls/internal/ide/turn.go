package ide

import (
	"fmt"
	"strings"

	"github.com/combo-flows/combo/check"
	"github.com/combo-flows/combo/check/findings"
	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/check/syntax"
	"github.com/combo-flows/combo/check/types"
	"github.com/combo-flows/combo/faults/styled"
)

// headingAt returns the agent node whose section's heading holds offset, or nil.
func (r reading) headingAt(offset int) *check.NodeInfo {
	if !r.inBody(offset) {
		return nil
	}
	if n := r.info.NodeAt(offset); n != nil && n.Kind == flow.KindAgent && n.Section.Heading.Touches(offset) {
		return n
	}
	return nil
}

// describeTurn lists the parts of a node's turn, in the order in which the model gets them.
func (r reading) describeTurn(p *page, n *check.NodeInfo) {
	who := "the agent"
	if name := n.Value.Get("agent").Str(); name != "" {
		who = code(name)
	}
	p.add("The turn that " + who + " gets, after its own system prompt:")
	parts := []string{"This section, " + styled.Count(len(strings.Fields(r.info.Document.Prose(n.Section.Prose))), "word") + "."}
	if reads := n.Value.Get("reads"); reads != nil {
		for _, read := range reads.Items {
			parts = append(parts, r.describeRead(read))
		}
	}
	switch ledger := n.Value.Get("verdict").Str(); {
	case ledger != "":
		parts = append(parts, "The open obligations of "+code(ledger)+", and the rule to decide through the `verdict` tool.")
	case n.Value.Get("output") != nil:
		parts = append(parts, "The rule to answer through the `submit` tool, with "+code(n.Type.String())+".")
	}
	parts = append(parts, "The rule to answer in the language of the work.")
	for i, part := range parts {
		parts[i] = fmt.Sprintf("%d. %s", i+1, part)
	}
	p.add(strings.Join(parts, "\n"))
	if memory := n.Value.Get("memory").Str(); memory != "" {
		p.add("The agent also remembers its earlier turns in " + code(memory) + ".")
	}
}

func (r reading) describeRead(read *syntax.Value) string {
	heading := code("## " + read.Str())
	ref, _ := findings.RefAt(r.refs, read.StrSpan(r.entry.File()).End)
	switch {
	case ref.Type == nil:
		return heading + "."
	case ref.Type.Kind == types.KindText:
		heading += ", with its text"
	case ref.Type.IsString():
		heading += ", with its " + code(ref.Type.Brief(60))
	default:
		heading += ", with " + code(ref.Type.Brief(60)) + " as JSON"
	}
	if strings.Contains(read.Str()+".", ".previous.") {
		return heading + ", from the second iteration on."
	}
	return heading + "."
}
