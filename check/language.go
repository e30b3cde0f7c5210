package check

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/combo-flows/combo/check/catalog"
	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/check/keys"
	"github.com/combo-flows/combo/check/syntax"
)

// Grammar is every key of the language. It drives checking, completion, hover and the reference page.
type Grammar struct {
	Flow []keys.Key
	// Common is the keys that every node takes.
	Common              []keys.Key
	Variants            []Variant
	Case, Carry, Option []keys.Key
}

// Variant is one way to write a kind of node. `map` and `map-from` are two variants of one kind.
type Variant struct {
	Kind flow.Kind
	// Keys starts with the key that marks the variant, and ends with the common ones.
	Keys []keys.Key
}

// Key returns the key that marks the variant.
func (v *Variant) Key() keys.Key { return v.Keys[0] }

// Language returns the grammar, which the caller must not change.
var Language = sync.OnceValue(func() *Grammar {
	g := &Grammar{
		Flow: []keys.Key{
			{Name: "name", Form: keys.Str("the file's name"), Required: true, Doc: "The flow's name, which is its file's without `.md`."},
			{Name: "description", Form: keys.Str("a line of text"), Required: true, Fill: "TODO", Draft: true, Doc: "What the flow does, in a line."},
			{Name: "input", Form: schemaForm(), Required: true, Fill: "string", Draft: true, Doc: "The type of the value that a run or a call starts with. Nodes read it as `input`."},
			{Name: "model", Form: modelForm(), Doc: "The model of the flow's agent nodes, and of those of the flows that it calls."},
			{Name: "timeout", Form: keys.Dur(), Doc: "The longest that one turn may take, here and in the flows that it calls. The default is 30m."},
			maxRequestsKey("The most requests that one turn may make before the run pauses, here and in the flows that it calls. " +
				"The default is 200."),
			{Name: "nodes", Synonyms: []string{"steps", "jobs"}, Form: nodesForm(), Required: true, Doc: "The nodes, which run in order. The last one's output is the flow's."},
		},
		Common: []keys.Key{
			{Name: "id", Form: keys.Str("a name"), Required: true, Doc: "The node's name, unique in its file. Later nodes read its output by it."},
			{Name: "on-fail", Synonyms: []string{"on-error", "on-failure"}, Form: keys.OneOf("continue"), Doc: "`continue` lets the flow go on when this node fails. Later nodes then read it as `ok: false`."},
		},
		Case: []keys.Key{
			{Name: "when", Synonyms: []string{"if", "condition"}, Form: conditionForm(), Required: true, Doc: "The condition under which this case runs, unless an earlier one holds."},
			{Name: "do", Synonyms: []string{"steps", "nodes", "then", "body"}, Form: nodesForm(), Required: true, Doc: "The nodes of this case."},
		},
		Carry: []keys.Key{
			{Name: "first", Form: addressForm(), Required: true, Doc: "The carry of the first iteration, read before the loop."},
			{Name: "next", Form: addressForm(), Required: true, Doc: "The carry of each later iteration, read after the body."},
		},
		Option: []keys.Key{
			{Name: "label", Form: keys.Str("a label"), Required: true, Doc: "The answer, as the card shows it and conditions test it."},
			{Name: "description", Form: keys.Str("a line of text"), Doc: "What choosing it means."},
		},
		Variants: slices.Concat(agentVariants(), blockVariants(), worldVariants(), askVariants()),
	}
	for i := range g.Variants {
		g.Variants[i].Keys = slices.Concat(g.Variants[i].Keys, g.Common)
	}
	return g
})

func schemaForm() keys.Form    { return keys.Any("a schema") }
func modelForm() keys.Form     { return keys.Str("a model, as `provider/id`") }
func nodesForm() keys.Form     { return keys.List("a list of one node or more", 1) }
func addressForm() keys.Form   { return keys.Str("an address") }
func conditionForm() keys.Form { return keys.Str("a condition") }

func maxRequestsKey(doc string) keys.Key {
	return keys.Key{Name: "max-requests", Synonyms: []string{"max-turns", "max-steps"}, Form: keys.Count(1), Doc: doc}
}

func readsKey(doc string) keys.Key {
	form := keys.Strs("a list of distinct addresses", 0)
	form.Repair = func(v *syntax.Value) string {
		if v.Style == syntax.Plain && v.Kind == syntax.String && !strings.ContainsAny(v.Text, "[]{}") {
			return "[" + v.Text + "]"
		}
		return ""
	}
	return keys.Key{Name: "reads", Form: form, Doc: doc}
}

func variant(kind flow.Kind, shared []keys.Key, own ...keys.Key) Variant {
	return Variant{kind, slices.Concat(own, shared)}
}

func agentVariants() []Variant {
	turn := []keys.Key{
		readsKey("The values that the agent is shown, after the node's section."),
		{Name: "output", Synonyms: []string{"schema", "returns"}, Form: schemaForm(), Doc: "The type of the answer, which the agent gives through a tool. Without it the answer is text."},
		{Name: "verdict", Form: keys.Str("the id of a block with a ledger"), Doc: "Makes the turn a review that writes to the ledger of that enclosing block. Its output is `{ approved, remarks? }`."},
		{Name: "memory", Form: keys.Str("`flow` or the id of an enclosing block"), Doc: "Keeps the agent's conversation for as long as that scope lasts, shared by every node that names both."},
		{Name: "retry", Synonyms: []string{"retries"}, Form: keys.Count(0), Doc: "How many more attempts it gets after a provider's error, a timeout or an answer off its schema."},
		{Name: "timeout", Form: keys.Dur(), Doc: "The longest that one attempt may take. The default is the flow's."},
		maxRequestsKey("The most requests that one attempt may make, its delegates' included, before the run pauses. " +
			"The default is the flow's."),
		{Name: "thinking", Form: keys.OneOf(catalog.ThinkingLevels...), Doc: "How much the model reasons in this turn."},
		{Name: "model", Form: modelForm(), Doc: "The model of this turn. Only `--model` beats it."},
	}
	return []Variant{
		variant(flow.KindAgent, turn,
			keys.Key{Name: "agent", Form: keys.Str("an agent's name"), Doc: "Runs one turn of this agent. The prompt is the `## <id>` section of the body."}),
		variant(flow.KindAgent, turn,
			keys.Key{Name: "agent-from", Form: addressForm(), Doc: "Runs one turn of the agent that an enum names."},
			keys.Key{Name: "among", Form: keys.Strs("a list of distinct agents", 0), Required: true, Doc: "The agents that `agent-from` may pick: exactly the values of its enum."}),
	}
}

func blockVariants() []Variant {
	fork := []keys.Key{
		{Name: "copies", Form: keys.Bool(), Doc: "Gives each branch its own git copy of the tree, whose changes land afterwards. Branches that run together need it to write."},
		{Name: "land", Form: keys.OneOf("all", "ok"), Doc: "Which copies land: `all` (the default), or only those that ended `ok`."},
		{Name: "fail-fast", Form: keys.Bool(), Doc: "Cancels the other branches as soon as one fails."},
	}
	ledger := keys.Key{Name: "ledger", Form: keys.Str("the node's own id"), Doc: "Opens a ledger for `verdict` nodes to write to, one per loop or per item. `<id>.ledger` reads what is open."}
	each := append([]keys.Key{
		{Name: "do", Synonyms: []string{"steps", "nodes", "then", "body"}, Form: nodesForm(), Required: true, Doc: "The nodes that run for each item, which they read as `item`."},
		{Name: "concurrency", Form: keys.Count(1), Doc: "How many items run at once. The default is 1."},
		ledger,
	}, fork...)
	return []Variant{
		variant(flow.KindChoice, nil,
			keys.Key{Name: "choice", Form: keys.List("a list of one case or more", 1), Doc: "Runs the first case whose `when` holds."},
			keys.Key{Name: "default", Synonyms: []string{"else", "otherwise"}, Form: keys.List("a list of nodes, or `[]`", 0), Required: true, Fill: "[]", Doc: "The nodes that run when no case holds. `[]` does nothing."}),
		variant(flow.KindParallel, fork,
			keys.Key{Name: "parallel", Form: keys.Mapping("a mapping of two or more branches", 2), Doc: "Runs named branches at the same time, and waits for them all."}),
		variant(flow.KindMap, each,
			keys.Key{Name: "map", Form: keys.Strs("a list of one or more distinct strings", 1), Doc: "Runs `do` once for each of these strings."}),
		variant(flow.KindMap, each,
			keys.Key{Name: "map-from", Form: addressForm(), Doc: "Runs `do` once for each item of the list at this address."},
			keys.Key{Name: "max", Synonyms: []string{"max-iterations", "max_iterations", "limit"}, Form: keys.Count(1), Required: true, Fill: "5", Draft: true, Doc: "The most items that the list may hold. A longer one fails the node before any runs."}),
		variant(flow.KindLoop, []keys.Key{ledger},
			keys.Key{Name: "loop", Form: conditionForm(), Doc: "Repeats `do` until this condition holds. It is tested after each iteration."},
			keys.Key{Name: "max", Synonyms: []string{"max-iterations", "max_iterations", "limit"}, Form: keys.Count(1), Required: true, Fill: "3", Draft: true, Doc: "The most iterations. Reaching it fails the loop as `unconverged`."},
			keys.Key{Name: "do", Synonyms: []string{"steps", "nodes", "then", "body"}, Form: nodesForm(), Required: true, Doc: "The nodes of one iteration. They read the last one as `<id>.previous`."},
			keys.Key{Name: "give-up", Form: conditionForm(), Doc: "Fails the loop early, as `unconverged`, when this condition holds."},
			keys.Key{Name: "carry", Form: keys.Mapping("`{ first, next }`", 0), Doc: "A value handed from each iteration to the next, read as `<id>.carry`."}),
	}
}

func worldVariants() []Variant {
	script := keys.Where("a script's path inside the project, from its root", func(v *syntax.Value) bool { return scriptPath(v) != "" })
	return []Variant{
		variant(flow.KindCheck, nil,
			keys.Key{Name: "check", Form: script, Doc: "Runs a script by its `#!` line, or else with bash. A failing script is a value, `{ passed, report }`, and does not fail the node."},
			keys.Key{Name: "timeout", Form: keys.Dur(), Doc: "The longest that the script may run. The default is 2m."}),
		variant(flow.KindCommit, nil,
			keys.Key{Name: "commit", Form: addressForm(), Doc: "Commits the run's changes on its own branch, with the message at this address."}),
		variant(flow.KindCall, nil,
			keys.Key{Name: "flow", Form: keys.Str("a flow's name"), Doc: "Runs another flow, and gives its output."},
			keys.Key{Name: "input", Form: addressForm(), Required: true, Fill: "input", Draft: true, Doc: "The address of the value that the other flow starts with."}),
	}
}

// scriptPath returns the clean path of a script, or nothing when it is not inside the project.
func scriptPath(v *syntax.Value) string {
	clean := path.Clean(strings.ReplaceAll(v.Str(), `\`, "/"))
	hasDrive := strings.Index(clean, ":/") == 1
	if clean == "." || path.IsAbs(clean) || hasDrive || strings.HasPrefix(clean+"/", "../") {
		return ""
	}
	return clean
}

func askVariants() []Variant {
	confirm := keys.Where("only `true`", (*syntax.Value).True)
	confirm.Words = []string{"true"}
	question := []keys.Key{
		{Name: "options", Form: keys.List("a list of two to four options", 0), Doc: "Makes the question a card with these answers: labels, or `{ label, description }`."},
		{Name: "confirm", Form: confirm, Doc: "Makes the question a yes or no."},
		{Name: "enough", Form: keys.Str("a label"), Doc: "A label on a card that declines to answer, which gives `answered: false`."},
		{Name: "default", Form: keys.Any("an answer"), Doc: "The answer when nobody is there, or when the time is up."},
		readsKey("The values that the person is shown above the question."),
		{Name: "timeout", Form: keys.Dur(), Doc: "How long the question waits. Without it, it waits for ever."},
	}
	return []Variant{
		variant(flow.KindAsk, question,
			keys.Key{Name: "ask", Form: keys.Str("a question"), Doc: "Asks the person: a card with `options`, a yes or no with `confirm`, else a free text."}),
		variant(flow.KindAsk, question,
			keys.Key{Name: "ask-from", Form: addressForm(), Doc: "Shows the person the `Question` at this address, as a card."}),
	}
}
