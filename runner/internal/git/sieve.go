package git

import (
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/combo-flows/combo/runner/internal/unshared"
)

// sieve tells which files of a tree are private: they enter no diff, commit, copy or record.
// Its zero value, for a tree that has no record, goes by names alone.
//
// The first of these that fits a file decides:
//
//	HEAD has it                                     shared
//	the run created it, and it is no .env file      shared
//	it was sighted as someone else's, or its folder private, even once it is staged or no longer ignored
//	it is untracked, and has a secret's name        private
//	anything else                                   shared
type sieve struct {
	// sighted holds each secret, and each ignored file or folder, as it was first come upon. A folder ends in a slash.
	sighted map[string]sighting
	// made holds the files that the run created, and written those of them that a file tool or a landing did.
	made, written map[string]bool
}

// sighting is why a path was left out of a record.
type sighting string

const (
	othersSecret  sighting = "secret"
	othersIgnored sighting = "ignored"
	// runsIgnored is what a command made where git ignores it. It stops being private with that rule.
	runsIgnored sighting = "made"
	// committedSince was private until the person committed it.
	committedSince sighting = "committed"
)

// isOthers reports whether the path was someone else's when it was first seen, and is still private.
func (s sighting) isOthers() bool { return s == othersSecret || s == othersIgnored }

// private reports whether a file that differs from HEAD is to be left out.
func (s sieve) private(entry listing) bool {
	name := path.Base(entry.path)
	switch {
	case entry.head.exists():
		return false
	case s.foreign(entry.path):
		return true // even once an agent has staged it, or rewritten the rule that ignored it
	case !entry.untracked:
		return false
	}
	return unshared.Env(name) || unshared.SecretName(name) && !s.made[entry.path]
}

// foreign reports whether a path was someone else's secret, or [sieve.ignored].
func (s sieve) foreign(name string) bool {
	return s.sighted[name] == othersSecret && !s.made[name] || s.ignored(name)
}

// ignored reports whether a path, or a folder around it, was someone else's and ignored by git.
func (s sieve) ignored(name string) bool {
	if s.made[name] || s.sighted[name] == committedSince {
		return false
	}
	if s.sighted[name] == othersIgnored || s.sighted[name+"/"] == othersIgnored {
		return true
	}
	for folder := range folders(name) {
		if s.sighted[folder+"/"] == othersIgnored {
			return true
		}
	}
	return false
}

// ignoring returns the sieve of a list of ignored files and folders.
func ignoring(names []string) sieve {
	s := sieve{sighted: map[string]sighting{}}
	for _, name := range names {
		s.sighted[name] = othersIgnored
	}
	return s
}

// split sorts the paths of a status into those that may be shared and the private ones.
func (s sieve) split(listed []listing) (shared, private []string) {
	for _, entry := range listed {
		if s.private(entry) {
			private = append(private, entry.path)
		} else {
			shared = append(shared, entry.path)
		}
	}
	return shared, private
}

// hiddenWork returns the files that the run wrote, and that a status may not list because git ignores them.
func (s sieve) hiddenWork(ignored []string) (names []string) {
	rules := ignoring(ignored)
	for name := range s.written {
		if rules.ignored(name) {
			names = append(names, name)
		}
	}
	return names
}

func (s sieve) clone() sieve {
	return sieve{sighted: maps.Clone(s.sighted), made: maps.Clone(s.made), written: maps.Clone(s.written)}
}

// ignoreRules returns, for each of some paths that git ignores, the rule, as in ".gitignore:3:lib/".
func (t tree) ignoreRules(ctx context.Context, names []string) (map[string]string, error) {
	rules := map[string]string{}
	// git refuses to be asked about a path in a submodule, and reads a leading colon as a pathspec's magic.
	var asked []string
	for _, name := range names {
		if !t.isNested(name) {
			asked = append(asked, "./"+name)
		}
	}
	if len(asked) == 0 {
		return rules, nil
	}
	out, err := noneAtOne(t.feed(ctx, joined(asked), "check-ignore", "--verbose", "-z", "--stdin"))
	if refused, ok := errors.AsType[*refusal](err); ok && strings.Contains(refused.said, "is in submodule") {
		return rules, nil // one that is not checked out
	}
	for fields := range slices.Chunk(strings.Split(out, "\x00"), 4) {
		if len(fields) == 4 && !strings.HasPrefix(fields[2], "!") {
			rules[strings.TrimPrefix(fields[3], "./")] = strings.Join(fields[:3], ":")
		}
	}
	return rules, err
}

// isNested reports whether a path is inside another repository, or beyond a link.
func (t tree) isNested(name string) bool {
	for folder := range folders(name) {
		info := t.lstat(folder)
		if info != nil && (!info.IsDir() || unshared.Exists(t.path(folder+"/.git"))) {
			return true
		}
	}
	return false
}
