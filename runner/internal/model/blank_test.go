package model_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/combo-flows/combo/runner/agent"
	mt "github.com/combo-flows/combo/runner/model/modeltest"
)

func stopped(reply mt.Reply, reason string) mt.Reply {
	reply.Stop = reason
	return reply
}

func TestOnlyAFinishedReplyWithAnAnswerEndsATurn(t *testing.T) {
	const malformed = "function_call_filter: MALFORMED_FUNCTION_CALL"
	blank, lost, done := mt.Reply{}, mt.Reply{Stop: malformed}, mt.Text("Done.")
	ls, read, submit := mt.Call("ls", "{}"), mt.Call("read", "{}"), mt.Call("submit", `{"n":1}`)
	cases := map[string]struct {
		turn    agent.Turn
		replies []mt.Reply
		want    string
		ran     int
	}{
		"blank twice": {replies: []mt.Reply{blank, mt.Text(" \n\u200b")}, want: "provider: lab: the reply was blank"},
		"reasoning twice": {
			replies: []mt.Reply{{Thinking: "hm"}, {Thinking: "hm"}},
			want:    "provider: lab: the reply held only reasoning",
		},
		"think tags twice": {
			replies: []mt.Reply{mt.Text("<think>a</think>\n"), mt.Text("<think>never closed")},
			want:    "only reasoning",
		},
		"blank once":         {replies: []mt.Reply{{Thinking: "hm"}, done}, want: "text=Done. "},
		"blank, work, blank": {replies: []mt.Reply{blank, ls, blank}, want: "the reply was blank", ran: 1},
		"leading thoughts": {
			replies: []mt.Reply{mt.Text("\n<think>a</think><think>b</think>\n\nUse <think>c</think>.")},
			want:    "text=Use <think>c</think>. ",
		},
		"no call": {
			replies: []mt.Reply{{Stop: "tool_calls"}, {Text: "I will look.", Stop: "tool_use"}},
			want:    `(stop reason "tool_use")`,
		},
		"malformed twice": {
			replies: []mt.Reply{lost, lost},
			want:    fmt.Sprintf("(stop reason %q), even when asked again", malformed),
		},
		"lost, then blank": {replies: []mt.Reply{lost, blank}, want: "the reply was blank"},
		"lost, work, lost": {replies: []mt.Reply{lost, ls, lost, read, done}, want: "text=Done. ", ran: 2},
		"unknown, with text": {
			replies: []mt.Reply{stopped(done, "overheated")},
			want:    `not known to have finished (stop reason "overheated")`,
		},
		"unknown, blank":      {replies: []mt.Reply{{Stop: "OTHER"}, {Stop: "OTHER"}}, want: `(stop reason "OTHER")`},
		"unknown, whole call": {replies: []mt.Reply{stopped(ls, "odd"), done}, want: "text=Done. ", ran: 1},
		"unknown, half call":  {replies: []mt.Reply{stopped(mt.Call("ls", `{"pa`), "odd"), done}, want: "text=Done. "},
		"filtered call":       {replies: []mt.Reply{stopped(ls, "content_filter: RECITATION")}, want: "withheld"},
		"other servers' ends": {
			replies: []mt.Reply{stopped(ls, "STOP"), stopped(read, "eos_token"), stopped(done, "eos")},
			want:    "text=Done. ", ran: 2,
		},
		"typed, blank twice":  {turn: typed(), replies: []mt.Reply{blank, blank}, want: "provider: lab: the reply was blank"},
		"typed, blank once":   {turn: typed(), replies: []mt.Reply{blank, submit}, want: "value=1"},
		"typed, prose, blank": {turn: typed(), replies: []mt.Reply{done, blank}, want: "schema: "},
		"typed, lost, work":   {turn: typed(), replies: []mt.Reply{lost, ls, submit}, want: "value=1", ran: 1},
		"typed, unknown": {
			turn: typed(), replies: []mt.Reply{stopped(submit, "odd"), stopped(submit, "odd")},
			want: `(stop reason "odd")`,
		},
	}
	inEachFormat(t, func(t *testing.T, s setup) {
		for name, c := range cases {
			t.Run(name, func(t *testing.T) {
				r := newRig(t, s, mt.Sequence(append(c.replies[:len(c.replies):len(c.replies)], mt.Text("Again."))...))
				result := r.want(c.turn, c.want, len(c.replies))
				if billed := int(result.Usage.Input) / 100; billed != len(c.replies) || len(r.ran) != c.ran {
					t.Errorf("%d requests were billed, and it ran %v", billed, r.ran)
				}
				r.want(agent.Turn{}, "text=Again. ", len(c.replies)+1)
				for _, m := range r.last().Messages {
					if strings.TrimSpace(m.Text) == "" && len(m.Calls) == 0 {
						t.Errorf("an empty message went back, among %+v", r.last().Messages)
					}
				}
			})
		}
	})
}

func TestAResumeDoesNotAskAThirdTime(t *testing.T) {
	for _, turn := range []agent.Turn{{}, typed()} {
		r := newRig(t, setup{}, mt.Sequence(mt.Reply{}))
		turn.MaxRequests = 1
		r.want(turn, "paused (budget)", 1)
		turn.CarryOn = true
		r.want(turn, "provider: lab: the reply was blank", 2)
	}
}

func TestEveryTryCountsAgainstTheBoundOnRequests(t *testing.T) {
	r := newRig(t, setup{}, mt.Sequence(mt.Error(http.StatusTooManyRequests, "slow down")))
	r.want(agent.Turn{MaxRequests: 3}, "its bound of 3 requests", 3)
}

func TestASummaryIsHeldToTheSameRules(t *testing.T) {
	for want, summaries := range map[string][]mt.Reply{
		"text=Done. ":                {{Thinking: "hm"}, mt.Text("<think>PRIVATE</think>THE-SUMMARY")},
		"the summary was empty":      {mt.Text("<think>hm"), {}},
		`(stop reason "overheated")`: {{Text: "Half a summ", Stop: "overheated"}},
	} {
		asked := 0
		r := newRig(t, setup{model: `"contextWindow": 4000`}, func(request mt.Request) mt.Reply {
			switch {
			case request.N == 1:
				return mt.Reply{Text: strings.Repeat("word ", 600), Usage: mt.Usage{Input: 3000, Output: 600}}.And("ls", "{}")
			case len(request.Tools) > 0:
				return mt.Reply{Text: "Done.", NoUsage: true}
			}
			asked++
			return summaries[min(asked, len(summaries))-1]
		})
		result := r.want(agent.Turn{}, want, -1)
		if asked != len(summaries) {
			t.Errorf("%s: a summary was asked for %d times", want, asked)
		}
		if result.Err == nil {
			r.holds(r.last().Prompt(), "THE-SUMMARY", "!PRIVATE")
		}
	}
}
