// Package unshared names the files of a tree that are neither shown to a model nor committed.
// The tools and git must agree on them, and so on which file a path leads to.
package unshared

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
)

// Env reports whether a file's name is ".env" or ".env.<anything>", in any case,
// and not that of an example such as ".env.example" or ".env.local.sample".
func Env(name string) bool {
	if !strings.HasPrefix(name, ".") {
		return false
	}
	parts := strings.Split(strings.ToLower(name), ".")
	return parts[1] == "env" && !slices.ContainsFunc(parts, func(part string) bool {
		return slices.Contains(Examples(), part)
	})
}

// Examples returns the words that mark a .env file as an example.
func Examples() []string {
	return []string{"example", "examples", "sample", "template", "tmpl", "tpl", "dist"}
}

const draftPrefix = ".combo-draft-"

// DraftOf returns the name under which a file is written before it is renamed
// into place. It is always the same, so writing again clears what a kill left.
func DraftOf(name string) string {
	sum := sha256.Sum256([]byte(name))
	return fmt.Sprintf("%s%x", draftPrefix, sum[:8])
}

// Draft reports whether a name came from [DraftOf].
func Draft(name string) bool { return strings.HasPrefix(name, draftPrefix) }
