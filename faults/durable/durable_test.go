package durable

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
)

func TestAFailedReplacementLeavesOnlyTheOldFile(t *testing.T) {
	failed := errors.New("no space")
	for name, replace := range map[string]func(path string) error{
		"while it is written": func(path string) error {
			return ReplaceWith(path, 0o600, func(content io.Writer) error {
				_, _ = io.WriteString(content, "half")
				return failed
			})
		},
		"at the last check": func(path string) error {
			empty := func(*os.File) error { return nil }
			return Draft{In: anywhere{}, Name: path + ".draft", Mode: 0o600, Fill: empty, LastCheck: func() error { return failed }}.Replace(path)
		},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			path := filepath.Join(dir, "file")
			if err := Replace(path, []byte("old"), 0o600); err != nil {
				t.Fatal(err)
			}
			err := replace(path)
			content, _ := os.ReadFile(path)
			entries, _ := os.ReadDir(dir)
			if !errors.Is(err, failed) || string(content) != "old" || len(entries) != 1 {
				t.Errorf("got %v, the content %q and the files %v", err, content, entries)
			}
		})
	}
}
