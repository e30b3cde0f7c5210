// Package dryrun runs a flow with no model, no process and no write. [Run] walks
// a flow once, and [Paths] finds every way in which it can end.
//
// Neither has an interpreter of its own. Both use the real walker, with a player
// for its ports: when the walker wants a turn, a check, a commit or a person's
// reply, the player hands it an answer. That comes from the user's [answers.Set]
// or, where that has none, from the search.
//
// The search has three parts, which docs/search.md follows through one flow:
//
//  1. Package needs works out what the flow's decisions can tell about each value.
//  2. The menu turns that into a few options for each node: the answers and the
//     failures that are worth trying. A run is then just a trail, which is the
//     number of the option taken at each choice.
//  3. The search runs trails until every option has been tried at every point. A point
//     is a moment at which an answer is needed. Runs that no later decision can tell
//     apart meet at the same point, which keeps the graph small.
//
// The results are read off that graph. [Paths] takes the shortest trail to each
// ending, [Run] makes up its answers from the trail to success through the most nodes,
// and [Report.Tour] picks trails that cover the flow. Each is run again before it is shown.
// [Prove] adds a rule's condition to the decisions, and takes the shortest trail that breaks it.
//
// Start with dryrun.go and player.go. For the search, read menu.go, graph.go and
// search.go, then trial.go for one of its runs, and tracker.go for how runs are told apart.
package dryrun
