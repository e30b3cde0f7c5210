package git

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/combo-flows/combo/runner/internal/process"
)

// guardEditor stands in for the editor of a commit's message, which git runs after the hooks that
// may stage files, and before it commits. It fails when they have staged one of the guarded paths.
const guardEditor = `guard() { ! git diff-index --cached --name-only -z "$COMBO_TREE" | tr '\0' '\n' | ` +
	`grep -Fxf "$COMBO_GUARDED" >"$COMBO_TAKEN"; }; guard`

// guardHooks makes a commit from a temporary index fail if a hook stages any of some paths,
// as one that runs `git add` does with the person's work. taken then names them.
func (t tree) guardHooks(ctx context.Context, command *process.Command, guarded []string) (taken func() []string, err error) {
	takenFile := filepath.Join(filepath.Dir(t.index), "taken")
	guardedFile := filepath.Join(filepath.Dir(t.index), "guarded")
	taken = func() []string {
		lines, _ := os.ReadFile(takenFile) // It is there only if the guard ran.
		return strings.FieldsFunc(string(lines), func(r rune) bool { return r == '\n' })
	}
	if len(guarded) == 0 {
		return taken, nil
	}
	planned, err := t.git(ctx, "write-tree")
	if err != nil {
		return nil, err
	}
	command.Args = append(command.Args, "--edit", "--no-status", "--no-verbose")
	command.Env = append(command.Env, "GIT_EDITOR="+guardEditor, "COMBO_TREE="+planned, "COMBO_GUARDED="+guardedFile, "COMBO_TAKEN="+takenFile)
	return taken, os.WriteFile(guardedFile, []byte(strings.Join(guarded, "\n")+"\n"), 0o600)
}
