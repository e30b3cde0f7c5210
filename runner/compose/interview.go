package compose

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/combo-flows/combo/check/types"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/journal"
)

// DefaultQuestions is the cap of an [Interview] that gives none.
const DefaultQuestions = 6

// ErrEnough is what [Interview.Ask] returns to have the brief written now.
var ErrEnough = errors.New("that is enough")

// Interview has one subagent ask a person about the input, a question at a time,
// and then write a brief, which is the result's Text. When it still has a question
// at the cap, the brief is written even so and the result is "unconverged".
type Interview struct {
	Interviewer Agent
	// Ask returns what the person picked or typed, or [ErrEnough]. Any other error ends the interview with no brief.
	Ask func(ctx context.Context, question Question) (string, error)
	// MaxQuestions is the most that are put to the person.
	MaxQuestions int
}

// Question is one that an interviewer wrote.
type Question struct {
	Header  string           `json:"header,omitempty"`
	Text    string           `json:"question"`
	Options []journal.Option `json:"options"`
}

const (
	firstQuestion = "Find out what the person wants from the input. Submit the next `question`, of %d at most. " +
		"Once the work could start without guessing, submit with `question` left out."
	nextQuestion = "Submit the next `question`, or leave it out if you know enough."
	writeBrief   = "The interview is over. Write the brief for readers who will see neither the input nor this conversation: " +
		"the goal, each decision that the person made, what you assumed, and how to tell that the work is done. " +
		"Reply with the brief itself, and ask nothing more."
)

// Check implements [Workflow].
func (i Interview) Check() error {
	if i.Ask == nil {
		return errors.New("an interview has nobody to ask")
	}
	return errors.Join(i.Interviewer.Check(), notNegative("the cap on questions", i.MaxQuestions))
}

// Agents implements [Workflow].
func (i Interview) Agents() []Agent { return []Agent{i.Interviewer} }

// Run implements [Workflow]. The interviewer remembers the whole interview, whatever its lifetime.
func (i Interview) Run(ctx context.Context, scope *Scope, input string) Result {
	return i.Interviewer.converse(ctx, scope, func(interviewer *Subagent) Result {
		began := time.Now()
		parts, err := i.question(ctx, scope, interviewer, input)
		var brief Result
		if err == nil || (Result{Err: err}).Kind() == journal.Unconverged {
			brief = interviewer.AskFor(ctx, writeBrief, i.Interviewer.Answer)
			parts = append(parts, brief)
		}
		result := Sum(began, parts...)
		result.Text, result.Value, result.Err = brief.Text, brief.Value, cmp.Or(brief.Err, err)
		return result
	})
}

// question runs the turns that ask. Its error is nil when the interviewer or the person has had enough.
func (i Interview) question(ctx context.Context, scope *Scope, interviewer *Subagent, input string) (turns []Result, err error) {
	most := cmp.Or(i.MaxQuestions, DefaultQuestions)
	answer := agent.Submit(types.Object(types.Optional("question", types.Question)), nil)
	task := i.Interviewer.With(paragraphs(i.Interviewer.Instruction, fmt.Sprintf(firstQuestion, most))).Task(input)
	for {
		turn := interviewer.AskFor(ctx, task, answer)
		turns = append(turns, turn)
		var next struct{ Question *Question }
		if err := turn.Decode(&next); err != nil || next.Question == nil {
			return turns, err
		}
		if len(turns) > most {
			return turns, failure(journal.Unconverged, "the interviewer had more to ask at the cap of %d", most)
		}
		reply, err := i.ask(ctx, scope, turn.Text, *next.Question)
		switch {
		case errors.Is(err, ErrEnough):
			return turns, nil
		case ctx.Err() != nil:
			return turns, failure(agent.Stopped, "the interview was stopped")
		case err != nil:
			return turns, err
		default:
			task = paragraphs(nextQuestion, Section("answer", reply))
		}
	}
}

// ask puts a question, unless the person has answered it in an earlier life.
func (i Interview) ask(ctx context.Context, scope *Scope, asText string, question Question) (string, error) {
	// A reply is kept after a mark, so that having had enough is told from a blank reply.
	const mark = ">"
	kept, err := scope.Once(asText, func() (string, error) {
		reply, err := i.Ask(ctx, question)
		if errors.Is(err, ErrEnough) {
			return "", nil
		}
		return mark + reply, err
	})
	reply, replied := strings.CutPrefix(kept, mark)
	if err == nil && !replied {
		return "", ErrEnough
	}
	return reply, err
}
