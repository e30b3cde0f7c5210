// Package ide is the editor's features, as plain structs over a [Snapshot]. It reads what the checker
// recorded and resolves no name itself. Every place is a span of bytes: lines, UTF-16 and URIs belong
// to package lsp.
//
// A [Snapshot] is the open buffers at one moment, over the disk. It is immutable: an edit makes a new
// one, with [Snapshot.With], so requests can run beside each other and beside the typing.
// Only a buffer with unsaved changes wins over its file, so with none the faults are those of `combo check`.
// [Snapshot.Document] checks one open file and gives a [Document], whose methods are the features,
// each in a file named after it.
//
// A keystroke checks the whole file again, and little else. Each open file has a view, which is the
// project as that file sees it. The view remembers each file and folder that it has read, and is kept
// until one of them changes. Features that reach past the open files, such as references and rename,
// use an index with a summary of each flow.
//
// Text that is being typed seldom parses. So completion checks a copy that is repaired at the cursor,
// and hover, colours and the outline read a copy with the broken lines blanked.
//
// Start with workspace.go, then document.go and view.go. hover.go is a typical feature.
package ide
