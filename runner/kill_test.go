package runner_test

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/combo-flows/combo/check/checktest"
	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/dryrun/flowgen"
	"github.com/combo-flows/combo/runner/journal"
)

var flowCount = flag.Uint64("flows", 80, "how many generated flows to kill and resume")

// result is all that must be the same however often a run is killed.
type result struct {
	Ending, Absorbed string
	Output           any
	Tree             map[string]int
	Commits          []string
	Branches         int
}

func (w *world) result(end *journal.RunEnd) result {
	return result{fmt.Sprint(end.OK, end.Error, end.Path), fmt.Sprint(end.Absorbed), end.Output, w.trees["root"], w.commits, w.branches}
}

// finished returns the visits that a journal has as ended well, less those of the copies that it lost.
func finished(entries []journal.Entry, lostIn []journal.Entry) map[string]bool {
	done := map[string]bool{}
	for _, entry := range entries {
		if end, ok := entry.(*journal.VisitEnd); ok {
			done[end.Path] = end.OK
		}
	}
	for _, entry := range lostIn {
		if lost, ok := entry.(*journal.CopyLost); ok {
			maps.DeleteFunc(done, func(path string, _ bool) bool { return journal.Under(path, lost.Path) })
		}
	}
	return done
}

// A life is killed before each entry of the journal and each change to the world. Half of
// the time the next life is killed too.
func TestAKilledRunResumesToTheSameResult(t *testing.T) {
	kills := 0
	for seed := uint64(0); seed < *flowCount && !t.Failed(); seed++ {
		files := flowgen.Files(seed, 6+int(seed%10))
		f := checktest.Flow(t, files, "f")
		unbroken, end := longestRun(t, f)
		for fuse := 0; fuse < -1-unbroken.fuse && !t.Failed(); fuse, kills = fuse+checktest.Stride(), kills+1 {
			w := newWorld(f, unbroken.seed)
			w.fuse = fuse
			if _, err := w.live(t.Context()); !errors.Is(err, errKilled) {
				t.Fatalf("a killed life gave %v", err)
			}
			var resumed *journal.RunEnd
			for _, next := range []int{fuse%2*(fuse%7+1) - 1, -1} {
				if resumed == nil {
					resumed = resume(t, w, next, unbroken)
				}
			}
			if diff := cmp.Diff(unbroken.result(end), w.result(resumed)); diff != "" || w.faults != nil || w.open != 0 {
				t.Error(diff, w.faults, w.open)
			}
			if t.Failed() {
				t.Logf("seed %d, killed at %d:\n%s\n%s", seed, fuse, strings.Join(slices.Collect(maps.Values(files)), "\n"), w.lines)
			}
		}
	}
	t.Logf("%d kills", kills)
}

// longestRun returns the longest of a few unbroken runs, since many random ones fail early.
func longestRun(t *testing.T, f *flow.Flow) (longest *world, end *journal.RunEnd) {
	t.Helper()
	for seed := range uint64(8) {
		w := newWorld(f, seed)
		if ended := must(w.live(t.Context())); longest == nil || w.fuse < longest.fuse {
			longest, end = w, ended
		}
	}
	return longest, end
}

// resume runs a life, and holds each of its turns to the same one of the unbroken run.
func resume(t *testing.T, w *world, fuse int, unbroken *world) *journal.RunEnd {
	t.Helper()
	before := w.entries()
	w.fuse = fuse
	end, err := w.live(t.Context())
	if err != nil && !errors.Is(err, errKilled) {
		t.Fatal(err)
	}
	done := finished(before, w.entries())
	rerun := slices.ContainsFunc(before, func(e journal.Entry) bool {
		end, ok := e.(*journal.VisitEnd)
		return ok && !end.OK && !end.Absorbed
	})
	for _, turn := range w.turns {
		if done[turn.Visit] {
			t.Errorf("%s had finished, and was asked again", turn.Visit)
		}
		// A visit that failed is asked again after later ones, so a memory that it shares has moved on.
		same := func(first taken) bool {
			return first.Visit == turn.Visit && (rerun || first.from == turn.from) && withoutCutNote(turn.Prompt) == first.Prompt
		}
		if !slices.ContainsFunc(unbroken.turns, same) {
			t.Errorf("the unbroken run had no such turn of %s from %q:\n%s", turn.Visit, turn.from, turn.Prompt)
		}
	}
	return end
}

const cutNote = "An earlier attempt at this task was interrupted"

func withoutCutNote(prompt string) string {
	return strings.Join(slices.DeleteFunc(strings.Split(prompt, "\n\n"), func(part string) bool {
		return strings.HasPrefix(part, cutNote)
	}), "\n\n")
}

// With branches really together the result may vary, but nothing finished is paid for twice, and no patch lands twice.
func TestBranchesThatRunTogetherSurviveKills(t *testing.T) {
	for seed := range *flowCount {
		w := newWorld(checktest.Flow(t, flowgen.Files(seed, 16), "f"), seed)
		for life, err := 0, errKilled; errors.Is(err, errKilled); life++ {
			before := w.entries()
			w.fuse = 6 + life
			_, err = w.live(t.Context(), together)
			done := finished(before, w.entries())
			if err != nil && !errors.Is(err, errKilled) || w.open != 0 ||
				slices.ContainsFunc(w.turns, func(turn taken) bool { return done[turn.Visit] }) {
				t.Fatalf("seed %d: %v, with %d subagents left open, after asking %s\n%s", seed, err, w.open, w.asked(), w.lines)
			}
		}
		for edit, n := range w.trees["root"] {
			if n != 1 {
				t.Fatalf("seed %d: the edit of %s landed %d times", seed, edit, n)
			}
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
