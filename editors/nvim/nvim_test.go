// Package nvim is the Neovim plugin's folder. Its only Go code is the test that
// drives the plugin and combo-ls through a real Neovim.
package nvim

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/combo-flows/combo/editors/internal/rig"
)

// TestNeovim runs each script of testdata in a Neovim of its own, in a copy of the sample project.
func TestNeovim(t *testing.T) {
	nvim, server := rig.Need(t, "nvim"), rig.Server(t)
	plugin, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	scripts, _ := filepath.Glob(filepath.Join(plugin, "testdata", "*_test.lua"))
	if len(scripts) == 0 {
		t.Fatal("no scripts")
	}
	for _, script := range scripts {
		t.Run(strings.TrimSuffix(filepath.Base(script), "_test.lua"), func(t *testing.T) {
			t.Parallel()
			project := filepath.Join(t.TempDir(), "café shop")
			if err := os.CopyFS(project, os.DirFS("../testdata/shop")); err != nil {
				t.Fatal(err)
			}
			cmd := exec.CommandContext(t.Context(), nvim, "--headless", "-n", "-i", "NONE",
				"-u", filepath.Join(plugin, "testdata", "init.lua"), "-l", filepath.Join(plugin, "testdata", "run.lua"), script)
			cmd.Dir = project
			cmd.Env = append(rig.Env(t), "PLUGIN="+plugin, "PATH="+filepath.Dir(server))
			// Neovim also exits with 0 when a script leaves it waiting for a key.
			if out, err := cmd.CombinedOutput(); err != nil || !strings.HasSuffix(string(out), "reached the end") {
				t.Fatalf("%v\n%s", err, out)
			}
		})
	}
}
