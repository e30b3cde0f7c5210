package answers

import (
	"slices"
	"strings"

	"github.com/combo-flows/combo/check/findings"
	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/check/syntax"
	"github.com/combo-flows/combo/faults"
	"github.com/combo-flows/combo/runner/sites"
)

// readKey returns the entry of a key, with no answers yet, or nil after a fault.
func readKey(r *findings.Report, tree *sites.Tree, pair syntax.Pair, at string) *Entry {
	key := pair.Key.Text
	place, exact := Locate(r, tree, pair.Key)
	// A branch may be named like a node in it, and then only the answer tells them apart.
	if branch := tree.Visit(key); !exact && isCopy(branch) && pair.Value.Get(refusedKey) != nil {
		place, exact = branch, true
	}
	switch {
	case place.Site == nil:
		Unknown(r, tree, pair.Key, at)
	case place.Inside && !isCopy(place):
		fault := r.Add(faults.AnswerUnknownNode, at, pair.Key.Span,
			"`%s` is a part of the %s `%s`, and takes no answer", syntax.Clip(key), place.Site.Kind(), place.Site.Path)
		fault.Hint = "name a node inside it; only a branch or an item under `copies: true` has a key of its own"
	case !place.Inside && !takesAnswers(place.Site):
		fault := r.Add(faults.AnswerUnknownNode, at, pair.Key.Span, "`%s` is a %s, which takes no answer", syntax.Clip(key), place.Site.Kind())
		if len(place.Site.Under) > 0 {
			fault.Hint = "name a node inside it, such as `" + place.Site.Under[0][0].Path + "`"
		}
	case place.PastMax:
		PastMax(r, pair.Key, at)
	default:
		return &Entry{Key: key, Site: place.Site, Exact: exact}
	}
	return nil
}

func isCopy(place sites.Place) bool {
	return place.Inside && place.Site.Fork() != nil && place.Site.Fork().Copies
}

// Locate follows a scalar that is a node path or else a visit path, and records the names in it.
func Locate(r *findings.Report, tree *sites.Tree, path *syntax.Value) (place sites.Place, exact bool) {
	if r.Recording {
		recordPath(r, tree, path)
	}
	if site := tree.Node(path.Text); site != nil {
		return sites.Place{Site: site}, false
	}
	return tree.Visit(path.Text), true
}

// PastMax reports a visit path with a number that is out of bounds.
func PastMax(r *findings.Report, path *syntax.Value, at string) {
	r.Add(faults.AnswerPastMax, at, path.Span, "`%s` is never visited", syntax.Clip(path.Text)).
		Hint = "iterations and items count from 1, up to the `max` of their loop or map"
}

// Unknown reports a path that leads to no node.
func Unknown(r *findings.Report, tree *sites.Tree, path *syntax.Value, at string) {
	fault := r.Add(faults.AnswerUnknownNode, at, path.Span, "`%s` is no node of %s", syntax.Clip(path.Text), tree.Flow.Name)
	if len(r.Faults) > findings.MaxSuggestions {
		return
	}
	id, _ := sites.SplitStep(path.Text[strings.LastIndexByte(path.Text, '/')+1:])
	var named, answerable []string
	for _, site := range tree.All {
		if site.ID == id {
			named = append(named, site.Path)
		}
		if takesAnswers(site) {
			answerable = append(answerable, site.Path)
		}
	}
	switch {
	case len(named) > 0 && strings.ContainsAny(path.Text, "#["):
		fault.Hint = "a visit path numbers every loop (#n) and map ([i]) that it crosses, and names every branch; " +
			"the node path is `" + named[0] + "`"
	case len(named) == 1:
		fault.Hint = "did you mean `" + named[0] + "`?"
		fault.Fix = faults.Replace("Change to `"+named[0]+"`", path.StrSpan(r.File), named[0])
	default:
		choices := findings.Choices(findings.Node, answerable...)
		r.Suggest(fault, findings.Ref{Role: findings.Node, Name: path.Text, Span: path.StrSpan(r.File), Choices: choices})
	}
}

// recordPath records each step of a path, as far as the first that leads nowhere.
func recordPath(r *findings.Report, tree *sites.Tree, path *syntax.Value) {
	offsets := path.Offsets(r.File)
	start := 0
	var parent *sites.Site
	under := tree.Roots
	steps := strings.Split(path.Text, "/")
	exact := tree.Node(path.Text) == nil
	for _, step := range steps {
		name, _ := sites.SplitStep(step)
		ref := findings.Ref{Role: findings.Node, Name: name, Span: offsets.Span(start, start+len(name)), Choices: nodeChoices(under)}
		start += len(step) + len("/")
		if parent != nil && parent.Kind() == flow.KindParallel && exact {
			if branch, isBranch := parent.Type.Field(name); isBranch {
				ref.Role = findings.Field
				ref.Decl = branch.Decl
				// The next step is a node, even if it is named like a branch.
				parent = nil
				r.Record(ref)
				continue
			}
		}
		i := slices.IndexFunc(under, func(s *sites.Site) bool { return s.ID == name })
		if i < 0 {
			r.Record(ref)
			return
		}
		parent = under[i]
		under = slices.Concat(parent.Under...)
		ref.Decl = parent.Decl
		ref.Type = choiceOf(parent).Type
		r.Record(ref)
	}
}

func nodeChoices(under []*sites.Site) func() []findings.Choice {
	return func() []findings.Choice {
		choices := make([]findings.Choice, len(under))
		for i, site := range under {
			choices[i] = choiceOf(site)
		}
		return choices
	}
}

// choiceOf describes a node by the type of its answers. A block, which takes none, has no type.
func choiceOf(site *sites.Site) findings.Choice {
	choice := findings.Choice{Role: findings.Node, Name: site.ID}
	if takesAnswers(site) {
		choice.Type = TypeOf(site)
	}
	return choice
}
