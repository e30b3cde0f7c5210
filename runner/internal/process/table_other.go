//go:build !linux && !darwin

package process

// startTime is unknown here, so no recorded id is ever taken for a leftover.
func startTime(int) string { return "" }
