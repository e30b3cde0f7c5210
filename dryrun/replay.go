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

// FromJournal returns a script that takes a dry run with that input through the decisions of a real
// run, as its last life left them. Where the run was stopped, paused or killed, the script has a hole.
func FromJournal(ctx context.Context, f *flow.Flow, input any, entries []journal.Entry) (*answers.Set, error) {
	tree := sites.Of(f)
	walker := runner.New(tree)
	p := &player{tree: tree, answers: &answers.Set{}, replaying: true, mostSteps: MostSteps, watch: func(journal.Entry) {}}
	r := record(entries)
	r.plain = follow(newSearch(tree, walker, Options{Input: input}, true).menu, p, nil, []int{0})
	p.fill = r.answer
	_, err := p.run(ctx, walker, input, nil)
	return answers.Of(p.used), err
}

// recording is what the visits of a real run gave, by path.
type recording struct {
	ends     map[string]*journal.VisitEnd
	verdicts map[string]*review.Verdict
	refusals map[string]string
	// texts holds the text of each obligation, by ledger and id.
	texts map[[2]string]string
	plain *follower
}

func record(entries []journal.Entry) *recording {
	r := &recording{
		ends: map[string]*journal.VisitEnd{}, verdicts: map[string]*review.Verdict{},
		refusals: map[string]string{}, texts: map[[2]string]string{},
	}
	// A visit's obligations come just before its end.
	pending := &review.Verdict{}
	for _, entry := range entries {
		switch e := entry.(type) {
		case *journal.LifeStart:
			pending = &review.Verdict{}
		case *journal.ObligationRaised:
			pending.Raised = append(pending.Raised, e.Obligation.Text)
			r.texts[[2]string{e.Ledger, e.Obligation.ID}] = e.Obligation.Text
		case *journal.ObligationClosed:
			// The text stands for the id, which branches that ran in another order would change.
			pending.Resolved = append(pending.Resolved, review.Resolution{ID: r.texts[[2]string{e.Ledger, e.ID}], Closure: e.Closure})
		case *journal.VisitEnd:
			r.ends[e.Path], r.verdicts[e.Path], pending = e, pending, &review.Verdict{}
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
	case answers.TypeOf(site) == review.Parameters():
		return r.verdict(site, end)
	}
	return answers.Give(end.Output)
}

// unfinished makes up an answer for a visit that `fail-fast` cut or skipped, since a dry run must
// finish each branch before the next can fail. Any other visit that did not end is a hole.
func (r *recording) unfinished(site *sites.Site, path string) *answers.Answer {
	for around := journal.Parent(path); around != ""; around = journal.Parent(around) {
		if end := r.ends[around]; end != nil && (end.OK || end.Error.Kind != agent.Stopped) {
			return r.plain.answer(site, path)
		}
	}
	return nil
}

// failureOf returns the failure of a visit, or the nearest that a script can give.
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
	own := r.plain.state.own(site, end.Path, r.plain.agent)
	for _, closed := range did.Resolved {
		if i := slices.IndexFunc(own, func(o journal.Obligation) bool { return o.Text == closed.ID }); i >= 0 {
			v.Resolved = append(v.Resolved, review.Resolution{ID: own[i].ID, Closure: closed.Closure})
			own = slices.Delete(own, i, i+1)
		}
	}
	return answers.Decide(v)
}
