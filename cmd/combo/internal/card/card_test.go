package card

import (
	"bytes"
	"encoding/json"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/combo-flows/combo/cmd/combo/internal/term"
	"github.com/combo-flows/combo/runner"
	"github.com/combo-flows/combo/runner/journal"
)

func cardOf(labels ...string) journal.Question {
	q := journal.Question{Form: journal.Card, Text: "Which?"}
	for _, label := range labels {
		q.Options = append(q.Options, journal.Option{Label: label})
	}
	return q
}

// ask returns the output as JSON, or the error, and what was drawn.
func ask(t *testing.T, q journal.Question, in io.Reader, timeout time.Duration) (result, drawn string) {
	t.Helper()
	var screen bytes.Buffer
	listening := false
	terminal := &Terminal{
		out: term.NewSized(&screen, func() (int, int) { return 40, 10 }), keys: &keyboard{in: in},
		listen: func() (func(), error) {
			listening = true
			return func() { listening = false }, nil
		},
	}
	output, err := terminal.Ask(t.Context(), runner.Ask{Question: &q, Timeout: timeout})
	if listening || !strings.HasSuffix(screen.String(), string(unmarkPastes)) {
		t.Error("the terminal was not put back")
	}
	if err != nil {
		return err.Error(), screen.String()
	}
	data, _ := json.Marshal(output)
	return string(data), screen.String()
}

func TestKeys(t *testing.T) {
	yesOrNo := journal.Question{Form: journal.YesOrNo}
	free := journal.Question{Form: journal.FreeText}
	custom := cardOf("pg", "lite")
	custom.Custom = true
	enough := cardOf("a", "b")
	enough.Enough = "Stop"
	const declined, paused = "the question was declined", "paused (question): the terminal cannot be read: EOF"
	for _, c := range []struct {
		question   journal.Question
		keys, want string
	}{
		{yesOrNo, "Y\r", `{"yes":true}`},
		{yesOrNo, "\r\r2\r", `{"yes":false}`},
		{yesOrNo, "\x1b[A\r", `{"yes":false}`},
		{yesOrNo, "maybe\r", paused},
		{yesOrNo, "\x04", declined},
		{cardOf("ship", "shelve"), "sh\re\r", `{"answer":"shelve","answered":true,"custom":false}`},
		{cardOf("ship", "hold"), "\x1b[B\x1bOB\x1b[B\r", `{"answer":"ship","answered":true,"custom":false}`},
		{cardOf("2", "4"), "1\r\x7f2\r", `{"answer":"2","answered":true,"custom":false}`},
		{custom, "\r2\r", `{"answer":"lite","answered":true,"custom":false}`},
		{custom, "2 of each\r", `{"answer":"2 of each","answered":true,"custom":true}`},
		{custom, "p\r", `{"answer":"p","answered":true,"custom":true}`},
		{enough, "3\r", declined},
		{free, "\r", `""`},
		{free, "gone\x15日本 x\x17語\x1b[D\x1b[D\x7f\x1b[C!\x1b[15~\r", `"日 !語"`},
		{free, pasteStart + "one\rtwo\r" + pasteEnd + "\r", `"one\ntwo\n"`},
	} {
		for _, in := range []io.Reader{strings.NewReader(c.keys), iotest.OneByteReader(strings.NewReader(c.keys))} {
			synctest.Test(t, func(t *testing.T) {
				if got, _ := ask(t, c.question, in, 0); got != c.want {
					t.Errorf("%q gave %s, want %s", c.keys, got, c.want)
				}
			})
		}
	}
}

func TestWaiting(t *testing.T) {
	for typed, want := range map[string]string{"\x1b": "the question was declined", "y": "timeout: nobody answered within 1m0s"} {
		synctest.Test(t, func(t *testing.T) {
			silence, end := io.Pipe()
			defer end.Close()
			if got, _ := ask(t, cardOf("y", "n"), io.MultiReader(strings.NewReader(typed), silence), time.Minute); got != want {
				t.Errorf("%q gave %s, want %s", typed, got, want)
			}
		})
	}
}

func TestALongCardIsWrittenOnceAndAsText(t *testing.T) {
	q := cardOf(append(strings.Split("abcdefghijkl", ""), "\x1b]0;title\a")...)
	_, drawn := ask(t, q, iotest.OneByteReader(strings.NewReader("\t\t\r")), 0)
	if strings.Count(drawn, "12. l") != 1 || !strings.Contains(drawn, "❯ 2. b") || strings.Contains(drawn, "\x1b]") {
		t.Errorf("it drew %q", drawn)
	}
}
