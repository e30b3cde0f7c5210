// Package lsp is the wire of the language server: the connection, the open documents, positions and
// publishing. Each handler converts its parameters, calls package ide, and converts the answer back.
// Nothing here knows what a flow means.
//
// [Serve] answers one client. Notifications, such as edits, run in the order in which they came, and
// each edit replaces the server's snapshot. A request takes the snapshot of its place in that order,
// and then runs beside the others, so a slow one never holds up the typing. A handler that panics
// fails its own request, and the connection stays open.
//
// The handlers are methods of message, which is one request with its snapshot. Its mapper turns paths
// and spans of bytes into URIs and positions, in the encoding that the client chose.
//
// Diagnostics are sent by the publisher, on a goroutine of its own. It checks the edited file first,
// then the other open ones, and drops the rest of its round when a newer edit comes. Files that are
// not open wait until the user pauses. From then on it watches the disk for a change in anything that it read.
//
// Start with serve.go, then sync.go and publish.go. Most tests are txtar files in testdata, which
// fixture_test.go plays through the wire.
package lsp
