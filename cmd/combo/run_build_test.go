package main

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/journal"
	"github.com/combo-flows/combo/runner/model/modeltest"
)

// shedFiles is a project whose tests want a line in each of three files.
func shedFiles() map[string]string {
	return map[string]string{
		"loft.txt": "loft\nend\n", "porch.txt": "porch\nend\n", "gate.txt": "gate\nend\n",
		".pi/checks/test.sh": "for f in loft porch gate; do grep -q painted $f.txt || { echo $f is bare; exit 1; }; done\n",
		".pi/flows/ship.md": `---
name: ship
description: Build, commit and report
input: string
nodes:
  - { id: make, flow: build, input: input }
  - { id: words, agent: committer, reads: [diff] }
  - { id: save, commit: words }
  - { id: tell, agent: explorer, reads: [make, save.output.committed, save.output.branch] }
---
## words
Write the commit message.
## tell
Tell the news.
`,
	}
}

// builder is a model that takes `build` through two rounds. The plan forgets the
// gate, so the first check is red; and the porch's reviewer wants a second coat.
// It keeps no state, so it answers a resumed run as it does an unbroken one.
type builder struct {
	// under starts the paths of the visits of `build`.
	under string
	// before, unless nil, is called ahead of each reply.
	before func(visit string, r modeltest.Request)

	mu    sync.Mutex
	asked []string
}

func (b *builder) answer(r modeltest.Request) modeltest.Reply {
	visit, reply := b.decide(r)
	b.mu.Lock()
	b.asked = append(b.asked, visit)
	b.mu.Unlock()
	if b.before != nil {
		b.before(visit, r)
	}
	return reply
}

// take returns the visit of each request since it was last called.
func (b *builder) take() []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	asked := b.asked
	b.asked = nil
	return asked
}

// decide tells the visit from the conversation alone.
func (b *builder) decide(r modeltest.Request) (visit string, reply modeltest.Reply) {
	prompt := r.Prompt()
	has := func(text string) bool { return strings.Contains(prompt, text) }
	turn := len(slices.DeleteFunc(slices.Clone(r.Messages), func(m agent.Message) bool { return m.Role != agent.UserRole }))
	room, item := "gate", "deliver#2/work[1]"
	if has("Paint the loft") {
		room, item = "loft", "deliver#1/work[1]"
	} else if has("Paint the porch") {
		room, item = "porch", "deliver#1/work[2]"
	}
	pair := fmt.Sprintf("%s%s/pair#%d/", b.under, item, turn)
	switch {
	case has("Write the commit message"):
		return "words", modeltest.Text("Paint the shed")
	case has("Tell the news"):
		// It repeats what it read, but not the note that only a cut turn gets.
		before, note, _ := strings.Cut(prompt, "An earlier attempt")
		_, after, _ := strings.Cut(note, "\n\n")
		return "tell", modeltest.Text(before + after)
	case has("about to be planned"):
		return b.under + "locate", modeltest.Text("There are a loft and a porch.")
	case has("Cut the change"):
		return b.under + "plan", modeltest.Call("submit", `{"tasks": [{"text": "Paint the loft"}, {"text": "Paint the porch"}]}`)
	case has("Do the subtask"):
		return pair + "code", paint(r, room+".txt", fmt.Sprintf("painted, coat %d", turn))
	case has("Review the change"):
		return pair + "review", judge(turn, has("+painted, coat 1") && (room != "porch" || has("+painted, coat 2")), "Add a coat")
	case has("Audit the change"):
		return fmt.Sprintf("%sdeliver#%d/audit", b.under, turn), judge(turn, has(`"passed": true`), "Paint the gate")
	}
	_, diff, _ := strings.Cut(prompt, "## diff")
	return b.under + "report", modeltest.Text(fmt.Sprintf("Painted: %.4x", sha256.Sum256([]byte(diff))))
}

// paint reads a file, and adds a line unless that is there. An edit or a patch that is made twice would show.
func paint(r modeltest.Request, file, line string) modeltest.Reply {
	switch results := r.Results(); {
	case len(results) == 0:
		return modeltest.Call("read", map[string]any{"path": file})
	case len(results) == 1 && !strings.Contains(results[0].Text, line):
		return modeltest.Call("edit", map[string]any{"path": file, "edits": []any{map[string]any{"oldText": "end", "newText": line + "\nend"}}})
	}
	return modeltest.Text("Done.")
}

func judge(turn int, good bool, wish string) modeltest.Reply {
	verdict := map[string]any{"approved": good}
	if !good {
		verdict["raised"] = []string{wish}
	} else if turn > 1 {
		verdict["resolved"] = []any{map[string]any{"id": "o1", "how": "addressed"}}
	}
	return modeltest.Call("verdict", verdict)
}

func requirePainted(w *world) {
	w.T.Helper()
	same(w.T, "the files", []string{w.Read("loft.txt"), w.Read("porch.txt"), w.Read("gate.txt")}, []string{
		"loft\npainted, coat 1\nend\n", "porch\npainted, coat 1\npainted, coat 2\nend\n", "gate\npainted, coat 1\nend\n",
	})
	state := w.state()
	same(
		w.T,
		"what is left of the copies",
		[]string{state["<copies>"], state["<worktrees>"], w.Git("branch", "--list", "combo-copy/*")},
		[]string{"[]", "1", ""},
	)
}

func TestBuild(t *testing.T) {
	t.Parallel()
	// Neither coder gets an answer until both are at work.
	var coders sync.WaitGroup
	coders.Add(2)
	model := &builder{before: func(visit string, r modeltest.Request) {
		if strings.HasPrefix(visit, "deliver#1") && strings.HasSuffix(visit, "pair#1/code") && len(r.Results()) == 0 {
			coders.Done()
			coders.Wait()
		}
	}}
	w := newWorld(t, shedFiles(), model.answer)
	run := w.start("run", "build", "paint the shed").exits(0)

	requirePainted(w)
	if !strings.HasPrefix(run.stdout.String(), "Painted: ") {
		t.Errorf("the output is %q", &run.stdout)
	}
	var checks []any
	for _, end := range entriesOf[*journal.VisitEnd](w.journal()) {
		if end.Kind == "check" {
			checks = append(checks, end.Output)
		}
	}
	same(
		t,
		"the checks",
		checks,
		[]any{map[string]any{"passed": false, "report": "gate is bare\n"}, map[string]any{"passed": true, "report": ""}},
	)
	same(t, "the user's index and HEAD", w.Git("status", "--porcelain", "--branch"), "## main\n M gate.txt\n M loft.txt\n M porch.txt")
	same(t, "the journaled requests", len(entriesOf[*journal.Request](w.journal())), len(w.server.Requests()))

	w.Write("answers.yaml", w.start("show", "--format", "answers").exits(0).stdout.String())
	if replay := w.start("dry-run", "build", "x", "--answers", "answers.yaml").
		exits(0); !strings.HasSuffix(
		replay.stdout.String(),
		run.stdout.String(),
	) {
		t.Errorf("the run's answers replay as:\n%s", &replay.stdout)
	}
}
