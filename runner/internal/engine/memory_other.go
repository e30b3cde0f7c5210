//go:build !linux || race

package engine

// limitData does nothing where the kernel has no such limit, or where the race detector's own memory would count.
func limitData(int64) {}
