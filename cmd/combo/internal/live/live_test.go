package live_test

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/combo-flows/combo/check/checktest"
	"github.com/combo-flows/combo/cmd/combo/internal/live"
	"github.com/combo-flows/combo/cmd/combo/internal/term"
	"github.com/combo-flows/combo/faults/styled"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/journal"
)

// terminal obeys the one erase that the view sends, and wraps its rows when it is narrowed.
type terminal struct {
	columns, height int
	rows            []string
}

func (s *terminal) Write(p []byte) (int, error) {
	if up := regexp.MustCompile(`\r\x1b\[(\d+)A`).FindSubmatch(p); up != nil {
		n, _ := strconv.Atoi(string(up[1]))
		s.rows = s.rows[:len(s.rows)-n]
	}
	for line := range strings.Lines(regexp.MustCompile(`\r|\x1b\[[?\d]*[A-Za-z]`).ReplaceAllString(string(p), "")) {
		s.rows = append(s.rows, strings.TrimSuffix(line, "\n"))
	}
	return len(p), nil
}

func (s *terminal) narrow(columns int) {
	var rows []string
	for _, row := range s.rows {
		cells := []rune(row)
		for ; len(cells) > columns; cells = cells[columns:] {
			rows = append(rows, string(cells[:columns]))
		}
		rows = append(rows, string(cells))
	}
	s.columns, s.rows = columns, rows
}

func (s *terminal) want(t *testing.T, rows ...string) {
	t.Helper()
	if diff := cmp.Diff(rows, s.rows); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

// begin starts three scouts, and ends the first.
func begin(view *live.View) {
	view.Add(&journal.LifeStart{StartedAt: time.Now()})
	for i := 1; i <= 3; i++ {
		visit := journal.Visit{Path: fmt.Sprintf("scouts[%d]/find", i)}
		view.Add(&journal.VisitStart{Visit: visit})
		view.Add(&journal.TurnStart{Path: visit.Path, Subagent: fmt.Sprint("scout#", i), Attempt: 1})
	}
	view.Add(&journal.VisitEnd{
		Visit: journal.Visit{Path: "scouts[1]/find"}, OK: true, Output: "found\x1b[H",
		WallMs: 1500, Usage: agent.Usage{Input: 1200, Cost: 0.5},
	})
	view.See(agent.Event{Type: agent.RequestRetried, Visit: "scouts[2]/find", Subagent: "scout#2", WaitMs: 2000, Text: "429"})
}

func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func TestTheFrameIsRedrawnInPlace(t *testing.T) {
	f := checktest.Flow(t, nil, "explore")
	synctest.Test(t, func(t *testing.T) {
		screen := &terminal{columns: 200, height: 50, rows: []string{"$ combo run"}}
		view := live.Start(term.NewSized(screen, func() (int, int) { return screen.columns, screen.height }), f, nil)
		begin(view)
		pass(2 * time.Second)
		if len(screen.rows) != 10 {
			t.Errorf("the whole frame is\n%s", strings.Join(screen.rows, "\n"))
		}

		resume := view.Suspend()
		view.Print(styled.New(styled.Plain, "held back"))
		pass(time.Second)
		screen.want(t, "$ combo run")
		resume()
		view.Print()

		screen.narrow(40)
		screen.height = 8
		view.Print()
		screen.want(t, "$ combo run", "held back",
			"● explore  3s, 1.2k tokens, $0.500",
			"● scouts  map        1.2k  $0.500",
			" ● [2]",
			"  ● find  scout  3s",
			" ● [3]",
			"  ● find  scout  3s",
			"… 3 more lines")

		view.Close()
		if got := strings.Join(screen.rows, "\n"); !strings.HasPrefix(got, "$ combo run\nheld back\n■ explore") || strings.Contains(got, "●") {
			t.Errorf("the last frame is\n%s", got)
		}
	})
}

func TestWithoutATerminalThereAreOnlyLines(t *testing.T) {
	var out strings.Builder
	view := live.Start(term.New(&out), checktest.Flow(t, nil, "explore"), nil)
	begin(view)
	view.Close()
	want := `● scouts[1]/find  scout
● scouts[2]/find  scout
● scouts[3]/find  scout
✓ scouts[1]/find  scout  1.5s  1.2k  $0.500  found\u001b[H
  scouts[2]/find  retrying in 2s: 429
■ explore  1.5s, 1.2k tokens, $0.500
`
	if diff := cmp.Diff(want, out.String()); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

type stalled chan struct{}

func (s stalled) Write(p []byte) (int, error) {
	<-s
	return len(p), nil
}

func TestAStalledTerminalHoldsNothingUp(t *testing.T) {
	f := checktest.Flow(t, nil, "explore")
	synctest.Test(t, func(*testing.T) {
		out := make(stalled)
		view := live.Start(term.New(out), f, nil)
		begin(view)
		pass(time.Second)
		// Were these to wait for the terminal, the test would hang.
		for range 10000 {
			view.See(agent.Event{Type: agent.TextDelta, Visit: "scouts[2]/find", Text: "word "})
		}
		view.Add(&journal.RunEnd{OK: true})
		close(out)
		view.Close()
	})
}
