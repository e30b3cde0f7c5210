// Package check turns the text of a flow into its faults, or into a checked [flow.Flow]. To check the
// files on a disk, start from package project.
//
// A [Checker] checks the flows of one catalogue, each at most once, and gives a [Result]. For an
// editor, [Checker.Inspect] also gives an [Info]: every node and name, with what each means.
// [Language] is the table of every key, from which the faults, completion and the reference page all
// come.
//
// A file is read in two passes. The first reads shape: keys, ids and schemas. It refuses a node that
// is misshapen, and finds which flows this one calls, so that a cycle is seen before any flow waits
// for another. The second resolves names and types, and builds the flow.
//
// One mistake should give one fault. So a value with a mistake has the nil type, about which nothing
// more is said, and a name that a mistake has made meaningless is "quiet": reading it is no fault. A
// refused node is still resolved, with its faults muted, so that an editor can see into it.
//
// Start with file.go, which has both passes, then node.go, which has what each kind of node must
// provide. Each kind has a file of its own, and commit.go is the shortest. scope.go says which names a
// node can read, typing.go gives them their types, and schema.go reads the types that a user writes.
package check
