package runner

import (
	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/runner/journal"
)

// reading is what an address gave.
type reading struct {
	// value is nil when it is absent.
	value any
	// failed is the Ended of the failed node whose output the address goes through, if any.
	failed map[string]any
	// tooEarly is set for `previous` on a first iteration.
	tooEarly bool
}

// read follows an address of the visit's node from the scope s.
func (v *visit) read(s *scope, a *flow.Address) (reading, error) {
	if a.Root == flow.RootDiff {
		diff, err := v.diff(a)
		return reading{value: diff}, err
	}
	value, _ := s.lookup(v.site, a.Name)
	for i, field := range a.Fields {
		object, _ := value.(map[string]any)
		value = object[field]
		if value != nil {
			continue
		}
		if field == "output" && object["ok"] == false && object["error"] != nil {
			return reading{failed: object}, nil
		}
		return reading{tooEarly: a.Root == flow.RootBlock && i == 0}, nil
	}
	return reading{value: value}, nil
}

// need returns the value that a key cannot do without.
func (v *visit) need(s *scope, key string, a *flow.Address) (any, error) {
	r, err := v.read(s, a)
	if err != nil || r.value != nil {
		return r.value, err
	}
	return nil, r.unreadable(key, a)
}

func (r reading) unreadable(key string, a *flow.Address) error {
	why := "it is absent"
	if r.failed != nil {
		cause, _ := r.failed["error"].(map[string]any)
		kind, _ := cause["kind"].(string)
		why = "its node failed with " + kind
	}
	return failure(journal.Condition, "%s cannot be read: %s", quoteAddress(key, a), why)
}

// diff reads `diff`, or its one field, `diff.own`.
func (v *visit) diff(a *flow.Address) (string, error) {
	if v.life.ports.Git == nil {
		return "", missing("git")
	}
	if own := v.life.ports.OwnDiff; own != nil && len(a.Fields) > 0 {
		return own(v.ctx, v.tree.dir)
	}
	return v.life.ports.Git.Diff(v.ctx, v.tree.dir)
}
