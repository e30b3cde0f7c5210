// Package findings collects what reading one file finds: its faults, and each name in it with what
// that name means. Flows, agents, tests and scripted answers are all read through it, so their faults
// and their help in an editor are alike.
//
// A reader carries one [Report]. [Report.Add] adds a fault and returns it, for the caller to give it a
// hint or a fix. [Report.Mute] drops faults for text that an earlier mistake has already condemned. A
// file that passes a limit gets that one fault and no other.
//
// A [Ref] is one name as written, with its declaration, its type and each [Choice] that could stand in
// its place. The same ref gives "did you mean" to [Report.Suggest] and, when the report is recording,
// hover, completion and rename to an editor.
//
// A YAML mapping is read against a [Table], which has a [TableKey] for each key that it may hold, and
// for each key the [Form] of its value. [Table.Read] reports the keys that are unknown, mistyped or
// missing, and returns the [Values] that can be used.
//
// Start with report.go, then ref.go and table.go.
package findings
