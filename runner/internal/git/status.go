package git

import (
	"context"
	"slices"
	"strings"

	"github.com/combo-flows/combo/runner/internal/unshared"
)

// status is how a tree differs from its HEAD. Paths are slash paths from its top.
type status struct {
	// head is empty before the first commit.
	head string
	// listed are the files, and the submodules' commits, that differ. Drafts are left out.
	listed []listing
	// nested are the submodules that differ in any way, and untracked repositories.
	nested    []listing
	conflicts []string
	// ignored are the files, and with a last slash the folders, that a rule names.
	ignored []string
}

// listing is one path of a status.
type listing struct {
	path string
	// head is what HEAD has there.
	head version
	// untracked is set when the index has nothing there, and HEAD has not either.
	untracked bool
}

func (t tree) status(ctx context.Context) (status, error) {
	out, err := t.git(ctx, "status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind",
		"--no-renames", "--untracked-files=all", "--ignored=matching", "--ignore-submodules=none")
	var s status
	// A file that was taken out of the index is listed twice: as deleted, and later as untracked.
	tracked := map[string]bool{}
	for _, record := range records(out) {
		s.add(record, tracked)
	}
	return s, err
}

// add reads one record of the format that git-status(1) gives as "Porcelain Format Version 2".
func (s *status) add(record string, tracked map[string]bool) {
	switch record[0] {
	case '#':
		if head, ok := strings.CutPrefix(record, "# branch.oid "); ok && head != "(initial)" {
			s.head = head
		}
	case '!':
		s.ignored = append(s.ignored, record[2:])
	case '?':
		name, isRepository := strings.CutSuffix(record[2:], "/")
		switch {
		case tracked[name] || slices.ContainsFunc(strings.Split(name, "/"), unshared.Draft):
		case isRepository:
			s.nested = append(s.nested, listing{path: name, untracked: true})
		default:
			s.listed = append(s.listed, listing{path: name, untracked: true})
		}
	case '1':
		fields := strings.SplitN(record, " ", 9)
		state, submodule := fields[1], fields[2]
		entry := listing{path: fields[8], head: versionOf(fields[3], fields[6])}
		tracked[entry.path] = true
		if submodule[0] == 'S' {
			s.nested = append(s.nested, entry)
		}
		onlyInside := state == ".M" && strings.HasPrefix(submodule, "S.")
		if !onlyInside {
			s.listed = append(s.listed, entry)
		}
	case 'u':
		// Stage 2 is HEAD's side of the conflict.
		fields := strings.SplitN(record, " ", 11)
		s.listed = append(s.listed, listing{path: fields[10], head: versionOf(fields[4], fields[8])})
		s.conflicts = append(s.conflicts, fields[10])
	}
}

// nestedPaths returns the paths of the repositories inside the tree that differ.
func (s status) nestedPaths() []string {
	paths := make([]string, len(s.nested))
	for i, entry := range s.nested {
		paths[i] = entry.path
	}
	return paths
}
