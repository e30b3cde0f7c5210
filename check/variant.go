package check

import (
	"slices"
	"strings"

	"github.com/combo-flows/combo/check/findings"
	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/check/syntax"
	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/faults/source"
)

// keysOfAnyNode returns the common keys and the key of each variant.
func keysOfAnyNode() []findings.TableKey {
	all := slices.Clone(Language().Common)
	for _, v := range Language().Variants {
		all = append(all, v.Key())
	}
	return all
}

// readKeys finds the node's variant and reads its keys. It returns those that are misspelt.
func (f *file) readKeys(n *node) findings.Values {
	missingAt := n.mapping.Span
	if len(n.mapping.Pairs) > 0 {
		missingAt = n.mapping.Pairs[0].Key.Span
	}
	if n.id != "" {
		missingAt = n.decl.Span
	}
	if !f.findVariant(n, missingAt) {
		// Only the id is judged.
		idOnly := findings.Table{What: "a node", Keys: keysOfAnyNode(), Missing: missingAt}
		idOnly.Intercept = func(pair syntax.Pair) bool { return pair.Key.Text != "id" }
		recording := f.Recording
		f.Recording = recording && n.variant == nil
		idOnly.Read(f.Report, n.mapping, n.path)
		f.Recording = recording
		if n.variant == nil {
			return nil
		}
		n.kindGuessed = true
		defer f.Mute(true)()
	}
	n.kind = newKind(n.variant.Kind)
	table := findings.Table{
		What: nodeNoun(n.variant), Keys: n.variant.Keys, Missing: missingAt,
		Offered:   n.takes,
		Intercept: func(pair syntax.Pair) bool { return f.misplaced(n, pair) },
	}
	var guessed findings.Values
	n.values, guessed = table.Read(f.Report, n.mapping, n.path)
	return guessed
}

func nodeNoun(v *Variant) string {
	if name := v.Key().Name; strings.HasPrefix(name, "a") {
		return "an `" + name + "` node"
	}
	return "a `" + v.Key().Name + "` node"
}

// findVariant reports whether exactly one key marks the node's variant. If not, it may still guess one.
func (f *file) findVariant(n *node, missingAt source.Span) bool {
	variants := Language().Variants
	var first, second, other *syntax.Value
	for _, pair := range n.mapping.Pairs {
		switch i := slices.IndexFunc(variants, func(v Variant) bool { return v.Keys[0].Name == pair.Key.Text }); {
		case i < 0:
		case n.variant == nil:
			n.variant, first = &variants[i], pair.Key
		case n.is(variants[i].Kind):
			second = pair.Key
		default:
			other = pair.Key
		}
	}
	switch {
	case other != nil:
		fault := f.Add(faults.NodeKind, n.path, other.Span, "a node has one kind, and this one has both `%s` and `%s`", first.Text, other.Text)
		fault.Hint = "split it in two nodes, each starting with `- id:`"
		findings.Relate(fault, f.File.At(first.Span), "its first kind")
	case second != nil:
		fault := f.Add(faults.TwinKeys, n.path, second.Span, "`%s` and `%s` are two ways to say one thing", first.Text, second.Text)
		fault.Hint = "keep one"
		findings.Relate(fault, f.File.At(first.Span), "the other way")
	case first == nil:
		f.guessVariant(n, missingAt)
	default:
		return true
	}
	return false
}

// guessVariant reports a node that no key gives a kind, at the key that was probably meant to.
func (f *file) guessVariant(n *node, missingAt source.Span) {
	variants := Language().Variants
	fault := f.Add(faults.NodeKind, n.path, missingAt, "this node does not say what it does")
	fault.Hint = "give it " + kindsThatFit(n.mapping)
	for _, pair := range n.mapping.Pairs {
		key := pair.Key.Text
		if slices.ContainsFunc(variants, func(v Variant) bool { return v.has(key) }) {
			continue
		}
		n.variant = variantMeantBy(key)
		if n.variant != nil {
			meant := n.variant.Key().Name
			fault.Span, fault.Message = pair.Key.Span, "`"+key+"` is not a kind of node"
			fault.Hint = "did you mean `" + meant + "`?"
			fault.Fix = faults.ChangeTo(pair.Key.Span, meant)
			return
		}
		if fault.Span == missingAt {
			fault.Span, fault.Message = pair.Key.Span, "this node does not say what it does: `"+syntax.Clip(key)+"` is not a kind of node"
		}
		if key == "prompt" || key == "instructions" {
			fault.Hint = "give it `agent`, and put its prompt in the body, under `## <id>`"
		}
	}
}

// variantMeantBy returns the variant whose key a word misspells, or is another tool's name for, or nil.
func variantMeantBy(word string) *Variant {
	variants := Language().Variants
	var names []string
	for i, v := range variants {
		if slices.Contains(v.Key().Synonyms, word) {
			return &variants[i]
		}
		names = append(names, v.Key().Name)
	}
	if meant, found := faults.Nearest(word, names); found {
		return &variants[slices.Index(names, meant)]
	}
	return nil
}

// kindsThatFit names the variants that take all the keys of a mapping, or else every variant.
func kindsThatFit(mapping *syntax.Value) string {
	var all, fitting []string
	for _, v := range Language().Variants {
		name := "`" + v.Key().Name + "`"
		all = append(all, name)
		if !slices.ContainsFunc(mapping.Pairs, func(pair syntax.Pair) bool { return !v.has(pair.Key.Text) }) {
			fitting = append(fitting, name)
		}
	}
	if fitting == nil {
		fitting = all
	}
	// There are more kinds than [findings.Alternatives] would name.
	last := len(fitting) - 1
	if last == 0 {
		return fitting[0]
	}
	return strings.Join(fitting[:last], ", ") + " or " + fitting[last]
}

// takes reports whether the node's other keys leave room for one that its variant has.
func (n *node) takes(key string) bool {
	switch key {
	case "land":
		// A `copies` that is no boolean is its own mistake.
		return n.mapping.Get("copies").True() || n.has("copies") && n.mapping.Get("copies").Kind != syntax.Bool
	case "output":
		return !n.has("verdict")
	case "verdict":
		return !n.has("output")
	case "options":
		return !n.has("ask-from") && !n.has("confirm")
	case "confirm":
		return !n.has("ask-from") && !n.has("options")
	case "enough":
		return n.has("ask-from") || n.has("options")
	}
	return true
}

// misplaced reports a key that has a better explanation than being unknown, and says whether it did.
func (f *file) misplaced(n *node, pair syntax.Pair) bool {
	key, variant := pair.Key.Text, n.variant.Key().Name
	refuse := func(code faults.Code, message, hint string) bool {
		f.Add(code, n.at(key), pair.Key.Span, "%s", message).Hint = hint
		return true
	}
	switch {
	case key == "retry" && retryAdvice(n.variant.Kind) != "":
		return refuse(faults.RetryRefused, nodeNoun(n.variant)+" is never retried", retryAdvice(n.variant.Kind))
	case key == "among" && variant == "agent":
		return refuse(faults.AmongWithoutFrom, "`among` lists what `agent-from` may pick, and this node names its agent", "remove `among`")
	case key == "max" && variant == "map":
		return refuse(faults.UnknownKey, "a literal list is its own bound, so this map has no `max`", "remove it")
	case key == "land" && n.knows(key) && !n.takes(key):
		return refuse(faults.UnknownKey, "`land` says which copies land, and this node makes none", "add `copies: true`, or remove `land`")
	case n.is(flow.KindAsk) && conflictsWithForm(n, key) != "":
		return refuse(faults.AskFormConflict, conflictsWithForm(n, key), "remove `"+key+"`")
	}
	return false
}

// retryAdvice says what to write in place of `retry`, on a kind where a writer may well expect it.
func retryAdvice(kind flow.Kind) string {
	switch kind {
	case flow.KindCheck:
		return "a failing script is a value: put the check in a `loop` to try again"
	case flow.KindCommit:
		return "put `retry` on the node that writes the message"
	case flow.KindAsk:
		return "put the question in a `loop` to ask again"
	case flow.KindCall:
		return "put `retry` on the agent nodes of the flow that it calls"
	case flow.KindRequire, flow.KindValue:
		return "the same values would fail it again: use a `loop` to try until a condition holds"
	case flow.KindAgent, flow.KindRun, flow.KindChoice, flow.KindParallel, flow.KindMap, flow.KindLoop:
		// An agent node and a run take `retry`. On a block it is an unknown key like any other.
	}
	return ""
}
