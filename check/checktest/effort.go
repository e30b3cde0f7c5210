package checktest

import (
	"os"
	"regexp"
	"testing"
)

// shortShare is how many times less a test does under -short.
const shortShare = 10

// Cases returns how many generated cases to try: count, or fewer under -short.
func Cases(count int) int {
	if testing.Short() {
		return max(count/shortShare, 1)
	}
	return count
}

// Stride is the step of a test that goes through every point at which a run can be killed, or a text cut.
// It takes them all when the variable CI is set, and otherwise a share.
func Stride() int {
	switch {
	case testing.Short():
		return shortShare
	case os.Getenv("CI") != "":
		return 1
	default:
		return 3
	}
}

// Prefixes returns a text as it stands while it is typed, from empty to whole, by the [Stride].
// Of a word, or of three or more in a row, it takes only the first letter and the whole, since a parser treats the rest alike.
func Prefixes(text string) []string {
	piece := regexp.MustCompile(`(?s)([a-zA-Z])[a-zA-Z]*(?:(?: [a-zA-Z]+){2,})?|.`)
	prefixes := []string{""}
	for i, at := range piece.FindAllStringSubmatchIndex(text, -1) {
		end, afterFirstLetter := at[1], at[3]
		if i%Stride() != 0 && end < len(text) {
			continue
		}
		if 0 < afterFirstLetter && afterFirstLetter < end {
			prefixes = append(prefixes, text[:afterFirstLetter])
		}
		prefixes = append(prefixes, text[:end])
	}
	return prefixes
}
