package main

import (
	"context"
	"strings"
	"sync"

	"github.com/combo-flows/combo/cmd/combo/internal/card"
	"github.com/combo-flows/combo/cmd/combo/internal/live"
	"github.com/combo-flows/combo/cmd/combo/internal/term"
	"github.com/combo-flows/combo/faults/styled"
	"github.com/combo-flows/combo/plan"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/attach"
	"github.com/combo-flows/combo/runner/journal"
)

// stopWord, typed as a line, stops the subagent that is followed.
const stopWord = "/stop"

// watchRun shows a run as its own terminal does, until the life ends.
func (a *app) watchRun(ctx context.Context, client attach.Client) error {
	f, err := client.Dir.CheckedFlow()
	if err != nil {
		return err
	}
	var view *live.View
	var end *journal.RunEnd
	err = client.Watch(ctx, func(past []journal.Entry) {
		a.stdout.Lines(styled.New(styled.Faint, "attached to "+client.Dir.Name()+"; `combo attach <visit>` follows one subagent"))
		view = live.Join(a.stdout, f, past)
	}, func(entry journal.Entry) {
		if e, ok := entry.(*journal.RunEnd); ok {
			end = e
		}
		view.Add(entry)
	}, func(event agent.Event) { view.See(event) })
	if view != nil && ctx.Err() != nil {
		view.Leave()
	} else if view != nil {
		view.Close()
	}
	if end != nil {
		a.stdout.Lines(plan.LastLines(end, "")...)
	}
	return err
}

// follow shows a subagent's conversation until it is closed. On a terminal, it takes steers too.
// The error is [context.Canceled] when the person leaves first.
func (a *app) follow(ctx context.Context, client attach.Client, subagent string) error {
	ctx, leave := context.WithCancel(ctx)
	talk := live.NewTalk(a.stdout, subagent)
	var typing sync.WaitGroup
	if columns, _ := a.stdout.Size(); columns > 0 && term.IsTerminal(a.stdin) {
		typing.Go(func() {
			defer leave()
			a.takeSteers(ctx, client, subagent, talk)
		})
	}
	err := client.Follow(ctx, subagent, talk.Record, talk.See)
	leave()
	typing.Wait()
	talk.Footer()
	talk.Print()
	return err
}

// takeSteers returns when the person leaves, or their terminal has gone.
func (a *app) takeSteers(ctx context.Context, client attach.Client, subagent string, talk *live.Talk) {
	help := styled.New(styled.Faint, "Enter steers "+subagent+", "+stopWord+" stops its turn, Ctrl+D leaves")
	// note is under the line being typed. What came of the last one stays there until the next key.
	note := help
	_ = card.New(a.stdin, a.stdout).Lines(ctx, func(entry styled.Line) {
		talk.Footer(entry, note)
		note = help
	}, func(line string) {
		said, err := instruct(ctx, client, subagent, strings.TrimSpace(line) == stopWord, line)
		if err != nil {
			note = help
			talk.Print(styled.New(styled.Warning, "not sent: "+line), styled.New(styled.Warning, err.Error()))
			return
		}
		note = styled.New(styled.Good, said)
	})
}
