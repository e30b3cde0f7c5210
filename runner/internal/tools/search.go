package tools

import (
	"bytes"
	"fmt"
	"os"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"
)

// query is a compiled search.
type query struct {
	pattern *regexp.Regexp
	// Every line that matches holds one of the needles. Looking for them first is
	// many times faster than package regexp. With none, each line is tried.
	needles [][]byte
	// folded says that the needles are in lower case, for text that was lowered too.
	folded         bool
	context, limit int
}

func newQuery(args grepArgs) (*query, error) {
	expression := args.Pattern
	if args.Literal {
		expression = regexp.QuoteMeta(expression)
	}
	if args.IgnoreCase {
		expression = "(?i)" + expression
	}
	pattern, err := regexp.Compile(expression)
	if err != nil {
		return nil, fmt.Errorf("%w; set literal to search for plain text", err)
	}
	parsed, err := syntax.Parse(expression, syntax.Perl)
	if err != nil {
		return nil, err
	}
	q := &query{pattern: pattern, context: args.Context, limit: args.Limit}
	for _, needle := range q.required(parsed) {
		if q.folded {
			needle = lowerASCII(nil, needle)
		}
		q.needles = append(q.needles, needle)
	}
	return q, nil
}

// required returns texts of which every match of re holds one, or nil when it finds none.
func (q *query) required(re *syntax.Regexp) [][]byte {
	var needles [][]byte
	switch re.Op { //nolint:exhaustive // Finding no text is right for any operator: the file is then searched in full.
	case syntax.OpLiteral:
		fold := re.Flags&syntax.FoldCase != 0
		q.folded = q.folded || fold
		// U+FFFD matches any broken byte, and only ASCII is lowered.
		inexact := func(r rune) bool { return r == utf8.RuneError || fold && r >= utf8.RuneSelf }
		for _, run := range bytes.FieldsFunc([]byte(string(re.Rune)), inexact) {
			if len(run) > shortest(needles) {
				needles = [][]byte{run}
			}
		}
	case syntax.OpCapture, syntax.OpPlus, syntax.OpConcat:
		for _, sub := range re.Sub {
			if some := q.required(sub); shortest(some) > shortest(needles) {
				needles = some
			}
		}
	case syntax.OpAlternate:
		for _, sub := range re.Sub {
			some := q.required(sub)
			if some == nil {
				return nil
			}
			needles = append(needles, some...)
		}
	}
	return needles
}

func shortest(needles [][]byte) int {
	if len(needles) == 0 {
		return 0
	}
	return len(slices.MinFunc(needles, func(a, b []byte) int { return len(a) - len(b) }))
}

// lowerASCII keeps every offset, which [bytes.ToLower] does not. It reuses buffer.
func lowerASCII(buffer, text []byte) []byte {
	buffer = append(buffer[:0], text...)
	var lower [256]byte
	for b := range lower {
		lower[b] = byte(b)
		if 'A' <= b && b <= 'Z' {
			lower[b] += 'a' - 'A'
		}
	}
	for i, b := range buffer {
		buffer[i] = lower[b]
	}
	return buffer
}

// searcher runs a query over one file after another, reusing its memory.
type searcher struct {
	*query
	saved, lowered []byte
	// folder is open on the slash path dir, unless that is empty.
	folder *os.Root
	dir    string
	// next holds where each needle next occurs, so that no text is scanned twice.
	next []int
}

// search returns a file's matches, each with its context, up to one past the limit.
func (s *searcher) search(rel string, text []byte) []string {
	haystack := text
	if s.folded {
		s.lowered = lowerASCII(s.lowered, text)
		haystack = s.lowered
	}
	s.next = slices.Repeat([]int{-1}, len(s.needles))
	var hits []hit
	for at := 0; len(hits) <= s.limit; {
		candidate := s.candidate(haystack, at)
		if candidate >= len(text) {
			break
		}
		start := at + bytes.LastIndexByte(text[at:candidate], '\n') + 1
		var line []byte
		line, at = lineAt(text, start)
		if s.pattern.Match(line) {
			hits = append(hits, hit{start: start, column: s.pattern.FindIndex(line)[0]})
		}
	}
	return s.format(rel, text, hits)
}

// candidate returns the first offset from at whose line may match, or the end of the text.
func (s *searcher) candidate(haystack []byte, at int) int {
	if len(s.needles) == 0 {
		return at
	}
	for i, needle := range s.needles {
		if s.next[i] < at {
			s.next[i] = len(haystack)
			if found := bytes.Index(haystack[at:], needle); found >= 0 {
				s.next[i] = at + found
			}
		}
	}
	return slices.Min(s.next)
}

// hit is a matching line, by the offset of its start and of the match in it.
type hit struct{ start, column int }

func (q *query) format(rel string, text []byte, hits []hit) []string {
	var matches []string
	at, number := 0, 1 // the first line that was not shown
	for i, h := range hits {
		from := h.start
		for back := 0; back < q.context && from > at; back++ {
			from = bytes.LastIndexByte(text[:from-1], '\n') + 1
		}
		number += bytes.Count(text[at:from], []byte{'\n'})
		at = from
		end := len(text)
		if i+1 < len(hits) {
			end = hits[i+1].start
		}
		var lines []string
		for after := 0; at < end && after <= q.context; number++ {
			mark, focus := '-', 0
			if at == h.start {
				mark, focus = ':', h.column
			}
			if at >= h.start {
				after++
			}
			var line []byte
			line, at = lineAt(text, at)
			lines = append(lines, fmt.Sprintf("%s%c%d%c%s", rel, mark, number, mark, excerpt(line, focus)))
		}
		matches = append(matches, strings.Join(lines, "\n"))
	}
	return matches
}

// lineAt returns the line that starts at start, without its end, and the start of the next.
func lineAt(text []byte, start int) (line []byte, next int) {
	line, rest, _ := bytes.Cut(text[start:], []byte{'\n'})
	return bytes.TrimSuffix(line, []byte{'\r'}), len(text) - len(rest)
}
