package cond

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/combo-flows/combo/check/syntax"
	"github.com/combo-flows/combo/faults/source"
)

// A token's kind is its own text for punctuation, else one of these.
const (
	word    = "a"
	literal = "0"
)

type token struct {
	kind string
	span source.Span
	// value is a literal's value, or the length of a run of `!`.
	value any
}

// mistake is a fault of syntax, at a span of the condition's text.
type mistake struct {
	span          source.Span
	message, hint string
	// instead is what to write in its place, when that is certain.
	instead string
}

// scan splits a condition into the tokens of the subset, and finds the first text
// that is outside it. It goes on past a mistake, so that every name is seen.
func scan(text string, d dialect) ([]token, *mistake) {
	s := scanner{dialect: d, text: text, tokens: make([]token, 0, 16)}
	for s.at < len(text) {
		s.start = s.at
		switch r, size := utf8.DecodeRuneInString(text[s.at:]); {
		case unicode.IsSpace(r):
			s.at += size
		case isDigit(text, s.at) || r == '-' && isDigit(text, s.at+1) && !s.afterOperand():
			s.number()
		case syntax.IsNameByte(text[s.at]):
			s.word()
		case r == '"' || r == '\'':
			s.string()
		default:
			s.punctuation(size)
		}
	}
	return s.tokens, s.mistake
}

type scanner struct {
	dialect
	text      string
	start, at int
	tokens    []token
	mistake   *mistake
}

func (s *scanner) span() source.Span { return source.Span{Start: s.start, End: s.at} }

func (s *scanner) emit(kind string, value any) {
	s.tokens = append(s.tokens, token{kind, s.span(), value})
}

func (s *scanner) refuse(message, hint, instead string) {
	if s.mistake == nil {
		s.mistake = &mistake{s.span(), message, hint, instead}
	}
}

func (s *scanner) after(kinds ...string) bool {
	for _, kind := range kinds {
		if len(s.tokens) > 0 && s.tokens[len(s.tokens)-1].kind == kind {
			return true
		}
	}
	return false
}

func (s *scanner) afterOperand() bool { return s.after(word, literal, ")", "]", "}") }

func isDigit(text string, i int) bool { return i < len(text) && '0' <= text[i] && text[i] <= '9' }

func (s *scanner) skip(keep func(at int) bool) {
	for s.at < len(s.text) && keep(s.at) {
		s.at++
	}
}

func (s *scanner) number() {
	s.at++
	s.skip(func(at int) bool {
		exponentSign := strings.IndexByte("+-", s.text[at]) >= 0 && strings.IndexByte("eE", s.text[at-1]) >= 0
		return syntax.IsNameByte(s.text[at]) || (s.text[at] == '.' || exponentSign) && isDigit(s.text, at+1)
	})
	written := s.text[s.start:s.at]
	value, err := strconv.ParseFloat(written, 64)
	if err != nil || strings.ContainsAny(written, "xX_") {
		s.refuse(fmt.Sprintf("`%s` is not a decimal number", syntax.Clip(written)), "write a number as 3, -2.5 or 1e6", "")
	}
	s.emit(literal, value)
}

// word reads a name with any dashes in it, which are a mistake of their own.
func (s *scanner) word() {
	s.skip(func(at int) bool {
		return syntax.IsNameByte(s.text[at]) || s.text[at] == '-' && at+1 < len(s.text) && syntax.IsNameByte(s.text[at+1])
	})
	written, isField := s.text[s.start:s.at], s.after(".")
	switch {
	case !isField && (written == "true" || written == "false"):
		s.emit(literal, written == "true")
		return
	case !isField && written == "in":
		s.emit(written, nil)
		return
	case strings.Contains(written, "-"):
		s.refuse(fmt.Sprintf("`%s` holds a dash, which no name may", syntax.Clip(written)), "there is no subtraction either", "")
	case written == "null" && !isField:
		s.refuse("a condition has no `null`", "test for an absent field with `has(a.b)`", "")
	case Reserved(written):
		s.refuse(fmt.Sprintf("`%s` is a reserved word, which a condition cannot use as a name", written), "rename it", "")
	case s.at < len(s.text) && strings.IndexByte(`"'`, s.text[s.at]) >= 0 && strings.Trim(written, "rRbB") == "":
		s.refuse("a condition has no raw or byte strings", "drop the prefix", "")
	}
	s.emit(word, nil)
}

func (s *scanner) string() {
	quote := s.text[s.at]
	if strings.HasPrefix(s.text[s.at:], strings.Repeat(string(quote), 3)) {
		s.at += 3
		s.refuse("a condition has no triple-quoted strings", "use one quote on each side", "")
		return
	}
	var value strings.Builder
	for s.at++; s.at < len(s.text) && s.text[s.at] != '\n' && s.text[s.at] != '\r'; s.at++ {
		switch c := s.text[s.at]; {
		case c == quote:
			s.at++
			s.emit(literal, value.String())
			return
		case c == '\\' && s.at+1 < len(s.text):
			value.WriteByte(s.escape())
		default:
			value.WriteByte(c)
		}
	}
	s.refuse("this string is never closed", "unquoted, YAML also ends a value at ` #`: then quote the whole condition", "")
}

func (s *scanner) escape() byte {
	s.at++
	if i := strings.IndexByte(`\"'nrt`, s.text[s.at]); i >= 0 {
		return "\\\"'\n\r\t"[i]
	}
	if s.mistake == nil {
		_, size := utf8.DecodeRuneInString(s.text[s.at:])
		s.mistake = &mistake{
			span:    source.Span{Start: s.at - 1, End: s.at + size},
			message: "a condition does not have this escape", hint: `the escapes are \\ \" \' \n \r \t`,
		}
	}
	return 0
}

// nearOperators are other languages' spellings, longest first, with ours.
var nearOperators = [...][2]string{{"===", "=="}, {"!==", "!="}, {"<>", "!="}, {"=<", "<="}, {"=>", ">="}}

func (s *scanner) punctuation(size int) {
	rest := s.text[s.at:]
	for _, near := range nearOperators {
		if strings.HasPrefix(rest, near[0]) {
			s.at += len(near[0])
			s.refuse(fmt.Sprintf("`%s` is not an operator", near[0]), "write `"+near[1]+"`", near[1])
			return
		}
	}
	for _, kind := range [...]string{".", "==", "&&", "||", "!=", "<=", ">=", "<", ">", "(", ")", "[", "]", ",", "!"} {
		if strings.HasPrefix(rest, kind) {
			s.at += len(kind)
			s.operator(kind)
			return
		}
	}
	s.at += size
	switch written := rest[:size]; {
	case s.isExpression && strings.ContainsAny(written, "+?:{}"):
		s.emit(written, nil)
	case strings.HasPrefix(rest, "//"):
		s.at = len(s.text)
		s.refuse("a condition has no comments", "use a YAML comment, after ` #`", "")
	case strings.ContainsAny(written, "=&|"):
		s.refuse(fmt.Sprintf("`%s` is not an operator", written), "write `"+written+written+"`", written+written)
	case s.isExpression && strings.ContainsAny(written, "-*/%"):
		s.refuse("an expression has no arithmetic but `+`", "", "")
	case s.isExpression && written == "$":
		s.refuse("an expression has no templates", `join its parts with +, as in "Fix " + input.title`, "")
	case strings.ContainsAny(written, "+-*/%"):
		s.refuse("a condition has no arithmetic", "have a node give the value that you want to compare", "")
	case strings.ContainsAny(written, "?:"):
		s.refuse("a condition has no `?:`", "use `&&` and `||`, or another case", "")
	case strings.ContainsAny(written, "${}"):
		s.refuse("a condition has no maps and no templates", "write an address bare, as in `review.output.approved`", "")
	case strings.ContainsAny(written, "“”‘’"):
		s.refuse("this is a typographic quote", `write " or '`, "")
	default:
		s.refuse(fmt.Sprintf("`%s` has no meaning in a condition", written), "", "")
	}
}

func (s *scanner) operator(kind string) {
	switch {
	case kind == "." && isDigit(s.text, s.at) && !s.afterOperand():
		s.refuse("a number starts with a digit", "write `0.`", "0.")
	case kind == "!" && s.after("!"):
		// cel-go would fold `!!a` to `a`, so it is shown one `!` for a run.
		run := &s.tokens[len(s.tokens)-1]
		run.span.End, run.value = s.at, run.count()+1
	case kind == "!":
		s.emit(kind, 1)
	default:
		s.emit(kind, nil)
	}
}

func (t token) count() int {
	count, _ := t.value.(int)
	return count
}

// nesting returns how deep brackets and negations go.
func nesting(tokens []token) int {
	depth, deepest := 0, 0
	for _, t := range tokens {
		switch t.kind {
		case "(", "[", "{":
			depth++
		case ")", "]", "}":
			depth = max(depth-1, 0)
		}
		deepest = max(deepest, depth, t.count())
	}
	return deepest
}
