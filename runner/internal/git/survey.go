package git

import (
	"context"
	"errors"
	"iter"
	"strings"
)

// survey is the status of a tree together with those of the repositories inside it.
// Every path is from the top of the outermost.
type survey struct {
	listed    map[string]listing
	ignored   []string
	conflicts []string
	// repos are by the path of their top. The outermost is at "".
	repos map[string]surveyed
}

// surveyed is one repository of a survey.
type surveyed struct {
	tree
	head string
	// link is what the repository around it has committed in its place, if anything.
	link version
	// submodule is set when the repository around it tracks it as one.
	submodule bool
}

// survey looks at the tree, at each repository in it that differs, and at those whose paths are given.
func (t tree) survey(ctx context.Context, repos []string) (*survey, error) {
	s := &survey{listed: map[string]listing{}, repos: map[string]surveyed{}}
	if err := s.add(ctx, "", surveyed{tree: t}); err != nil {
		return nil, err
	}
	for _, name := range repos {
		if _, done := s.repos[name]; done {
			continue
		}
		// Its folder exists, and no status lists it: it is a submodule with no change, or it is ignored.
		if err := s.addInner(ctx, t, "", listing{path: name}); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func (s *survey) add(ctx context.Context, top string, repo surveyed) error {
	found, err := repo.status(ctx)
	if err != nil {
		return err
	}
	repo.head = found.head
	s.repos[top] = repo
	for _, entry := range found.listed {
		entry.path = within(top, entry.path)
		s.listed[entry.path] = entry
	}
	for _, name := range found.ignored {
		s.ignored = append(s.ignored, within(top, name))
	}
	if top == "" {
		s.conflicts = found.conflicts
	}
	for _, entry := range found.nested {
		if err := s.addInner(ctx, repo.tree, top, entry); err != nil {
			return err
		}
	}
	return nil
}

// addInner adds the repository that outer, whose own top is at top, has at an entry.
func (s *survey) addInner(ctx context.Context, outer tree, top string, entry listing) error {
	inner, found, err := outer.inner(ctx, entry.path)
	if _, refused := errors.AsType[*refusal](err); refused {
		return nil // It is damaged or someone else's, and git tells nothing of its files.
	}
	if !found {
		return err
	}
	inner.raw = outer.raw
	submodule := !entry.untracked && outer.hasSubmodules()
	return s.add(ctx, within(top, entry.path), surveyed{tree: inner, link: entry.head, submodule: submodule})
}

// holder returns the top of the innermost repository that a path is inside.
func (s *survey) holder(name string) string {
	for folder := range folders(name) {
		if _, ok := s.repos[folder]; ok {
			return folder
		}
	}
	return ""
}

// fetch copies the blobs that the repositories have committed at some paths to the objects of another tree.
func (s *survey) fetch(ctx context.Context, committed []listing, to tree) error {
	byRepo := map[string][]version{}
	for _, entry := range committed {
		top := s.holder(entry.path)
		byRepo[top] = append(byRepo[top], entry.head)
	}
	for top, versions := range byRepo {
		if err := s.repos[top].send(ctx, versions, to); err != nil {
			return err
		}
	}
	return nil
}

// within returns a path of the repository at top as one from the outermost.
func within(top, name string) string {
	if top == "" {
		return name
	}
	return top + "/" + name
}

// folders yields the folders that a slash path is in, from the innermost.
func folders(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for end := strings.LastIndexByte(name, '/'); end > 0; end = strings.LastIndexByte(name[:end], '/') {
			if !yield(name[:end]) {
				return
			}
		}
	}
}
