package tools

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/combo-flows/combo/runner/internal/unshared"
)

// walk visits what is under the folder p and not ignored, in order, with its slash
// path from the tree, until visit returns false. It follows no symlink. p itself is
// entered even when it is ignored, since it was asked for by name.
//
// Both the ignore files as they are now and wasIgnored, which is [Witness.Ignored]'s test, leave a path out.
func (p place) walk(ctx context.Context, wasIgnored func(path string) bool, visit func(rel string, entry fs.DirEntry) bool) error {
	// An ignored folder in which the run has written is told only by what else it might hold.
	if wasIgnored(p.path()) || p.rel != "." && wasIgnored(filepath.Join(p.path(), unshared.DraftOf(""))) {
		wasIgnored = nothingIgnored
	}
	set, prefix := ignoresAround(p.base), ""
	for part := range strings.SplitAfterSeq(p.prefix(), "/") {
		if part != "" {
			set = set.with(filepath.Join(p.base, prefix, ".gitignore"), len(prefix), "")
			prefix += part
		}
	}
	var enter func(prefix string, entries []fs.DirEntry, set *ignores) bool
	enter = func(prefix string, entries []fs.DirEntry, set *ignores) bool {
		if slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == ".gitignore" }) {
			set = set.with(filepath.Join(p.base, prefix, ".gitignore"), len(prefix), "")
		}
		for _, entry := range entries {
			rel := prefix + entry.Name()
			if p.unlisted(rel, entry) || set.ignored(rel, entry.Name(), entry.IsDir()) || wasIgnored(filepath.Join(p.base, rel)) {
				continue
			}
			if !visit(rel, entry) {
				return false
			}
			if entry.IsDir() {
				// A folder that cannot be read has been listed, and holds nothing to see.
				inner, _ := os.ReadDir(filepath.Join(p.base, rel))
				if ctx.Err() != nil || !enter(rel+"/", inner, set) {
					return false
				}
			}
		}
		return true
	}
	entries, err := os.ReadDir(p.path())
	if err != nil {
		return p.explain(err)
	}
	enter(prefix, entries, set)
	return ctx.Err()
}

// prefix is what the slash paths under the folder p start with.
func (p place) prefix() string { return strings.TrimPrefix(filepath.ToSlash(p.rel)+"/", "./") }

// unlisted reports whether an entry is one that no listing shows.
func (p place) unlisted(rel string, entry fs.DirEntry) bool {
	return entry.Name() == ".git" || unshared.Draft(entry.Name()) || entry.IsDir() && p.inRunDir(rel)
}

// glob returns the test of a slash path from the tree against a pattern. One with
// no slash matches a name; any other matches the path from p, or from the tree.
func (p place) glob(pattern string) (func(rel string) bool, error) {
	if rel, inside := unshared.Under(p.base, pattern); inside {
		pattern = "./" + filepath.ToSlash(rel)
	}
	if !doublestar.ValidatePattern(pattern) {
		return nil, fmt.Errorf("%q is not a glob: a bracket or brace is not closed", pattern)
	}
	pattern = strings.TrimSuffix(pattern, "/")
	if name := strings.TrimPrefix(pattern, "**/"); !strings.Contains(name, "/") {
		return func(rel string) bool {
			return doublestar.MatchUnvalidated(name, rel[strings.LastIndexByte(rel, '/')+1:])
		}, nil
	}
	pattern, prefix := strings.TrimPrefix(pattern, "./"), p.prefix()
	return func(rel string) bool {
		return doublestar.MatchUnvalidated(pattern, strings.TrimPrefix(rel, prefix)) || prefix != "" && doublestar.MatchUnvalidated(pattern, rel)
	}, nil
}
