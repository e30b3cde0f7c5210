package faults

// FixInRounds checks and fixes in turn until a round fixes nothing, since one fix can uncover the next fault,
// or clash with another. Of fix's errors it returns only the last, as each round tries again what failed.
func FixInRounds(check func() ([]Fault, error), fix func([]Fault) (fixed []Fault, err error)) error {
	const mostRounds = 20
	for range mostRounds {
		found, err := check()
		if err != nil {
			return err
		}
		fixed, err := fix(found)
		if len(fixed) == 0 {
			return err
		}
	}
	return nil
}
