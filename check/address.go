package check

import (
	"slices"
	"strings"

	"github.com/combo-flows/combo/check/cond"
	"github.com/combo-flows/combo/check/findings"
	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/check/syntax"
	"github.com/combo-flows/combo/check/types"
	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/source"
)

func splitAddress(text string) (name string, fields []string) {
	parts := strings.Split(text, ".")
	return parts[0], parts[1:]
}

func isAddress(name string, fields []string) bool {
	notAName := func(field string) bool { return !syntax.IsName(field) }
	return syntax.IsName(name) && !cond.Reserved(name) && !slices.ContainsFunc(fields, notAName)
}

// address resolves the address in a scalar, with its faults at a place. It returns
// nil when there is no scalar, or when the address is mistaken or quiet.
func (s scope) address(v *syntax.Value, at string) *flow.Address {
	if v == nil {
		return nil
	}
	offsets, start := v.Offsets(s.f.File), strings.Index(v.Text, v.Str())
	address, _ := s.resolveAddress(v.Str(), func(from, to int) source.Span { return offsets.Span(start+from, start+to) }, at)
	if address == nil {
		s.f.unresolved++
	}
	return address
}

// resolveAddress is address for any text. place gives the span of a part of that text.
// mistaken tells a name that is not there from one whose type a mistake elsewhere has hidden.
func (s scope) resolveAddress(text string, place func(from, to int) source.Span, at string) (_ *flow.Address, mistaken bool) {
	f := s.f
	name, fields := splitAddress(text)
	defer f.Mute(s.Quiet(name))()
	if !isAddress(name, fields) {
		f.Add(faults.InvalidAddress, at, place(0, len(text)), "`%s` is not an address", syntax.Clip(text)).Hint = addressAdvice(text)
		defer f.Mute(true)()
	}
	ref, found := s.Resolve(name, place(0, len(name)), faults.UnknownAddress, at)
	b, _ := s.lookup(name)
	address := &flow.Address{Text: text, Root: b.root, Name: name, Fields: fields, Type: ref.Type, Written: f.File.At(place(0, len(text)))}
	if found && b.root == flow.RootNode && len(fields) == 0 {
		ref.Type = f.outputOf(b.node)
		address.Fields, address.Type = []string{"output"}, ref.Type
	}
	f.Record(ref)
	end := len(name)
	for _, field := range fields {
		if address.Type == nil {
			break
		}
		address.Type, found = f.Select(findings.Selection{
			Of: text[:end], Type: address.Type, Name: field, Span: place(end+1, end+1+len(field)),
			At: at, Unknown: faults.UnknownAddress, NotObject: faults.InvalidAddress,
		})
		end += 1 + len(field)
	}
	if address.Type == nil || f.Muted {
		return nil, !found
	}
	return address, false
}

func addressAdvice(text string) string {
	switch {
	case strings.ContainsAny(text, "${"):
		return "there are no templates: write the address bare, as in `plan.output.tasks`"
	case strings.Contains(text, "["):
		return "an address has no index: read the whole list, or walk it with `map-from`"
	case strings.Contains(text, "/"):
		return "an address names a value, not a file: name the file in the node's section"
	}
	return "write a name and its fields, as in `plan.output.tasks`"
}

// typedAddress resolves the address under one of the node's keys, whose type must
// pass a test. wanted names the types that do.
func (f *file) typedAddress(n *node, key, wanted string, fits func(*types.Type) bool) *flow.Address {
	address := f.before(n).address(n.values.Get(key), n.at(key))
	if address == nil || fits(address.Type) {
		return address
	}
	fault := f.Add(faults.KeyType, n.at(key), address.Written.Span, "`%s` needs %s, and `%s` is %s",
		key, wanted, syntax.Clip(address.Text), address.Type.Noun())
	suggestField(fault, address, fits)
	return nil
}

// suggestField points at the one field of a mistyped address that would have done.
func suggestField(fault *faults.Fault, address *flow.Address, fits func(*types.Type) bool) {
	var fitting []string
	for _, field := range address.Type.Fields[:min(len(address.Type.Fields), 100)] {
		if !field.Type.Partial() && fits(field.Type) {
			fitting = append(fitting, strings.Join(slices.Concat([]string{address.Name}, address.Fields, []string{field.Name}), "."))
		}
	}
	if len(fitting) == 1 {
		fault.Hint = "did you mean `" + fitting[0] + "`?"
		fault.Fix = faults.ChangeTo(address.Written.Span, fitting[0])
	}
}

func (f *file) reads(n *node) []*flow.Address {
	items, at := n.items("reads"), n.at("reads")
	addresses := make([]*flow.Address, len(items))
	for i, item := range items {
		addresses[i] = f.before(n).address(item, at)
	}
	return addresses
}

// condition checks the condition in a scalar. It returns nil when there is none, or when it is mistaken or quiet.
func (s scope) condition(v *syntax.Value, at string) *cond.Condition {
	if v == nil {
		return nil
	}
	s.f.conditions = append(s.f.conditions, v)
	condition := cond.Check(s.f.Report, v, s, at)
	if condition == nil {
		s.f.unresolved++
	}
	return condition
}
