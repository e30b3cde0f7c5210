package card

import (
	"context"
	"strings"

	"github.com/combo-flows/combo/faults/styled"
	"github.com/combo-flows/combo/runner/journal"
)

// Lines gives take each line that the person enters, until ctx is done or they
// press Ctrl+D. It draws nothing: show gets the line as it is being typed.
func (t *Terminal) Lines(ctx context.Context, show func(styled.Line), take func(string)) error {
	restore, err := t.listen()
	if err != nil {
		return err
	}
	defer restore()
	t.out.Control(markPastes, nil, "")
	defer t.out.Control(unmarkPastes, nil, "")
	f := newForm(&journal.Question{Form: journal.FreeText})
	for {
		columns, _ := t.out.Size()
		show(f.entryLine(columns - 1))
		keys, err := t.keys.read(ctx, nil)
		if err != nil {
			return err
		}
		for _, key := range keys {
			switch typed := string(f.typed); {
			case key.name == endOfInput && typed == "":
				return nil
			case key.name == enter && strings.TrimSpace(typed) != "":
				f.typed, f.caret = nil, 0
				take(typed)
			default:
				f.edit(key)
			}
		}
	}
}
