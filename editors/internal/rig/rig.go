// Package rig sets up tests that drive real programs against a real combo-ls.
package rig

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Need returns the path of a program on the PATH. Without it the test is skipped, but fails in CI.
func Need(t testing.TB, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil && os.Getenv("CI") != "" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip(err)
	}
	return path
}

// Programs builds combo and combo-ls, and returns the folder that holds only them.
func Programs(t testing.TB) string {
	t.Helper()
	dir := t.TempDir()
	// Without the debugger's tables they link in half the time.
	Run(t, exec.CommandContext(t.Context(), "go", "build", "-ldflags=-s -w", "-o", dir, "github.com/combo-flows/combo/cmd/..."))
	return dir
}

// Env is an environment with an empty home and nothing of the user's but the PATH.
func Env(t testing.TB) []string {
	home := t.TempDir()
	return []string{"HOME=" + home, "USERPROFILE=" + home, "PATH=" + os.Getenv("PATH"), "SYSTEMROOT=" + os.Getenv("SYSTEMROOT")}
}

// Run fails the test, with the command's output, unless the command succeeds.
func Run(t testing.TB, cmd *exec.Cmd) {
	t.Helper()
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", filepath.Base(cmd.Path), err, out)
	}
}
