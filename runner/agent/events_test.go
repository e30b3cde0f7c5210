package agent_test

import (
	"testing"

	"github.com/combo-flows/combo/runner/agent"
)

func TestAFullBacklogLosesOnlyWhatMayBeLost(t *testing.T) {
	const pushed, needed = 10_000, -1
	backlog := agent.NewBacklog[int]()
	for i := range pushed {
		backlog.Push(i, true)
	}
	backlog.Push(needed, false)
	<-backlog.Ready()
	got := backlog.Take()
	if len(got) != 4097 || got[0] != 0 || got[4095] != 4095 || got[4096] != needed {
		t.Errorf("kept %d items, from %d to %d", len(got), got[0], got[len(got)-1])
	}
	backlog.Push(pushed, true)
	if got := backlog.Take(); len(got) != 1 || got[0] != pushed {
		t.Errorf("once emptied, it gave %v", got)
	}
}
