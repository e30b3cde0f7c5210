package git

import (
	"cmp"
	"context"
	"io/fs"
	"slices"
	"strings"
)

// The modes that git gives to what a path can hold.
const (
	fileMode       = "100644"
	executableMode = "100755"
	symlinkMode    = "120000"
	gitlinkMode    = "160000"
	noMode         = "000000"
)

// version is what one path holds. The zero value is no file.
type version struct {
	Mode string `json:"mode,omitempty"`
	// ID is the blob that git would commit, or a submodule's commit.
	ID string `json:"id,omitempty"`
	// Raw is the blob of the bytes on disk, which differs from ID by line ends, or is what an LFS pointer stands for.
	// It is empty when those bytes were not seen, or when another filter makes them.
	Raw string `json:"raw,omitempty"`
	// Perm is set when others may not read the file, so that one which is put back is no more open than it was.
	Perm fs.FileMode `json:"perm,omitempty"`
	// Stamp is the size and time of a file that the record does not keep. Such a file has no ID.
	Stamp string `json:"stamp,omitempty"`
}

// versionOf reads a mode and an id as git prints them.
func versionOf(mode, id string) version {
	if mode == noMode {
		return version{}
	}
	return version{Mode: mode, ID: id}
}

func (v version) exists() bool { return v.Mode != "" }

func (v version) isFile() bool { return v.Mode == fileMode || v.Mode == executableMode }

// permissions returns those to create the file with, before the umask.
func (v version) permissions() fs.FileMode {
	switch {
	case v.Perm != 0:
		return v.Perm | 0o200
	case v.Mode == executableMode:
		return 0o777
	}
	return 0o666
}

// same reports whether git would see no difference between two versions.
func (v version) same(other version) bool {
	return v.Mode == other.Mode && v.ID == other.ID && v.Stamp == other.Stamp
}

// sameBytes is [version.same], and also tells line ends apart where both are known.
func (v version) sameBytes(other version) bool {
	return v.same(other) && (v.Raw == other.Raw || v.Raw == "" || other.Raw == "")
}

// change is one path whose version differs between two trees, or two moments.
type change struct {
	// Path is a slash path from the top of the repository.
	Path   string  `json:"path"`
	Before version `json:"before,omitzero"`
	After  version `json:"after,omitzero"`
}

func (c change) ofSubmodule() bool {
	return c.Before.Mode == gitlinkMode || c.After.Mode == gitlinkMode
}

func (c change) reversed() change { return change{Path: c.Path, Before: c.After, After: c.Before} }

func pathsOf(changes []change) []string {
	paths := make([]string, len(changes))
	for i, c := range changes {
		paths[i] = c.Path
	}
	return paths
}

// changes compares two trees or commits. An empty name stands for a tree with no file.
func (t tree) changes(ctx context.Context, from, to string) ([]change, error) {
	if from == to {
		return nil, nil
	}
	empty := t.repo.objectID("tree", nil)
	out, err := t.git(ctx, "diff-tree", "-r", "-z", "--raw", "--no-renames", "--no-abbrev", "--ignore-submodules=none",
		cmp.Or(from, empty), cmp.Or(to, empty), "--")
	if err != nil {
		return nil, err
	}
	var changes []change
	for pair := range slices.Chunk(records(out), 2) {
		fields := strings.Fields(strings.TrimPrefix(pair[0], ":"))
		changes = append(changes, change{Path: pair[1], Before: versionOf(fields[0], fields[2]), After: versionOf(fields[1], fields[3])})
	}
	return changes, nil
}
