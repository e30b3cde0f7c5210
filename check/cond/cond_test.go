package cond_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/combo-flows/combo/check/cond"
	"github.com/combo-flows/combo/check/types"
	"github.com/combo-flows/combo/faults/source"
)

var names = []types.Field{
	types.Required("n", types.Number),
	types.Required("s", types.String),
	types.Required("list", types.List(types.Object(types.Optional("n", types.Number)))),
	types.Required("hue", types.Enum(source.Location{}, "red", "green")),
	types.Required("good", types.Ended(types.Object(types.Required("yes", types.Boolean), types.Optional("note", types.String)))),
	types.Required("bad", types.Ended(types.Confirmation)),
}

const values = `{"n": 2, "s": "é\n", "list": [{}, {"n": 1}], "hue": "red",
	"good": {"ok": true, "output": {"yes": true}}, "bad": {"ok": false}}`

func TestEval(t *testing.T) {
	var scope map[string]any
	if err := json.Unmarshal([]byte(values), &scope); err != nil {
		t.Fatal(err)
	}
	const absent = "`bad.output.yes` cannot be read, because `output` is absent"
	for text, want := range map[string]string{
		`n == 2.0 && n > -1 && n < 1e1 && n in [1, 2,]`: "true",
		`n < 99999999999999999999999`:                   "true",
		`size(s) == 2 && s == 'é\n' && size(list) == n`: "true",
		`size(list) in [2] && size(list) < 2.5`:         "true",
		`!!good.ok && !!!bad.ok`:                        "true",
		`hue in ["green"] || hue != "red"`:              "false",
		`has(good.output.note) || has(bad.output)`:      "false",
		`bad.output.yes`:                                absent,
		`!bad.output.yes`:                               absent,
		`bad.output.yes && good.ok`:                     absent,
		`bad.output.yes || good.ok`:                     "true",
		`bad.output.yes && bad.ok`:                      "false",
		`has(bad.output.yes)`:                           "`has(bad.output.yes)` cannot be read, because `output` is absent",
		`list.exists(n, n.n == 1)`:                      "true",
		`list.all(x, x.n == 2)`:                         "false",
		`list.all(x, x.n == 1)`:                         "`x.n` cannot be read, because `n` is absent",
		`list.all(a, list.exists(b, has(b.n)))`:         "true",
	} {
		c, found := cond.Compile(source.NewFile("test", text), names...)
		if c == nil {
			t.Errorf("%s: %v", text, found)
			continue
		}
		holds, err := c.Eval(func(name string) (any, bool) { v, ok := scope[name]; return v, ok })
		got := fmt.Sprint(holds)
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

// Each case marks the text at fault with « and ».
func TestFaultRanges(t *testing.T) {
	for marked, want := range map[string]string{
		`s == "é😀" && hue == «"rde"»`:       "condition-enum-value",
		`hue in ["red", «"x"», "y"]`:        "condition-enum-value",
		`«(n) == ("a")»`:                    "condition-type",
		`!!«n»`:                             "condition-type",
		`size((«n»)) > 0`:                   "condition-type",
		"good.ok &&\n good.«yes»":           "condition-unknown-address",
		`n > 1 «and» n < 2`:                 "condition-syntax",
		`list«[0]».n > 1`:                   "condition-syntax",
		`good.ok «&&»`:                      "condition-syntax",
		`size«(»list`:                       "condition-syntax",
		`n > 1 «n»`:                         "condition-syntax",
		`n > 1«)»`:                          "condition-syntax",
		`.«n» > 1`:                          "condition-syntax",
		`s == "a«\é»"`:                      "condition-syntax",
		`n < «1e999»`:                       "condition-syntax",
		`list.«size»() > 1`:                 "condition-syntax",
		`good.«true»`:                       "condition-syntax",
		"«" + strings.Repeat("(", 65) + "»": "limit-exceeded",
	} {
		text := strings.NewReplacer("«", "", "»", "").Replace(marked)
		_, found := cond.Compile(source.NewFile("test", text), names...)
		if len(found) != 1 {
			t.Errorf("%s: got %v", marked, found)
			continue
		}
		span := found[0].Span
		if got := text[:span.Start] + "«" + text[span.Start:span.End] + "»" + text[span.End:]; got != marked || string(found[0].Code) != want {
			t.Errorf("got %s %s, want %s %s", found[0].Code, got, want, marked)
		}
	}
}
