package git

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/combo-flows/combo/faults/styled"
)

// Commit is what a commit node did. Its paths are in order.
type Commit struct {
	// SHA is empty when there was nothing to commit.
	SHA string `json:"sha,omitempty"`
	// Uncommitted are the paths with changes that are not the run's, which stay as they are.
	Uncommitted []string `json:"uncommitted,omitempty"`
	// Unclaimed changed during a check, and were committed since they were part of what it tested.
	Unclaimed []string `json:"unclaimed,omitempty"`
	// Ignored were left out: the files that the run wrote where git ignores them, and those that it ignored until the run changed a rule.
	Ignored []string `json:"ignored,omitempty"`
}

// commitPlan is a commit that has yet to be made.
type commitPlan struct {
	Commit
	head string
	// changes start from HEAD. Their blobs are among the record's.
	changes []change
	// given holds the paths whose uncommitted work the person gave to the run.
	given map[string]bool
	// guarded are the paths that no hook may stage: the private ones, and those with the person's work.
	guarded []string
	// entangled are the paths at which the run's work cannot be had without the person's.
	entangled []string
	// nested are the repositories that hold work of the run's, which no commit of this one would.
	nested    []string
	conflicts []string
}

// refusal says why the commit cannot be made, if there is a reason.
func (p *commitPlan) refusal(top string) error {
	switch {
	case len(p.conflicts) > 0:
		return fmt.Errorf("%s has unresolved conflicts in %s; resolve them, then resume", top, styled.FirstOf(p.conflicts, 5))
	case len(p.nested) > 0:
		return fmt.Errorf("the run's work in %s would be left out, since that is a submodule or another repository; "+
			"commit the work in a submodule, or remove the .git of a new repository, then resume", styled.FirstOf(p.nested, 5))
	case len(p.entangled) > 0:
		return fmt.Errorf("the run's changes cannot be told apart from yours in %s; "+
			"take yours out and resume, or commit both with `combo resume --include-changes`", styled.FirstOf(p.entangled, 5))
	}
	return nil
}

// planCommit merges the steps that are not yet committed into HEAD.
func (w *watched) planCommit(ctx context.Context) (*commitPlan, error) {
	t := w.reader.inRepo()
	s, err := w.look(ctx, cause{activity: blamed(w.busy)}, nil)
	if err != nil {
		return nil, err
	}
	p := &commitPlan{head: s.repos[""].head, conflicts: s.conflicts, given: map[string]bool{}}
	shared := func(s step) bool { return !w.foreign(s.Path) }
	names := slices.Sorted(maps.Keys(byPath(w.steps[w.settled:], shared)))
	if err := w.keepStamped(ctx, names); err != nil {
		return nil, err
	}
	names = w.withoutNested(p, s, names)
	if names, err = w.withoutIgnored(ctx, p, names); err != nil {
		return nil, err
	}
	committed, err := t.committed(ctx, p.head, names)
	if err != nil {
		return nil, err
	}
	// The steps are read again, since keepStamped may have filled in their content.
	changes := byPath(w.steps[w.settled:], shared)
	for _, name := range names {
		if err := w.planFile(ctx, p, committed[name], changes[name]); err != nil {
			return nil, err
		}
	}
	w.describe(p, s)
	return p, nil
}

// withoutNested drops the paths inside other repositories, and notes where that would lose the run's work.
func (w *watched) withoutNested(p *commitPlan, s *survey, names []string) []string {
	return slices.DeleteFunc(names, func(name string) bool {
		holder := s.holder(name)
		if holder == "" {
			return false
		}
		// A submodule's own commit can be committed here. Any other repository is lost to whoever clones.
		_, uncommitted := s.listed[name]
		leftOut := uncommitted || !s.repos[holder].submodule && w.made[name] && w.files[name].exists()
		if w.touched[name] && leftOut && !slices.Contains(p.nested, holder) {
			p.nested = append(p.nested, holder)
		}
		return true
	})
}

// withoutIgnored drops the untracked paths that git ignores by now.
func (w *watched) withoutIgnored(ctx context.Context, p *commitPlan, names []string) ([]string, error) {
	rules, err := w.reader.inRepo().ignoreRules(ctx, names)
	return slices.DeleteFunc(names, func(name string) bool {
		ignored := rules[name] != "" && w.files[name].exists()
		if ignored && w.written[name] {
			p.Ignored = append(p.Ignored, name)
		}
		return ignored
	}), err
}

// planFile adds what the steps of one path make of the version that HEAD has.
//
// Say that the run made A into B, the person made that C, and the run made that D. If HEAD has A,
// both steps are merged into it. If they have committed B, only the second is. If they have
// committed C, the first may conflict with their edit, and the second alone is then the answer.
func (w *watched) planFile(ctx context.Context, p *commitPlan, head version, changes []change) error {
	name := changes[0].Path
	// The person may have committed the first steps.
	left := changes
	for i, c := range changes {
		if c.After.same(head) {
			left = changes[i+1:]
		}
	}
	merged, ok, err := w.mergeOnto(ctx, head, left)
	// They may have committed those together with edits of their own.
	for i, c := range slices.Backward(left) {
		if !ok && err == nil && c.Before.same(head) {
			merged, ok, err = w.mergeOnto(ctx, head, left[i:])
		}
	}
	switch {
	case err != nil:
		return err
	case !ok && head.same(w.files[name]):
		// Or they have committed the whole file.
	case !ok || merged.Stamp != "":
		p.entangled = append(p.entangled, name)
	case !merged.same(head):
		p.changes = append(p.changes, change{Path: name, Before: head, After: merged})
	}
	return nil
}

// mergeOnto merges changes into a version that the repository has.
func (w *watched) mergeOnto(ctx context.Context, committed version, changes []change) (version, bool, error) {
	changes = chained(changes)
	needsLines := len(changes) > 1 || len(changes) == 1 && !changes[0].Before.same(committed)
	if needsLines {
		if err := w.reader.inRepo().send(ctx, []version{committed}, w.reader.tree); err != nil {
			return version{}, false, err
		}
	}
	return w.reader.mergeAll(ctx, committed, changes)
}

// describe finds the paths that the person must be told of.
func (w *watched) describe(p *commitPlan, s *survey) {
	planned := map[string]version{}
	for _, c := range p.changes {
		planned[c.Path] = c.After
	}
	for _, step := range w.steps[w.settled:] {
		p.given[step.Path] = p.given[step.Path] || step.By == byLaunch
		if _, inCommit := planned[step.Path]; inCommit && step.By == byNobody {
			p.Unclaimed = append(p.Unclaimed, step.Path)
		}
	}
	for name, entry := range s.listed {
		result, inCommit := planned[name]
		if !inCommit {
			result = entry.head
		}
		// A repository that is no submodule is the person's own affair.
		holder := s.holder(name)
		switch {
		case holder != "" && !s.repos[holder].submodule:
		case w.private(entry):
			p.guarded = append(p.guarded, name)
			if w.ignored(name) {
				p.Ignored = append(p.Ignored, name)
			}
		case !result.same(w.files[name]):
			p.Uncommitted = append(p.Uncommitted, name)
		}
	}
	// A file that the person has put back as HEAD has it is in no status, until the commit is made.
	for name := range planned {
		if _, isListed := s.listed[name]; !isListed && !planned[name].same(w.files[name]) {
			p.Uncommitted = append(p.Uncommitted, name)
		}
	}
	slices.Sort(p.Uncommitted)
	slices.Sort(p.Ignored)
	p.guarded = append(p.guarded, p.Uncommitted...)
	p.Unclaimed = slices.Compact(slices.Sorted(slices.Values(p.Unclaimed)))
}

// committed returns what a commit has at some paths. An empty commit has nothing.
func (t tree) committed(ctx context.Context, commit string, names []string) (map[string]version, error) {
	versions := map[string]version{}
	if len(names) == 0 {
		return versions, nil
	}
	all, err := t.changes(ctx, "", commit)
	for _, c := range all {
		if _, wanted := slices.BinarySearch(names, c.Path); wanted {
			versions[c.Path] = c.After
		}
	}
	return versions, err
}
