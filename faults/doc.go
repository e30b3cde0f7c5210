// Package faults describes the mistakes that combo finds in a user's files.
//
// A [Fault] is a value, not an error: a file can have many, and finding one stops nothing. It has a
// stable [Code], the exact text at fault, a message, and often a hint. Programs and users' tests match
// on the code, so a code never changes its meaning. codes.go lists them all. A warning has the same
// form, and a code for which [Code.IsWarning] holds.
//
// Where the repair is certain, a fault has a [Fix]: some edits of its file, or a new file. [Apply]
// makes fixes in a text and skips those that clash. [FixFiles] makes them on disk, and refuses a file
// that has changed since it was checked. [Nearest] finds the name that a misspelt one probably meant.
//
// The packages under this one know nothing of flows either:
//
//	source     a file's text, and places in it as spans of bytes
//	styled     text for a terminal, escaped and measured in cells
//	render     faults as excerpts, SARIF and GitHub's annotations
//	explain    a page for each code, whose example a test runs
//	durable    writes that leave a file whole after a kill
//
// Start with fault.go.
package faults
