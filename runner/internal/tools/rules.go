package tools

import (
	"cmp"
	"context"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/internal/unshared"
)

// RuleNames returns the names of the folders and files that hold agents' rules, at any depth.
func RuleNames() []string { return []string{".pi", ".agents", ".mcp.json"} }

// isRule reports whether a slash path from the tree is among the rules that an agent may not change.
func (t *tree) isRule(rel string) bool {
	if t.box.AllowRuleEdits {
		return false
	}
	parts := canonicalParts(rel)
	return hasRuleName(parts) || slices.ContainsFunc(t.rules(), func(rule string) bool {
		start := canonicalParts(rule)
		return len(start) <= len(parts) && slices.Equal(start, parts[:len(start)])
	})
}

func hasRuleName(parts []string) bool {
	return slices.ContainsFunc(RuleNames(), func(name string) bool { return slices.Contains(parts, name) })
}

// RulePaths returns the rules that [RuleNames] do not show, as slash paths from a turn's
// tree: [Box.Rules], its agent's own file, and wherever a symlink among any rules leads.
func (b *Box) RulePaths(work *agent.Work) []string {
	root := cmp.Or(b.Root, work.Dir)
	nested, _ := b.nested.LoadOrStore(root, sync.OnceValue(func() []string { return nestedRules(root) }))
	rules := slices.Concat(RuleNames(), nested.(func() []string)())
	if b.Rules != nil {
		rules = append(rules, b.Rules()...)
	}
	if entry := work.Agent.Entry; entry != nil && filepath.IsAbs(entry.Path) {
		rules = append(rules, entry.Path)
	}
	// What is changed in a copy lands in the project's tree, whose links the copy may lack.
	paths := reached(root, rules)
	if work.Dir != root {
		paths = append(paths, reached(work.Dir, rules)...)
	}
	paths = slices.DeleteFunc(paths, func(rel string) bool { return hasRuleName(strings.Split(rel, "/")) })
	slices.Sort(paths)
	return slices.Compact(paths)
}

// nestedRules returns what has one of [RuleNames] in the folders under a tree that are not ignored.
func nestedRules(tree string) (found []string) {
	// A folder that cannot be listed shows no link. The result is kept for the run, so no turn's end may cut it short.
	_ = place{base: tree, rel: "."}.walk(context.Background(), nothingIgnored, func(rel string, entry fs.DirEntry) bool {
		if !entry.IsDir() {
			return true
		}
		for _, name := range RuleNames() {
			if unshared.Exists(filepath.Join(tree, rel, name)) {
				found = append(found, rel+"/"+name)
			}
		}
		return true
	})
	return found
}

// reached returns where in a tree some paths lead, and the symlinks under them, as slash paths.
func reached(tree string, paths []string) (found []string) {
	base, err := unshared.RealPath(tree)
	if err != nil {
		return nil
	}
	for queue := slices.Clone(paths); len(queue) > 0; queue = queue[1:] {
		named := filepath.FromSlash(queue[0])
		if !filepath.IsAbs(named) {
			named = filepath.Join(base, named)
		}
		target, err := unshared.RealPath(named)
		rel, inside := unshared.Under(base, target)
		// A link to the whole tree would leave an agent nothing to work on.
		if err != nil || !inside || rel == "." || slices.Contains(found, filepath.ToSlash(rel)) {
			continue
		}
		found = append(found, filepath.ToSlash(rel))
		queue = append(queue, linksUnder(target)...)
	}
	return found
}

func linksUnder(folder string) (links []string) {
	_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil: // What cannot be listed shows no link.
		case entry.Type() == fs.ModeSymlink:
			links = append(links, path)
		case entry.IsDir() && (entry.Name() == "node_modules" || path == filepath.Join(folder, "runs")):
			return fs.SkipDir // These are large, and hold no rules.
		}
		return nil
	})
	return links
}
