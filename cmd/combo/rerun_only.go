package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/combo-flows/combo/check/project"
	"github.com/combo-flows/combo/check/types"
	"github.com/combo-flows/combo/faults/styled"
	"github.com/combo-flows/combo/plan"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/launch"
	"github.com/combo-flows/combo/runner/rundir"
)

// try is `combo rerun --only`.
func (r *rerun) try(ctx context.Context, p *project.Project, old *rundir.Dir, request launch.Request) error {
	ctx, release := interruptible(ctx, func() {})
	defer release()
	// The visits before it keep the run's own model, unless --base-url names a server that would not know it.
	if request.BaseURL == "" {
		request.Model = ""
	}
	tried, err := launch.Try(ctx, p, old, launch.TryRequest{Request: request, Visit: r.only, Models: r.models, Repeat: r.repeat})
	if err != nil && ctx.Err() != nil {
		return exitInterrupted
	}
	if err != nil {
		return r.notLaunched(err, *r.format)
	}
	ok := !slices.ContainsFunc(tried.Tries, func(answer launch.Answer) bool { return !answer.OK })
	shown := triedJSON{OK: ok, Visit: tried.Visit, Before: showAnswer(tried.Visit+", before", tried.Before)}
	for i, answer := range tried.Tries {
		shown.Tries = append(shown.Tries, showAnswer(fmt.Sprint(tried.Visit, ", try ", i+1), answer))
		shown.Usage = shown.Usage.Add(answer.Usage)
	}
	if *r.format == formatJSON {
		return r.printJSON(shown, ok)
	}
	r.stdout.Lines(shown.Before.lines...)
	for _, answer := range shown.Tries {
		r.stdout.Lines(nil)
		r.stdout.Lines(answer.lines...)
	}
	return failedUnless(ok)
}

// triedJSON is what `--only` prints.
type triedJSON struct {
	OK     bool          `json:"ok"`
	Visit  string        `json:"visit"`
	Before shownAnswer   `json:"before"`
	Tries  []shownAnswer `json:"tries"`
	Usage  agent.Usage   `json:"usage"`
}

// shownAnswer is an answer with the text that a terminal gets, so that an editor need not write its own.
type shownAnswer struct {
	launch.Answer
	Text  string `json:"text"`
	lines []styled.Line
}

func showAnswer(title string, answer launch.Answer) shownAnswer {
	lines := answerLines(title, answer)
	return shownAnswer{answer, styled.Join(lines), lines}
}

func answerLines(title string, answer launch.Answer) []styled.Line {
	lines := []styled.Line{styled.New(styled.Accent, "── "+title).Add(styled.Faint, "  "+answer.Model+"  "+plan.Spent(answer.Usage))}
	switch {
	case answer.OK:
		lines = append(lines, styled.Lines(styled.Plain, "", strings.TrimSuffix(types.Show(answer.Output, nil), "\n"))...)
	case answer.Error != nil:
		lines = append(lines, styled.Lines(styled.Bad, "", "✗ "+answer.Error.Error())...)
	default:
		lines = append(lines, styled.Lines(styled.Warning, "", "paused ("+string(answer.Paused)+"): "+answer.Why)...)
	}
	if answer.Patch != "" {
		lines = append(lines, nil)
		lines = append(lines, styled.Lines(styled.Faint, "", strings.TrimSuffix(answer.Patch, "\n"))...)
	}
	return lines
}
