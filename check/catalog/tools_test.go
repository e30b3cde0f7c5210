package catalog

import "testing"

func TestEveryToolSaysWhatItCanDo(t *testing.T) {
	for _, tool := range tools {
		if tool.can == 0 {
			t.Errorf("%s has no ability, so it would pass as harmless", tool.name)
		}
	}
}

func TestWhichToolsWrite(t *testing.T) {
	type verdict struct{ itself, atAll bool }
	want := map[string]verdict{
		"read": {}, "grep": {}, "find": {}, "ls": {}, "board": {},
		"edit": {true, true}, "write": {true, true}, "bash": {true, true},
		"subagent": {false, true},
	}
	for _, tool := range Tools() {
		a := &Agent{Tools: []string{tool.Name}}
		expected, decided := want[tool.Name]
		if got := (verdict{a.WritesItself(), a.Writes()}); !decided || got != expected {
			t.Errorf("%s writes %+v: if that is right, say so here", tool.Name, got)
		}
	}
}

func TestANewToolThatWritesNeedsOnlyItsRow(t *testing.T) {
	saved := tools
	t.Cleanup(func() { tools = saved })
	tools[len(tools)-1] = tool{"patch", ChangesFiles, "Applies a diff."}

	a := &Agent{Tools: []string{"read", "patch"}, Backend: Codex}
	if !a.WritesItself() || !a.Writes() || !ToolWrites("patch") {
		t.Error("it passes as read-only")
	}
	if problem, _ := a.toolProblem(); problem == "" {
		t.Error("Codex's read-only sandbox accepts it")
	}
}
