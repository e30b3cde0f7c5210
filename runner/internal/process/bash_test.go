//go:build linux || darwin

package process

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestFindBash(t *testing.T) {
	if err := new(Runner).FindBash(t.Context()); err != nil {
		t.Fatal(err)
	}
	for content, want := range map[string]string{
		"":                    "there is no bash on PATH",
		"not a program":       "does not work as bash",
		"#!/bin/sh\nexit 0\n": "does not work as bash (it exited with 0",
		"#!/bin/sh\necho no distribution; exit 1\n": `it exited with 1, and printed "no distribution"`,
	} {
		dir := t.TempDir()
		t.Setenv("PATH", dir)
		if content != "" {
			if err := os.WriteFile(filepath.Join(dir, "bash"), []byte(content), 0o700); err != nil {
				t.Fatal(err)
			}
		}
		if err := new(Runner).FindBash(t.Context()); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("for %q, got %v; want %q", content, err, want)
		}
	}
}

func TestGitsBashIsFoundFromGit(t *testing.T) {
	for _, git := range []string{"/Git/cmd/git.exe", "/Git/bin/git.exe", "/Git/mingw64/bin/git.exe"} {
		if got := gitBashes(git, func(string) string { return "" }); !slices.Contains(got, "/Git/bin/bash.exe") {
			t.Errorf("from %s, got %q", git, got)
		}
	}
}

func TestRunsItself(t *testing.T) {
	for line, want := range map[string]bool{
		`exec bash "$0" "$@"`: true, `"$0" lint && "$0" test`: true, `ls | xargs -n1 ${BASH_SOURCE[0]}`: true, `exec flock lock $0`: true,
		`echo "$0"`: false, `cd "$(dirname "$0")"`: false, `bash "$(dirname "$0")/other.sh"`: false, `exec "${0%/*}/other.sh"`: false,
		`[[ "${BASH_SOURCE[0]}" == "$0" ]]`: false,
	} {
		if runsItself().MatchString(line) != want {
			t.Errorf("%s: want %v", line, want)
		}
	}
}
