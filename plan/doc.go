// Package plan draws a flow: before it runs, and as its run goes on.
//
// [New] turns a checked flow into a [Plan], which has a [Row] for each node, with calls
// opened and with what the node inherits worked out: its model, its timeout and its worst
// case. [Plan.Lines] is the table of `combo plan`, and [Plan.Document] its JSON. The
// Mermaid diagram and the editor's hovers are made from the same rows.
//
// Where a run stands is worked out by package progress, from the journal. [Steps] lays that
// over the flow. It gives a [Step] for each visit that has started and for each node that is
// still to come, in file order, and a [View] says how much of what went well to leave out.
// [RunLines] fits the steps into a width and a height, and [Heading], [UsageLines] and
// [LastLines] go around them. The live view, `combo show`, `combo dry-run` and the HTML page
// all draw these same steps, so they cannot disagree.
//
// Nothing here reads a file or a clock, or writes to a terminal. It all returns
// lines of styled text, which the caller escapes as it prints them.
//
// Start with plan.go for rows and steps.go for runs. The words for each kind of node are in
// describe.go, before it runs, and in detail.go, once it has started. figures.go writes times, tokens and costs.
package plan
