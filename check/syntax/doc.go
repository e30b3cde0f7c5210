// Package syntax reads frontmatter, YAML and sections, and gives every part its exact span of bytes.
// It knows nothing of what the keys mean.
//
// [ParseDocument] reads a flow, an agent or a skill into a [Document]: a tree of [Value] for the
// frontmatter, and a body that is cut into one [Section] for each `##` heading. [ParseYAML] reads a
// file that is all YAML. Each gives a tree or a single fault, never both.
//
// yaml.v3 does the parsing, and most of this package makes up for what it lacks. mask.go first hides
// the characters that it misreads. build.go then turns its nodes into values, finds where each one
// ends, and holds aliases to a budget. When it fails, explain.go looks for the likely cause, such as a
// tab or a missing quote, since its own message seldom names it. A scalar's [Offsets] map its decoded
// text back to the file, so that a fault can point inside a quoted condition.
//
// The rest serves fixes and the editor. [Scalar] and [AddPair] write YAML. [Repairs] completes a line
// that is half typed, so that it parses. [Reparse] reuses the unchanged nodes of an earlier text.
//
// Start with value.go, then document.go and yaml.go.
package syntax
