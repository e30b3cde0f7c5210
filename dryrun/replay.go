package dryrun

import (
	"context"
	"slices"

	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/dryrun/answers"
	"github.com/combo-flows/combo/runner"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/journal"
	"github.com/combo-flows/combo/runner/review"
	"github.com/combo-flows/combo/runner/sites"
)

// FromJournal returns the answers that take a dry run with that input through the decisions of a real
// run, as its last life left them. Where the run was stopped, paused or killed, a visit has no answer.
func FromJournal(ctx context.Context, f *flow.Flow, input any, entries []journal.Entry) (*answers.Set, error) {
	tree := sites.Of(f)
	p := &player{tree: tree, given: &answers.Set{}, skipPrintLimit: true, mostSteps: MostSteps}
	r := record(entries)
	r.plain = follow(newMenu(tree, Options{Input: input}, true), p, nil, trail{0})
	p.makeUp = r.answer
	_, err := p.run(ctx, runner.New(tree), input, nil)
	return answers.Of(p.used), err
}

// recording is what the visits of a real run gave, by path.
type recording struct {
	ends     map[string]*journal.VisitEnd
	verdicts map[string]*review.Verdict
	refusals map[string]string
	// plain follows the dry run, and gives the plainest answer where the real run has none.
	plain *follower
}

func record(entries []journal.Entry) *recording {
	r := &recording{ends: map[string]*journal.VisitEnd{}, verdicts: map[string]*review.Verdict{}, refusals: map[string]string{}}
	type obligation struct{ ledger, id string }
	texts := map[obligation]string{}
	// A visit's obligations come just before its end.
	pending := &review.Verdict{}
	for _, entry := range entries {
		switch e := entry.(type) {
		case *journal.LifeStart:
			pending = &review.Verdict{}
		case *journal.ObligationRaised:
			pending.Raised = append(pending.Raised, e.Obligation.Text)
			texts[obligation{e.Ledger, e.Obligation.ID}] = e.Obligation.Text
		case *journal.ObligationClosed:
			// The text stands for the id, which branches that ran in another order would change.
			pending.Resolved = append(pending.Resolved, review.Resolution{ID: texts[obligation{e.Ledger, e.ID}], Closure: e.Closure})
		case *journal.VisitEnd:
			r.ends[e.Path] = e
			r.verdicts[e.Path] = pending
			pending = &review.Verdict{}
		case *journal.CopyLanded:
			r.refusals[e.Path] = e.Refused
		}
	}
	return r
}

func (r *recording) answer(site *sites.Site, path string) *answers.Answer {
	end := r.ends[path]
	switch {
	case site.Fork() != nil && r.refusals[path] != "":
		return answers.Refuse(r.refusals[path])
	case site.Fork() != nil:
		return nil
	case end == nil || !end.OK && end.Error.Kind == journal.Cancelled:
		return r.unfinished(site, path)
	case !end.OK:
		return failureOf(site, end)
	case site.VerdictOn() != nil:
		return r.verdict(site, end)
	}
	return answers.Give(end.Output)
}

// unfinished makes up an answer for a visit that `fail-fast` cut or skipped, since a dry run must
// finish each branch before the next can fail. Any other visit that did not end gets no answer.
func (r *recording) unfinished(site *sites.Site, path string) *answers.Answer {
	for around := journal.Parent(path); around != ""; around = journal.Parent(around) {
		if end := r.ends[around]; end != nil && (end.OK || end.Error.Kind != agent.Stopped) {
			return r.plain.answer(site, path)
		}
	}
	return nil
}

// failureOf returns the failure of a visit, or the nearest that an answer can give.
func failureOf(site *sites.Site, end *journal.VisitEnd) *answers.Answer {
	kinds := answers.Failures(site)
	switch {
	case slices.Contains(kinds, end.Error.Kind):
		return answers.Fail(end.Error.Kind)
	case end.Error.Kind == agent.Stopped && !end.Absorbed:
		return nil
	}
	return answers.Fail(kinds[0])
}

func (r *recording) verdict(site *sites.Site, end *journal.VisitEnd) *answers.Answer {
	did := r.verdicts[end.Path]
	v := review.Verdict{Remarks: field[string](end.Output, "remarks"), Raised: did.Raised}
	// A no always has a reason, so a verdict with none was a yes over what was still open.
	v.Approved = field[bool](end.Output, "approved") || v.Remarks == "" && len(v.Raised) == 0
	own := r.plain.ownObligations(site, end.Path)
	for _, closed := range did.Resolved {
		if i := slices.IndexFunc(own, func(o journal.Obligation) bool { return o.Text == closed.ID }); i >= 0 {
			v.Resolved = append(v.Resolved, review.Resolution{ID: own[i].ID, Closure: closed.Closure})
			own = slices.Delete(own, i, i+1)
		}
	}
	return answers.Decide(v)
}
