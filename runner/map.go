package runner

import (
	"strconv"

	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/runner/journal"
)

func (v *visit) mapItems(spec *flow.Map) outcome {
	items, err := v.items(spec)
	if err != nil {
		return v.fail(err)
	}
	branches := make([]branch, len(items))
	for i, item := range items {
		branches[i] = branch{path: v.end.Path + "[" + strconv.Itoa(i+1) + "]", nodes: v.site.Under[0], item: item, hasLedger: spec.Ledger}
	}
	o := v.fork(&spec.Fork, branches, spec.Concurrency)
	if o.goesOn() {
		output := make([]any, len(branches))
		for i := range branches {
			entry := branches[i].entry(&spec.Fork)
			entry["item"] = items[i]
			output[i] = entry
		}
		o.output = output
	}
	return o
}

// items returns the map's list, which is read once in the whole run.
func (v *visit) items(spec *flow.Map) ([]any, error) {
	items, journaled := v.life.past.items[v.end.Path]
	if !journaled {
		items = make([]any, len(spec.Items))
		for i, item := range spec.Items {
			items[i] = item
		}
	}
	if !journaled && spec.From != nil {
		list, err := v.need(v.scope, "map-from", spec.From)
		if err != nil {
			return nil, err
		}
		items, _ = list.([]any)
	}
	if len(items) > spec.Max && spec.From != nil {
		return nil, failure(journal.TooMany, "%s holds %d items, and the map's max is %d", quoteAddress("map-from", spec.From),
			len(items), spec.Max)
	}
	if !journaled {
		v.life.write(&journal.MapItems{Path: v.end.Path, Items: items})
	}
	return items, nil
}
