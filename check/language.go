package check

import (
	"slices"
	"strings"
	"sync"

	"github.com/combo-flows/combo/check/catalog"
	"github.com/combo-flows/combo/check/findings"
	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/check/syntax"
	"github.com/combo-flows/combo/faults"
)

// Grammar is every key of the language. It drives checking, completion, hover and the reference page.
type Grammar struct {
	Flow []findings.TableKey
	// Common is the keys that every node takes.
	Common              []findings.TableKey
	Variants            []Variant
	Case, Carry, Option []findings.TableKey
}

// Variant is one way to write a kind of node. `map` and `map-from` are two variants of one kind.
type Variant struct {
	Kind flow.Kind
	// Keys starts with the key that marks the variant, and ends with the common ones.
	Keys []findings.TableKey
}

// Key returns the key that marks the variant.
func (v *Variant) Key() findings.TableKey { return v.Keys[0] }

func (v *Variant) has(name string) bool {
	return slices.ContainsFunc(v.Keys, func(key findings.TableKey) bool { return key.Name == name })
}

// Language returns the grammar, which the caller must not change.
var Language = sync.OnceValue(func() *Grammar {
	g := &Grammar{
		Flow: []findings.TableKey{
			{Name: "name", Form: findings.StringForm("the file's name"), Required: true, Doc: "The flow's name, which is its file's without `.md`."},
			{
				Name: "description", Form: findings.StringForm("a line of text"), Required: true, Fill: "TODO", Draft: true,
				Doc: "What the flow does, in a line.",
			},
			{
				Name: "input", Form: schemaForm(), Required: true, Fill: "string", Draft: true,
				Doc: "The type of the value that a run or a call starts with. Nodes read it as `input`.",
			},
			{Name: "model", Form: modelForm(), Doc: "The model of the flow's agent nodes, and of those of the flows that it calls."},
			{
				Name: "timeout", Form: findings.DurationForm(),
				Doc: "The longest that one turn may take, here and in the flows that it calls. The default is 30m.",
			},
			maxRequestsKey("The most requests that one turn may make before the run pauses, here and in the flows that it calls. " +
				"The default is 200."),
			{
				Name: "nodes", Synonyms: []string{"steps", "jobs"}, Form: nodesForm(), Required: true,
				Doc: "The nodes, which run in order. The last one's output is the flow's.",
			},
		},
		Common: []findings.TableKey{
			{
				Name: "id", Synonyms: []string{"name"}, Form: findings.StringForm("a name"), Required: true,
				Doc: "The node's name, unique in its file. Later nodes read its output by it.",
			},
			{
				Name: "on-fail", Synonyms: []string{"on-error", "on-failure"}, Form: findings.OneOf("continue"),
				Doc: "`continue` lets the flow go on when this node fails. Later nodes then read it as `ok: false`.",
			},
		},
		// Without its first key, a case or an option is not one at all. So that is `key-type`, and not `missing-key`.
		Case: []findings.TableKey{
			{
				Name: "when", Synonyms: []string{"if", "condition"}, Form: conditionForm(), Required: true, IfMissing: faults.KeyType,
				Doc: "The condition under which this case runs, unless an earlier one holds.",
			},
			{Name: "do", Synonyms: []string{"steps", "nodes", "then", "body"}, Form: nodesForm(), Required: true, Doc: "The nodes of this case."},
		},
		Carry: []findings.TableKey{
			{Name: "first", Form: addressForm(), Required: true, Doc: "The carry of the first iteration, read before the loop."},
			{Name: "next", Form: addressForm(), Required: true, Doc: "The carry of each later iteration, read after the body."},
		},
		Option: []findings.TableKey{
			{
				Name: "label", Form: findings.StringForm("a label"), Required: true, IfMissing: faults.KeyType,
				Doc: "The answer, as the card shows it and conditions test it.",
			},
			{Name: "description", Form: findings.StringForm("a line of text"), Doc: "What choosing it means."},
		},
		Variants: slices.Concat(agentVariants(), blockVariants(), worldVariants(), askVariants(), dataVariants()),
	}
	for i := range g.Variants {
		g.Variants[i].Keys = slices.Concat(g.Variants[i].Keys, g.Common)
	}
	return g
})

func schemaForm() findings.Form    { return findings.AnyForm("a schema") }
func modelForm() findings.Form     { return findings.StringForm("a model, as `provider/id`") }
func nodesForm() findings.Form     { return findings.ListForm("a list of one node or more", 1) }
func addressForm() findings.Form   { return findings.StringForm("an address") }
func conditionForm() findings.Form { return findings.StringForm("a condition") }

func maxRequestsKey(doc string) findings.TableKey {
	return findings.TableKey{Name: "max-requests", Synonyms: []string{"max-turns", "max-steps"}, Form: findings.CountForm(1), Doc: doc}
}

func readsKey(doc string) findings.TableKey {
	form := findings.StringsForm("a list of distinct addresses", 0)
	form.Repair = bracket
	return findings.TableKey{Name: "reads", Form: form, Doc: doc}
}

// bracket repairs a list that was written without its brackets.
func bracket(v *syntax.Value) string {
	if v.Style == syntax.Plain && v.Kind == syntax.String && !strings.ContainsAny(v.Text, "[]{}") {
		return "[" + v.Text + "]"
	}
	return ""
}

func variant(kind flow.Kind, shared []findings.TableKey, own ...findings.TableKey) Variant {
	return Variant{kind, slices.Concat(own, shared)}
}

func agentVariants() []Variant {
	turn := []findings.TableKey{
		readsKey("The values that the agent is shown, after the node's section."),
		{
			Name: "output", Synonyms: []string{"schema", "returns"}, Form: schemaForm(),
			Doc: "The type of the answer, which the agent gives through a tool. Without it the answer is text.",
		},
		{
			Name: "verdict", Form: findings.StringForm("the id of a block with a ledger"),
			Doc: "Makes the turn a review that writes to the ledger of that enclosing block. Its output is `{ approved, remarks? }`.",
		},
		{
			Name: "memory", Form: findings.StringForm("`flow` or the id of an enclosing block"),
			Doc: "Keeps the agent's conversation for as long as that scope lasts, shared by every node that names both.",
		},
		{
			Name: "retry", Synonyms: []string{"retries"}, Form: findings.CountForm(0),
			Doc: "How many more attempts it gets after a provider's error, a timeout or an answer off its schema.",
		},
		{Name: "timeout", Form: findings.DurationForm(), Doc: "The longest that one attempt may take. The default is the flow's."},
		maxRequestsKey("The most requests that one attempt may make, its delegates' included, before the run pauses. " +
			"The default is the flow's."),
		{Name: "thinking", Form: findings.OneOf(catalog.ThinkingLevels...), Doc: "How much the model reasons in this turn."},
		{Name: "model", Form: modelForm(), Doc: "The model of this turn. Only `--model` beats it."},
	}
	return []Variant{
		variant(flow.KindAgent, turn,
			findings.TableKey{
				Name: "agent", Synonyms: []string{"subagent"}, Form: findings.StringForm("an agent's name"),
				Doc: "Runs one turn of this agent. The prompt is the `## <id>` section of the body.",
			}),
		variant(flow.KindAgent, turn,
			findings.TableKey{Name: "agent-from", Form: addressForm(), Doc: "Runs one turn of the agent that an enum names."},
			findings.TableKey{
				Name: "among", Form: findings.StringsForm("a list of distinct agents", 0), Required: true,
				Doc: "The agents that `agent-from` may pick: exactly the values of its enum.",
			}),
	}
}

// forkKeys returns the keys that a parallel and a map share. They differ in how copies can land.
func forkKeys(land findings.Form, landDoc string) []findings.TableKey {
	return []findings.TableKey{
		{
			Name: "copies", Form: findings.BoolForm(),
			Doc: "Gives each branch its own git copy of the tree, whose changes land afterwards. Agents that write at the same time need it.",
		},
		{Name: "land", Form: land, Doc: landDoc},
		{Name: "fail-fast", Form: findings.BoolForm(), Doc: "Cancels the other branches as soon as one fails."},
	}
}

func blockVariants() []Variant {
	const landDoc = "Under `copies: true`, which land: `all` (the default), or only those that ended `ok`."
	const eachDoc = " With `each`, items run one at a time, and an ok one lands before the next starts."
	ledger := findings.TableKey{
		Name: "ledger", Form: findings.StringForm("the node's own id"),
		Doc: "Opens a ledger for `verdict` nodes to write to, one per loop or per item. `<id>.ledger` reads what is open.",
	}
	each := append([]findings.TableKey{
		{
			Name: "do", Synonyms: []string{"steps", "nodes", "then", "body"}, Form: nodesForm(), Required: true,
			Doc: "The nodes that run for each item, which they read as `item`.",
		},
		{Name: "concurrency", Form: findings.CountForm(1), Doc: "How many items run at once. The default is 1."},
		ledger,
	}, forkKeys(findings.OneOf("all", "ok", "each"), landDoc+eachDoc)...)
	return []Variant{
		variant(flow.KindChoice, nil,
			findings.TableKey{
				Name: "choice", Synonyms: []string{"switch", "cases"}, Form: findings.ListForm("a list of one case or more", 1),
				Doc: "Runs the first case whose `when` holds.",
			},
			findings.TableKey{
				Name: "default", Synonyms: []string{"else", "otherwise"},
				Form: findings.ListForm("a list of nodes, or `[]`", 0), Required: true, Fill: "[]",
				Doc: "The nodes that run when no case holds. `[]` does nothing.",
			}),
		variant(flow.KindParallel, forkKeys(findings.OneOf("all", "ok"), landDoc),
			findings.TableKey{
				Name: "parallel", Form: findings.MappingForm("a mapping of two or more branches", 2),
				Doc: "Runs named branches at the same time, and waits for them all.",
			}),
		variant(flow.KindMap, each,
			findings.TableKey{
				Name: "map", Form: findings.StringsForm("a list of one or more distinct strings", 1),
				Doc: "Runs `do` once for each of these strings.",
			}),
		variant(flow.KindMap, each,
			findings.TableKey{
				Name: "map-from", Synonyms: []string{"for-each", "for_each", "foreach"}, Form: addressForm(),
				Doc: "Runs `do` once for each item of the list at this address.",
			},
			findings.TableKey{
				Name: "max", Synonyms: []string{"max-iterations", "max_iterations", "limit"},
				Form: findings.CountForm(1), Required: true, Fill: "5", Draft: true,
				Doc: "The most items that the list may hold. A longer one fails the node before any runs.",
			}),
		variant(flow.KindLoop, []findings.TableKey{ledger},
			findings.TableKey{
				Name: "loop", Synonyms: []string{"until"}, Form: conditionForm(),
				Doc: "Repeats `do` until this condition holds. It is tested after each iteration.",
			},
			findings.TableKey{
				Name: "max", Synonyms: []string{"max-iterations", "max_iterations", "limit"},
				Form: findings.CountForm(1), Required: true, Fill: "3", Draft: true,
				Doc: "The most iterations. Reaching it fails the loop as `unconverged`.",
			},
			findings.TableKey{
				Name: "do", Synonyms: []string{"steps", "nodes", "then", "body"}, Form: nodesForm(), Required: true,
				Doc: "The nodes of one iteration. They read the iteration before as `<id>.previous`.",
			},
			findings.TableKey{Name: "give-up", Form: conditionForm(), Doc: "Fails the loop early, as `unconverged`, when this condition holds."},
			findings.TableKey{
				Name: "carry", Form: findings.MappingForm("`{ first, next }`", 0),
				Doc: "A value handed from each iteration to the next, read as `<id>.carry`.",
			}),
	}
}

func worldVariants() []Variant {
	command := findings.FormWhere("a line for bash, or a script's path inside the project, from its root", isCommand)
	shared := []findings.TableKey{
		{
			Name: "with", Synonyms: []string{"env"}, Form: findings.MappingForm("a mapping of lower-case names to expressions", 1),
			Doc: "The command's environment variables: a string bare, and anything else as JSON. Nothing is substituted into the command.",
		},
		{Name: "timeout", Form: findings.DurationForm(), Doc: "The longest that the command may run. The default is 2m."},
	}
	shared = append(shared, sandboxKeys("the command")...)
	return []Variant{
		variant(flow.KindCheck, shared,
			findings.TableKey{
				Name: "check", Form: command,
				Doc: "Runs a script by its `#!` line, or else a line with bash. " +
					"A failing command is a value, `{ passed, report }`, and does not fail the node.",
			}),
		variant(flow.KindRun, shared,
			findings.TableKey{
				Name: "run", Synonyms: []string{"command", "cmd", "script", "bash", "sh", "exec"}, Form: command,
				Doc: "Runs a script by its `#!` line, or else a line with bash, and gives its stdout. A non-zero exit fails the node as `exit`.",
			},
			findings.TableKey{
				Name: "output", Synonyms: []string{"schema", "returns"}, Form: schemaForm(),
				Doc: "The type of stdout: a string or an enum bare, `[string]` as lines or JSON, and any other as JSON. Without it the output is text.",
			},
			findings.TableKey{
				Name: "retry", Synonyms: []string{"retries"}, Form: findings.CountForm(0),
				Doc: "How many more attempts it gets after a non-zero exit, a timeout or an output off its schema.",
			},
			findings.TableKey{Name: "writes", Form: findings.BoolForm(), Doc: "`false` says that the command leaves the tree alone."}),
		variant(flow.KindCommit, sandboxKeys("the repository's hooks"),
			findings.TableKey{
				Name: "commit", Form: addressForm(),
				Doc: "Commits the run's changes on its own branch, with the message at this address.",
			}),
		variant(flow.KindCall, nil,
			findings.TableKey{
				Name: "flow", Synonyms: []string{"call", "subflow", "workflow"}, Form: findings.StringForm("a flow's name"),
				Doc: "Runs another flow, and gives its output.",
			},
			findings.TableKey{
				Name: "input", Form: addressForm(), Required: true, Fill: "input", Draft: true,
				Doc: "The address of the value that the other flow starts with.",
			}),
	}
}

func askVariants() []Variant {
	confirm := findings.FormWhere("only `true`", (*syntax.Value).True)
	confirm.Words = []string{"true"}
	question := []findings.TableKey{
		{
			Name: "options", Form: findings.ListForm("a list of two to four options", 0),
			Doc: "Makes the question a card with these answers: labels, or `{ label, description }`.",
		},
		{Name: "confirm", Form: confirm, Doc: "Makes the question a yes or no."},
		{Name: "enough", Form: findings.StringForm("a label"), Doc: "A label on a card that declines to answer, which gives `answered: false`."},
		{Name: "default", Form: findings.AnyForm("an answer"), Doc: "The answer when nobody is there, or when the time is up."},
		readsKey("The values that the person is shown above the question."),
		{Name: "timeout", Form: findings.DurationForm(), Doc: "How long the question waits. Without it, it waits for ever."},
	}
	return []Variant{
		variant(flow.KindAsk, question,
			findings.TableKey{
				Name: "ask", Synonyms: []string{"question"}, Form: findings.StringForm("a question"),
				Doc: "Asks the person: a card with `options`, a yes or no with `confirm`, else a free text.",
			}),
		variant(flow.KindAsk, question,
			findings.TableKey{Name: "ask-from", Form: addressForm(), Doc: "Shows the person the `Question` at this address, as a card."}),
	}
}

func dataVariants() []Variant {
	expression := findings.FormWhere(
		"an expression, or a mapping of names to expressions",
		func(v *syntax.Value) bool { return v.Kind != syntax.Null },
	)
	return []Variant{
		variant(flow.KindValue, nil,
			findings.TableKey{
				Name: "value", Form: expression,
				Doc: "Computes a value from earlier ones, with no model. A mapping gives an object.",
			}),
		variant(flow.KindRequire, nil,
			findings.TableKey{Name: "require", Form: conditionForm(), Doc: "Fails as `unmet` unless this condition holds. Its output is `true`."},
			findings.TableKey{
				Name: "message", Form: findings.StringForm("a line of text"),
				Doc: "The error when the condition does not hold. The default quotes the condition.",
			},
			readsKey("The values that the error shows, after its message.")),
	}
}
