package needs

import (
	"slices"
	"strings"

	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/check/types"
	"github.com/combo-flows/combo/runner/sites"
)

// source passes a probe back to what a variable is made of.
func (a *Analysis) source(v variable, path []string, p *probe) {
	site := v.site
	switch v.slot {
	case Ended:
		if len(path) > 0 && path[0] == "output" {
			a.output(site, path[1:], p)
		} else if slices.Contains(path, "message") {
			a.fixedText(p, "an error's message")
		}
	case Previous:
		if len(path) > 0 {
			a.demand(variable{Ended, site.Named(path[0])}, path[1:], p, site.End)
		}
	case Carry:
		carry := site.Spec.(*flow.Loop).Carry
		a.address(reader{site, site.Index, false}, carry.First, path, p)
		a.address(reader{site, site.End, true}, carry.Next, path, p)
	case Items:
		spec := site.Spec.(*flow.Map)
		a.address(reader{site, site.Index, false}, spec.From, path, p)
		for _, item := range spec.Items {
			p.value.learn(item)
		}
	case Ledger:
		if len(path) > 1 {
			a.fixedText(p, "an obligation's id or text")
		}
	case Input:
		p.comesFrom(nil, path)
	}
}

func (a *Analysis) fixedText(p *probe, what string) {
	if p.looks() {
		a.doubt(p, "it compares "+what+", for which few values are tried")
	}
}

// output passes a probe of a path in a node's output back to the nodes under it.
func (a *Analysis) output(site *sites.Site, path []string, p *probe) {
	head, rest := "", path
	if len(path) > 0 {
		head, rest = path[0], path[1:]
	}
	switch spec := site.Spec.(type) {
	case *flow.Call:
		a.last(site, 0, slices.Concat([]string{"output"}, path), p)
	case *flow.Choice:
		for i := 0; head == "output" && i < len(site.Under); i++ {
			a.last(site, i, path, p)
		}
	case *flow.Parallel:
		if i := slices.IndexFunc(spec.Branches, func(b flow.Branch) bool { return b.Name == head }); i >= 0 {
			a.entry(site, i, rest, p)
		}
	case *flow.Map:
		switch {
		case head == "":
			a.demand(variable{Items, site}, nil, p, site.End)
		case len(rest) > 0 && rest[0] == "item":
			a.demand(variable{Items, site}, slices.Concat(path[:1], rest[1:]), p, site.End)
		default:
			a.entry(site, 0, rest, p)
		}
	case *flow.Loop:
		if head == "last" {
			a.source(variable{Previous, site}, rest, p)
		} else if head == "iterations" && p.value != nil {
			p.value.root().counted = true
		}
	default:
		p.comesFrom(site, path)
	}
}

// entry passes a probe of a path in the entry of a branch or an item back to its last node.
func (a *Analysis) entry(block *sites.Site, sequence int, path []string, p *probe) {
	switch {
	case len(path) == 0:
	case path[0] == "landed":
		if block.Fork().LandOK {
			a.last(block, sequence, []string{"ok"}, p)
		}
	case path[0] == "refused":
		a.fixedText(p, "why a patch was refused")
	default:
		a.last(block, sequence, path, p)
	}
}

func (a *Analysis) last(block *sites.Site, sequence int, path []string, p *probe) {
	if nodes := block.Under[sequence]; len(nodes) > 0 {
		a.demand(variable{Ended, nodes[len(nodes)-1]}, path, p, block.End)
	}
}

// comesFrom counts the values that the answers of a node, or the input for nil, can put in the probe's domain.
func (p *probe) comesFrom(site *sites.Site, path []string) {
	const plenty = 1000
	if p.value == nil {
		return
	}
	from, count := origin{site, strings.Join(path, ".")}, 1
	if slices.Contains(path, types.ElementStep) {
		count = plenty
	}
	for ; site != nil; site = site.Parent {
		switch spec := site.Spec.(type) {
		case *flow.Loop:
			count = min(count*spec.Max, plenty)
		case *flow.Map:
			count = min(count*spec.Max, plenty)
		}
	}
	p.value.root().add(from, count)
}
