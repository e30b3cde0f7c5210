package cond

import (
	"slices"

	"github.com/combo-flows/combo/check/findings"
	"github.com/combo-flows/combo/check/syntax"
	"github.com/combo-flows/combo/check/types"
	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/source"
)

// typer types one condition. A part that has a fault gets the nil type, and is judged no further.
type typer struct {
	*findings.Report
	dialect
	scope Scope
	at    string
	// place turns a span of the condition's text into one of its file.
	place     func(source.Span) source.Span
	variables []findings.Ref
	// quiet is set once the condition reads what a mistake elsewhere left untyped.
	quiet bool
	// typeAt is set when only the type of an expression is wanted. It gives that of an address.
	typeAt func(address string) *types.Type
	// empty is the first `[]`, if any, and diffs are the parts that read the tree's changes.
	empty *Expr
	diffs []Diff
	// unions remembers what [typer.union] gave, since types share their parts.
	unions map[[2]*types.Type]*types.Type
}

// condition types a whole condition, and reports whether it can run.
func (t *typer) condition(tree *Expr) bool {
	before := len(t.Faults)
	sound := t.boolean(tree, "a condition")
	if t.quiet {
		t.Faults = t.Faults[:before]
	}
	return sound && !t.quiet
}

// refuse reports a mistake of syntax, and still records the names that are there.
func (t *typer) refuse(m *mistake, text string, tokens []token) {
	restore := t.Mute(true)
	var paths []*Expr
	for i := 0; i < len(tokens); i++ {
		if tokens[i].kind != word || i > 0 && tokens[i-1].kind == "." {
			continue
		}
		name := tokens[i].span
		start := name.Start
		path := &Expr{Op: Name, Name: text[name.Start:name.End], name: name}
		for ; i+2 < len(tokens) && tokens[i+1].kind == "." && tokens[i+2].kind == word; i += 2 {
			name = tokens[i+2].span
			path = &Expr{Op: Select, Args: []*Expr{path}, Name: text[name.Start:name.End], name: name}
		}
		t.typeOf(path)
		path.Text = text[start:name.End]
		paths = append(paths, path)
	}
	restore()
	if t.quiet {
		return
	}
	fault := t.Add(faults.ConditionSyntax, t.at, t.place(m.span), "%s", t.reword(m.message))
	fault.Hint = t.reword(m.hint)
	if m.instead != "" {
		fault.Fix = faults.ChangeTo(fault.Span, m.instead)
	}
	for _, path := range paths {
		t.explainBareValue(fault, text, path)
	}
}

func (t *typer) mistyped(e *Expr, format string, args ...any) *faults.Fault {
	return t.Add(faults.ConditionType, t.at, t.place(e.whole), format, args...)
}

func quoted(e *Expr) string { return "`" + syntax.Clip(e.Text) + "`" }

// value types a part whose value is used, which text never may be.
func (t *typer) value(e *Expr) *types.Type {
	if t.typeOf(e) != nil && e.Type.Kind == types.KindText {
		t.refuseText(e)
		e.Type = nil
	}
	return e.Type
}

func (t *typer) refuseText(e *Expr) {
	why := "which a condition cannot read"
	if t.isExpression {
		why = "which can be passed on or added to, and nothing else"
	}
	t.mistyped(e, "%s is text, %s", quoted(e), why).Hint = "have an agent give a typed value with `output:`, and test that"
}

func (t *typer) boolean(e *Expr, what string) bool {
	if t.typeAt != nil {
		// No type depends on a test.
		return true
	}
	if t.value(e) == nil {
		return false
	}
	if e.Type.Kind == types.KindBoolean {
		return true
	}
	fault := t.mistyped(e, "%s must be a boolean, and %s is %s", what, quoted(e), e.Type.Noun())
	for _, field := range e.Type.Fields {
		if field.Type != nil && field.Type.Kind == types.KindBoolean {
			fault.Hint = "did you mean `" + syntax.Clip(e.Text) + "." + field.Name + "`?"
			break
		}
	}
	return false
}

func (t *typer) typeOf(e *Expr) *types.Type {
	if known, ok := t.shortcut(e); ok {
		e.Type = known
		return known
	}
	switch e.Op {
	case Literal:
		e.Type = literalType(e.Value)
	case Name:
		e.Type = t.name(e)
	case Select:
		e.Type = t.field(e)
	case List:
		e.Type = t.list(e)
	case Size:
		e.Type = t.size(e.Args[0])
	case Variable:
		// Only t.name makes one, out of a Name that it has typed.
	case Has:
		e.Type = booleanIf(t.has(e.Args[0]))
	case All, Exists:
		e.Type = booleanIf(t.macro(e))
	case Not, And, Or:
		e.Type = booleanIf(t.operands(e))
	case Equal, NotEqual, Less, AtMost, Greater, AtLeast, In:
		e.Type = booleanIf(t.comparison(e))
	case Filter:
		e.Type = t.filter(e)
	case Map:
		e.Type = t.mapped(e)
	case Flatten:
		e.Type = t.flatten(e.Args[0])
	case Join:
		e.Type = t.join(e.Args[0], e.Args[1])
	case ToString:
		e.Type = t.toString(e.Args[0])
	case Object:
		e.Type = t.object(e)
	case If:
		e.Type = t.either(e)
	case Add:
		e.Type = t.sum(e)
	}
	return e.Type
}

func (t *typer) has(field *Expr) bool {
	if t.typeOf(field) != nil && field.Op != Select {
		// It is `diff.own`, which is never absent.
		t.refuseText(field)
		return false
	}
	return field.Type != nil
}

// booleanIf returns the type of a test: a boolean if it is sound, and else that of a mistake.
func booleanIf(sound bool) *types.Type {
	if sound {
		return types.Boolean
	}
	return nil
}

func literalType(value any) *types.Type {
	switch value.(type) {
	case string:
		return types.String
	case bool:
		return types.Boolean
	default:
		return types.Number
	}
}

// operands reports whether every operand is a boolean. It goes on after a mistake, so that each has its fault.
func (t *typer) operands(e *Expr) bool {
	sound := true
	for _, arg := range e.Args {
		if !t.boolean(arg, "an operand of `"+string(e.Op)+"`") {
			sound = false
		}
	}
	return sound
}

func (t *typer) name(e *Expr) *types.Type {
	span, variables := t.place(e.name), slices.Clone(t.variables)
	ref, found := t.variable(e.Name)
	if found {
		e.Op, ref.Span = Variable, span
		restore := t.Mute(true)
		outer, _ := t.scope.Resolve(e.Name, span, faults.ConditionUnknownAddress, t.at)
		ref.Choices = outer.Choices
		restore()
	} else {
		t.quiet = t.quiet || t.scope.Quiet(e.Name)
		ref, _ = t.scope.Resolve(e.Name, span, faults.ConditionUnknownAddress, t.at)
		e.isNode = ref.Role == findings.Node && ref.Type != nil && outputOf(ref.Type).Name != ""
		if e.Name == "diff" {
			t.diffs = append(t.diffs, Diff{Address: e.Name, Span: span})
		}
	}
	outer, d := ref.Choices, t.dialect
	ref.Choices = func() []findings.Choice { return append(nameChoices(variables, outer()), d.moreFunctions()...) }
	t.Record(ref)
	return ref.Type
}

func (t *typer) variable(name string) (findings.Ref, bool) {
	for _, variable := range slices.Backward(t.variables) {
		if variable.Name == name {
			return variable, true
		}
	}
	return findings.Ref{}, false
}

// nameChoices lists what may start a part: the variables, the names that they do not hide, and the functions.
func nameChoices(variables []findings.Ref, outer []findings.Choice) []findings.Choice {
	choices := outer
	for _, variable := range variables {
		choices = slices.DeleteFunc(choices, func(c findings.Choice) bool { return c.Name == variable.Name })
		choices = slices.Insert(choices, 0, findings.Choice{Role: findings.Variable, Name: variable.Name, Type: variable.Type})
	}
	return append(choices,
		findings.Choice{Role: findings.Function, Name: "has", Doc: "`has(a.b)`: whether the field is present."},
		findings.Choice{Role: findings.Function, Name: "size", Doc: "`size(x)`: the length of a list or a string."})
}

func (t *typer) field(e *Expr) *types.Type {
	of := e.Args[0]
	if t.typeOf(of) == nil {
		return nil
	}
	selection := findings.Selection{
		Of: of.Text, Type: of.Type, Name: e.Name, Span: t.place(e.name),
		At: t.at, Unknown: faults.ConditionUnknownAddress, NotObject: faults.ConditionType,
	}
	field, found := t.Select(selection)
	if found && selection.OfDiff() && t.isExpression {
		// It is no part of `diff`, so it is looked up as a name of its own.
		e.Op = Name
		e.Name = "diff." + e.Name
		e.Args = nil
		t.diffs[len(t.diffs)-1] = Diff{Address: e.Name, Span: t.place(e.whole)}
		return field
	}
	if found && selection.OfDiff() {
		// It is never absent, so not even `has` has a use for it.
		t.refuseText(e)
		return nil
	}
	if t.Recording && of.Type.Kind == types.KindList {
		t.Refs[len(t.Refs)-1].Choices = t.methods
	}
	t.quiet = t.quiet || found && field == nil
	return field
}

// methods lists what may follow a list and a dot.
func (d dialect) methods() []findings.Choice {
	tests := []findings.Choice{
		{Role: findings.Function, Name: "all", Doc: "`list.all(x, test)`: whether the test holds for every item."},
		{Role: findings.Function, Name: "exists", Doc: "`list.exists(x, test)`: whether the test holds for some item."},
	}
	if !d.isExpression {
		return tests
	}
	return append(tests,
		findings.Choice{Role: findings.Function, Name: "filter", Doc: "`list.filter(x, test)`: the items for which the test holds."},
		findings.Choice{Role: findings.Function, Name: "map", Doc: "`list.map(x, value)`: the value for each item."},
		findings.Choice{Role: findings.Function, Name: "flatten", Doc: "`lists.flatten()`: the items of all the lists, in order."},
		findings.Choice{Role: findings.Function, Name: "join", Doc: "`list.join(s)`: the strings, with `s` between them."})
}

// moreFunctions lists the functions that the dialect has beyond those of a condition.
func (d dialect) moreFunctions() []findings.Choice {
	if !d.isExpression {
		return nil
	}
	return []findings.Choice{{Role: findings.Function, Name: "string", Doc: "`string(x)`: a number, a boolean or an enum as a string."}}
}

func (t *typer) size(of *Expr) *types.Type {
	switch {
	case t.value(of) == nil:
		return nil
	case of.Type.Kind != types.KindList && of.Type.Kind != types.KindString:
		t.unfit(of, "`size` takes a list or a string")
		return nil
	}
	return types.Number
}

// unfit reports a part whose type is not what it needs to be.
func (t *typer) unfit(e *Expr, needs string) {
	t.offerOutput(t.mistyped(e, "%s, and %s is %s", needs, quoted(e), e.Type.Noun()), e)
}

// offerOutput fixes a fault at a node's id, where the node's output was surely meant.
func (t *typer) offerOutput(fault *faults.Fault, e *Expr) {
	if output := outputOf(e.Type).Type; e.isNode && output != nil && output.Kind != types.KindObject {
		fault.Hint = "here an id is the whole node: write `" + e.Name + ".output`"
		fault.Fix = faults.ChangeTo(t.place(e.whole), e.Name+".output")
	}
}

func outputOf(ended *types.Type) types.Field {
	output, _ := ended.Field("output")
	return output
}

func (t *typer) macro(e *Expr) bool {
	return t.walk(e, func(body *Expr) bool { return t.boolean(body, "the test of `"+string(e.Op)+"`") })
}

// walk types the list of a part that binds a variable, then has typeBody type its body. It reports whether both are sound.
func (t *typer) walk(e *Expr, typeBody func(*Expr) bool) bool {
	list, body := e.Args[0], e.Args[1]
	span := t.place(e.name)
	variable := findings.Ref{Role: findings.Variable, Name: e.Name, Span: span, Decl: t.File.At(span)}
	variable.Type = t.element(list, "`"+string(e.Op)+"` walks")
	t.Record(variable)

	defer t.Mute(variable.Type == nil)()
	t.variables = append(t.variables, variable)
	sound := typeBody(body)
	t.variables = t.variables[:len(t.variables)-1]
	return sound && variable.Type != nil
}

// element types a part that must be a list, and returns the type of its items.
func (t *typer) element(list *Expr, needs string) *types.Type {
	switch {
	case t.value(list) == nil:
		return nil
	case list.Type.Kind != types.KindList:
		t.unfit(list, needs+" a list")
		return nil
	case list.Type.Elem == noItem:
		t.refuseEmpty(list)
		return nil
	}
	t.quiet = t.quiet || list.Type.Elem == nil
	return list.Type.Elem
}
