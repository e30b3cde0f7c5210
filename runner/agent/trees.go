package agent

import (
	"cmp"
	"context"
	"math"
	"path/filepath"
	"sync"

	"golang.org/x/sync/semaphore"
)

// Trees lets into each tree either one turn that writes, or any number that only read. They enter in
// the order in which they came. The zero value is ready, and it is safe for concurrent use.
//
// A turn holds its tree while its delegates work, so those take turns under a Trees of their own.
type Trees struct {
	locks sync.Map // each spelling of a path to *semaphore.Weighted
}

// wholeTree is a writer's share of a tree. A reader's is 1.
const wholeTree = math.MaxInt32

// Enter waits until a turn may work in dir. Unless there is an error, which is ctx's, the caller must call leave.
func (t *Trees) Enter(ctx context.Context, dir string, writes bool) (leave func(), err error) {
	share := int64(1)
	if writes {
		share = wholeTree
	}
	lock := t.lock(dir)
	if err := lock.Acquire(ctx, share); err != nil {
		return nil, err
	}
	return func() { lock.Release(share) }, nil
}

func (t *Trees) lock(dir string) *semaphore.Weighted {
	lock, known := t.locks.Load(dir)
	if !known {
		// A path that cannot be resolved stands for itself.
		absolute, _ := filepath.Abs(dir)
		resolved, _ := filepath.EvalSymlinks(absolute)
		lock, _ = t.locks.LoadOrStore(cmp.Or(resolved, absolute, dir), semaphore.NewWeighted(wholeTree))
		lock, _ = t.locks.LoadOrStore(dir, lock)
	}
	return lock.(*semaphore.Weighted)
}
