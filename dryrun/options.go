package dryrun

import (
	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/check/types"
	"github.com/combo-flows/combo/dryrun/answers"
	"github.com/combo-flows/combo/dryrun/internal/needs"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/journal"
	"github.com/combo-flows/combo/runner/review"
	"github.com/combo-flows/combo/runner/sites"
)

// option is one way to answer a node. A verdict's depends on what its agent has left open.
type option func(own []journal.Obligation) *answers.Answer

func always(answer *answers.Answer) option {
	return func([]journal.Obligation) *answers.Answer { return answer }
}

// menu lists the answers that are worth trying at each node, the plainest first.
type menu struct {
	tree  *sites.Tree
	needs *needs.Analysis
	made  map[*sites.Site][]option
	fatal map[*sites.Site]bool
}

// of returns the options of a node, of a block's patches, or of the input for nil.
func (m *menu) of(site *sites.Site) []option {
	options, made := m.made[site]
	if !made {
		options = m.make(site)
		m.made[site] = options
	}
	return options
}

func (m *menu) make(site *sites.Site) (options []option) {
	var outputs []any
	switch {
	case site == nil:
		outputs = m.values(nil, m.tree.Flow.Input, m.needs.Need(needs.Input, nil), "input")
	case site.Fork() != nil:
		return m.landings(site)
	case answers.TypeOf(site) == review.Parameters():
		options = m.verdicts(site)
	default:
		outputs = m.outputs(site)
	}
	for _, output := range outputs {
		options = append(options, always(answers.Give(output)))
	}
	for _, kind := range m.failures(site) {
		options = append(options, always(answers.Fail(kind)))
	}
	return options
}

// failures returns the kinds with which it is worth failing a node.
func (m *menu) failures(site *sites.Site) []agent.Kind {
	if site == nil || m.needs.Hopeful && !m.mayHelp(site) {
		return nil
	}
	kinds := answers.Failures(site)
	return kinds[:len(kinds)-len(m.twins(site))]
}

// twins returns the kinds of a node's failure that no decision can tell from its first kind.
func (m *menu) twins(site *sites.Site) []agent.Kind {
	if site.Kind() == flow.KindAsk || m.needs.Need(needs.Ended, site).Field("error") != nil {
		return nil
	}
	return answers.Failures(site)[1:]
}

// isFatal reports whether failing a node ends the run with nothing more to learn: nothing absorbs
// it, and the branches that run on after it can do no more than if it had answered.
func (m *menu) isFatal(site *sites.Site) bool {
	fatal, known := m.fatal[site]
	if !known {
		fatal = site.Kind() != flow.KindAsk && site.Fork() == nil
		for around := site; around != nil; around = around.Parent {
			fatal = fatal && !around.Continue && (around.Fork() == nil || !m.needs.SharesLedger(m.tree, around))
		}
		m.fatal[site] = fatal
	}
	return fatal
}

// mayHelp reports whether a failure at site could open a way to success: something must absorb it, and a decision must notice.
func (m *menu) mayHelp(site *sites.Site) bool {
	absorbed := false
	for ; site != nil; site = site.Parent {
		if absorbed = absorbed || site.Continue; absorbed && m.needs.Noticed(m.tree, site) {
			return true
		}
	}
	return false
}

func (m *menu) values(site *sites.Site, t *types.Type, need *needs.Need, label string) []any {
	style := needs.Terse
	// The optional fields of a card or a commit are not theirs to leave out.
	if m.needs.Hopeful || site != nil && site.Kind() != flow.KindAgent {
		style = needs.Full
	}
	values, complete := needs.Values(t, need, label, style)
	if !complete {
		m.needs.Doubts[site] = "not every value that could matter is tried"
	}
	return values
}

// output returns the need of a node's output.
func (m *menu) output(site *sites.Site) *needs.Need {
	return m.needs.Need(needs.Ended, site).Field("output")
}

// outputs returns what a node could really give, which can be less than its type allows.
func (m *menu) outputs(site *sites.Site) []any {
	need := m.output(site)
	values := m.values(site, site.Type, need, "answer of "+site.ID)
	switch spec := site.Spec.(type) {
	case *flow.Commit:
		return commits(values)
	case *flow.Ask:
		if spec.Form == flow.FormCard {
			return cards(spec, values, need)
		}
	}
	return values
}

// commits gives a `sha` to those that committed, and to no other.
func commits(values []any) (outputs []any) {
	for _, v := range values {
		if field[string](v, "sha") == "" || !field[bool](v, "committed") {
			v = map[string]any{"committed": false, "branch": field[any](v, "branch")}
		}
		outputs = append(outputs, v)
	}
	return outputs
}

// cards keeps the answers that a card can give.
func cards(spec *flow.Ask, values []any, need *needs.Need) (outputs []any) {
	for _, v := range values {
		answer, custom := field[any](v, "answer"), field[any](v, "custom")
		if field[bool](v, "answered") && answer != nil && custom != nil {
			// The plainest boolean is true, and the plainest answer is a label.
			if custom = custom == false; spec.From != nil || custom == false {
				outputs = append(outputs, map[string]any{"answered": true, "answer": answer, "custom": custom})
			}
		}
	}
	if spec.Enough != "" && need != nil {
		outputs = append(outputs, journal.Unanswered())
	}
	return outputs
}

// entry returns the need of the entry of a block's branch or item.
func (m *menu) entry(block *sites.Site, sequence int) *needs.Need {
	if parallel, ok := block.Spec.(*flow.Parallel); ok {
		return m.output(block).Field(parallel.Branches[sequence].Name)
	}
	return m.output(block).Elem()
}

// readsLandings reports whether any decision can tell which of a block's patches landed.
func (m *menu) readsLandings(block *sites.Site) bool {
	for i := range block.Under {
		if entry := m.entry(block, i); entry.Field("landed") != nil || entry.Field("refused") != nil {
			return block.Fork().Copies
		}
	}
	return false
}

func (m *menu) landings(block *sites.Site) []option {
	if m.readsLandings(block) {
		return []option{always(nil), always(answers.Refuse("made-up conflict"))}
	}
	return []option{always(nil)}
}
