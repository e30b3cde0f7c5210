package progress_test

import (
	"testing"
	"time"

	"github.com/combo-flows/combo/check/checktest"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/journal"
	"github.com/combo-flows/combo/runner/progress"
)

func TestTimeCountsEveryLife(t *testing.T) {
	f := checktest.Text(t, "---\nname: f\ndescription: d\ninput: string\n"+
		"nodes: [{id: first, check: t.sh}, {id: each, map: [a, b], do: [{id: look, agent: reader}]}]\n---\n## look\nLook.\n")
	end := func(path string, startMs, wallMs float64) journal.Entry {
		return &journal.VisitEnd{Visit: journal.Visit{Path: path}, OK: true, StartMs: startMs, WallMs: wallMs, Usage: agent.Usage{WallMs: wallMs}}
	}
	run := progress.New(f,
		&journal.LifeStart{},
		end("first", 0, 100),
		&journal.TurnStart{Path: "each[1]/look", Subagent: "reader#1"},
		&journal.TurnStart{Path: "each[2]/look", Subagent: "reader#2"},
		&journal.Request{Path: "each[2]/look", Subagent: "reader#2"},
		end("each[1]/look", 110, 200),
		&journal.RunEnd{Setback: journal.Setback{Paused: agent.Budget, Path: "each[2]/look"}, Usage: agent.Usage{WallMs: 510}},
		&journal.LifeStart{},
		&journal.TurnStart{Path: "each[2]/look", Subagent: "reader#2"},
		end("each[2]/look", 5, 50),
		end("each", 0, 60),
		&journal.RunEnd{OK: true, Usage: agent.Usage{WallMs: 70}},
	)
	for path, want := range map[string]float64{"first": 100, "each": 460, "each[1]": 200, "each[2]": 450, "each[2]/look": 450} {
		if got := run.WallMs(run.Visit(path), time.Time{}); got != want {
			t.Errorf("%s took %v ms, want %v", path, got, want)
		}
	}
	if got := run.Summary().Subagents[0].Usage; got.WallMs != 450 || got.Turns != 2 {
		t.Errorf("reader#2 has %+v, want 450 ms and 2 turns", got)
	}
}
