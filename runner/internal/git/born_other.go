//go:build !linux && !darwin

package git

import "time"

// bornAt is not known here, so nothing in a folder that was once ignored passes for new.
func bornAt(string) time.Time { return time.Time{} }
