// Package needs works out what the decisions of a flow can tell about each value.
//
// A decision is anything that can change how a run goes: a condition, the list
// that a map reads, the message of a commit. If the only one that reads a score is
// `score > 3`, then 3 and 4 between them do all that any number can do, and a text
// that only models read makes no difference at all.
//
// [Of] starts at each decision, and follows each thing that it reads back, through
// blocks, calls and carries, to the answer or the input that it came from. On every
// value on the way it leaves a [Need]: which fields are read, what they are compared
// with, and until which node. The search for endings asks a Need two things:
//
//   - [Values]: which few answers are worth trying here?
//   - [Need.Digest]: what can later decisions still tell about this value? Two runs
//     whose digests agree go on alike, so only one of them need be explored.
//
// Both may err only towards more work. Where the values may be too few, the analysis
// says so in [Analysis.Doubts], and the search then does not claim to be exhaustive.
//
// Read need.go first, then analysis.go, which finds the decisions. conditions.go takes a
// condition apart, sources.go follows a value back, and expressions.go follows it through a `value`.
// values.go, lists.go and scalars.go
// make the values. docs/search.md follows one flow through all of it.
package needs
