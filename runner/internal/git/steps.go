package git

// Steps counts the changes that have been recorded in the run's own tree. With the record, that stands for the tree at this moment.
func (r *Record) Steps() int {
	w := r.lockOwn()
	defer w.mu.Unlock()
	return len(w.steps)
}
