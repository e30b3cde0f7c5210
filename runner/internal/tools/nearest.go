package tools

import (
	"fmt"
	"iter"
	"strings"
)

// nearest shows the lines of text that are most like wanted: of all runs of as
// many lines, the one that shares the largest part of its trigrams.
func nearest(text, wanted string) string {
	grams, size := map[string]bool{}, 0
	for line := range strings.Lines(wanted) {
		for gram := range trigrams(line) {
			grams[gram] = true
			size++
		}
	}
	lines := strings.Split(text, "\n")
	height := min(strings.Count(strings.Trim(wanted, "\n"), "\n")+1, len(lines))
	// shared[i] and all[i] count the trigrams of the lines before i.
	shared, all := make([]int, len(lines)+1), make([]int, len(lines)+1)
	best, bestScore := -1, 0.2
	for i, line := range lines {
		shared[i+1], all[i+1] = shared[i], all[i]
		for gram := range trigrams(line) {
			all[i+1]++
			if grams[gram] {
				shared[i+1]++
			}
		}
		if from := i + 1 - height; from >= 0 {
			if score := 2 * float64(min(shared[i+1]-shared[from], size)) / float64(all[i+1]-all[from]+size+1); score > bestScore {
				best, bestScore = from, score
			}
		}
	}
	if best < 0 {
		return "Nothing is like it; read the file again."
	}
	return describeNearest(lines[best:best+height], best+1, wanted)
}

func describeNearest(lines []string, first int, wanted string) string {
	const mostLines = 40
	difference := ""
	if strings.Join(strings.Fields(strings.Join(lines, " ")), " ") == strings.Join(strings.Fields(wanted), " ") {
		difference = ", and differs only in white space"
	}
	shown := listing{limit: mostLines}
	for _, line := range lines {
		shown.add(excerpt([]byte(line), 0))
	}
	return fmt.Sprintf("The nearest text starts on line %d%s:\n%s", first, difference, shown.String("lines", "Read the file for the rest."))
}

func trigrams(line string) iter.Seq[string] {
	line = strings.TrimSpace(line)
	return func(yield func(string) bool) {
		for i := range len(line) - 2 {
			if !yield(line[i : i+3]) {
				return
			}
		}
	}
}
