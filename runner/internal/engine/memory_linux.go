//go:build !race

package engine

import "syscall"

// limitData has the kernel refuse one huge allocation, which could be filled before a watcher sees it.
func limitData(bytes int64) {
	// Threads' stacks and the runtime's own tables count too.
	limit := uint64(bytes) + 512<<20
	// This fails only where the limit is already lower.
	_ = syscall.Setrlimit(syscall.RLIMIT_DATA, &syscall.Rlimit{Cur: limit, Max: limit})
}
