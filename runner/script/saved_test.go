package script_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/combo-flows/combo/check/project"
	"github.com/combo-flows/combo/runner/script"
)

func shelf(t *testing.T) (script.Store, string) {
	root := t.TempDir()
	for path, name := range map[string]string{
		"user/workflows/a.js": "mine", "user/workflows/both.js": "both", "repo/.pi/workflows/other.js": "both",
		"repo/.pi/workflows/1.js": "twin", "repo/.pi/workflows/2.js": "twin", "repo/.pi/workflows/broken.js": "Not A Name",
		"repo/.pi/workflows/.#lock.js": "hidden", "repo/.pi/workflows/notes.txt": "text", "repo/.pi/workflows/old/deep.js": "deep",
		"repo/outside.js": "outside",
	} {
		path = filepath.Join(root, path)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		} else if err := os.WriteFile(path, fmt.Appendf(nil, "export const meta = {name: %q, description: 'd'}", name), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Symlink(filepath.Join("..", "..", "outside.js"), filepath.Join(root, "repo/.pi/workflows/link.js")); err != nil {
		t.Skip(err)
	}
	p, err := project.Open(project.Options{Dir: filepath.Join(root, "repo"), Home: root, UserDir: filepath.Join(root, "user")})
	if err != nil {
		t.Fatal(err)
	}
	return script.StoreOf(p), root
}

func TestListGivesEachNameOnce(t *testing.T) {
	s, _ := shelf(t)
	all, err := s.List()
	var got []string
	for _, saved := range all {
		got = append(got, fmt.Sprint(saved.Name, " ", saved.Origin, " ", saved.Err == nil))
	}
	want := []string{"both project true", "broken project false", "link project false", "mine user true", "twin project false"}
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
	if _, err := s.Named("mien"); err == nil || !strings.Contains(err.Error(), `"mine"`) {
		t.Errorf("a slip gives %v", err)
	}
}

func TestAPathStaysInTheFolders(t *testing.T) {
	s, root := shelf(t)
	for path, want := range map[string]string{
		".pi/workflows/other.js": "both", "a.js": "mine", "old/deep.js": "deep", filepath.Join(root, "user/workflows/a.js"): "mine",
		"outside.js": "", "../../outside.js": "", ".pi/workflows/../../outside.js": "", filepath.Join(root, "repo/outside.js"): "",
		"link.js": "", "notes.txt": "", "absent.js": "", "": "",
	} {
		if saved, err := s.At(path); (err != nil) != (want == "") || err == nil && saved.Name != want {
			t.Errorf("%s gives %q and %v, want %q", path, saved.Name, err, want)
		}
	}
}
