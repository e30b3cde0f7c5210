package card

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/combo-flows/combo/runner"
	"github.com/combo-flows/combo/runner/journal"
)

// form is a question as it is being answered. Nothing starts out chosen, so a stray Enter answers no card.
type form struct {
	question *journal.Question
	options  []journal.Option
	// chosen is an index of options, or -1.
	chosen int
	typed  []rune
	// caret is an index of typed.
	caret int
}

func newForm(q *journal.Question) *form { return &form{question: q, options: options(q), chosen: -1} }

// options returns all that can be picked for a question: its own, then its `enough`.
func options(q *journal.Question) []journal.Option {
	if q.Form == journal.YesOrNo {
		return []journal.Option{{Label: "yes"}, {Label: "no"}}
	}
	if q.Enough != "" {
		return append(slices.Clip(q.Options), journal.Option{Label: q.Enough})
	}
	return q.Options
}

func (f *form) takesText() bool { return f.question.Form == journal.FreeText || f.question.Custom }

// numbered reports whether options go by their numbers too, which they cannot when a label is one.
func (f *form) numbered() bool {
	return !slices.ContainsFunc(f.options, func(o journal.Option) bool {
		_, err := strconv.Atoi(o.Label)
		return err == nil
	})
}

// press takes a key, and reports whether that ended the question.
func (f *form) press(k key) (reply string, done bool, err error) {
	switch k.name {
	case enter:
		return f.submit()
	case escape:
		return "", true, runner.ErrDeclined
	case endOfInput:
		return "", len(f.typed) == 0, runner.ErrDeclined
	case up, down:
		f.move(k.name)
	default:
		f.edit(k)
		f.chosen = f.match(strings.TrimSpace(string(f.typed)))
	}
	return "", false, nil
}

func (f *form) submit() (reply string, done bool, err error) {
	switch text := string(f.typed); {
	case f.chosen >= 0 && f.chosen == len(f.options)-1 && f.question.Enough != "":
		return "", true, runner.ErrDeclined
	case f.chosen >= 0:
		return f.options[f.chosen].Label, true, nil
	default:
		return text, f.question.Form == journal.FreeText || f.takesText() && strings.TrimSpace(text) != "", nil
	}
}

// move goes round the options, and through none, where typed text is the answer.
func (f *form) move(way name) {
	// The places are none, then each option, so the place of an option is one more than its index.
	places := len(f.options) + 1
	step := 1
	if way == up {
		step = places - 1
	}
	f.chosen = (f.chosen+1+step)%places - 1
	if f.chosen < 0 && !f.takesText() {
		f.move(way)
	}
}

// edit applies a key to the typed text.
func (f *form) edit(k key) {
	// from is where the text that the key erases starts. It ends at the caret.
	from := f.caret
	switch k.name {
	case text:
		f.typed = slices.Insert(f.typed, f.caret, k.char)
		f.caret++
		return
	case left:
		f.caret = max(f.caret-1, 0)
		return
	case right:
		f.caret = min(f.caret+1, len(f.typed))
		return
	case backspace:
		from = max(from-1, 0)
	case eraseLine:
		from = 0
	case eraseWord:
		before := strings.TrimRightFunc(string(f.typed[:from]), unicode.IsSpace)
		from = len([]rune(strings.TrimRightFunc(before, func(r rune) bool { return !unicode.IsSpace(r) })))
	default:
		return
	}
	f.typed = slices.Delete(f.typed, from, f.caret)
	f.caret = from
}

// match returns the option that typed text names, or -1: by its label, its
// number or, where text is no answer of its own, a start that only it has.
func (f *form) match(typed string) int {
	if i := slices.IndexFunc(f.options, func(o journal.Option) bool { return o.Label == typed }); i >= 0 || typed == "" {
		return i
	}
	if n, err := strconv.Atoi(typed); err == nil && f.numbered() && 1 <= n && n <= len(f.options) {
		return n - 1
	}
	found := -1
	for i, option := range f.options {
		if !f.takesText() && strings.HasPrefix(strings.ToLower(option.Label), strings.ToLower(typed)) {
			if found >= 0 {
				return -1
			}
			found = i
		}
	}
	return found
}
