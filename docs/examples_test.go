package docs

import (
	"fmt"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/combo-flows/combo/runner/model/modeltest"
)

const tutorial = "tutorial.md"

func TestTutorial(t *testing.T) {
	t.Parallel()
	r := newReader(t)
	server := modeltest.Serve(t, greeter)
	r.write(filepath.Join(r.home, ".pi/agent/models.json"), fmt.Sprintf(`{"providers": {"ollama": {"baseUrl": %q}}}`, server.URL))
	r.follow(readPage(t, tutorial))
	// These hold even under -update, which would write any failure into the page.
	r.passes("combo check --scripts --strict && combo test && bash .pi/checks/test.sh")
}

// greeter plays every agent of the tutorial's run.
func greeter(r modeltest.Request) modeltest.Reply {
	switch {
	case r.Offers("submit") && strings.Contains(r.Prompt(), "`risks`"):
		return modeltest.Call("submit", `{"size": "small", "risks": []}`)
	case r.Offers("submit"):
		return modeltest.Call("submit", `{"files": ["greet.sh"], "notes": "It does not exist yet."}`)
	case r.Offers("write") && len(r.Results()) == 0:
		return modeltest.Call("write", map[string]string{"path": "greet.sh", "content": "echo \"Hello, $1\"\n"})
	case strings.Contains(r.Prompt(), "shows it working"):
		return modeltest.Text("Added greet.sh. Run `bash greet.sh Ada`, and it prints \"Hello, Ada\".")
	default:
		return modeltest.Text("Added greet.sh, which greets its first argument.")
	}
}

// The other pages share one project, since one page tests the flow that another shows.
func TestExamples(t *testing.T) {
	t.Parallel()
	r := newReader(t)
	r.write(filepath.Join(r.root, ".pi/skills/house-style/SKILL.md"), "---\ndescription: How we write code\n---\n")
	for _, p := range manual(t) {
		if p.path != tutorial {
			r.follow(p)
		}
	}
	r.passes("combo check --strict && combo test")
	for _, name := range r.saved {
		if flow, ok := strings.CutSuffix(path.Base(name), ".answers.yaml"); ok {
			r.passes(fmt.Sprintf("combo dry-run %s --answers %s", flow, name))
		}
	}
}
