package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode"
)

const heads = "refs/heads/"

// OpenBranch puts HEAD on a new branch, named after the run's input, and returns
// its name. The files and the index stay as they are.
func (r *Repo) OpenBranch(ctx context.Context, input string, once Once) (string, error) {
	current, err := r.currentBranch(ctx)
	if err != nil || current != "" && current == once.Earlier {
		return current, err
	}
	if err := r.operation(); err != nil {
		return "", err
	}
	head, err := r.own.resolve(ctx, "HEAD")
	if err != nil {
		return "", err
	}
	taken, err := r.runBranches(ctx)
	if err != nil {
		return "", err
	}
	name := once.Earlier
	// A branch that a killed life made is taken up only while it is where HEAD is.
	if at, made := taken[name]; name == "" || made && at != head {
		name = freeName("combo/"+cmp.Or(slug(input, 40), "run"), taken)
		if err := once.record(name); err != nil {
			return "", err
		}
	}
	return name, r.locking(name, func() error {
		if _, made := taken[name]; !made && head != "" {
			if _, err := r.own.git(ctx, "update-ref", "-m", "branch: Created from HEAD", heads+name, head, ""); err != nil {
				return err
			}
		}
		// `git switch -` reads this wording to find the way back.
		reflog := fmt.Sprintf("checkout: moving from %s to %s", cmp.Or(current, head), name)
		_, err := r.own.git(ctx, "symbolic-ref", "-m", reflog, "HEAD", heads+name)
		return err
	})
}

// OnBranch returns nil when HEAD is on branch, and otherwise says how to put it back.
func (r *Repo) OnBranch(ctx context.Context, branch string) error {
	current, err := r.currentBranch(ctx)
	if err != nil || current == branch {
		return err
	}
	place := "detached"
	if current != "" {
		place = "on " + current
	}
	return fmt.Errorf("HEAD has left the run's branch %s, and is %s; run `git switch %s` in %s, then resume", branch, place, branch, r.own.top)
}

// currentBranch is empty when HEAD is detached.
func (r *Repo) currentBranch(ctx context.Context) (string, error) {
	ref, err := noneAtOne(r.own.git(ctx, "symbolic-ref", "--quiet", "HEAD"))
	return strings.TrimPrefix(ref, heads), err
}

// resolve returns the object that a name stands for, or nothing.
func (t tree) resolve(ctx context.Context, name string) (string, error) {
	return noneAtOne(t.git(ctx, "rev-parse", "--verify", "--quiet", name))
}

// noneAtOne is for the commands whose exit code 1 means that they found nothing.
func noneAtOne(out string, err error) (string, error) {
	if refused, ok := errors.AsType[*refusal](err); ok && refused.code == 1 {
		return "", nil
	}
	return out, err
}

// runBranches returns the commit of each branch under combo/, by its name in lower
// case. A name that is the folder of other branches is taken too, by no commit.
func (r *Repo) runBranches(ctx context.Context) (map[string]string, error) {
	out, err := r.own.git(ctx, "for-each-ref", "--format=%(objectname) %(refname)", heads+"combo/")
	taken := map[string]string{}
	for line := range strings.Lines(out) {
		commit, name, _ := strings.Cut(strings.ToLower(strings.TrimSpace(line)), " "+heads+"combo/")
		name, _, folder := strings.Cut(name, "/")
		if folder {
			commit = "none"
		}
		taken["combo/"+name] = commit
	}
	return taken, err
}

func freeName(wanted string, taken map[string]string) string {
	name := wanted
	for n := 2; taken[name] != ""; n++ {
		name = fmt.Sprintf("%s-%d", wanted, n)
	}
	return name
}

// slug joins the words of text with dashes, in lower case and in at most longest characters.
func slug(text string, longest int) string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Digit) })
	runes := []rune(strings.Join(words, "-"))
	return strings.TrimRight(string(runes[:min(len(runes), longest)]), "-")
}
