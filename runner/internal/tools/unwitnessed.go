package tools

import "context"

func (b *Box) witnessOf(dir, visit string) Witness {
	if b.Witness == nil {
		return unwitnessed{}
	}
	if witness := b.Witness(dir, visit); witness != nil {
		return witness
	}
	return unwitnessed{}
}

// unwitnessed is the [Witness] of a tree that nobody records, such as one outside git.
type unwitnessed struct{}

func (unwitnessed) Write(_ context.Context, _ string, _ []byte, write func() error) (string, error) {
	return "", write()
}

func (unwitnessed) Command(_ context.Context, _ string, run func()) error {
	run()
	return nil
}

func (unwitnessed) Foreign(context.Context, string) bool { return true }

func (unwitnessed) Ignored(context.Context) func(string) bool { return nothingIgnored }

func nothingIgnored(string) bool { return false }
