package launch

import "cmp"

// maxRequests returns the bound on a turn's requests that this life or the run was given, or 0.
func (r *Run) maxRequests() int { return cmp.Or(r.options.MaxRequests, r.settings.MaxRequests) }
