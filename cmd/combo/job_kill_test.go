package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/combo-flows/combo/check/checktest"
	"github.com/combo-flows/combo/check/project"
	"github.com/combo-flows/combo/runner/compose"
	"github.com/combo-flows/combo/runner/journal"
	"github.com/combo-flows/combo/runner/launch"
	"github.com/combo-flows/combo/runner/model/modeltest"
	"github.com/combo-flows/combo/runner/rundir"
)

// jobFiles has work whose result shows every answer, and how long the conversation that gave it was.
var jobFiles = map[string]string{
	"note.txt": "a note\n",
	"job.js": scriptMeta + `
const schema = { type: "object", properties: { n: { type: "number" } }, required: ["n"], additionalProperties: false }
const ask = (prompt, options) => run_agent(prompt, { profile: "scout", ...options })
const first = await ask('> call read {"path": "note.txt"}', { session_key: "k" })
const both = await pipeline(["a", "a"], (word) => ask("> say " + word), (said, _, i) => ask("> say " + said + i))
const failed = await ask("> fail 400").catch(() => "caught")
const typed = await ask('> call submit {"n": 2}', { schema })
return [first, both, failed, typed, await ask("> recite", { session_key: "k" })]`,
	".pi/agents/left.md":  member("left", "a"),
	".pi/agents/right.md": member("right", "b"),
}

func member(name, key string) string {
	return fmt.Sprintf("---\nname: %s\ndescription: A member\ntools: board\n---\n"+
		`> call board {"action": "take", "key": %[2]q}`+"\n"+
		`> call board {"action": "post", "kind": "result", "text": "about %[2]s"}`+"\n> say %[1]s is done\n", name, key)
}

var jobCommands = map[string][]string{
	"script": {"script", "job.js"},
	"swarm":  {"swarm", "Describe them.", "--agent", "left,right", "--claim", "a,b", "--concurrency", "1"},
}

// resumable is some work, with how to give it its first life and a later one. Each returns its output.
type resumable struct{ start, resume func(*world) string }

func resumableJobs() map[string]resumable {
	jobs := map[string]resumable{"Go": {
		start:  func(w *world) string { return runInGo(w, nil) },
		resume: func(w *world) string { return runInGo(w, w.run()) },
	}}
	for name, args := range jobCommands {
		jobs[name] = resumable{
			start:  func(w *world) string { return outputOf(w.start(args...)) },
			resume: func(w *world) string { return outputOf(w.start("resume")) },
		}
	}
	return jobs
}

// outputOf leaves out the order of a swarm's posts, which differs between unbroken runs too.
func outputOf(process *started) string {
	output := process.exits(0).stdout.String()
	post := regexp.MustCompile(`(?m)^p\d, (.*\n.*\n)`)
	var posts []string
	for _, match := range post.FindAllStringSubmatch(output, -1) {
		posts = append(posts, match[1])
	}
	slices.Sort(posts)
	return strings.Join(posts, "") + post.ReplaceAllString(output, "")
}

// runInGo gives a workflow in Go its first life, or with a run a later one.
func runInGo(w *world, earlier *rundir.Dir) string {
	w.T.Helper()
	check := func(err error) {
		if err != nil {
			w.T.Fatal(err)
		}
	}
	p, err := project.Open(project.Options{Dir: w.Dir, Home: w.home, UserDir: w.T.TempDir()})
	check(err)
	scout := launch.ProjectAgents(p).Get("scout")
	remembering := scout
	remembering.Lifetime = compose.PerWorkflow
	job := launch.Job{Input: "go", Workflow: compose.Func(func(ctx context.Context, scope *compose.Scope, _ string) compose.Result {
		first := scope.Run(ctx, remembering, `> call read {"path": "note.txt"}`)
		twice := compose.Chain{scout.With("> say one"), scout.With("> echo")}
		branches := scope.Run(ctx, compose.FanOut{Branches: []compose.Workflow{twice, twice}}, "go")
		last := scope.Run(ctx, remembering, "> recite")
		return compose.Result{Text: first.Text + branches.Text + last.Text, Err: errors.Join(first.Err, branches.Err, last.Err)}
	})}
	options := launch.Options{NoAttach: true}
	var run *launch.Run
	if earlier == nil {
		run, err = launch.StartJob(w.T.Context(), p, job, launch.Request{Model: "m", BaseURL: w.server.URL, Options: options})
	} else {
		run, err = launch.ResumeJob(w.T.Context(), p, earlier, job, options)
	}
	check(err)
	result, err := run.Walk(w.T.Context(), nil)
	check(err)
	check(result.Work.Err)
	return result.Work.Text
}

// TestJobsResumeFromEveryEntry cuts a job's journal before each of its entries, as a kill there would.
// The transcripts stay whole, since a kill may leave them any way ahead of the journal.
func TestJobsResumeFromEveryEntry(t *testing.T) {
	t.Parallel()
	for name, job := range resumableJobs() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, jobFiles, obedient())
			want := job.start(w)
			whole, folder := w.journal(), w.run().Path
			saved := filepath.Join(t.TempDir(), "run")
			if err := os.CopyFS(saved, os.DirFS(folder)); err != nil {
				t.Fatal(err)
			}
			all := len(w.server.Requests())
			for kept := 0; kept < len(whole); kept += checktest.Stride() {
				restoreCut(t, saved, folder, kept)
				before := len(w.server.Requests())
				same(t, fmt.Sprint("the output from entry ", kept), job.resume(w), want)
				same(t, fmt.Sprint("the requests from entry ", kept), len(w.server.Requests())-before, all-requestsOfEndedTurns(whole[:kept]))
			}
			t.Logf("%d entries, %d requests", len(whole), all)
		})
	}
}

// restoreCut puts a saved run back, with only so many entries in its journal.
func restoreCut(t *testing.T, saved, folder string, entries int) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(saved, "journal.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	cut := bytes.Join(slices.Collect(bytes.Lines(text))[:entries], nil)
	err = errors.Join(
		os.RemoveAll(folder),
		os.CopyFS(folder, os.DirFS(saved)),
		os.WriteFile(filepath.Join(folder, "journal.jsonl"), cut, 0o600),
	)
	if err != nil {
		t.Fatal(err)
	}
}

// requestsOfEndedTurns counts what a resume must not ask again. A request that failed has no entry, and ends its turn.
func requestsOfEndedTurns(entries []journal.Entry) (count int) {
	for _, end := range entriesOf[*journal.VisitEnd](entries) {
		if !end.OK {
			count++
		}
		for _, request := range entriesOf[*journal.Request](entries) {
			if request.Path == end.Path {
				count++
			}
		}
	}
	return count
}

// TestJobsResumeFromAKillAtEveryRequest kills the real process while it waits for the model.
func TestJobsResumeFromAKillAtEveryRequest(t *testing.T) {
	t.Parallel()
	for name, args := range jobCommands {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var hangAt atomic.Int64
			hanging, model := make(chan struct{}), obedient()
			w := newWorld(t, jobFiles, func(r modeltest.Request) modeltest.Reply {
				if int64(r.N) != hangAt.Load() {
					return model(r)
				}
				hanging <- struct{}{}
				return modeltest.Reply{Hang: true}
			})
			want := outputOf(w.start(args...))
			requests := len(w.server.Requests())
			for n := 0; n < requests; n += checktest.Stride() {
				hangAt.Store(int64(len(w.server.Requests()) + n + 1))
				process := w.start(args...)
				process.reaches(hanging)
				process.kill()
				earlier := w.journal()
				same(t, "the output after request "+strconv.Itoa(n), outputOf(w.start("resume")), want)
				requireNothingRedone(t, earlier, w.journal()[len(earlier):], nil)
			}
			if !strings.Contains(want, "a note") && !strings.Contains(want, "about a") {
				t.Errorf("the unbroken run gave %q", want)
			}
		})
	}
}
