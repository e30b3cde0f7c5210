package git

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/combo-flows/combo/runner/internal/unshared"
)

func (t tree) hasSubmodules() bool { return unshared.Exists(t.path(".gitmodules")) }

// gitlinks returns the commit of each submodule in the index, by path.
func (t tree) gitlinks(ctx context.Context) (map[string]string, error) {
	staged, err := t.staged(ctx)
	links := map[string]string{}
	for name, v := range staged {
		if v.Mode == gitlinkMode {
			links[name] = v.ID
		}
	}
	return links, err
}

// inner returns the repository that is checked out at a slash path, if there is one.
func (t tree) inner(ctx context.Context, name string) (sub tree, found bool, err error) {
	if t.lstat(name+"/.git") == nil {
		return tree{}, false, nil
	}
	sub = tree{repo: t.repo, top: t.path(name), raw: true}
	sub.gitDir, err = sub.git(ctx, "rev-parse", "--absolute-git-dir")
	return sub, err == nil, err
}

// fillSubmodules checks out the submodules that source has checked out, as they stand there.
func (t tree) fillSubmodules(ctx context.Context, source tree) error {
	if !t.hasSubmodules() {
		return nil
	}
	links, err := t.gitlinks(ctx)
	if err != nil {
		return err
	}
	for name, commit := range links {
		from, found, err := source.inner(ctx, name)
		if found {
			sub := tree{repo: t.repo, top: t.path(name), gitDir: t.path(name + "/.git"), raw: true}
			err = sub.borrow(ctx, from, commit)
		}
		if err != nil {
			return fmt.Errorf("the submodule %s cannot be copied: %w", name, err)
		}
	}
	return nil
}

// borrow makes the tree a repository that reads the objects of another in place.
// It has no remote, so nothing can come from the network.
func (t tree) borrow(ctx context.Context, from tree, commit string) error {
	out, err := from.git(ctx, "rev-parse", "--show-object-format", "--path-format=absolute", "--git-common-dir")
	if err != nil {
		return err
	}
	format, common, _ := strings.Cut(out, "\n")
	outside := tree{repo: t.repo, top: t.repo.own.top}
	if _, err := outside.git(ctx, "init", "--quiet", "--template=", "--object-format="+format, t.top); err != nil {
		return err
	}
	err = os.WriteFile(filepath.Join(t.gitDir, "objects", "info", "alternates"), []byte(common+"/objects\n"), 0o600)
	if shallow, _ := os.ReadFile(filepath.Join(common, "shallow")); len(shallow) > 0 {
		err = errors.Join(err, os.WriteFile(filepath.Join(t.gitDir, "shallow"), shallow, 0o600))
	}
	s, errSnapshot := from.snapshotThrough(ctx, sieve{})
	if err := errors.Join(err, errSnapshot); err != nil {
		return err
	}
	if s.head != commit {
		s.id = commit
	}
	if _, err := t.git(ctx, "update-ref", "--no-deref", "HEAD", commit); err != nil {
		return err
	}
	if err := t.checkout(ctx, s.id); err != nil {
		return err
	}
	return t.fillSubmodules(ctx, from)
}

// innerStates describes, by path, each repository inside the tree, whose files no patch
// can carry. A commit made in the tree may have added one that its status does not show.
func (t tree) innerStates(ctx context.Context, s snapshot, committed bool) (map[string]string, error) {
	names := s.nestedPaths()
	if committed || t.hasSubmodules() {
		links, err := t.gitlinks(ctx)
		if err != nil {
			return nil, err
		}
		names = slices.AppendSeq(slices.Clone(names), maps.Keys(links))
	}
	states := map[string]string{}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		state, err := t.innerState(ctx, name)
		if err != nil {
			return nil, err
		}
		if state != "" {
			states[name] = state
		}
	}
	return states, nil
}

func (t tree) innerState(ctx context.Context, name string) (string, error) {
	sub, found, err := t.inner(ctx, name)
	if !found {
		// git does not see what is written into the folder of a submodule that is not checked out.
		if entries, _ := os.ReadDir(t.path(name)); len(entries) > 0 {
			return fmt.Sprint(len(entries), " entries"), err
		}
		return "", err
	}
	s, err := sub.snapshotThrough(ctx, sieve{})
	if err != nil {
		return "", err
	}
	deeper, err := sub.innerStates(ctx, s, false)
	return fmt.Sprint(s.head, " ", s.id, " ", deeper), err
}

// differing returns the keys at which two maps differ, in order.
func differing(a, b map[string]string) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.DeleteFunc(slices.Compact(keys), func(key string) bool { return a[key] == b[key] })
}
