package check

import (
	"strconv"

	"github.com/combo-flows/combo/check/cond"
	"github.com/combo-flows/combo/check/findings"
	"github.com/combo-flows/combo/check/syntax"
	"github.com/combo-flows/combo/faults"
)

// ReservedID reports whether a word is kept from being a node's id.
func ReservedID(word string) bool {
	switch word {
	case "input", "item", "diff", "output", "ok", "error", "previous", "carry", "ledger":
		return true
	}
	return cond.Reserved(word)
}

func indexed(place string, i int) string { return place + "[" + strconv.Itoa(i) + "]" }

// readSequence reads a list of nodes, which may be nil, as the next sequence of owner.
// A node with no usable id is named by its index in place.
func (f *file) readSequence(owner *node, list *syntax.Value, place string) *sequence {
	s := &sequence{owner: owner}
	if owner != nil {
		owner.sequences = append(owner.sequences, s)
	}
	if list == nil {
		return s
	}
	for i, item := range list.Items {
		n := &node{mapping: item, in: s, index: i, decl: f.File.At(item.Span)}
		f.admit(n)
		if f.Limit != nil {
			break
		}
		s.nodes = append(s.nodes, n)
		f.readNode(n, place)
	}
	return s
}

// admit counts a node against the limits.
func (f *file) admit(n *node) {
	depth := 1
	for block := n.parent(); block != nil; block = block.parent() {
		depth++
	}
	f.nodes = append(f.nodes, n)
	switch {
	case len(f.nodes) > maxNodes:
		f.Exceed(n.mapping.Span, "the flow has more than 20,000 nodes")
	case depth > syntax.MaxNesting:
		f.Exceed(n.mapping.Span, "nodes are nested more than %d deep", syntax.MaxNesting)
	}
}

func (f *file) readNode(n *node, place string) {
	n.id = n.mapping.Get("id").Str()
	switch {
	case n.id == "":
		n.path = indexed(place, n.index)
	case n.parent() != nil:
		n.path = n.parent().path + "/" + n.id
	default:
		n.path = n.id
	}
	var guessed findings.Values
	f.shape(n, func() {
		if n.mapping.Kind != syntax.Map {
			f.notANode(n)
			return
		}
		f.readID(n)
		guessed = f.readKeys(n)
	})
	if n.kind != nil {
		// The value of a key that the node may not have is read for an editor alone.
		n.values = append(n.values, guessed...)
		n.kind.read(f, n)
	}
	if n.refused {
		f.quietIDsIn(n.mapping)
		for block := n.parent(); block != nil; block = block.parent() {
			f.quiet[block.id] = true
		}
	}
}

// shape runs a check of the node's own shape, and refuses the node if that finds a fault.
func (f *file) shape(n *node, check func()) {
	before := len(f.Faults)
	check()
	n.refused = n.refused || len(f.Faults) > before || f.Muted
}

// readOwn is shape for the value of one key. It says nothing when the key is only a guess.
func (f *file) readOwn(n *node, key string, check func(pair syntax.Pair)) {
	if pair := n.values.Pair(key); pair.Key != nil {
		defer f.Mute(n.guessed(key))()
		f.shape(n, func() { check(pair) })
	}
}

// readBody reads the sequence under one of the node's keys.
func (f *file) readBody(n *node, key string) {
	defer f.Mute(n.guessed(key))()
	if body := n.mapping.Get(key); body != nil && body.Kind == syntax.Null {
		f.hintAtIndenting(n, key)
	}
	f.readSequence(n, n.values.Get(key), n.at(key))
}

// guessed reports whether the node's kind, or one of its keys, is only what the writer probably meant.
func (n *node) guessed(key string) bool { return n.kindGuessed || n.mapping.Get(key) == nil }

func (f *file) notANode(n *node) {
	fault := f.Add(faults.KeyType, n.path, n.mapping.Span, "a node is a mapping, not %s", n.mapping.Noun())
	fault.Hint = "write `- id: name`, and its other keys below"
	if n.mapping.Kind == syntax.String {
		f.Record(findings.Ref{Role: findings.Key, Name: n.mapping.Text, Span: n.mapping.StrSpan(f.File), Choices: func() []findings.Choice {
			var choices []findings.Choice
			for _, key := range keysOfAnyNode() {
				choices = append(choices, findings.Choice{Role: findings.Key, Name: key.Name, Doc: key.Doc})
			}
			return choices
		}})
	}
}

func (f *file) readID(n *node) {
	if n.id == "" {
		return
	}
	v := n.mapping.Get("id")
	n.decl = f.File.At(v.StrSpan(f.File))
	first, taken := f.byID[n.id]
	switch {
	case !syntax.IsName(n.id):
		fault := f.Add(faults.InvalidID, n.path, v.Span, "`%s` cannot be an id, since conditions must be able to name it", syntax.Clip(n.id))
		fault.Hint = "use " + syntax.NameRule
	case ReservedID(n.id):
		f.Add(faults.ReservedID, n.path, v.Span, "`%s` is a reserved word, so it cannot be an id", n.id).Hint = "choose another name"
	case taken && !first.unread:
		fault := f.Add(faults.DuplicateID, n.path, v.Span, "another node is already called `%s`", syntax.Clip(n.id))
		findings.Relate(fault, first.decl, "first used here")
	default:
		f.byID[n.id] = n
		n.unread = f.Muted
	}
}

// quietIDsIn silences every id written at or under a value that cannot be trusted to be read.
func (f *file) quietIDsIn(v *syntax.Value) {
	for _, item := range v.Items {
		f.quietIDsIn(item)
	}
	for _, pair := range v.Pairs {
		if id := pair.Value.Str(); pair.Key.Text == "id" && id != "" {
			f.quiet[id] = true
		} else if pair.Key.Text != "output" && pair.Key.Text != "input" {
			f.quietIDsIn(pair.Value)
		}
	}
}
