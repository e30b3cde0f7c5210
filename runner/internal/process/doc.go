// Package process runs child processes so that none outlives its command. Checks, the bash tool,
// git and the coding CLIs all start here.
//
// A run has one [Runner]. [Runner.Run] takes a [Command], removes the providers' keys from its
// environment (env.go), and starts it with no terminal, as the leader of a group of its own
// (group_unix.go, group_windows.go). When the child ends, times out or is cancelled, the whole
// group is ended. pipes.go keeps a grandchild that holds an output open from holding up the caller.
//
// [Runner.Check] runs a project's [Script] on top of that. It finds the interpreter
// (interpreter.go), gives the script its input, and cuts a long output down to a report
// (report.go).
//
// This process may itself be killed, and two things prepare for that:
//
//   - The groups that are live are noted in a folder, so that the run's next life can end them
//     ([Runner.EndLeftovers]).
//   - [Runner.Tether] lets that life learn when the last child ended, and so which changes to the
//     tree were theirs.
//
// Start with process.go. The table files read each system's list of processes.
package process
