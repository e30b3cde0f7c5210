// Package startup keeps the garbage collector off until a command starts its work.
//
// The libraries of the program allocate just enough in their init functions to
// start a first collection, which frees almost nothing and is a tenth of the
// time of `combo check`. Go initialises ready packages in the order of their
// paths, so this one, which needs so little, comes before the largest of them.
//
// Checking one file may take 3.5 times as long as actionlint does, and without this it is at that limit.
package startup

import "runtime/debug"

var percent = debug.SetGCPercent(-1)

// Done gives the collector back the setting that the process started with.
func Done() { debug.SetGCPercent(percent) }
