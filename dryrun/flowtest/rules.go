package flowtest

import (
	"context"
	"strings"

	"github.com/combo-flows/combo/check/cond"
	"github.com/combo-flows/combo/check/findings"
	"github.com/combo-flows/combo/check/syntax"
	"github.com/combo-flows/combo/dryrun"
	"github.com/combo-flows/combo/dryrun/answers"
	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/sites"
)

// Rule is what a test under `rules` claims of every run.
type Rule struct {
	// Condition is the scalar of `holds`, even one with a fault, or nil.
	Condition *syntax.Value
	// Claim is what is to be proved.
	Claim dryrun.Rule

	// at and never are nil when they are not written.
	at, never *syntax.Value
}

func readRule(r *findings.Report, tree *sites.Tree, mapping *syntax.Value, at string) *Test {
	values, guessed := ruleKeys().Read(r, mapping, at)
	checkRuleForm(r, mapping, guessed, at)
	rule := &Rule{Condition: values.Get("holds"), at: values.Get("at"), never: values.Get("never")}
	rule.Claim.Never = agent.Kind(rule.never.Str())
	if rule.at != nil {
		rule.Claim.At = readNodePath(r, tree, rule.at, findings.At(at, "at"))
	}
	if rule.Claim.At != nil && rule.Condition != nil {
		rule.Claim.Holds = cond.Check(r, rule.Condition, scopeOf(r, tree, rule.Claim.At), findings.At(at, "holds"))
	}
	t := newTest(r, tree, mapping, values)
	t.Rule = rule
	return t
}

// checkRuleForm reports a rule that has both forms, neither, or half of the first. A misspelt key already has its fault.
func checkRuleForm(r *findings.Report, mapping *syntax.Value, misspelt findings.Values, at string) {
	written := findings.Values(mapping.Pairs)
	node := written.Pair("at").Key
	holds := written.Pair("holds").Key
	never := written.Pair("never").Key
	switch {
	case never != nil && (node != nil || holds != nil):
		fault := r.Add(faults.KeyType, findings.At(at, "never"), never.Span, "a rule has `at` with `holds`, or `never`, and not both")
		fault.Hint = "make it two rules"
	case never != nil || len(misspelt) > 0:
		// Nothing is missing.
	case node == nil && holds == nil:
		span := mapping.Span
		if len(mapping.Pairs) > 0 {
			span = mapping.Pairs[0].Key.Span
		}
		r.Add(faults.MissingKey, at, span, "a rule needs `at` with `holds`, or `never`")
	case holds == nil:
		fault := r.Add(faults.MissingKey, findings.At(at, "holds"), node.Span, "a rule with `at` needs `holds`")
		fault.Hint = "`holds` takes a condition that is true whenever that node starts"
	case node == nil:
		fault := r.Add(faults.MissingKey, findings.At(at, "at"), holds.Span, "a rule with `holds` needs `at`")
		fault.Hint = "`at` takes the path of the node at whose start the condition is true"
	}
}

// readNodePath returns the node that a scalar names, or nil after a fault.
func readNodePath(r *findings.Report, tree *sites.Tree, path *syntax.Value, at string) *sites.Site {
	place, isVisit := answers.Locate(r, tree, path)
	if place.Site == nil {
		answers.Unknown(r, tree, path, at)
		return nil
	}
	if isVisit {
		fault := r.Add(faults.KeyType, at, path.Span, "a rule is about every visit of a node, so `at` takes a node path")
		fault.Hint = "did you mean `" + place.Site.Path + "`?"
		fault.Fix = faults.ChangeTo(path.StrSpan(r.File), place.Site.Path)
		return nil
	}
	return place.Site
}

// prove runs a test that is a rule.
func (t *Test) prove(ctx context.Context) Outcome {
	o := Outcome{Test: t}
	proof, err := dryrun.Prove(ctx, t.tree, t.Rule.Claim)
	switch {
	case err != nil:
		o.miss(t.Decl.Span, "", "%v", err)
	case proof.Breach != nil:
		o.breach(proof.Breach)
	case len(proof.Doubts) > 0:
		miss := o.miss(t.Decl.Span, "no run that was tried breaks it", "the rule is not proved, since the search was not exhaustive")
		miss.Detail = strings.Join(proof.Doubts, "\n")
	case proof.Unreached:
		o.miss(t.Rule.at.Span, "so the rule says nothing", "no run reaches %s", t.Rule.Claim.At.Path)
	}
	return o
}

// breach records the run that breaks the rule. Its detail is an answers file.
func (o *Outcome) breach(b *dryrun.Breach) {
	const below = "the answers below lead there"
	o.Breach = b
	rule := o.Test.Rule
	var miss *Miss
	switch {
	case rule.never != nil:
		miss = o.miss(rule.never.Span, below, "a run fails at %s: %v", b.Visit, b.End.Error)
	case b.Unreadable != nil:
		miss = o.miss(rule.Condition.Span, below, "%s can start when %v", b.Visit, b.Unreadable)
	default:
		miss = o.miss(rule.Condition.Span, below, "%s can start when this is false", b.Visit)
	}
	miss.Detail = strings.TrimSuffix(o.BreachAnswers(), "\n")
}

// BreachAnswers returns the answers file of the outcome's Breach, which must not be nil.
func (o Outcome) BreachAnswers() string {
	text := o.Breach.Answers.YAML("")
	if o.Breach.ReadsInput {
		return "# with the input " + answers.Inline(o.Breach.Input, o.Test.tree.Flow.Input) + "\n" + text
	}
	return text
}

// Replay makes the dry run of the outcome's Breach, which must not be nil, and returns it with its options.
func (o Outcome) Replay(ctx context.Context) (dryrun.Options, *dryrun.Result, error) {
	options := dryrun.Options{Input: o.Breach.Input, Answers: o.Breach.Answers}
	result, err := dryrun.Run(ctx, o.Test.tree, options)
	return options, result, err
}
