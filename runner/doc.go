// Package runner walks a checked flow.
//
// Models produce values, and the walker decides from them what runs next. It reaches the world only
// through [Ports], so real runs, resumes, dry runs and the search for endings are all this one
// walker.
//
// Four types carry a walk:
//
//   - A life is one process's share of a run. It orders the journal, and holds the first pause or
//     error.
//   - A scope is one run of one sequence of nodes: a flow's root, a case, an iteration, an item or
//     a branch. Names are looked up in it.
//   - A visit is one execution of one node. Its path, such as "fix#2/tests", is its key in the
//     journal.
//   - An outcome is how a visit ended: with an output, with a failure that travels outwards until
//     `on-fail` absorbs it, or halted by a pause.
//
// [Walker.Run] starts a life and walks the root scope. For each node, scope.step starts a visit,
// visit.run calls the method of its kind, and visit.finish journals its end. A block opens inner
// scopes, and walks those in the same way. Before any port acts, the journal is made durable
// (visit.mayAct), and an act that must not be done twice records a mark first ([Once]).
//
// A resume is the same walk, from the top, over a history of the earlier lives' journal. A visit
// that was kept gives back what it ended with, and any other runs. What could come out differently
// a second time, such as a map's items, is journaled too.
//
// Start with ports.go, then visit.go. Each node kind has a file of its own, of which check.go is
// the smallest. history.go and kept.go are the resume.
package runner
