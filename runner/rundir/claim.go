package rundir

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

const (
	claimFile = "combo-writer.lock"
	// claimantFile is apart from the lock, since Windows lets nobody else read a locked file.
	claimantFile = "combo-writer.txt"
)

// Claim is the right to write in a tree, which one process has at a time. The kernel takes it from one that dies.
type Claim struct {
	dir  string
	lock *flock.Flock
}

// Claimed is the error for a tree that another process writes in.
type Claimed struct {
	// By is what that process gave to [Claim.Sign]. It is empty just after its claim.
	By string
}

func (c *Claimed) Error() string { return cmp.Or(c.By, "another run") + " is writing in this tree" }

// ClaimTree claims the tree to which a folder belongs, such as its git directory. Its error may be a [*Claimed].
func ClaimTree(dir string) (*Claim, error) {
	path := filepath.Join(dir, claimFile)
	for {
		lock, err := acquire(path, "the tree")
		if errors.Is(err, ErrLive) {
			claimant, _ := os.ReadFile(filepath.Join(dir, claimantFile))
			return nil, &Claimed{By: string(claimant)}
		}
		if err != nil {
			return nil, err
		}
		// The last holder removes the file, and a lock on a removed file keeps nobody out.
		held, errHeld := lock.Stat()
		named, errNamed := os.Stat(path)
		if errHeld != nil || errNamed == nil && os.SameFile(held, named) {
			_ = os.Remove(filepath.Join(dir, claimantFile)) // A killed holder leaves its name.
			return &Claim{dir: dir, lock: lock}, nil
		}
		_ = lock.Unlock()
	}
}

// ClaimProject is [ClaimTree] for a project that has no git directory to write in.
func ClaimProject(root string) (*Claim, error) {
	if err := makeIgnored(Home(root), 0o755); err != nil {
		return nil, err
	}
	return ClaimTree(Home(root))
}

// Sign says who holds the claim, for whoever is refused. c may be nil.
func (c *Claim) Sign(claimant string) {
	if c != nil {
		_ = os.WriteFile(filepath.Join(c.dir, claimantFile), []byte(claimant), 0o600) // Without it, a refusal only lacks the name.
	}
}

// Release gives the claim up, and leaves no file. c may be nil.
func (c *Claim) Release() {
	if c == nil || !c.lock.Locked() {
		return
	}
	_ = os.Remove(filepath.Join(c.dir, claimantFile))
	_ = os.Remove(c.lock.Path())
	_ = c.lock.Unlock()
}
