package flow

import (
	"github.com/combo-flows/combo/check/types"
	"github.com/combo-flows/combo/faults/source"
)

// Root is what the first name of an address stands for.
type Root int

// The roots.
const (
	// RootNode is a node that has ended. Its value is an Ended.
	RootNode Root = iota
	// RootBlock is an enclosing loop or map. Its value is an object with
	// whichever of previous, carry and ledger the block has.
	RootBlock
	RootInput
	RootItem
	// RootDiff is the tree's changes. With the field "own", it is those that the run made.
	RootDiff
)

// Address is a value that a node reads.
type Address struct {
	// Text is the address as written.
	Text string
	Root Root
	// Name is the first name, and Fields are the rest. A bare node id stands for
	// the node's output, so its Fields are {"output"}.
	Name   string
	Fields []string
	Type   *types.Type
	// Written is where the address is written.
	Written source.Location
}
