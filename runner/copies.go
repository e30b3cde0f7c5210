package runner

import (
	"context"
	"errors"

	"github.com/combo-flows/combo/check/flow"
	"github.com/combo-flows/combo/runner/agent"
	"github.com/combo-flows/combo/runner/journal"
)

// tree is where visits work: the run's own tree, or the copy of one branch.
type tree struct {
	dir string
	// around is the tree that a copy is made from and lands in. It is nil for the run's own.
	around *tree
	// copyState is shared with the history, so that the run's end can list what has not landed.
	*copyState
	// open is set once this life has the copy's folder.
	open bool
	// unclosed is why the copy could not be closed, if so.
	unclosed string
}

// copyState is what is known of the copies of one branch.
type copyState struct {
	// copy is the latest. It holds work that has not landed when pending is set.
	copy    journal.Copy
	pending bool
	// serial counts the copies that were opened.
	serial  int
	landed  bool
	refused string
}

// ready opens a branch's copy, or takes it back, before its first visit that is not kept.
func (t *tree) ready(s *scope) error {
	if t.around == nil || t.open {
		return nil
	}
	l := s.life
	if err := l.sync(); err != nil {
		return err
	}
	if t.pending {
		if err := l.ports.Copies.Reopen(s.ctx, t.copy); err != nil {
			return err
		}
	} else {
		opened, err := l.ports.Copies.Open(s.ctx, s.path, t.serial, t.around.dir)
		if err != nil {
			return err
		}
		*t.copyState = copyState{copy: opened, pending: true, serial: t.serial + 1}
		l.write(&journal.CopyOpened{Copy: opened})
	}
	t.dir, t.open = t.copy.Dir, true
	return nil
}

// close puts the copy's work on its git branch, even when the run has been stopped.
func (t *tree) close(l *life) {
	if !t.pending {
		return
	}
	err := l.ports.Copies.Close(context.WithoutCancel(l.ctx), t.copy)
	if failed, ok := errors.AsType[*agent.Failure](err); ok {
		t.unclosed = failed.Message
	} else {
		l.breakOn(err)
	}
}

// drop removes a copy that has landed. If git refuses, a spare branch is all that it costs.
func (t *tree) drop(l *life) error {
	err := l.ports.Copies.Drop(context.WithoutCancel(l.ctx), t.copy)
	if errors.As(err, new(*agent.Failure)) {
		return nil
	}
	return err
}

// takeBack gives each branch its tree, and finishes any landing that a kill interrupted,
// before a branch can add to a copy whose patch may already be in the tree.
func (v *visit) takeBack(branches []branch) error {
	l := v.life
	if l.ports.Copies == nil {
		return missing("copies")
	}
	for i := range branches {
		b := &branches[i]
		b.tree = &tree{around: v.tree, copyState: l.copyAt(b.path)}
		var err error
		if once := l.once(b.path, actLand); once.Earlier != "" && b.tree.pending {
			err = v.landOne(b, once)
		} else if b.tree.landed && b.tree.copy.Path != "" {
			err = b.tree.drop(l)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (l *life) copyAt(path string) *copyState {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.past.copyAt(path)
}

// land applies the branches' patches in order, and one that is refused holds back no other.
// Once it has begun, a stop does not interrupt it.
func (v *visit) land(spec *flow.Fork, branches []branch) error {
	l := v.life
	if l.stopped() || l.halted.Load() {
		return errHalted
	}
	for i := range branches {
		b := &branches[i]
		switch {
		case b.tree.landed || b.tree.refused != "":
			// It was settled before this join.
		case spec.LandOK && b.err != nil:
			v.settle(b, false, "")
		case !b.tree.pending:
			v.settle(b, true, "")
		case b.tree.unclosed != "":
			v.settle(b, false, b.tree.unclosed)
		default:
			once := l.once(b.path, actLand)
			once.Earlier = "" // takeBack has dealt with the landing that an earlier life began.
			if err := v.landOne(b, once); err != nil {
				return err
			}
		}
	}
	return nil
}

func (v *visit) landOne(b *branch, once Once) error {
	l, ctx := v.life, context.WithoutCancel(v.ctx)
	if err := l.sync(); err != nil {
		return err
	}
	refused, err := l.ports.Copies.Land(ctx, b.tree.copy, v.tree.dir, once)
	if failed, ok := errors.AsType[*agent.Failure](err); ok {
		refused, err = failed.Message, nil
	}
	if err == nil {
		v.settle(b, refused == "", refused)
		err = l.sync()
	}
	if err == nil && refused == "" {
		err = b.tree.drop(l)
	}
	l.breakOn(err)
	return err
}

func (v *visit) settle(b *branch, landed bool, refused string) {
	entry := &journal.CopyLanded{Path: b.path, Landed: landed, Refused: refused}
	b.tree.note(entry)
	v.life.write(entry)
}

func (c *copyState) note(e *journal.CopyLanded) {
	c.landed, c.refused = e.Landed, e.Refused
	c.pending = c.pending && !e.Landed
}
