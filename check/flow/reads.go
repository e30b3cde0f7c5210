package flow

import "github.com/combo-flows/combo/check/cond"

// KeyedAddress is an address, with the key of the node under which it is written.
type KeyedAddress struct {
	// Key is as a message names it, such as "map-from" or "carry.next".
	Key string
	*Address
}

// ReadsKey is the key of the addresses that are only shown, to an agent or a person.
// Any other address decides what its node does, and fails the node when it cannot be read.
const ReadsKey = "reads"

// Addresses returns every address that the node itself reads, without those of the nodes under it. None is nil.
func (n *Node) Addresses() []KeyedAddress {
	var all []KeyedAddress
	add := func(key string, addresses ...*Address) {
		for _, address := range addresses {
			if address != nil {
				all = append(all, KeyedAddress{key, address})
			}
		}
	}
	switch spec := n.Spec.(type) {
	case *Agent:
		add("agent-from", spec.From)
		add(ReadsKey, spec.Reads...)
	case *Map:
		add("map-from", spec.From)
	case *Loop:
		if spec.Carry != nil {
			add("carry.first", spec.Carry.First)
			add("carry.next", spec.Carry.Next)
		}
	case *Commit:
		add("commit", spec.Message)
	case *Ask:
		add("ask-from", spec.From)
		add(ReadsKey, spec.Reads...)
	case *Call:
		add("input", spec.Input)
	case *Require:
		add(ReadsKey, spec.Reads...)
	case *Value:
		add("value", spec.Diffs...)
	case *Check:
		add("with", spec.Diffs...)
	case *Run:
		add("with", spec.Diffs...)
	case *Choice, *Parallel:
		// None of their keys takes an address.
	}
	return all
}

// Conditions returns the node's own conditions: a choice's cases in order, a loop's `until` then its `give-up`,
// or what a `require` requires. None is nil.
func (n *Node) Conditions() []*cond.Condition {
	var all []*cond.Condition
	switch spec := n.Spec.(type) {
	case *Choice:
		for _, c := range spec.Cases {
			all = append(all, c.When)
		}
	case *Loop:
		all = append(all, spec.Until)
		if spec.GiveUp != nil {
			all = append(all, spec.GiveUp)
		}
	case *Require:
		all = append(all, spec.Holds)
	case *Agent, *Parallel, *Map, *Check, *Run, *Commit, *Ask, *Call, *Value:
		// None of their keys takes a condition.
	}
	return all
}

// Expressions returns the node's own expressions. Of what they read, only `diff` is among its [Node.Addresses].
func (n *Node) Expressions() []*cond.Expression {
	switch spec := n.Spec.(type) {
	case *Value:
		return []*cond.Expression{spec.Expression}
	case *Check, *Run:
		if with := n.Command().With; with != nil {
			return []*cond.Expression{with}
		}
	case *Agent, *Choice, *Parallel, *Map, *Loop, *Commit, *Ask, *Call, *Require:
		// None of their keys takes an expression.
	}
	return nil
}

// Command returns the command of a check or a run, and nil for any other node.
func (n *Node) Command() *Command {
	switch spec := n.Spec.(type) {
	case *Check:
		return &spec.Command
	case *Run:
		return &spec.Command
	case *Agent, *Choice, *Parallel, *Map, *Loop, *Commit, *Ask, *Call, *Require, *Value:
		// They start no process of the flow's own.
	}
	return nil
}
