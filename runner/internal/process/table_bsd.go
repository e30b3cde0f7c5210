//go:build unix && !linux && !darwin

package process

// The process table is not read here: only the leader's own process group is ended.

func processes() []int       { return nil }
func environment(int) []byte { return nil }
