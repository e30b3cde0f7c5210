package check

import (
	"maps"
	"slices"

	"github.com/combo-flows/combo/check/cond"
	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/check/syntax"
	"github.com/combo-flows/combo/faults"
)

// unreadChecks warns of each check whose output reaches no node, and is no part of the flow's output.
func (w *warner) unreadChecks() {
	isCheck := func(n *node) bool { return n.is(flow.KindCheck) }
	if !slices.ContainsFunc(w.f.nodes, isCheck) {
		return
	}
	r := w.f.traceReads()
	for _, n := range w.f.nodes {
		if !isCheck(n) || r.whole[n] || w.full() {
			continue
		}
		id := syntax.Clip(n.id)
		warning := w.report.Add(faults.UnreadCheck, n.path, n.decl.Span, "nothing reads whether `%s` passed, so the run goes on either way", id)
		warning.Hint = "test `" + id + ".output.passed` in a `loop` or a `choice`, or add `" + id + "` to a later node's `reads`"
		if r.okRead[n] {
			warning.Hint = "its `ok` is true even when the script fails: read `output.passed`"
		}
	}
}

// readTrace follows each read of a flow through the outputs of blocks, down to the nodes that it reaches.
// A path is a name and its fields. A list adds no step to it: the fields after a list are its items'.
type readTrace struct {
	f *file
	// whole holds the blocks whose whole output is read, and the other nodes of whose output any part is.
	whole map[*node]bool
	// okRead holds the nodes whose `ok` is read.
	okRead map[*node]bool
}

// sizeStep ends the path of a value that is only measured. No field has that name, so it leads into no block.
const sizeStep = "#"

func (f *file) traceReads() readTrace {
	r := readTrace{f: f, whole: map[*node]bool{}, okRead: map[*node]bool{}}
	// Whoever runs or calls the flow gets its output.
	r.output(f.root.last(), nil)
	for _, n := range f.nodes {
		for _, address := range n.checked.Addresses() {
			r.path(n, append([]string{address.Name}, address.Fields...))
		}
		for _, condition := range n.checked.Conditions() {
			r.expression(n, condition.Tree, nil)
		}
		for _, expression := range n.checked.Expressions() {
			r.expression(n, expression.Tree, nil)
		}
	}
	return r
}

// expression traces what a part of a condition reads. variables holds the path of the list that each one walks.
func (r readTrace) expression(reader *node, e *cond.Expr, variables map[string][]string) {
	if path := pathOf(e, variables); path != nil {
		r.path(reader, path)
		return
	}
	if e.Op == cond.All || e.Op == cond.Exists {
		list := pathOf(e.Args[0], variables)
		if list == nil {
			r.expression(reader, e.Args[0], variables)
		}
		inner := map[string][]string{}
		maps.Copy(inner, variables)
		inner[e.Name] = list
		r.expression(reader, e.Args[1], inner)
		return
	}
	for _, arg := range e.Args {
		r.expression(reader, arg, variables)
	}
}

// pathOf returns the path that a part of a condition stands for, or nil when it computes something.
func pathOf(e *cond.Expr, variables map[string][]string) []string {
	if e.Op == cond.Name {
		return []string{e.Name}
	}
	if e.Op == cond.Variable {
		return slices.Clone(variables[e.Name])
	}
	if e.Op != cond.Select && e.Op != cond.Size {
		return nil
	}
	path := pathOf(e.Args[0], variables)
	switch {
	case path == nil:
		return nil
	case e.Op == cond.Size:
		return append(path, sizeStep)
	}
	return append(path, e.Name)
}

func (r readTrace) path(reader *node, path []string) {
	named, fields := r.f.byID[path[0]], path[1:]
	switch {
	case named == nil:
		// An item's list counts as read by its map, and the input and the diff come from no node.
	case !reader.within(named):
		r.ended(named, fields)
	case named.is(flow.KindLoop):
		r.iteration(named, "previous", fields)
	}
}

// ended traces some fields of a node as it ended.
func (r readTrace) ended(n *node, fields []string) {
	rest, inOutput := under("output", fields)
	if inOutput {
		r.output(n, rest)
	} else if fields[0] == "ok" {
		r.okRead[n] = true
	}
}

// output traces some fields of a node's output. n is nil for an empty sequence.
func (r readTrace) output(n *node, fields []string) {
	if n == nil || r.whole[n] {
		return
	}
	r.whole[n] = len(fields) == 0 || len(n.sequences) == 0
	branches, isParallel := n.kind.(*parallelNode)
	switch {
	case n.is(flow.KindLoop):
		r.iteration(n, "last", fields)
	case isParallel && len(fields) > 0:
		if branch := branches.byName[fields[0]]; branch != nil {
			r.ended(branch.last(), fields[1:])
		}
	default:
		// Any other block has the output of each sequence's last node under `output`.
		for _, s := range n.sequences {
			r.ended(s.last(), fields)
		}
	}
}

// iteration traces some fields of an object that has the nodes of a loop's body under key.
func (r readTrace) iteration(loop *node, key string, fields []string) {
	rest, inIteration := under(key, fields)
	switch {
	case !inIteration:
	case len(rest) > 0:
		r.ended(r.f.byID[rest[0]], rest[1:])
	default:
		for _, n := range loop.sequences[0].nodes {
			r.output(n, nil)
		}
	}
}

// under reports whether reading some fields of an object reads anything under its key, and returns the fields after that.
func under(key string, fields []string) (rest []string, reached bool) {
	if len(fields) == 0 {
		return nil, true
	}
	return fields[1:], fields[0] == key
}
