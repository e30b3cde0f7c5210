package tools

import "context"

// Witness is the run, as one turn's tools see it: it is told of each change that
// they make to their tree, and knows which files were there before it.
// Paths are absolute, and hold no symlink. It is safe for concurrent use.
type Witness interface {
	// Write calls write, which gives the file at path this content. ignoredBy is the
	// rule that makes git ignore a file that it created, such as ".gitignore:3:lib/".
	Write(ctx context.Context, path string, content []byte, write func() error) (ignoredBy string, err error)
	// Command calls run, which runs a command with that text, and during which any file may change.
	// It returns an error of its own, or nil.
	Command(ctx context.Context, text string, run func()) error
	// Foreign reports whether git does not track a file, and the run did not make it.
	// It may run git, so it is asked only about a file that bears a secret's name.
	Foreign(ctx context.Context, path string) bool
	// Ignored returns the test of whether git ignored a file or a folder, by any of the
	// user's rules, when the run came upon it. What the run itself wrote never is, nor
	// a folder that holds such a file. The test is cheap.
	Ignored(ctx context.Context) func(path string) bool
}
