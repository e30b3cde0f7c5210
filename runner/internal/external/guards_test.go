//go:build unix

package external_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/combo-flows/combo/check/catalog"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/internal/tools"
	mt "github.com/combo-flows/combo/runner/model/modeltest"
)

// tracking is a witness to whom a.pem at the top of the tree, and what is in "tracked", are git's.
type tracking struct{ tools.Witness }

func (tracking) Foreign(_ context.Context, path string) bool {
	return !strings.HasSuffix(path, "/tree/a.pem") && !strings.Contains(path, "/tracked/")
}

func (tracking) Ignored(context.Context) func(string) bool {
	return func(string) bool { return false }
}

func TestSecretsByName(t *testing.T) {
	each(t, func(r *rig) {
		closed := []string{
			".npmrc", "deploy/Prod.ENV", ".env~", "id_rsa", "sub/a.pem", "prod.tfvars", "credentials/b.key", ".aws/credentials",
		}
		open := []string{"env.go", "id_rsa.pub", "example.env", "credentials/tls.go", "a.pem", "tracked/.npmrc"}
		claudesGrep := mt.Call("Grep", object{"pattern": "in-", "output_mode": "content"})
		replies := []mt.Reply{r.by(mt.Call("grep", object{"pattern": "in-"}), claudesGrep, mt.Reply{})}
		want := []string{"!in-private"}
		for _, name := range closed {
			r.put("tree/"+name, "in-private")
			replies = append(replies, r.read(name))
		}
		r.put("tree/credentials/found.go", "in-search")
		for i, name := range open {
			want = append(want, fmt.Sprintf("public-%d", i))
			r.put("tree/"+name, want[i+1])
			replies = append(replies, r.read(name))
		}
		r.serve(append(replies, mt.Text("Done."))...)
		r.box.Witness = func(string, string) tools.Witness { return tracking{} }
		r.say("Read it all.")
		r.wantSent(append(want, "in-search")...)
	}, agent.Native, catalog.Claude)
}

func TestOwnRules(t *testing.T) {
	each(t, func(r *rig) {
		names := []string{".pi/checks/new.sh", "web/.PI/x", ".agents/x", "web/.mcp.json", "ci/my [test].sh", "shared/x", "ci/other.sh"}
		var replies []mt.Reply
		for _, name := range names {
			replies = append(replies, r.write(name))
		}
		r.serve(append(replies, mt.Text("Done."))...)
		r.put("tree/shared/keep", "")
		r.must(os.Symlink("shared", filepath.Join(r.tree, ".agents")))
		r.box.Rules = func() []string { return []string{"ci/my [test].sh"} }
		r.agent.Tools = []string{"read", "write"}
		r.say("Write it all.")
		for _, name := range names {
			if _, err := os.Stat(filepath.Join(r.tree, name)); r.live && (err == nil) != (name == "ci/other.sh") {
				r.Errorf("of %s: %v", name, err)
			}
		}
	}, agent.Native, catalog.Claude)
}
