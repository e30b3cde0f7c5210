package check

import (
	"strconv"

	"github.com/combo-flows/combo/check/findings"
	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/check/syntax"
	"github.com/combo-flows/combo/check/types"
	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/source"
)

// choiceNode has a sequence for each case, then one for its default.
type choiceNode struct{ whens []*syntax.Value }

func (c *choiceNode) read(f *file, n *node) {
	restore := f.Mute(n.guessed("choice"))
	for i, item := range n.items("choice") {
		at := indexed(n.at("choice"), i)
		var values, guessed findings.Values
		f.shape(n, func() { values, guessed = f.readEntry(item, "a case", Language().Case, at) })
		unmute := f.Mute(values.Get("do") == nil)
		values = append(values, guessed...)
		c.whens = append(c.whens, values.Get("when"))
		f.readSequence(n, values.Get("do"), findings.At(at, "do"))
		unmute()
	}
	restore()
	f.readBody(n, "default")
}

// readEntry reads a case or an option. The first key of its table is the one that makes it so.
func (f *file) readEntry(v *syntax.Value, what string, table []findings.TableKey, at string) (values, guessed findings.Values) {
	if v.Kind != syntax.Map {
		f.Add(faults.KeyType, at, v.Span, "%s is a mapping with `%s`, not %s", what, table[0].Name, v.Noun())
		return nil, nil
	}
	return findings.Table{What: what, Keys: table}.Read(f.Report, v, at)
}

func (c *choiceNode) output(f *file, n *node) *types.Type {
	cases := make([]string, 0, len(n.sequences))
	for i := range c.whens {
		cases = append(cases, strconv.Itoa(i+1))
	}
	which := types.Required("case", types.Enum(source.Location{}, append(cases, "default")...))
	output := types.Field{Name: "output", Optional: n.sequences[len(c.whens)].last() == nil}
	differ := false
	for _, s := range n.sequences {
		switch t := f.outputOf(s.last()); {
		case s.last() == nil:
		case t.Partial():
			// Whether the cases agree cannot be told, so nothing is said of the output.
			return types.Object(which, types.Field{Name: "output"})
		case output.Type == nil:
			output.Type = t
		case !types.Same(output.Type, t):
			differ = true
		}
	}
	if differ {
		return types.Object(which)
	}
	return types.Object(which, output)
}

func (c *choiceNode) resolve(f *file, n *node, body resolved) (flow.Spec, effects) {
	spec := &flow.Choice{Default: body.sequences[len(c.whens)]}
	for i, when := range c.whens {
		at := findings.At(indexed(n.at("choice"), i), "when")
		spec.Cases = append(spec.Cases, flow.Case{When: f.before(n).condition(when, at), Do: body.sequences[i]})
	}
	return spec, effects{}
}
