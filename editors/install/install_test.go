// Package install tests the ways that combo reaches a user: a release archive,
// go install, pre-commit and the manual's CI recipes. All but the recipes are
// slow, and run only when ARCHIVE names a release archive for this machine.
package install

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/combo-flows/combo/editors/internal/rig"
	"github.com/combo-flows/combo/runner/model/modeltest"
)

func TestInstall(t *testing.T) {
	archive := os.Getenv("ARCHIVE")
	if archive == "" {
		t.Skip("opt-in: `.ci/run editors` builds an archive and runs this")
	}
	rig.Need(t, "pre-commit")
	out, err := exec.CommandContext(t.Context(), "go", "env", "GOMOD", "GOMODCACHE", "GOCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	goEnv := strings.Split(string(out), "\n")
	reviewer := modeltest.Start(review)
	t.Cleanup(reviewer.Close)
	workflow := recipes(t, "yaml\n# .github/workflows/review.yml")[0]
	_, step, _ := strings.Cut(workflow[strings.LastIndex(workflow, "run: |"):], "\n")
	testscript.Run(t, testscript.Params{Dir: "testdata", Setup: func(env *testscript.Env) error {
		env.Vars = append(env.Vars, rig.Env(t)...)
		env.Vars = append(env.Vars, "ARCHIVE="+archive, "CLONE="+filepath.Dir(goEnv[0]),
			"GOMODCACHE="+goEnv[1], "GOCACHE="+goEnv[2], "GOPROXY=off", "GIT_CONFIG_NOSYSTEM=1",
			// With the same settings, what is already compiled is used again.
			"GOFLAGS="+os.Getenv("GOFLAGS"), "CGO_ENABLED="+os.Getenv("CGO_ENABLED"),
			"REVIEWER="+reviewer.URL, "REVIEW_STEP="+step, "REVIEW_FLOW="+recipes(t, "markdown\n")[0])
		return nil
	}})
}

// review approves unless its prompt holds a division by zero.
func review(r modeltest.Request) modeltest.Reply {
	return modeltest.Call("submit", map[string]any{"approved": !strings.Contains(r.Prompt(), "+1 / 0"), "remarks": "<b>Read</b> it"})
}
