// Package progress adds up the journal of a run: how far each visit got, and what it spent.
//
// A journal is a list of facts, in the order in which they happened. A [Run] takes them
// one at a time, with [Run.Add], and can say at any moment where things stand. So one type
// serves a run that is live, one that ended long ago, and a dry run. It decides
// nothing and draws nothing: the walker reads the journal for itself when it
// resumes, and package plan does the drawing.
//
// A Run holds the same facts in two shapes:
//
//   - By place. A [Visit] is one time that a node runs, such as "fix#2/test". Visits form
//     a tree like the flow's, in which each iteration, item or branch is a level of its own,
//     called an arm. A visit shows what the last process to work on it left.
//   - By time. A [Life] is one process's share of the run, from a start or a resume to an end or a
//     kill. It has a [Span] for each visit that it worked on. Nothing is ever taken out of a
//     life, so [Run.Total] and [Run.Summary] count all that was paid for, even work that was done again.
//     A [Stretch] is the time that a life spent on a visit, whether it ended it or not.
//
// A job, which is an agent, a swarm or a script, has no nodes. Each of its turns is a visit at the root.
//
// Events, given to [Run.See], add what each subagent is doing just now. They may be lost, and no figure depends on them.
//
// Start with run.go, then visit.go and state.go. outcome.go tells good news from bad, and usage.go makes usage.json.
package progress
