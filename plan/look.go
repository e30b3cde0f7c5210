package plan

import (
	"github.com/combo-flows/combo/faults/styled"
	"github.com/combo-flows/combo/runner/progress"
)

// look is how a state is drawn.
type look struct {
	glyph string
	style styled.Style
}

func lookOf(s progress.State) look {
	switch s {
	case progress.Pending:
		return look{"○", styled.Faint}
	case progress.Skipped:
		return look{"–", styled.Faint}
	case progress.OK:
		return look{"✓", styled.Good}
	case progress.BadNews:
		return look{"!", styled.Warning}
	case progress.Stopped:
		return look{"■", styled.Warning}
	case progress.Paused:
		return look{"‖", styled.Warning}
	case progress.Failed:
		return look{"✗", styled.Bad}
	case progress.Running:
		return look{"●", styled.Accent}
	}
	return look{"?", styled.Faint}
}

// Glyph returns the state's one-cell sign.
func Glyph(s progress.State) string { return lookOf(s).glyph }
